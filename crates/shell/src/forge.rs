//! What a call of `gh` or `glab` does.

use super::call::Call;
use super::options::Options;
use super::{GitKind, among};

const VALUED: &str =
    "R repo t title b body d description m message X method H header f F field raw-field input q jq hostname";

pub fn judge(call: &mut Call) {
    let options = Options::parse(call.args, VALUED);
    let (noun, verb) = (options.operand(0), options.operand(1));
    let kind = match (noun, verb) {
        ("pr" | "mr", "create" | "new") => GitKind::PullRequest,
        _ if options.has("f force") => GitKind::Discard,
        _ => GitKind::Other,
    };
    match (noun, verb) {
        _ if options.has("h help version dry-run") => {}
        (
            "pr" | "mr",
            "create" | "new" | "merge" | "accept" | "checkout" | "co" | "update-branch" | "rebase" | "revert",
        )
        | ("release", "create" | "new")
        | ("repo", "sync") => call.git(&format!("{noun} {verb}"), kind),
        ("co", _) => call.git("pr checkout", kind),
        ("repo", "create") if options.has("push") => call.git("repo create --push", kind),
        ("issue", "develop") if !options.has("l list") => call.git("issue develop", kind),
        ("api", _) => api(call, verb, &options),
        _ => call.unknown_unless(
            among(noun, "search status version help") || among(verb, "view list ls status diff checks watch trace get"),
        ),
    }
}

fn api(call: &mut Call, endpoint: &str, options: &Options) {
    let sends = options.has("f F field raw-field input");
    let only_reads = options.value("X method").map_or(!sends, |method| method.eq_ignore_ascii_case("GET"));
    let mentions = |text: &str| call.args.iter().any(|arg| arg.contains(text));
    let last = endpoint.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let changes_history = match endpoint {
        "graphql" if !mentions("mutation") => return,
        "graphql" => ["createPullRequest(", "mergePullRequest(", "createCommitOnBranch("].into_iter().any(mentions),
        _ => among(last, "pulls merge merges merge_requests") || endpoint.contains("/git/refs"),
    };
    let discards =
        options.value("X method").is_some_and(|method| method.eq_ignore_ascii_case("DELETE")) || mentions("force=true");
    let kind = if discards { GitKind::Discard } else { GitKind::Other };
    match (only_reads, changes_history) {
        (true, _) => {}
        (false, true) => call.git("api on a pull request or branch", kind),
        (false, false) => call.unknown(),
    }
}
