//! From a source or a pin to a pack's files. Nothing here writes in a project.

use std::path::Path;

use anyhow::Result;
use gatewalk_sys::error::Problem;
use gatewalk_sys::fs;
use gatewalk_sys::home::Home;
use gatewalk_sys::project::{CONFIG, RULES};

use super::cache::snapshot;
use super::files::{self, Bundle, Files, RawFiles};
use super::lock::{LOCK, Pin};
use super::manifest::MANIFEST;
use super::mirror::Mirror;
use super::pack::Pack;
use super::source::{self, Source};
use super::{builtin, machine, validate};
use crate::config::{Config, Platform};

/// A valid pack, and the lock that pins it.
#[derive(Clone, Debug)]
pub struct Resolved {
    pub files: Files,
    /// The text of `rules.lock`.
    pub lock: String,
    /// The pack's name, version and origin, in one line.
    pub summary: String,
    pub pin: Pin,
    /// What the person should know about how the pack was found.
    pub notes: Vec<String>,
}

impl Resolved {
    fn new(pin: Pin, files: Files) -> Result<Self> {
        let summary = format!("{} ({pin})", Pack::from_files(files.clone())?.title());
        Ok(Self { lock: pin.lock_text()?, summary, files, pin, notes: Vec::new() })
    }

    pub fn pack(&self) -> Result<Pack> {
        Pack::from_files(self.files.clone())
    }
}

/// The pack for the project at `root`: the one that its lock pins, else the one that `earlier_lock` did, else the
/// machine's default, else the built-in one.
pub fn resolve(home: &Home, root: &Path, platform: Platform, earlier_lock: Option<&str>) -> Result<Resolved> {
    let resolver = Resolver { home, root: Some(root), platform };
    if let (Some(pin), Some(lock)) = (Pin::load(root)?, fs::absent_is_none(fs_err::read(root.join(LOCK)))?) {
        // The lock may be a tracked file, so it stays as git checked it out.
        let resolved = resolver.pinned(&pin)?;
        return Ok(Resolved { lock: String::from_utf8(lock).unwrap_or_else(|_| resolved.lock.clone()), ..resolved });
    }
    if let Some(lock) = earlier_lock {
        let pin = Pin::parse(&fs::decode(lock.as_bytes()), &root.join(LOCK))?;
        return Ok(Resolved { lock: lock.into(), ..resolver.pinned(&pin)? });
    }
    if let Some(pin) = machine::default_pin(home)? {
        let resolved = resolver.pinned(&pin)?;
        if suits(&resolved.pack()?, platform) {
            return Ok(resolved);
        }
    }
    resolver.pinned(&Pin::builtin())
}

/// How the project's copy of the pack departs from its lock, if it does: a path, a space, and what is wrong.
pub fn drift(root: &Path) -> Result<Option<String>> {
    let Some(pin) = Pin::load(root)? else { return Ok(Some(format!("{LOCK} is missing"))) };
    let copy = match files::read_copy(&root.join(RULES)) {
        Ok(copy) if copy.is_empty() => return Ok(Some(format!("{RULES}/{MANIFEST} is missing"))),
        Ok(copy) => copy,
        Err(error) => return Ok(Some(format!("{RULES} cannot be read: {error:#}"))),
    };
    let Source::Builtin(named) = Source::parse(&pin.source, root)? else {
        let differs = pin.hash != Some(files::hash(&copy));
        return Ok(differs.then(|| format!("{RULES} is not the pack that {LOCK} pins ({pin})")));
    };
    let wanted = builtin::files_for(named.unwrap_or(Config::load(&root.join(CONFIG))?.platform), Some(root))?;
    let changed = files::changed(&copy, &wanted);
    Ok(changed.first().map(|path| format!("{RULES} differs from the built-in pack, first at {path}")))
}

/// Whether a pack may serve a platform: one for Android or iOS serves only its own.
pub fn suits(pack: &Pack, platform: Platform) -> bool {
    !matches!(pack.manifest().stack.parse(), Ok(stack @ (Platform::Android | Platform::Ios)) if stack != platform)
}

