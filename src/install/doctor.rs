//! Whether an install works: the plan's pending steps as faults, and then a trial of the hooks.

use std::path::Path;

use anyhow::Result;
use gatewalk_sys::error::{Fault, Problem};
use gatewalk_sys::home::Home;
use gatewalk_sys::project::{CONFIG, Project, RULES, STATE};
use gatewalk_sys::{fs, text, threads};
use itertools::Itertools;
use serde::Serialize;

use super::machine::{self, Binary, Machine};
use super::programs;
use super::project::{self, Planned, Request};
use super::step::{Action, Step};
use super::target::InstallTarget;
use super::trust::{self, ConfiguredCommand};
use crate::config::{Config, Gate, Mode, Platform};
use crate::hosts::Host;
use crate::memory::{Freshness, Memory};
use crate::plans::verify_line::{CANNOT_FAIL, MAKE_IT_FAIL};
use crate::rules;
use crate::work::health;
use crate::work::summary::Summary;

const REPAIR: &str = "run `gatewalk repair`";
/// More files than this with one fault are counted, not listed.
const MAX_LISTED: usize = 4;

/// What is the workflow's to say, and so is brought by the caller.
pub struct Workflow {
    /// Whether the snapshots that are needed are whole.
    pub snapshots: fn(&Project) -> Result<Vec<Fault>>,
    /// What this binary's hook prints for a payload.
    pub answer: fn(Host, &[u8]) -> Result<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct Diagnosis {
    pub checks: Vec<Check>,
    /// What is no fault, but worth knowing.
    pub notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub name: String,
    pub faults: Vec<Fault>,
}

impl Diagnosis {
    pub fn faults(&self) -> impl Iterator<Item = &Fault> {
        self.checks.iter().flat_map(|check| &check.faults)
    }

    fn extend(&mut self, parts: impl IntoIterator<Item = Self>) {
        for Self { checks, notes } in parts {
            self.checks.extend(checks);
            self.notes.extend(notes);
        }
    }

    /// Notes a check's result, and tells whether it passed. An error is a fault of `place` unless it names its own.
    fn check(&mut self, name: impl Into<String>, place: &Path, faults: Result<Vec<Fault>>) -> bool {
        let faults = faults.unwrap_or_else(|error| vec![as_fault(&error, place)]);
        let passed = faults.is_empty();
        self.checks.push(Check { name: name.into(), faults });
        passed
    }
}

/// Examines the machine, and the project if there is one. `probes` lets it start the hosts, the hooks and the shell.
pub fn examine(
    home: &Home,
    project: Option<(&InstallTarget, &Project)>,
    probes: bool,
    workflow: &Workflow,
) -> Diagnosis {
    let Some((target, project)) = project else { return examine_machine(home) };
    let subject = Subject { home, target, probes, workflow };
    // The install takes the longest, so it has a thread to itself.
    let (install, (mut diagnosis, contents)) = threads::join(
        || examine_install(&subject, project),
        || (examine_machine(home), examine_contents(target, project, probes, workflow)),
    );
    if machine::projects(home)
        .is_ok_and(|roots| !roots.contains(target.root()) && !roots.contains(&target.places.main_root))
    {
        diagnosis.notes.push(
            "This folder is not on the machine's list of projects, so `update --all` and `uninstall --machine` miss it. \
             `gatewalk repair` adds it."
                .into(),
        );
    }
    diagnosis.extend([install, contents]);
    for fault in diagnosis.checks.iter_mut().flat_map(|check| &mut check.faults) {
        fault.file = fs::relative(target.root(), Path::new(&fault.file))
            .filter(|name| !name.is_empty())
            .unwrap_or(fault.file.clone());
    }
    diagnosis
}

fn examine_machine(home: &Home) -> Diagnosis {
    let mut diagnosis = Diagnosis::default();
    let faults = machine_faults(home, &mut diagnosis.notes);
    diagnosis.check("the hooks' binary", home.dir(), faults);
    diagnosis
}

/// The install that is examined, and how.
struct Subject<'a> {
    home: &'a Home,
    target: &'a InstallTarget,
    probes: bool,
    workflow: &'a Workflow,
}

