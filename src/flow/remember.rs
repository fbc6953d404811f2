//! Where the workflow meets the project's memory. Trouble with that never stops the work.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::BufReader;
use std::path::PathBuf;

use anyhow::Result;
use gatewalk_sys::project::{Project, STATE};
use gatewalk_sys::{fs, hash, text};

use super::Workspace;
use crate::config::Config;
use crate::memory::entry::{self, Entry};
use crate::memory::rank::{self, Purpose, Query};
use crate::memory::{Freshness, Memory, Note, capture, recall};
use crate::plans::plan::Kind;
use crate::plans::spec::Spec;
use crate::work::attempts::LESSONS;
use crate::work::change::Change;
use crate::work::weight::Weight;
use crate::work::worktree::{WorktreeEvent, WorktreeState};

/// What to bring up for `query`. The commands of `memory` are the place to hear of a provider's failure.
pub fn relevant(project: &Project, config: &Config, worktree: &WorktreeState, query: &Query) -> Vec<Note> {
    Memory::open_anyway(project, config, Freshness::PerPrompt(worktree.prompts)).search(query)
}

pub fn query(text: &str) -> Query {
    Query::new(text, Purpose::Recall, recall::MAX_NOTES)
}

fn recall_key(entry: &Entry) -> String {
    hash::short(&entry.id)[..8].to_owned()
}

/// Those of `notes` that the conversation has not had yet; from now on it has.
pub fn news(work: &mut Workspace, session: Option<&str>, notes: &[Note]) -> Result<Vec<Note>> {
    let Some(session) = session.map(String::from).or_else(|| work.conversation()) else { return Ok(notes.into()) };
    let key = |note: &Note| recall_key(&note.entry);
    let news: Vec<_> =
        notes.iter().filter(|note| !work.store.worktree.has_recalled(&session, &key(note))).cloned().collect();
    if !news.is_empty() {
        work.store.log(WorktreeEvent::Recalled { session, entries: news.iter().map(key).collect() })?;
    }
    Ok(news)
}

pub fn for_task(work: &Workspace, change: &Change) -> Vec<Note> {
    let Some(task) = change.step().map(|step| &step.task) else { return Vec::new() };
    let names: Vec<_> = task.files.iter().map(|file| rank::file_name(file)).collect();
    let text = [task.title.as_str(), &names.join(" "), &task.done_when, &change.title, &task.steps].join("\n");
    relevant(&work.project, &work.config, &work.store.worktree, &query(&text).about(&task.files))
}

/// A warning, if an option like a chosen one was rejected before.
pub fn rejected_before(work: &mut Workspace, spec: &Spec) -> Result<Option<String>> {
    let mut memory =
        Memory::open_anyway(&work.project, &work.config, Freshness::PerPrompt(work.store.worktree.prompts));
    let queries = spec
        .chosen
        .iter()
        .take(capture::MAX_OPTIONS)
        .map(|chosen| Query::new(capture::subject(chosen), Purpose::Rejected, recall::MAX_NOTES));
    let mut ids = BTreeSet::new();
    let found = queries.flat_map(|query| memory.search(&query)).filter(|note| ids.insert(note.entry.id.clone()));
    let notes: Vec<_> = found.take(recall::MAX_NOTES).collect();
    let step = "If its reason still holds, tell the person before you plan.";
    Ok(match news(work, None, &notes)? {
        _ if notes.is_empty() => None,
        news if news.is_empty() => {
            Some(format!("The chosen option resembles a rejected one that the project's memory brought up. {step}"))
        }
        news => {
            let heading = format!("The chosen option resembles one that was rejected. {step}\n{}", recall::HEADING);
            Some(recall::render(&heading, &news))
        }
    })
}

