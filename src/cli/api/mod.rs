//! `gatewalk api`: libraries as the project's versions of them declare things.

mod check;
mod resource;
mod show;
mod sync;

use std::path::PathBuf;

use anyhow::Result;
use gatewalk_jvm::api::classpath::{ApiCache, Caches, Classpath};
use gatewalk_jvm::api::coordinate::Coordinate;
use gatewalk_jvm::api::library;
use gatewalk_jvm::api::lookup::Libraries;
use gatewalk_jvm::api::resources::Resource;
use gatewalk_sys::error::{Exit, Problem};
use gatewalk_sys::fs;
use serde_json::json;

use super::Cx;

#[derive(clap::Args)]
#[command(subcommand_negates_reqs = true, disable_help_subcommand = true)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// A class, member, top-level function or resource: `Response.body`, `kotlinx.coroutines.launch`, `R.string.pay`
    #[arg(required = true)]
    symbol: Option<String>,
    /// Print the declaration's source, from the sources jar
    #[arg(long)]
    source: bool,
    /// List first what this module can use; its folder, a file in it, or `:feature:cart` [default: the current folder]
    #[arg(long, value_name = "PATH", conflicts_with_all = ["artifact", "jar"])]
    module: Option<PathBuf>,
    /// Look in this artifact, and not in the project's libraries
    #[arg(long, value_name = "G:A:V")]
    artifact: Vec<Coordinate>,
    /// Look in this jar or aar, and not in the project's libraries
    #[arg(long, value_name = "FILE")]
    jar: Vec<PathBuf>,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Command {
    /// Show what changed between two versions of a library
    Diff {
        /// The library and its old version
        #[arg(value_name = "G:A:V1")]
        old: Coordinate,
        /// The new version
        #[arg(value_name = "V2")]
        new: String,
        /// Only this class, member or function
        symbol: Option<String>,
        /// Only what this project uses and the new version removes or changes
        #[arg(long)]
        used: bool,
    },
    /// Ask Gradle or Maven for the exact classpath, and download it with its sources
    Sync(sync::Args),
    /// Refuse added imports that the project's libraries lack or deprecate as an error
    Check(check::Args),
}

pub fn run(cx: &Cx, args: Args) -> Result<Exit> {
    let is_chosen = !args.artifact.is_empty() || !args.jar.is_empty();
    match args.command {
        Some(_) if is_chosen || args.source || args.module.is_some() || args.symbol.is_some() => {
            let problem = Problem::usage("a look-up cannot be combined with `diff`, `sync` or `check`");
            Err(problem.hint("to look up a symbol of that name, qualify it: `kotlin.check`").into())
        }
        Some(Command::Diff { old, new, symbol, used }) => diff(cx, old, &new, symbol.as_deref(), used),
        Some(Command::Sync(args)) => sync::run(cx, args),
        Some(Command::Check(args)) => check::run(cx, args),
        None => {
            let symbol = args.symbol.unwrap_or_default();
            let symbol = match Resource::parse(&symbol) {
                Some(resource) if resource.is_frameworks() => resource.field(),
                Some(resource) if !is_chosen => {
                    let unheeded = "a resource is sought in every module, so see whose `R` has it";
                    warn(cx, &Vec::from_iter(args.module.map(|_| unheeded.into())));
                    return resource::run(cx, &site(cx)?, &symbol, &resource);
                }
                _ => symbol,
            };
            let libraries =
                if is_chosen { chosen(cx, &args.artifact, &args.jar)? } else { of_project(cx, args.module)? };
            libraries.library.index_members();
            show::run(cx, &libraries, &symbol, args.source)
        }
    }
}

fn no_build(cx: &Cx) -> Problem {
    Problem::new(format!("no Gradle or Maven build in {} declares a library", cx.dir.display()))
        .hint("run this in the project, or name the library with --artifact G:A:V or --jar FILE")
}

fn site(cx: &Cx) -> Result<ApiCache> {
    Ok(ApiCache::around(&cx.dir)?.ok_or_else(|| no_build(cx))?)
}

fn of_project(cx: &Cx, module: Option<PathBuf>) -> Result<Libraries> {
    let gradle_path = module.as_ref().and_then(|module| module.to_str()?.strip_prefix(':'));
    let module =
        gradle_path.map(|path| site(cx).map(|site| site.root.join(path.replace(':', "/")))).transpose()?.or(module);
    let (site, place) = (site(cx)?, fs::resolve(&cx.dir.join(module.as_deref().unwrap_or(".".as_ref()))));
    let libraries = Libraries::seen_from(&site, &fs::relative(&site.root, &place).unwrap_or_default())?;
    if let Some(module) = module.filter(|_| libraries.users.module.is_none() && place != site.root) {
        let cause = "it lies in no module, or Gradle has not been asked yet by a check or `gatewalk api sync`";
        warn(cx, &[format!("what {} can use is not known: {cause}", module.display())]);
    }
    let Classpath { entries, gaps, faults, .. } = &libraries.classpath;
    if entries.is_empty() && gaps.is_empty() && faults.is_empty() {
        return Err(no_build(cx).into());
    }
    Ok(libraries)
}

fn chosen(cx: &Cx, artifacts: &[Coordinate], jars: &[PathBuf]) -> Result<Libraries> {
    let jars: Vec<_> = jars.iter().map(|jar| cx.dir.join(jar)).collect();
    if let Some(absent) = jars.iter().find(|jar| !jar.is_file()) {
        return Err(Problem::usage(format!("{} is not a file", absent.display())).hint("name a jar or an aar").into());
    }
    let index = ApiCache::around(&cx.dir)?.map_or_else(ApiCache::machine_index, |site| Ok(site.index))?;
    Libraries::open(Classpath::chosen(&Caches::locate()?, artifacts, &jars), &index)
}

fn diff(cx: &Cx, old: Coordinate, new: &str, symbol: Option<&str>, only_used: bool) -> Result<Exit> {
    let whole = if new.contains(':') { new.into() } else { format!("{}:{new}", old.module) };
    let new: Coordinate = whole.parse().map_err(Problem::usage)?;
    let (before, after) = (chosen(cx, std::slice::from_ref(&old), &[])?, chosen(cx, std::slice::from_ref(&new), &[])?);
    let gaps = [before.classpath.gaps.clone(), after.classpath.gaps.clone()].concat();
    if !gaps.is_empty() {
        let (why, fetch) = (gaps.iter().map(ToString::to_string).collect::<Vec<_>>().join("; "), show::fetches(&gaps));
        let text = format!("unknown: {why}\nfetch: {}", fetch.join("\nfetch: "));
        cx.ui.result(&json!({"status": "unknown", "why": why, "fetch": fetch}), text)?;
        return Ok(Exit::Refused);
    }
    let difference = library::diff(&before.library, &after.library, symbol);
    let warnings = [before.library.warnings(), after.library.warnings()].concat();
    warn(cx, &warnings);
    let mut difference = difference?;
    if only_used {
        difference.keep(gatewalk_jvm::api::check::usage(&check::project(cx)?.0)?);
    }
    let value = json!({"status": "found", "old": old, "new": new, "difference": difference, "warnings": warnings});
    cx.ui.result(&value, format_args!("{old} -> {}\n{difference}", new.version))?;
    Ok(Exit::Done)
}

fn warn(cx: &Cx, warnings: &[String]) {
    warnings.iter().for_each(|warning| cx.ui.progress(format_args!("warning: {warning}")));
}
