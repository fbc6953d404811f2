//! What a hook prints.

use gatewalk_sys::text::printable;
use serde_json::{Value, json};

use crate::hosts::event::Decision;

/// Codex ignores an answer with any key that it does not expect, so each holds the least it can.
pub fn write(event_name: &str, decision: Decision) -> String {
    let permission = |decision: &str, why: String| {
        let output = json!({"hookEventName": event_name, "permissionDecision": decision, "permissionDecisionReason": printable(&why)});
        json!({"hookSpecificOutput": output})
    };
    let answer = match decision {
        Decision::Silent | Decision::Tell { model: None, person: None } => return String::new(),
        Decision::Deny(why) => permission("deny", why),
        Decision::Ask(question) => permission("ask", question),
        Decision::Block(why) => json!({"decision": "block", "reason": printable(&why)}),
        Decision::Tell { model, person } => {
            let mut answer = json!({});
            if let Some(text) = model {
                answer["hookSpecificOutput"] = json!({"hookEventName": event_name, "additionalContext": text});
            }
            if let Some(text) = person {
                answer["systemMessage"] = printable(&text).into();
            }
            answer
        }
    };
    answer.to_string()
}

pub fn is_refusal(answer: &str) -> bool {
    answer.parse().is_ok_and(|answer: Value| answer["hookSpecificOutput"]["permissionDecision"] == "deny")
}
