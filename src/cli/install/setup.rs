//! `gatewalk setup`

use anyhow::Result;
use gatewalk_sys::error::Exit;
use gatewalk_sys::home::Home;
use serde_json::json;

use super::DryRun;
use super::report::{Report, paragraphs};
use crate::android::tool::{self, Tool};
use crate::cli::Cx;
use crate::hosts::{Host, status_line};
use crate::install::WriteMode;
use crate::install::machine::{self, StatusLine};

/// Only git is required. The others serve one platform each.
const TOOLS: [&str; 6] = ["git", "java", "adb", "android", "ast-index", "xcodebuild"];

#[derive(clap::Args)]
pub struct Args {
    /// Show Gatewalk's status line in Claude Code, in place of any other (uninstall puts that back)
    #[arg(long)]
    statusline: bool,
    #[command(flatten)]
    dry_run: DryRun,
}

pub fn run(cx: &Cx, args: &Args) -> Result<Exit> {
    let (home, mode) = (Home::locate()?, args.dry_run.mode());
    let host = status_line::HOST.title();
    let shown = match machine::status_line(&home) {
        // The rest of the setup does not need that file.
        Err(error) if !args.statusline => {
            cx.ui.progress(format_args!("warning: {error:#}"));
            None
        }
        shown => shown?,
    };
    let status_line = match shown {
        _ if args.statusline => true,
        Some(StatusLine::None) => cx.ui.confirm(&format!("Show the phase and task in {host}'s status line?"), true)?,
        Some(StatusLine::Theirs) if cx.ui.asks() => {
            cx.ui.confirm(&format!("Replace your status line in {host}?"), false)?
        }
        _ => false,
    };
    let outcome = machine::setup(&home, status_line, mode)?;
    let report = Report { outcome: &outcome, mode, base: home.dir() };

    let hosts = Host::ALL.map(|host| (host.to_string(), host.program()));
    let find = |name| if name == "android" { Tool::android().map(|cli| cli.path) } else { which::which(name).ok() };
    let tools = TOOLS.map(|name| (name.to_owned(), find(name)));
    let installers = [("android", tool::get_android_cli()), ("ast-index", tool::get_ast_index().into())];
    let missing: std::collections::BTreeMap<_, _> =
        installers.into_iter().filter(|(name, _)| find(name).is_none()).collect();
    let mut optional: String = missing.iter().map(|(name, command)| format!("\n  {name:<12}{command}")).collect();
    if !optional.is_empty() {
        optional.insert_str(0, "Optional for Android projects, and installed with:");
    }
    let row = |(name, path): &(String, Option<std::path::PathBuf>)| {
        format!("  {name:<12}{}\n", path.as_ref().map_or("not found".into(), |path| path.display().to_string()))
    };
    let found: String = hosts.iter().chain(&tools).map(row).collect();
    let offer = match shown {
        Some(StatusLine::None) if !status_line => {
            format!("`gatewalk setup --statusline` adds a status line to {host}.")
        }
        Some(StatusLine::Theirs) if !status_line => {
            format!("Your status line in {host} was kept. `gatewalk setup --statusline` replaces it.")
        }
        _ => String::new(),
    };
    let done = format!("Gatewalk is set up in {} ({}).\n{found}", home.dir().display(), report.tally());
    let next = if mode == WriteMode::Apply { "Next: run `gatewalk init` in a repository." } else { "" };
    let value = json!({
        "home": home.dir(),
        "binary": home.binary(),
        "hosts": std::collections::BTreeMap::from(hosts),
        "tools": std::collections::BTreeMap::from(tools),
        "install": missing,
        "statusline": status_line || shown == Some(StatusLine::Ours),
    });
    cx.ui.result(&report.json(value), paragraphs([report.text(done), optional, offer, next.into()]))?;
    Ok(Exit::Done)
}
