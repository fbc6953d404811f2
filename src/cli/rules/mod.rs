//! `gatewalk rules`.

mod author;
mod check;
mod pin;
mod show;

use std::path::Path;

use anyhow::Result;
use gatewalk_sys::error::Exit;
use gatewalk_sys::home::Home;
use gatewalk_sys::project::{Project, RULES};
use gatewalk_sys::text::count;
pub(super) use pin::FileChange;

use super::Cx;
use crate::config::{Config, Platform};
use crate::rules::{Files, Pack, Pin, Resolver};
use crate::skills::added::{Lock, Pinned};
use crate::{rules, skills};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Pin a pack for this project or, outside one, as the default for new projects
    Use(pin::UseArgs),
    /// Show the pack in force: its origin, rules, layers and checks
    List,
    /// Show the layer, rules, checks and examples for a file
    Show(show::ShowArgs),
    /// Move the pin to what its source holds now
    Update(pin::UpdateArgs),
    /// Show what `rules update` would bring
    Diff,
    /// List every fault of a pack
    Validate(author::ValidateArgs),
    /// Start a pack, optionally from a repository's own code
    New(author::NewArgs),
    /// Run the pack's checks on added lines
    Check(check::Args),
}

pub fn run(cx: &Cx, command: Command) -> Result<Exit> {
    match command {
        Command::Use(args) => pin::use_source(cx, args),
        Command::List => show::list(cx),
        Command::Show(args) => show::show(cx, args),
        Command::Update(args) => pin::update(cx, args),
        Command::Diff => pin::diff(cx),
        Command::Validate(args) => author::validate(cx, args),
        Command::New(args) => author::new(cx, args),
        Command::Check(args) => check::run(cx, args),
    }
}

/// Whose pack a command is about: the project's, or outside one the machine's.
struct Owner {
    home: Home,
    project: Option<Project>,
    platform: Platform,
}

impl Owner {
    fn of(cx: &Cx) -> Result<Self> {
        let project = Project::around(&cx.dir);
        let platform = project.as_ref().map(Config::of).transpose()?.map_or(Platform::Android, |it| it.platform);
        Ok(Self { home: Home::locate()?, project, platform })
    }

    fn resolver(&self) -> Resolver<'_> {
        let root = self.project.as_ref().map(|project| project.installed_root.as_path());
        Resolver { home: &self.home, root, platform: self.platform }
    }

    fn pin(&self) -> Result<Pin> {
        let pin = match &self.project {
            Some(project) => Pin::load(&project.installed_root)?,
            None => rules::default_pin(&self.home)?,
        };
        Ok(pin.unwrap_or_else(Pin::builtin))
    }

    /// The project's copy, which is what agents are given; before `init` has made one, the pinned pack.
    fn pack(&self) -> Result<Pack> {
        match self.project.as_ref().map(|project| project.installed_root.join(RULES)).filter(|copy| copy.is_dir()) {
            Some(copy) => Pack::open(&copy),
            None => self.resolver().pinned(&self.pin()?)?.pack(),
        }
    }

    fn scope(&self) -> &'static str {
        if self.project.is_some() { "project" } else { "machine" }
    }
}

/// Fails if the pack's overlays and skills do not fit the built-in ones.
fn render_skills(pack: &Pack, files: &Files) -> Result<()> {
    let listed = Pinned::new(&Home::locate()?, Path::new(""), files, Lock::default())?;
    skills::check_pack(pack.manifest().stack.parse().unwrap_or_default(), files, &listed)
}
