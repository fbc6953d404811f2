//! `gatewalk mcp`: some commands as tools, for hosts and models that would rather call a tool than a shell.

mod tickets;
mod tools;
mod views;

use std::path::PathBuf;
use std::process::Output;

use anyhow::{Context, Result, ensure};
use gatewalk_sys::process::Process;
use gatewalk_sys::project::Project;
use rmcp::handler::server::tool::ToolRouter;
use rmcp::model::{CallToolResult, ContentBlock, Implementation, ServerCapabilities, ServerConfig};
use rmcp::{ServerHandler, ServiceExt, tool_handler};

use crate::config::Config;
use crate::hosts::commands::{self, CommandKind, Invocation};
use crate::hosts::files::OWN_SERVER;

/// Set for the commands that a tool runs.
pub const CALLER_VARIABLE: &str = "GATEWALK_MCP";

/// Hosts show a model this, and the tools' own descriptions only once it looks for them.
const INSTRUCTIONS: &str = "Gatewalk's status, the team's rules for a file, library APIs in the versions that this \
    project pins, the project's memory of decisions, rejected options and crashes, and renders of Android layouts.";

#[derive(Clone)]
struct Server {
    program: PathBuf,
    dir: PathBuf,
    tools: ToolRouter<Self>,
}

/// Serves on stdin and stdout until the client closes them.
pub fn serve(dir: PathBuf) -> Result<()> {
    // The tools' paths start at the root, also where the host was started in a folder below it.
    let project = Project::around(&dir);
    let has_tracker = project.as_ref().and_then(|project| Config::of(project).ok()?.tracker).is_some();
    let dir = project.map_or(dir, |project| project.root);
    let server = Server { program: std::env::current_exe()?, dir, tools: tools(has_tracker)? };
    tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
        let running = server.serve(rmcp::transport::stdio()).await.context("no MCP client spoke on stdin")?;
        Ok(running.waiting().await.map(drop)?)
    })
}

/// Every tool, annotated from its row in the table of commands.
fn tools(has_tracker: bool) -> Result<ToolRouter<Server>> {
    let mut tools = Server::project_tools() + Server::view_tools();
    if has_tracker {
        tools += Server::ticket_tools();
    }
    for (name, route) in &mut tools.map {
        let row = commands::of_tool(name).with_context(|| format!("the tool `{name}` names no command"))?;
        let hints = route.attr.annotations.get_or_insert_default();
        // Codex has no allow list for tools. It asks unless a tool is read-only, or neither destructive nor open to
        // the world, so only a command that may run unasked claims one of those.
        let only_reads = row.unasked && row.kind == CommandKind::Reads;
        hints.read_only_hint = Some(only_reads);
        hints.destructive_hint = (!only_reads).then_some(false);
        hints.open_world_hint = Some(!row.unasked);
    }
    Ok(tools)
}

#[tool_handler(router = self.tools)]
impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(OWN_SERVER, env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }
}

impl Server {
    /// Runs `gatewalk` with no shell between. A tool then cannot differ from its command, or from an updated binary.
    /// A caller's text goes after `--` or `--flag=`, so that it is never read as a flag or a subcommand.
    async fn output(&self, arguments: Vec<String>, input: String) -> Result<Output> {
        let invocation = Invocation::read(&arguments.iter().cloned().map(Some).collect::<Vec<_>>());
        ensure!(matches!(invocation, Invocation::Command(row) if row.tool.is_some()), "no tool may run {invocation:?}");
        // Diagnostics on its stderr would become part of the tool's answer.
        let process = Process::new(&self.program).args(arguments).env(CALLER_VARIABLE, "1").env_remove("GATEWALK_LOG");
        let mut process = process.dir(&self.dir).input(input).hide_args_after(1);
        tokio::task::spawn_blocking(move || process.capture()).await?
    }

    /// What the command printed, marked as an error unless it succeeded.
    async fn answer(&self, arguments: Vec<String>, input: String) -> CallToolResult {
        match self.output(arguments, input).await {
            Ok(Output { status, stdout, stderr }) => {
                let block = |bytes: &[u8]| ContentBlock::text(String::from_utf8_lossy(bytes).trim_end());
                match status.success() {
                    true if stderr.is_empty() => CallToolResult::success(vec![block(&stdout)]),
                    // Warnings stand apart, so that a result in JSON stays JSON.
                    true => CallToolResult::success(vec![block(&stdout), block(&stderr)]),
                    false => CallToolResult::error(vec![block(&[stdout, stderr].concat())]),
                }
            }
            Err(error) => CallToolResult::error(vec![ContentBlock::text(format!("error: {error:#}"))]),
        }
    }
}

fn words<const N: usize>(words: [&str; N]) -> Vec<String> {
    words.map(String::from).into()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn the_table_of_commands_names_exactly_the_tools() {
        let served: BTreeSet<_> = tools(true).unwrap().map.into_keys().collect();
        assert_eq!(served, commands::TABLE.iter().filter_map(|row| row.tool).map(Into::into).collect());
    }
}
