//! One call of a program, and the means to record what it does.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::walk::Shell;
use super::{BranchWork, Draft, Effect, GitKind, among, disk, is_literal};

#[derive(Default)]
pub struct Streams {
    /// Standard input, if its text is known.
    pub input: Option<String>,
    /// Whether standard output reaches whoever ran the line.
    pub is_shown: bool,
    /// Whether standard input may be a pipe, a file or a heredoc.
    pub is_fed: bool,
}

impl Streams {
    pub fn without_input(&self) -> Self {
        Self { input: None, ..*self }
    }
}

pub struct Call<'a> {
    pub program: &'a str,
    pub args: &'a [String],
    pub cwd: Option<Rc<Path>>,
    pub streams: Streams,
    /// The file that standard input comes from.
    pub source: Option<&'a str>,
    /// What the program prints, if that is known.
    pub output: Option<String>,
    pub shell: &'a mut Shell,
    is_unknown: bool,
}

impl<'a> Call<'a> {
    pub fn new(
        program: &'a str,
        args: &'a [String],
        cwd: Option<Rc<Path>>,
        streams: Streams,
        shell: &'a mut Shell,
    ) -> Self {
        Self { program, args, cwd, streams, source: None, output: None, shell, is_unknown: false }
    }

    pub fn locate(&self, path: &str) -> Option<PathBuf> {
        disk::locate(self.cwd.as_deref(), path)
    }

    /// Records, once, that the call may change anything.
    pub fn unknown(&mut self) {
        if !std::mem::replace(&mut self.is_unknown, true) {
            self.shell.effects.push(unknown(self.program, self.args, self.streams.input.as_deref()));
        }
    }

    pub fn unknown_unless(&mut self, only_reads: bool) {
        if !only_reads {
            self.unknown();
        }
    }

    pub fn write(&mut self, file: &str) {
        self.write_draft(file, None);
    }

    pub fn write_draft(&mut self, file: &str, draft: Option<Draft>) {
        self.change(file, |file| Effect::Write(file, draft));
    }

    pub fn remove(&mut self, path: &str) {
        self.change(path, Effect::Remove);
    }

    fn change(&mut self, path: &str, effect: impl FnOnce(PathBuf) -> Effect) {
        if path.is_empty() || is_device(path) {
            return;
        }
        let Some(path) = self.locate(path) else { return self.unknown() };
        self.shell.disk.note_write(&path);
        self.shell.effects.push(effect(path));
    }

    pub fn show(&mut self, file: &str) {
        if self.streams.is_shown && file != "-" && !is_device(file) {
            let shown = self.locate(file).map(Effect::Show);
            self.shell.effects.extend(shown);
        }
    }

    pub fn read(&mut self, file: &str) -> Option<String> {
        let file = self.locate(file)?;
        self.shell.disk.read(&file)
    }

    /// Records something that only a person may ask for.
    pub fn git(&mut self, action: &str, kind: GitKind) {
        self.git_on(action, kind, None);
    }

    pub fn git_on(&mut self, action: &str, kind: GitKind, branches: Option<BranchWork>) {
        let action = format!("{} {action}", self.program);
        self.shell.effects.push(Effect::Git { action, kind, dir: self.cwd.as_deref().map(PathBuf::from), branches });
    }
}

pub fn unknown(program: &str, args: &[String], input: Option<&str>) -> Effect {
    let mut words = vec![if is_literal(program) { program } else { "?" }.to_owned()];
    words.extend(args.iter().filter(|arg| is_literal(arg)).cloned());
    Effect::Unknown { words, input: input.map(|text| text.replace('\0', "")) }
}

/// The draft of a file that `text` is printed into, if all of the text is known.
pub fn printed(text: String, appends: bool) -> Option<Draft> {
    is_literal(&text).then_some(if appends { Draft::Appended(text) } else { Draft::Whole(text) })
}

fn is_device(path: &str) -> bool {
    path.starts_with("/dev/") && !path.contains("..")
}

pub fn base_name(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    [".exe", ".bat", ".cmd"].into_iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name)
}

/// Whether `path` names the well-known program of that name, and not a project's own `scripts/test`.
pub fn is_installed(path: &str) -> bool {
    const ANYWHERE: &str =
        "git jj gh glab pwsh powershell gradlew adb apkanalyzer aapt aapt2 sdkmanager avdmanager emulator";
    let Some((folder, _)) = path.rsplit_once('/') else { return true };
    among(base_name(path), ANYWHERE)
        || (folder.starts_with(['/', '\0']) && (folder.ends_with("bin") || folder.ends_with("git-core")))
}
