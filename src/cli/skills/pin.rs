//! `skills add`, `skills update` and `skills remove`: changing which skills of other people a project pins.

use std::collections::BTreeMap;

use anyhow::Result;
use dialoguer::MultiSelect;
use gatewalk_sys::error::{Exit, Fault, Problem, nearest};
use gatewalk_sys::fs;
use gatewalk_sys::home::Home;
use gatewalk_sys::project::Project;
use gatewalk_sys::text::{self, count};
use itertools::Itertools;
use serde_json::json;

use crate::cli::Cx;
use crate::cli::install::{Report, paragraphs};
use crate::cli::rules::FileChange;
use crate::config::Config;
use crate::hosts::Host;
use crate::install::{self, WriteMode};
use crate::rules::{Contents, Files};
use crate::skills::added::catalog::{self, Catalog};
use crate::skills::added::review::Review;
use crate::skills::added::{Fetched, LOCK, Lock};
use crate::skills::{Setting, inspect};

#[derive(clap::Args)]
pub struct AddArgs {
    /// A git URL, OWNER/NAME on GitHub, or a folder. It may be a Claude Code plugin marketplace
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    source: String,
    /// A skill, a plugin or PLUGIN:SKILL; repeat for several [default: choose from a list, or with --yes all]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    skill: Vec<String>,
    /// A branch, tag or commit [default: the repository's default branch]
    #[arg(long = "ref", value_name = "REF")]
    reference: Option<String>,
    /// Show the skills with all their text, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
pub struct UpdateArgs {
    /// The skills to update [default: all that were added]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Show how the skills would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
pub struct RemoveArgs {
    #[arg(value_name = "NAME", required = true)]
    names: Vec<String>,
}

/// A project's lock, while a command changes it.
struct Pinning {
    project: Project,
    home: Home,
    lock: Lock,
    warnings: Vec<String>,
}

pub fn add(cx: &Cx, args: AddArgs) -> Result<Exit> {
    let mut pinning = Pinning::of(cx)?;
    let (home, root) = (&pinning.home, &pinning.project.installed_root);
    let mut catalog = Catalog::open(home, &catalog::source(&args.source, args.reference, &cx.dir), &cx.dir, root)?;
    let names = if args.skill.is_empty() { choose(cx, &catalog, args.dry_run)? } else { args.skill.clone() };
    let taken = inspect::names_in_use(&Setting::around(&cx.dir)?, &pinning.lock)?;
    let mut skills = BTreeMap::new();
    for name in &names {
        let read = catalog.take(home, root, name.trim());
        // What was not asked for by name need not stop the rest.
        if let (Err(error), true) = (&read, args.skill.is_empty()) {
            pinning.warnings.push(format!("{name} is left out: {error:#}"));
            continue;
        }
        for skill in read? {
            let mut faults = skill.check().1.faults;
            let in_use = |place| Fault::new(place, None, "a skill of this name is here already", "move that one away");
            faults.extend(taken.get(&skill.name).map(|place| in_use(place)));
            let folder =
                fs::normalize(&root.join(&skill.pin.source).join(skill.pin.path.as_deref().unwrap_or_default()));
            if Host::ALL.iter().any(|host| folder.starts_with(root.join(host.skills_dir()))) {
                faults = vec![Fault::new(&skill.name, None, "it is installed in this project", "name its source")];
            }
            let listed = faults.iter().join("\n");
            if faults.is_empty() {
                let (name, pin) = (skill.name.clone(), skill.pin.clone());
                if let Some(other) = skills.insert(name.clone(), skill).filter(|other| other.pin != pin) {
                    let problem =
                        Problem::new(format!("two skills are called {name}: one {}, and one {pin}", other.pin));
                    return Err(problem.hint("a host knows a skill by its name, so choose one").into());
                }
            } else if args.skill.iter().any(|name| name.rsplit([':', '/']).next() == Some(&skill.name)) {
                let problem = Problem::new(format!("the skill {} cannot be installed:\n{listed}", skill.name));
                return Err(problem.hint("nothing was changed").into());
            } else {
                pinning.warnings.push(format!("{} is left out:\n{listed}", skill.name));
            }
        }
    }
    pinning.warnings.splice(..0, catalog.notes);
    if skills.is_empty() {
        let why: String = pinning.warnings.iter().map(|warning| format!("\n{warning}")).collect();
        return Err(Problem::new(format!("there is no skill to install{why}")).hint("nothing was changed").into());
    }
    pinning.offer(cx, skills.into_values().collect(), args.dry_run)
}

fn choose(cx: &Cx, catalog: &Catalog, is_dry: bool) -> Result<Vec<String>> {
    let (choices, all) = (catalog.choices(), catalog.skills());
    let line = |(name, description): &(&str, &str)| {
        text::printable(&text::clip(&format!("{name}: {description}"), 76)).into_owned()
    };
    if cx.ui.asks() && choices.len() > 1 && !is_dry {
        let list = MultiSelect::new().with_prompt("Skills (space picks, a picks all, enter confirms)");
        let chosen = list.report(false).items(choices.iter().map(line)).interact()?;
        return Ok(chosen.into_iter().map(|at| choices[at].0.into()).collect());
    }
    if choices.len() > all.len() {
        let listed = choices.iter().map(line).join("\n  ");
        let problem = Problem::usage(format!("this marketplace draws on other repositories. It offers:\n  {listed}"));
        return Err(problem.hint("choose with --skill NAME").into());
    }
    Ok(all)
}

pub fn update(cx: &Cx, args: UpdateArgs) -> Result<Exit> {
    let mut pinning = Pinning::of(cx)?;
    pinning.require(&args.names)?;
    let (home, root) = (&pinning.home, &pinning.project.installed_root);
    let (mut sources, mut skills) = (BTreeMap::new(), Vec::new());
    for (name, pin) in pinning.lock.skills.iter().filter(|(name, _)| args.names.is_empty() || args.names.contains(name))
    {
        let open = || Contents::latest(home, pin, root, root).map_err(|error| format!("{error:#}"));
        let contents = sources.entry((&pin.source, &pin.reference)).or_insert_with(open).as_mut();
        let found = contents.map_err(|why| why.clone()).and_then(|contents| {
            pinning.warnings.append(&mut contents.notes);
            catalog::find(contents, name, pin.path.as_deref()).map_err(|error| format!("{error:#}"))
        });
        let sound = |skill: Fetched| match skill.check() {
            (Some(_), _) => Ok(skill),
            (None, findings) => Err(format!("its new version has faults:\n{}", findings.faults.iter().join("\n"))),
        };
        match found.and_then(sound) {
            Ok(skill) => skills.push(skill),
            Err(why) => pinning.warnings.push(format!("{name} stays as it is: {why}")),
        }
    }
    if skills.is_empty() && !pinning.warnings.is_empty() {
        return Err(Problem::new(pinning.warnings.join("\n")).hint("nothing was changed").into());
    }
    pinning.offer(cx, skills, args.dry_run)
}

pub fn remove(cx: &Cx, args: RemoveArgs) -> Result<Exit> {
    let mut pinning = Pinning::of(cx)?;
    pinning.require(&args.names)?;
    pinning.lock.skills.retain(|name, _| !args.names.contains(name));
    let notes = pinning.apply()?;
    let done = format!("Removed {}.", args.names.iter().unique().join(", "));
    cx.ui.result(&json!({"removed": args.names, "notes": notes}), paragraphs([done].into_iter().chain(notes)))?;
    Ok(Exit::Done)
}

impl Pinning {
    fn of(cx: &Cx) -> Result<Self> {
        let project = cx.project()?;
        Ok(Self { lock: Lock::load(&project.installed_root)?, project, home: Home::locate()?, warnings: Vec::new() })
    }