impl Subject<'_> {
    /// Without probes this process answers, since another check finds a hooks' binary that differs from it.
    fn hook_refuses(&self, host: Host) -> Result<bool> {
        let (places, file) = (&self.target.places, self.target.root().join(CONFIG));
        if self.probes {
            return host.hook_refuses(places, &self.home.binary(), &file);
        }
        Ok(host.is_refusal(&(self.workflow.answer)(host, host.write_payload(&places.root, &file).as_bytes())?))
    }
}

fn examine_install(subject: &Subject, project: &Project) -> Diagnosis {
    let (mut diagnosis, name) = (Diagnosis::default(), "skills, agents, hooks and settings");
    let Subject { home, target, .. } = *subject;
    let planned = match project::plan(target, home, &Request::default()) {
        Ok(planned) => planned,
        Err(error) => {
            diagnosis.check(name, target.root(), Err(error));
            examine_rules(&mut diagnosis, target, false);
            return diagnosis;
        }
    };
    diagnosis.check(name, target.root(), Ok(file_faults(target, &planned)));
    diagnosis.notes.extend(notes(target, &planned));
    let is_off = Summary::catch_up(project).is_ok_and(|(state, _)| state.worktree.off);
    let off = is_off.then(|| Fault::new(STATE, None, "`gatewalk off` switched the gates off", "run `gatewalk on`"));
    diagnosis.check("the gates' switch", target.root(), Ok(Vec::from_iter(off)));
    let has_binary = home.binary().exists();
    let (hosts, of_host) = (&planned.summary.hosts, |&host: &Host| {
        let mut diagnosis = Diagnosis::default();
        examine_host(&mut diagnosis, host, subject, &planned, is_off || !has_binary);
        if subject.probes && has_binary {
            examine_shell(&mut diagnosis, host, home, target);
        }
        diagnosis
    });
    // Only a probe takes longer than starting a thread.
    diagnosis.extend(if subject.probes { threads::map(hosts, &of_host) } else { hosts.iter().map(of_host).collect() });
    let Planned { plan, .. } = planned;
    let mut changing = plan.steps.iter().map(|step| &step.path).chain(&plan.findings.withheld);
    let of_rules = [RULES, rules::LOCK].map(|path| target.root().join(path));
    examine_rules(&mut diagnosis, target, !changing.any(|path| of_rules.iter().any(|it| path.starts_with(it))));
    diagnosis
}

/// A plan has compared every file of the pack, so only a fault needs a second look.
fn examine_rules(diagnosis: &mut Diagnosis, target: &InstallTarget, is_as_planned: bool) {
    // A config or lock that cannot be read is reported with the install.
    if let Ok(drift) = if is_as_planned { Ok(None) } else { rules::drift(target.root()) } {
        let fault = drift.map(|how| {
            let (file, how) = how.split_once(' ').unwrap_or((rules::LOCK, &how));
            Fault::new(file, None, how, "run `gatewalk repair`, which keeps any edits of yours aside")
        });
        diagnosis.check("the rules, against the lock", target.root(), Ok(Vec::from_iter(fault)));
    }
}

/// Examines the state, the config's commands and the memory.
fn examine_contents(target: &InstallTarget, project: &Project, probes: bool, workflow: &Workflow) -> Diagnosis {
    let mut diagnosis = Diagnosis::default();
    diagnosis.check("the workflow's state", target.root(), state_faults(project, workflow));
    let Ok(config) = Config::of(project) else { return diagnosis };
    diagnosis.notes.extend((config.platform == Platform::Android).then(|| programs::android_tools(target.root())));
    let untrusted = |it: &ConfiguredCommand| {
        Fault::new(CONFIG, None, format!("{} came through git, and does not run yet", it.key), "run `gatewalk trust`")
    };
    if let Some(pending) = trust::pending(project, &config).ok().filter(|pending| !pending.is_empty()) {
        diagnosis.check("the config's commands", target.root(), Ok(pending.iter().map(untrusted).collect()));
    }
    let missing = config.verify.commands.iter().flat_map(|command| programs::missing(command, target.root()));
    let missing: Vec<_> = missing
        .unique()
        .map(|program| {
            let fix = "install it or put it on PATH, or name another check with `gatewalk init --verify CMD`";
            Fault::new(CONFIG, None, format!("a check runs {}, which is not found", text::code(&program)), fix)
        })
        .collect();
    let gone = config.verify.folders.iter().filter(|folder| !target.root().join(folder).is_dir()).map(|folder| {
        Fault::new(CONFIG, None, format!("`{folder}` in verify.folders does not exist"), "correct it, or take it out")
    });
    diagnosis.check("the checks' programs", target.root(), Ok(missing.into_iter().chain(gone).collect()));
    let faults = Memory::open(project, &config, Freshness::Exact).and_then(|memory| memory.examine(probes));
    diagnosis.check("the memory", target.root(), faults);
    diagnosis
}

