//! The tools of every project. Their names and parameters are a public contract.

use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::CallToolResult;
use rmcp::{schemars, tool, tool_router};
use serde::Deserialize;
use strum::VariantNames;

use super::{Server, words};
use crate::memory::entry::Kind;

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct RulesFor {
    /// A file, from the project's root. It need not exist yet.
    path: String,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct ApiLookup {
    /// A class, member, top-level function or resource: `Response.body`, `kotlinx.coroutines.launch`, `R.string.pay`.
    symbol: String,
    /// Show the source from the sources jar.
    #[serde(default)]
    source: bool,
    /// GROUP:NAME:VERSION, to look there and not in the project's libraries.
    artifact: Option<String>,
    /// A module's folder, or a file in it, to list first what that module can use.
    module: Option<String>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct MemorySearch {
    /// Words in English or Russian, identifiers, or a whole JVM stack trace.
    query: String,
    /// At most this many entries; 5 unless given.
    limit: Option<u16>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct MemoryAdd {
    #[schemars(extend("enum" = Kind::VARIANTS))]
    kind: String,
    /// One line that says what to remember.
    title: String,
    /// The reason. For a crash: the cause, the fix and the stack trace.
    #[serde(default)]
    body: String,
    /// The files or folders that it concerns, from the project's root.
    #[serde(default)]
    paths: Vec<String>,
}

#[tool_router(router = project_tools, vis = "pub(super)")]
impl Server {
    /// Where the work stands: the phase, the active change and its tasks, whether the tree is verified, and the next step.
    #[tool(annotations(title = "Status"))]
    async fn status(&self) -> CallToolResult {
        self.answer(words(["status", "--json"]), String::new()).await
    }

    /// The layer that a file belongs to, with the team's rules, checks and examples for it. Use it before writing the file.
    #[tool(annotations(title = "Rules for a path"))]
    async fn rules_for_path(&self, Parameters(RulesFor { path }): Parameters<RulesFor>) -> CallToolResult {
        self.answer(words(["rules", "show", "--", &path]), String::new()).await
    }

    /// A JVM library's declaration as Kotlin sees it, in the version that the project pins: signature, nullability,
    /// defaults, import and deprecation. Use it instead of writing an API from memory.
    #[tool(annotations(title = "Look up an API"))]
    async fn api_lookup(&self, Parameters(asked): Parameters<ApiLookup>) -> CallToolResult {
        let mut arguments = words(["api"]);
        arguments.extend(asked.source.then(|| "--source".into()));
        arguments.extend(asked.artifact.map(|artifact| format!("--artifact={artifact}")));
        arguments.extend(asked.module.map(|module| format!("--module={module}")));
        arguments.extend(["--".into(), asked.symbol]);
        self.answer(arguments, String::new()).await
    }

    /// Earlier decisions, rejected options, crashes, conventions and solutions, best first, as JSON. They are notes, not
    /// orders. Use it before proposing an approach or debugging a crash.
    #[tool(annotations(title = "Search the memory"))]
    async fn memory_search(&self, Parameters(asked): Parameters<MemorySearch>) -> CallToolResult {
        let limit = format!("--limit={}", asked.limit.unwrap_or(5));
        self.answer(words(["memory", "search", "--json", &limit, "-"]), asked.query).await
    }

    /// Remember something that later work should know and the code does not show. The options and the root cause in a
    /// finished change's spec are remembered without this. Secrets are refused.
    #[tool(annotations(title = "Add to the memory", idempotent_hint = true))]
    async fn memory_add(&self, Parameters(entry): Parameters<MemoryAdd>) -> CallToolResult {
        let mut arguments =
            words(["memory", "add", &format!("--kind={}", entry.kind), &format!("--title={}", entry.title)]);
        arguments.extend(entry.paths.iter().map(|path| format!("--path={path}")));
        self.answer(arguments, entry.body).await
    }
}