    fn require(&self, names: &[String]) -> Result<()> {
        let Some(name) = names.iter().find(|name| !self.lock.skills.contains_key(*name)) else { return Ok(()) };
        let fix = match nearest(name, self.lock.skills.keys().map(String::as_str)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "`gatewalk skills list` shows where each skill comes from".into(),
        };
        Err(Problem::new(format!("no skill `{name}` was added to this project")).hint(fix).into())
    }

    /// Shows what is new in `skills`, and pins them once the person agrees.
    fn offer(mut self, cx: &Cx, mut skills: Vec<Fetched>, is_dry: bool) -> Result<Exit> {
        // A commit that leaves a skill as it was need not move its pin.
        let is_pinned = |new: &Fetched| {
            self.pinned(&new.name).is_some_and(|old| {
                let [old, new] =
                    [&old, new].map(|it| (&it.pin.source, &it.pin.reference, &it.pin.hash, &it.executable));
                old == new
            })
        };
        skills.retain(|skill| !is_pinned(skill));
        for Fetched { name, pin, .. } in &skills {
            let other = self.lock.skills.get(name).filter(|old| (&old.source, &old.path) != (&pin.source, &pin.path));
            self.warnings.extend(other.map(|old| format!("this replaces the skill {name} {old}")));
        }
        let reviews = skills.iter().filter_map(|it| Some(Review::of(it, &it.check().0?))).collect_vec();
        let changes = skills.iter().flat_map(|skill| self.changes(skill, is_dry)).collect_vec();
        if Config::of(&self.project)?.shared {
            self.warnings.extend(skills.iter().filter_map(|it| it.pin.out_of_reach("skills add")).unique());
        }
        self.warnings.iter().for_each(|warning| cx.ui.progress(format_args!("warning: {warning}")));
        let always_on: usize = reviews.iter().map(|review| review.always_on_bytes).sum();
        let (these, cost) = (count(skills.len(), "skill"), format!("{always_on} bytes in every conversation"));
        let diff = changes.iter().map(|change| change.diff.as_str()).collect();
        let shown = paragraphs([diff, reviews.iter().join("\n")]);
        if cx.ui.asks() && !is_dry && !skills.is_empty() {
            cx.ui.progress(&shown);
        }
        let is_agreed =
            !is_dry && !skills.is_empty() && cx.ui.confirm(&format!("Install {these}, for {cost}?"), false)?;
        let mut notes = Vec::new();
        if is_agreed {
            skills.iter().try_for_each(|skill| skill.keep(&self.home))?;
            self.lock.skills.extend(skills.iter().map(|skill| (skill.name.clone(), skill.pin.clone())));
            notes = self.apply()?;
        }
        let (done, exit) = match () {
            _ if skills.is_empty() => ("The skills are up to date.".into(), Exit::Done),
            _ if is_agreed => (format!("Installed {these}, for {cost}."), Exit::Done),
            _ if is_dry => (format!("Dry run: nothing was changed. {these} would take {cost}."), Exit::Done),
            _ if cx.ui.asks() => ("Nothing was changed.".into(), Exit::Refused),
            _ => (format!("Nothing was changed. To install {these}, for {cost}, add --yes."), Exit::Refused),
        };
        let shown = if cx.ui.asks() && !is_dry { String::new() } else { shown };
        let value = json!({
            "applied": is_agreed,
            "skills": reviews,
            "always_on_bytes": always_on,
            "files": changes,
            "warnings": self.warnings,
            "notes": notes,
        });
        cx.ui.result(&value, paragraphs([shown, done].into_iter().chain(notes)))?;
        Ok(exit)
    }

