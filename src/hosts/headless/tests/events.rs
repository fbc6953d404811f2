//! Each agent's events. They are shortened from runs against a scripted model, except where a test says otherwise.

use jiff::Timestamp;

use crate::config::run::Agent;
use crate::hosts::Host;
use crate::hosts::headless::{End, Reported, protocol};
use crate::work::usage::{Tokens, Usage};

fn hear(agent: Agent, events: &[&str]) -> Reported {
    let mut reported = Reported::default();
    for event in events {
        (protocol(agent).read)(&mut reported, &serde_json::from_str(event).unwrap());
    }
    reported
}

fn usage(input: u64, cached_input: u64, output: u64, dollars: Option<f64>) -> Usage {
    Usage { tokens: Some(Tokens { input, cached_input, output }), dollars }
}

fn limited(why: &str) -> Option<End> {
    Some(End::Limited { why: why.into(), retry_at: None })
}

fn unusable(why: &str) -> Option<End> {
    Some(End::Unusable(why.into()))
}

#[test]
fn claude_counts_the_last_result_whatever_it_says() {
    let result = r#"{"type":"result","subtype":"success","is_error":false,"result":"Usage limit reached (429)",
        "modelUsage":{
            "claude-opus-5-6":{"inputTokens":100,"outputTokens":20,"cacheReadInputTokens":30,"cacheCreationInputTokens":5,"costUSD":0.5},
            "claude-haiku-5-5":{"inputTokens":10,"outputTokens":2,"costUSD":0.25}}}"#;
    let reported =
        hear(Host::Claude.into(), &[r#"{"type":"system","subtype":"init","model":"claude-opus-5-6"}"#, result, result]);
    assert_eq!((reported.end, &*reported.message), (Some(End::Finished), "Usage limit reached (429)"));
    assert_eq!((reported.usage, reported.model.as_deref()), (usage(115, 30, 22, Some(0.75)), Some("claude-opus-5-6")));
}

const CLAUDE_LIMIT: &str =
    r#"{"type":"result","subtype":"success","is_error":true,"api_error_status":429,"result":"Request rejected"}"#;

#[test]
fn claude_errors() {
    let end = |events: &[&str]| hear(Host::Claude.into(), events).end;
    assert_eq!(end(&[CLAUDE_LIMIT]), limited("Request rejected"));
    let no_login = [
        r#"{"type":"assistant","parent_tool_use_id":null,"error":"authentication_failed"}"#,
        r#"{"type":"result","subtype":"success","is_error":true,"api_error_status":null,"result":"Not logged in"}"#,
    ];
    assert_eq!(end(&no_login), unusable("Not logged in"));
    let no_sandbox = r#"{"type":"result","is_error":true,"startup_failure_reason":"sandbox_required_unavailable",
        "errors":["Sandbox required but unavailable. Set sandbox.failIfUnavailable=false to allow unsandboxed execution."]}"#;
    assert_eq!(end(&[no_sandbox]), unusable("Sandbox required but unavailable."));
    let turns = r#"{"type":"result","subtype":"error_max_turns","is_error":true,"errors":["Reached maximum"]}"#;
    assert_eq!(end(&[turns]), Some(End::Failed("Reached maximum".into())));
}

/// Only a subscription gets this event, so it is written from the Agent SDK's types.
#[test]
fn claude_names_the_time_of_a_reset() {
    let event = r#"{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":1800000000}}"#;
    let retry_at = Timestamp::from_second(1_800_000_000).ok();
    let end = End::Limited { why: "Request rejected".into(), retry_at };
    assert_eq!(hear(Host::Claude.into(), &[event, CLAUDE_LIMIT]).end, Some(end));
}

#[test]
fn codex_takes_cached_tokens_out_of_the_input() {
    let events = [
        r#"{"type":"item.completed","item":{"type":"agent_message","text":"Fixed."}}"#,
        r#"{"type":"item.completed","item":{"type":"error","message":"a warning"}}"#,
        r#"{"type":"turn.completed","usage":{"input_tokens":700,"cached_input_tokens":280,"output_tokens":70}}"#,
    ];
    let reported = hear(Host::Codex.into(), &events);
    assert_eq!(
        (reported.end, &*reported.message, reported.usage),
        (Some(End::Finished), "Fixed.", usage(420, 280, 70, None))
    );
}

#[test]
fn codex_errors() {
    let end = |why: &str| {
        hear(Host::Codex.into(), &[&format!(r#"{{"type":"turn.failed","error":{{"message":"{why}"}}}}"#)]).end
    };
    for why in
        ["exceeded retry limit, last status: 429 Too Many Requests", "You’ve hit your usage limit. Try again later."]
    {
        assert_eq!(end(why), limited(why));
    }
    assert_eq!(end("unexpected status 401 Unauthorized"), unusable("unexpected status 401 Unauthorized"));
    let quoted = "unexpected status 400 Bad Request: You've hit your usage limit";
    assert_eq!(end(quoted), Some(End::Failed(quoted.into())));
}

#[test]
fn pi_sums_its_messages_and_the_last_decides() {
    let error =
        r#"{"type":"message_end","message":{"role":"assistant","stopReason":"error","errorMessage":"429: slow"}}"#;
    let done = r#"{"type":"message_end","message":{"role":"assistant","content":[{"type":"text","text":"Done."}],
        "model":"m","usage":{"input":70,"output":20,"cacheRead":30,"reasoning":5,"cost":{"total":0}},"stopReason":"stop"}}"#;
    let reported = hear(Agent::Pi, &[done, error, done]);
    assert_eq!(
        (reported.end, &*reported.message, reported.usage),
        (Some(End::Finished), "Done.", usage(140, 60, 40, None))
    );
    assert_eq!(hear(Agent::Pi, &[done, error]).end, limited("429: slow"));
}

#[test]
fn opencode_has_finished_only_after_its_last_step() {
    let step = r#"{"type":"step_finish","part":{"reason":"tool-calls","cost":0,
        "tokens":{"total":120,"input":70,"output":15,"reasoning":5,"cache":{"write":0,"read":30}}}}"#;
    assert_eq!(hear(Agent::Opencode, &[step]).end, None);
    let events = [step, r#"{"type":"text","part":{"text":"Done."}}"#, &step.replace("tool-calls", "stop")];
    let reported = hear(Agent::Opencode, &events);
    assert_eq!(
        (reported.end, &*reported.message, reported.usage),
        (Some(End::Finished), "Done.", usage(140, 60, 40, None))
    );
}

#[test]
fn opencode_errors() {
    let end = |event| hear(Agent::Opencode, &[event]).end;
    let no_login = r#"{"type":"error","error":{"name":"APIError","data":{"message":"No key","statusCode":401}}}"#;
    assert_eq!(end(no_login), unusable("No key"));
    let no_model = r#"{"type":"error","error":{"name":"UnknownError","data":{"message":"Unexpected server error."}}}"#;
    assert_eq!(end(no_model), unusable("Unexpected server error."));
}