/// Looking at the snapshots replays the active change, so only a failure needs a second look at its log.
fn state_faults(project: &Project, workflow: &Workflow) -> Result<Vec<Fault>> {
    let lost = (workflow.snapshots)(project);
    let faults = match (&lost, Summary::catch_up(project)) {
        (Ok(_), Ok((state, _))) => health::damaged_logs(project, state.worktree.active.as_deref()),
        _ => health::examine(project),
    };
    if faults.is_empty() { lost } else { Ok(faults) }
}

fn fault(path: &Path, message: impl Into<String>, fix: impl Into<String>) -> Fault {
    Fault::new(&path.to_string_lossy(), None, message, fix)
}

/// Errors about a file start with `FILE: ` or `FILE:LINE: `.
fn as_fault(error: &anyhow::Error, place: &Path) -> Fault {
    let (text, fix) = (format!("{error:#}"), Problem::hint_of(error).unwrap_or(REPAIR));
    let located = text.split_once(": ").and_then(|(head, message)| {
        let numbered = head.rsplit_once(':').and_then(|(file, line)| Some((file, Some(line.parse().ok()?))));
        let (file, line) = numbered.unwrap_or((head, None));
        Path::new(file).is_absolute().then(|| Fault::new(file, line, message, fix))
    });
    located.unwrap_or_else(|| fault(place, text, fix))
}

fn machine_faults(home: &Home, notes: &mut Vec<String>) -> Result<Vec<Fault>> {
    let machine = Machine::plan(home, None, false)?;
    let binary = match machine.binary {
        Binary::Missing => return Ok(vec![fault(&home.binary(), "is missing, so hooks refuse every edit", REPAIR)]),
        Binary::Stale => {
            Some(fault(&home.binary(), "is stale: it is not the `gatewalk` that you run", "run `gatewalk update`"))
        }
        Binary::Newer => {
            notes.push(machine::newer_binary(&home.binary()));
            None
        }
        Binary::Current => None,
    };
    Ok(binary.into_iter().chain(step_faults(machine.plan.steps.iter().collect())).collect())
}

fn file_faults(target: &InstallTarget, Planned { plan, has_lost_record, left_out, .. }: &Planned) -> Vec<Fault> {
    let worktrees = target.in_linked_worktrees();
    let worktree_of = |step: &Step| worktrees.iter().find(|worktree| step.path.starts_with(worktree.root()));
    // The copy of the pack is judged against the lock, in a check of its own.
    let own = |step: &&Step| {
        worktree_of(step).is_none() && !step.path.starts_with(target.root().join(RULES)) && !step.is_saved_copy()
    };
    let behind = worktrees.iter().filter(|worktree| plan.steps.iter().any(|step| worktree_of(step) == Some(worktree)));
    let withheld = plan.findings.withheld.iter().map(|path| {
        fault(path, "lacks Gatewalk's entries, because git tracks it", "run `gatewalk repair --yes` to change it")
    });
    let lost = has_lost_record
        .then(|| fault(&target.store().file, "has no record of this install, so skills get no updates", REPAIR));
    step_faults(plan.steps.iter().filter(own).collect())
        .into_iter()
        .chain(plan.scripts.iter().filter(|it| it.exists()).map(|script| fault(script, "is not executable", REPAIR)))
        .chain(left_out.iter().cloned())
        .chain(lost)
        .chain(withheld)
        .chain(behind.map(|worktree| {
            fault(worktree.root(), "this linked worktree lacks the current skills and settings", REPAIR)
        }))
        .collect()
}