/// What the open change has taught. A mechanical one teaches nothing.
pub fn drafts(work: &Workspace, spec: &Spec, files: &[String]) -> Result<Vec<Entry>> {
    let (project, change) = (&work.project, work.change()?);
    let files: Vec<_> = files.iter().filter(|file| project.path(file).exists()).cloned().collect();
    let lessons = fs::read_text(&project.path(&change.file(LESSONS))).ok().flatten().unwrap_or_default();
    let drafts = capture::drafts(change, spec, &files, &lessons);
    let has_taught = || !was_planned_as_mechanical(change) && has_weight(work).unwrap_or(true);
    let is_worth_keeping = !drafts.is_empty() && (change.origin.crash.is_some() || has_taught());
    Ok(if is_worth_keeping { drafts } else { Vec::new() })
}

fn was_planned_as_mechanical(change: &Change) -> bool {
    let mut planned = change.steps.iter().filter(|step| step.fix.is_none()).peekable();
    planned.peek().is_some() && planned.all(|step| step.task.kind == Some(Kind::Mechanical))
}

/// Whether the open change's diff is more than renames, moves, lock files, docs and added tests.
fn has_weight(work: &Workspace) -> Result<bool> {
    let patch = work.trees.diff(&work.measure(&work.change()?.base)?.base, &work.now.tree)?;
    Ok(Weight::of(&work.trees, &work.now.tree, &patch, &work.config.verify.skip)?.lines > 0)
}

/// A folder with the drafts of each change that have yet to be stored, so that a kill loses none.
const WAITING: &str = "jobs/memory";

pub fn put_by(work: &Workspace, name: &str, drafts: &[Entry]) -> Result<()> {
    let file = work.project.path(STATE).join(WAITING).join(name).with_added_extension("json");
    if drafts.is_empty() { Ok(()) } else { fs::write_atomic(&file, serde_json::to_vec(drafts)?) }
}

/// Stores what was put by, and says so. The state is unlocked meanwhile, so that no hook waits for a slow provider.
pub fn capture(work: &mut Workspace) -> Result<Option<String>> {
    let files = std::fs::read_dir(work.project.path(STATE).join(WAITING)).into_iter().flatten().flatten();
    // One that another process is storing right now is locked.
    let take = |path: PathBuf| Some((File::open(&path).ok().filter(|file| file.try_lock().is_ok())?, path));
    let files: Vec<_> = files.filter_map(|file| take(file.path())).collect();
    let read = |(file, _): &(File, _)| serde_json::from_reader::<_, Vec<Entry>>(BufReader::new(file)).ok();
    let drafts: Vec<_> = files.iter().filter_map(read).flatten().collect();
    if drafts.is_empty() {
        return Ok(None);
    }
    let memory = Memory::open_anyway(&work.project, &work.config, Freshness::Exact);
    let (told, entries) = work.store.unlocked(|| store(memory, drafts))?;
    files.iter().try_for_each(|(_, path)| fs::absent_is_none(fs_err::remove_file(path)).map(drop))?;
    if told.is_empty() {
        return Ok(None);
    }
    let lines: String = told.iter().map(|line| format!("\n- {line}")).collect();
    let text = format!("The project now remembers (`gatewalk memory forget ID` undoes one):{lines}");
    if let Some(session) = work.conversation() {
        // The conversation that made a decision needs no reminder of it.
        work.store.log(WorktreeEvent::Recalled { session: session.clone(), entries })?;
        work.store.log(WorktreeEvent::Announced { session, text: text.clone() })?;
    }
    Ok(Some(text))
}

/// Returns the lines to tell, and the keys of the new decisions.
fn store(mut memory: Memory, drafts: Vec<Entry>) -> (Vec<String>, Vec<String>) {
    let (mut told, mut keys) = (Vec::new(), Vec::new());
    for draft in drafts {
        let kind = draft.kind;
        match memory.add(draft) {
            Ok(added) if added.new => {
                told.push(format!("{kind}: {} ({})", added.entry.title, added.entry.id));
                keys.extend((kind == entry::Kind::Decision).then(|| recall_key(&added.entry)));
            }
            Ok(_) => {}
            Err(error) => told.push(format!("warning: one {kind} entry is left out: {error:#}")),
        }
    }
    told.extend(memory.troubles.iter().map(|trouble| format!("warning: {}", text::one_line(trouble))));
    (told, keys)
}