/// Finds packs for one project, or with no `root` for the machine.
pub struct Resolver<'a> {
    pub home: &'a Home,
    pub root: Option<&'a Path>,
    pub platform: Platform,
}

impl Resolver<'_> {
    /// Exactly what `pin` names: from a copy with that hash if there is one, else from its source.
    pub fn pinned(&self, pin: &Pin) -> Result<Resolved> {
        let source = Source::parse(&pin.source, self.base())?;
        let is_pinned = |files: &Files| pin.hash == Some(files::hash(files));
        if !pin.is_builtin() {
            let copies = self.root.map(|root| root.join(RULES)).into_iter().chain([snapshot(self.home, pin)]);
            if let Some(files) = copies.filter_map(|dir| files::read_copy(&dir).ok()).find(is_pinned) {
                return Resolved::new(pin.clone(), files);
            }
        }
        let folder = pin.folder()?;
        let from_git = |url: &str, commit| {
            let mirror = Mirror::open(self.home, url)?;
            mirror.obtain(commit)?;
            mirror.pack(commit, folder.as_deref())
        };
        let tree = match (source, &pin.commit) {
            (Source::Builtin(named), _) => {
                return Resolved::new(pin.clone(), builtin::files_for(named.unwrap_or(self.platform), self.root)?);
            }
            (Source::Local(dir), None) => local_tree(&dir, folder.as_deref())?,
            (Source::Local(dir), Some(commit)) => from_git(&dir.to_string_lossy(), commit)?,
            (Source::Remote(url), Some(commit)) => from_git(&url, commit)?,
            (Source::Remote(_), None) => RawFiles::default(),
        };
        let validate::Judged { files, findings } = validate::judge(tree)?;
        if !is_pinned(&files) {
            return Err(Problem::new(format!("the pack {pin} does not have the content hash that was pinned"))
                .hint("run `gatewalk rules update` to pin what it holds now")
                .into());
        }
        refuse_faults(pin, &findings)?;
        self.keep(pin.clone(), files)
    }

    /// What the source of `wanted` holds now. A relative folder starts at `base`.
    pub fn latest(&self, wanted: &Pin, base: &Path) -> Result<Resolved> {
        let mut pin = Pin { path: wanted.folder()?, commit: None, hash: None, ..wanted.clone() };
        let mut notes = Vec::new();
        let tree = match Source::parse(wanted.source.trim(), base)? {
            Source::Builtin(_) if pin.reference.is_some() || pin.path.is_some() => {
                return Err(Problem::usage("a built-in pack takes no --ref or --path").into());
            }
            Source::Builtin(_) => return self.pinned(&pin),
            Source::Remote(url) => {
                pin.source = source::stored(&url, &mut notes);
                self.latest_commit(&url, wanted, &mut pin, &mut notes)?
            }
            Source::Local(dir) => self.latest_local(&dir, wanted, &mut pin, &mut notes)?,
        };
        let validate::Judged { files, findings } = validate::judge(tree)?;
        refuse_faults(&pin, &findings)?;
        notes.extend(findings.warnings.iter().map(ToString::to_string));
        pin.hash = Some(files::hash(&files));
        Ok(Resolved { notes, ..self.keep(pin, files)? })
    }

    /// The files that agents are given now; none if they are lost.
    pub fn in_force(&self, pin: Option<&Pin>) -> Files {
        let copy = self.root.and_then(|root| files::read_copy(&root.join(RULES)).ok()).filter(|copy| !copy.is_empty());
        copy.or_else(|| Some(self.pinned(pin?).ok()?.files)).unwrap_or_default()
    }

    /// Where a stored relative source starts.
    pub fn base(&self) -> &Path {
        self.root.unwrap_or(self.home.dir())
    }

    fn latest_commit(&self, url: &str, wanted: &Pin, pin: &mut Pin, notes: &mut Vec<String>) -> Result<RawFiles> {
        let mirror = Mirror::open(self.home, url)?;
        let commit = pin.commit.insert(mirror.latest(wanted, notes)?);
        mirror.pack(commit, pin.path.as_deref())
    }

    /// A folder is read as it is. If it is a repository and that is what HEAD holds, the commit is pinned too.
    fn latest_local(&self, dir: &Path, wanted: &Pin, pin: &mut Pin, notes: &mut Vec<String>) -> Result<RawFiles> {
        let url = dir.to_string_lossy();
        let in_project = self.root.and_then(|root| source::relative_in_checkout(root, dir));
        pin.source = in_project.clone().unwrap_or_else(|| url.to_string());
        if self.root.is_some_and(|root| dir.join(pin.path.as_deref().unwrap_or("")).starts_with(root.join(RULES))) {
            return Err(Problem::new(format!("{RULES} is Gatewalk's copy of a pack, and cannot be its source"))
                .hint("copy it to a folder of your own, and use that")
                .into());
        }
        let is_checkout = dir.join(".git").exists();
        if source::is_bare_repository(dir) || is_checkout && pin.reference.is_some() {
            return self.latest_commit(&url, wanted, pin, notes);
        }
        let tree = local_tree(dir, pin.path.as_deref())?;
        if pin.reference.is_some() {
            return Err(Problem::new(format!("{url} is not the top of a git repository, so it has no refs"))
                .hint("leave out --ref, or name the repository and give the folder with --path")
                .into());
        }
        if is_checkout && in_project.is_none() {
            let committed = self.latest_commit(&url, wanted, pin, &mut Vec::new()).ok();
            let same =
                |head: &RawFiles| head.links == tree.links && files::changed(&head.files, &tree.files).is_empty();
            if let Some(committed) = committed.filter(same) {
                return Ok(committed);
            }
            pin.commit = None;
            notes.push(format!("{url} has uncommitted changes, so its files are pinned and no commit"));
        }
        Ok(tree)
    }

    /// Keeps a copy by its hash, so that the pin outlives the network and the folder.
    fn keep(&self, pin: Pin, files: Files) -> Result<Resolved> {
        files::write_copy(&snapshot(self.home, &pin), &files, &Default::default(), Bundle::Pack)?;
        Resolved::new(pin, files)
    }
}