    fn pinned(&self, name: &str) -> Option<Fetched> {
        Fetched::pinned(&self.home, &self.project.installed_root, name, self.lock.skills.get(name)?).ok()
    }

    /// The difference from the pinned version. A new skill is all difference, which only a dry run shows.
    fn changes(&self, new: &Fetched, is_dry: bool) -> Vec<FileChange> {
        if !self.lock.skills.contains_key(&new.name) && !is_dry {
            return Vec::new();
        }
        let old = self.pinned(&new.name);
        let named = |skill: &Fetched| -> Files {
            skill.files.iter().map(|(path, bytes)| (format!("{}/{path}", skill.name), bytes.clone())).collect()
        };
        FileChange::between(&old.as_ref().map(named).unwrap_or_default(), &named(new))
    }

    /// Returns what the person should know besides.
    fn apply(&self) -> Result<Vec<String>> {
        let outcome = install::replace_lock(&self.project, &self.home, LOCK, self.lock.text()?.as_deref())
            .map_err(|error| error.context("the skills stay as they were"))?;
        let mut notes =
            Report { outcome: &outcome, mode: WriteMode::Apply, base: &self.project.installed_root }.notes();
        notes.extend(Config::of(&self.project)?.shared.then(|| format!("Commit {LOCK} to share this.")));
        Ok(notes)
    }
}
