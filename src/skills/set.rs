//! The built-in skills and agents with every layer applied.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow};
use gatewalk_sys::error::{Fault, Problem, nearest};
use gatewalk_sys::fs;
use itertools::Itertools;

use super::added::{Pinned, review};
use super::blocks::{Body, same_name};
use super::builtin::StartedBy;
use super::check::{self, Audience, Findings};
use super::layer::{Layer, Origin};
use super::overlay::{self, Verb};
use super::{File, Sources, builtin};
use crate::config::{Config, Platform, Tier};
use crate::hosts::Host;
use crate::hosts::skills::{Access, Document, inline_command, privileged_keys};

/// Only built-in skills have this prefix, so that a later release never collides with a team's own.
pub const RESERVED_PREFIX: &str = "gw-";

const ADD_INSTEAD: &str = "take it off the pack's list; `gatewalk skills add` shows what it runs, and asks";

/// The reviewers' block that the `review` gate depends on.
const VERDICT_BLOCK: &str = "Verdict";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Skill,
    Agent(Tier, Access),
}

pub struct Entry {
    pub role: Role,
    pub document: Document,
    /// Who defined it, then who changed it.
    pub origins: Vec<Origin>,
    pub body: Body,
}

impl Entry {
    fn new(role: Role, document: Document, origin: Origin) -> Self {
        Self { role, body: Body::split(&document.body), document, origins: vec![origin] }
    }

    fn changed_by(&mut self, origin: Origin) {
        self.origins.push(origin);
        self.origins.dedup();
    }
}

pub struct Set {
    pub host: Host,
    pub entries: BTreeMap<String, Entry>,
    pub findings: Findings,
    /// The whole skills that are missing from the set, each with those of the findings' faults that say why.
    pub left_out: BTreeMap<String, Vec<Fault>>,
}

impl Set {
    /// The set as far as the layers allow, with what is wrong in `findings`.
    pub fn assemble(platform: Platform, host: Host, sources: &Sources, start: StartedBy) -> Result<Self> {
        let mut set = Self::with_pack(platform, host, sources.pack, sources.pinned, start)?;
        set.apply_pinned(sources.pinned, Origin::Added);
        set.apply(&Layer::of_project(sources.project_overlays)?);
        Ok(set)
    }

    /// The set if no layer has a fault, else an error that lists them all.
    pub fn sound(mut self) -> Result<Self> {
        self.left_out.clear();
        self.usable()
    }

    /// The same, except that a faulty skill of a team's own, or of someone else's, is only left out.
    pub fn usable(self) -> Result<Self> {
        let is_fatal = |fault: &&Fault| !self.left_out.values().flatten().contains(fault);
        let faults = self.findings.faults.iter().filter(is_fatal).join("\n");
        if faults.is_empty() {
            return Ok(self);
        }
        let message = format!("the skills cannot be rendered:\n{faults}");
        Err(Problem::new(message).hint("fix these and try again; `gatewalk skills check DIR` tests a folder").into())
    }

    pub fn with_pack(
        platform: Platform,
        host: Host,
        pack: &BTreeMap<String, Vec<u8>>,
        pinned: &Pinned,
        start: StartedBy,
    ) -> Result<Self> {
        let mut set = Self { host, entries: BTreeMap::new(), findings: Findings::default(), left_out: BTreeMap::new() };
        let (skills, agents) = builtin::neutral(host, start)?;
        for (name, tier, access) in builtin::agents() {
            let text = fs::decode(agents.get(name).with_context(|| format!("{name} has no template"))?);
            let document = check::document(name, &text).map_err(|fault| anyhow!("{fault}"))?;
            set.entries.insert(name.into(), Entry::new(Role::Agent(tier, access), document, Origin::BuiltIn));
        }
        set.apply(&skills);
        set.apply(&builtin::platform(platform, host, start)?);
        // Only what a team wrote is counted.
        (set.findings.skills, set.findings.overlays) = (0, 0);
        set.apply_pinned(pinned, Origin::Listed);
        if let Some(pack) = Layer::of_pack(pack)? {
            set.apply(&pack);
        }
        Ok(set)
    }

    fn apply_pinned(&mut self, pinned: &Pinned, origin: Origin) {
        for (name, layer) in pinned.layers(origin) {
            match layer {
                Ok(layer) => self.apply(layer),
                Err(fault) => {
                    self.findings.faults.push(fault.clone());
                    self.left_out.entry(name.into()).or_default().push(fault.clone());
                }
            }
        }
    }

    pub fn apply(&mut self, layer: &Layer) {
        for (name, files) in layer.folders() {
            let known = self.findings.faults.len();
            // More files for a skill that is there are an overlay, and a fault in one of those stops everything.
            let is_whole = check::main_file(&files).is_some() || !self.entries.contains_key(name);
            if let Err(fault) = self.add_folder(layer, name, files) {
                self.findings.faults.push(fault);
            }
            if let Some(faults) = self.findings.faults.get(known..).filter(|faults| is_whole && !faults.is_empty()) {
                self.left_out.entry(name.into()).or_default().extend(faults.iter().cloned());
            }
        }
        for (path, bytes) in layer.loose_files() {
            if let Err(fault) = self.add_overlay(layer, path, bytes) {
                self.findings.faults.push(fault);
            }
        }
    }