fn step_faults(steps: Vec<&Step>) -> Vec<Fault> {
    let kinds = [
        (Action::Create, "is missing"),
        (Action::Change, "is not as this version and the config want it"),
        (Action::Remove, "is no longer wanted"),
    ];
    let mut faults = Vec::new();
    for (action, message) in kinds {
        let alike: Vec<_> = steps.iter().filter(|step| step.action() == action).collect();
        match alike[..] {
            [first, ..] if alike.len() > MAX_LISTED => {
                let message =
                    format!("{message}, like {} more files (`gatewalk repair --dry-run` lists them)", alike.len() - 1);
                faults.push(fault(&first.path, message, REPAIR));
            }
            _ => faults.extend(alike.iter().map(|step| fault(&step.path, message, REPAIR))),
        }
    }
    faults
}

fn notes(target: &InstallTarget, Planned { plan, summary, .. }: &Planned) -> Vec<String> {
    let edited = plan.findings.kept.iter().map(|step| {
        let name = fs::relative(target.root(), &step.path).unwrap_or_else(|| step.path.display().to_string());
        format!("You edited {name}, so it gets no updates. `gatewalk repair` shows the difference.")
    });
    let relaxed = summary.config.gates.iter().filter(|(_, mode)| **mode != Mode::Enforce);
    let mut notes: Vec<_> =
        edited.chain(relaxed.map(|(gate, mode)| format!("The `{gate}` gate is set to {mode}."))).collect();
    if summary.config.verify.commands.is_empty() {
        notes.push(
            "No check is configured, so no change counts as verified. `gatewalk init --verify CMD` sets one.".into(),
        );
    }
    for command in summary.config.verify.commands.iter().filter(|command| gatewalk_shell::cannot_fail(command)) {
        notes.push(format!("The check {} {CANNOT_FAIL}; {MAKE_IT_FAIL}.", text::code(command)));
    }
    if summary.choices.allow != Some(true) {
        notes.push(
            "The agent's commands are not allow-listed, so the host asks for each. `gatewalk init --yes` lists them."
                .into(),
        );
    }
    notes
}

fn examine_host(diagnosis: &mut Diagnosis, host: Host, subject: &Subject, planned: &Planned, idle: bool) {
    let Subject { target, probes, .. } = *subject;
    let (title, places, Planned { plan, summary, .. }) = (host.title(), &target.places, planned);
    let file = fs::resolve(&host.hooks_file(places));
    let skills: Vec<_> = summary.skills.iter().map(String::as_str).collect();
    diagnosis.check(format!("{title}: your own settings and skills"), &file, Ok(host.obstacles(places, &skills)));

    // A hook that is not in place has been reported.
    let in_place = target.has_config()
        && !plan.steps.iter().chain(&plan.findings.kept).any(|step| step.path == file)
        && !plan.findings.withheld.contains(&file);
    if !in_place {
        return;
    }
    if summary.config.mode(Gate::Itself) != Mode::Enforce {
        diagnosis.notes.push(format!("{title}'s hook was not tried, since that needs the `self` gate enforced."));
    } else if !idle {
        let let_through = || fault(&file, format!("the installed hook let a write to {CONFIG} through"), REPAIR);
        let faults = subject.hook_refuses(host).map(|refused| Vec::from_iter((!refused).then(let_through)));
        diagnosis.check(format!("{title}: the hook, tried on a forbidden write"), &file, faults);
    }
    match probes.then(|| host.program()) {
        Some(Some(program)) => {
            let fix = || Problem::new(format!("{title} could not be asked")).hint(format!("see that `{host}` starts"));
            let faults = host.ask(&program, places).map_err(|error| error.context(fix()));
            diagnosis.check(format!("{title}: asked whether it will run the hooks"), &file, faults);
        }
        Some(None) => diagnosis.notes.push(format!("`{host}` is not on PATH, so {title} itself was not asked.")),
        None => {}
    }
}

fn examine_shell(diagnosis: &mut Diagnosis, host: Host, home: &Home, target: &InstallTarget) {
    let bin = home.binary().with_file_name("");
    let Some(printed) = host.version_in_shell(&target.places, &bin).transpose() else { return };
    let faults = printed.map(|printed| {
        let message = format!("the agent's shell does not run this `gatewalk`; it says {}", text::code(&printed));
        let fix = format!("put {} first on PATH in your shell's start-up file", bin.display());
        let is_ours = printed.trim() == concat!("gatewalk ", env!("CARGO_PKG_VERSION"));
        Vec::from_iter((!is_ours).then(|| fault(&home.binary(), message, fix)))
    });
    diagnosis.check(format!("{}: `gatewalk`, tried in the agent's shell", host.title()), &bin, faults);
}