fn local_tree(source: &Path, folder: Option<&str>) -> Result<RawFiles> {
    RawFiles::of_folder(&files::folder_within(source, folder, Bundle::Pack)?)
}

fn refuse_faults(pin: &Pin, findings: &validate::Findings) -> Result<()> {
    if findings.faults.is_empty() {
        return Ok(());
    }
    let faults: Vec<_> = findings.faults.iter().map(ToString::to_string).collect();
    Err(Problem::new(format!("the pack {pin} is not valid:\n{}", faults.join("\n")))
        .hint("nothing was changed; fix the pack and try again")
        .into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drift_is_any_change_to_the_copy_but_its_line_ends() {
        let pack = builtin::files(Platform::Generic);
        for pin in [Pin::builtin(), Pin { hash: Some(files::hash(&pack)), ..Pin::of("./team") }] {
            let project = tempfile::tempdir().unwrap();
            let (root, copy) = (project.path(), project.path().join(RULES));
            assert_eq!(drift(root).unwrap().unwrap(), ".gatewalk/rules.lock is missing");
            fs::write_atomic(&root.join(LOCK), pin.lock_text().unwrap()).unwrap();
            assert_eq!(drift(root).unwrap().unwrap(), ".gatewalk/rules/manifest.json is missing");
            let crlf = fs::decode(&pack["rules/core.md"]).replace('\n', "\r\n");
            for (path, text, drifts) in
                [("core.md", crlf.as_str(), false), ("core.md", "x", true), ("new.md", "x", true)]
            {
                files::write_copy(&copy, &pack, &Default::default(), Bundle::Pack).unwrap();
                fs::write_atomic(&copy.join("rules").join(path), text).unwrap();
                assert_eq!(drift(root).unwrap().is_some(), drifts, "{pin}: {path}");
            }
        }
    }
}