    /// A folder is a whole skill, or more files for one that exists.
    fn add_folder(&mut self, layer: &Layer, name: &str, files: BTreeMap<String, Vec<u8>>) -> Result<(), Fault> {
        let dir = layer.place(name);
        let Some(main) = check::main_file(&files) else {
            let Some(entry) = self.entries.get_mut(name).filter(|entry| entry.role == Role::Skill) else {
                if self.left_out.contains_key(name) {
                    return Ok(());
                }
                let fix = self.guess(name).unwrap_or("add a SKILL.md to make it a skill of your own".into());
                return Err(Fault::new(&dir, None, "it has no SKILL.md, and no skill has this name", fix));
            };
            entry.document.files.extend(files);
            entry.document.executable.extend(layer.executable_in(name));
            entry.changed_by(layer.origin);
            return Ok(());
        };
        let file = format!("{dir}/{main}");
        if !matches!(layer.origin, Origin::BuiltIn | Origin::Platform(_)) && name.starts_with(RESERVED_PREFIX) {
            let fix = match self.entries.contains_key(name) {
                true => format!("to change {name}, write an overlay in {dir}.md"),
                false => "give the skill another name".into(),
            };
            return Err(Fault::new(
                &file,
                None,
                format!("names that start with `{RESERVED_PREFIX}` are Gatewalk's"),
                fix,
            ));
        }
        refuse_commands(layer, &file, &fs::decode(&files[main]))?;
        let is_others = matches!(layer.origin, Origin::Listed | Origin::Added);
        let audience = if is_others { Audience::OtherPeoples } else { Audience::OwnHost };
        let Some(skill) = self.findings.skill(&dir, name, files, audience) else { return Ok(()) };
        let skill = Document { executable: layer.executable_in(name), ..skill };
        let privileged = privileged_keys().find(|key| skill.front.contains_key(key));
        if let Some(key) = privileged.filter(|_| layer.origin.is_only_data()) {
            let message = format!("`{key}` lets commands run unasked, and a pack is only data");
            return Err(Fault::new(
                &file,
                check::line_of(&skill, key),
                message,
                if is_others { ADD_INSTEAD } else { "take it out" },
            ));
        }
        if let Some(what) = layer.origin.is_only_data().then(|| review::unasked(&skill).pop()).flatten() {
            let message = format!("it lets commands run unasked ({what}), and a pack is only data");
            return Err(Fault::new(&file, None, message, if is_others { ADD_INSTEAD } else { "take that out" }));
        }
        self.entries.insert(name.into(), Entry::new(Role::Skill, skill, layer.origin));
        Ok(())
    }

    fn add_overlay(&mut self, layer: &Layer, path: &str, bytes: &[u8]) -> Result<(), Fault> {
        let file = layer.place(path);
        let lowered = path.to_lowercase();
        let (name, extension) = lowered.split_once('.').unwrap_or((&lowered, ""));
        if matches!(name, "readme" | "license")
            || (self.left_out.contains_key(name) && !self.entries.contains_key(name))
        {
            return Ok(());
        }
        if !self.entries.contains_key(name) {
            let own = format!("`gatewalk skills list` shows the names; a skill of your own goes in {name}/SKILL.md");
            let message = format!("there is no skill or agent `{name}` to overlay");
            return Err(Fault::new(&file, None, message, self.guess(name).unwrap_or(own)));
        }
        if extension != "md" {
            return Err(Fault::new(&file, None, "an overlay is a .md file", format!("name it {name}.md, or move it")));
        }
        self.findings.overlays += 1;
        let text = check::markdown(&file, bytes)?;
        refuse_commands(layer, &file, &text)?;
        let edits = overlay::parse(&file, &text, &mut self.findings.faults);
        // What a team wants from review holds at every tier.
        let reviewers = Tier::ALL.map(Tier::reviewer);
        let targets = if name == Tier::Standard.reviewer() { &reviewers[..] } else { &[name] };
        let mut entries: Vec<_> = self.entries.iter_mut().filter(|(key, _)| targets.contains(&key.as_str())).collect();
        for edit in &edits {
            if reviewers.contains(&name) && edit.verb == Verb::Replace && same_name(&edit.block, VERDICT_BLOCK) {
                let message = "the review gate reads the line that this block asks for";
                self.findings.faults.push(Fault::new(&file, edit.line, message, "extend it instead"));
                continue;
            }
            let applied = entries.iter_mut().try_for_each(|(_, entry)| edit.apply(&file, name, &mut entry.body));
            self.findings.faults.extend(applied.err());
        }
        for (_, entry) in entries.into_iter().filter(|_| !edits.is_empty()) {
            entry.document.body = entry.body.join();
            entry.changed_by(layer.origin);
        }
        Ok(())
    }

    fn guess(&self, name: &str) -> Option<String> {
        // With the shared prefix left on, every name would look like every other.
        let bare = |name| str::strip_prefix(name, RESERVED_PREFIX).unwrap_or(name);
        let meant = nearest(bare(name), self.entries.keys().map(|name| bare(name)))?;
        self.entries
            .keys()
            .find(|known| bare(known) == meant && *known != name)
            .map(|name| format!("did you mean `{name}`?"))
    }

    pub fn project_files(&self, config: &Config) -> Result<Vec<File>> {
        let host = self.host;
        let mut files = Vec::new();
        let is_of_use = |(name, _): &(&String, _)| *name != "gw-standup" || config.tracker.is_some();
        for (_, Entry { role, document, .. }) in self.entries.iter().filter(is_of_use) {
            match *role {
                Role::Skill => files.extend(host.skill_files(host.skills_dir(), document)?),
                Role::Agent(tier, access) => files.push(host.agent_file(document, access, host.model(config, tier))?),
            }
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(files)
    }
}

fn refuse_commands(layer: &Layer, file: &str, text: &str) -> Result<(), Fault> {
    let Some(line) = layer.origin.is_only_data().then(|| inline_command(text)).flatten() else { return Ok(()) };
    let message = "a `!` beside backticks runs a command when the skill loads, and a pack is only data";
    let own = "take out the `!`, and ask the agent to run the command";
    Err(Fault::new(file, line, message, if layer.origin == Origin::Listed { ADD_INSTEAD } else { own }))
}
