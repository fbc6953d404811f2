//! What commit 571e43a released keeps working. `tests/fixtures/released/README.md` describes the recordings.

mod contract;
mod projects;

use std::fs::{File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use gatewalk_sys::hash;

use crate::common::Sandbox;
use crate::work::world::World;

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures")
}

fn recording(name: &str) -> String {
    fs_err::read_to_string(fixtures().join("released").join(name)).unwrap()
}

/// The heading and the text of each `==> HEADING` section.
fn sections(name: &str) -> Vec<(String, String)> {
    let mut sections: Vec<(String, String)> = Vec::new();
    for line in recording(name).split_inclusive('\n') {
        match line.strip_prefix("==> ") {
            Some(heading) => sections.push((heading.trim_end().into(), String::new())),
            None => sections.last_mut().unwrap().1.push_str(line),
        }
    }
    sections
}

/// A repository with no commit, in which Gatewalk is not installed.
fn empty() -> World {
    let sandbox = Sandbox::new();
    World { root: sandbox.repo.clone(), sandbox, host: "claude", session: "one", agent: None }
}

/// The home and the repository as the release left them at `moment`.
fn stored(moment: &str) -> World {
    let world = empty();
    let base = &world.sandbox.base;
    let files = [sections("projects/installed.txt"), sections(&format!("projects/{moment}.txt"))].concat();
    // An install record holds the hashes of files that name the sandbox, so it is written after them.
    let (records, others): (Vec<_>, Vec<_>) = files.iter().partition(|(_, text)| text.contains("{{hash of "));
    for (heading, text) in others.into_iter().chain(records) {
        let mut words = heading.split(' ');
        let (path, options): (_, Vec<_>) = (base.join(words.next().unwrap()), words.collect());
        let text = filled_in(text, base);
        match options.first() {
            Some(&"hex") => world.sandbox.write(&path, hex::decode(text.trim_end()).unwrap()),
            Some(&"unended") => world.sandbox.write(&path, text.strip_suffix('\n').unwrap()),
            _ => world.sandbox.write(&path, text),
        }
        if let Some(nanos) = options.iter().find_map(|option| option.strip_prefix('@')) {
            let modified = UNIX_EPOCH + Duration::from_nanos(nanos.parse().unwrap());
            File::options().append(true).open(&path).unwrap().set_modified(modified).unwrap();
        }
    }
    // The hooks' binary is too large to store, and `update` only asks it for its version.
    let binary = world.sandbox.home.join(".gatewalk/bin/gatewalk");
    world.sandbox.write(&binary, "#!/bin/sh\necho gatewalk 0.1.0\n");
    fs_err::set_permissions(binary, Permissions::from_mode(0o755)).unwrap();
    world.sandbox.git(&["read-tree", "HEAD"]);
    world
}

fn filled_in(text: &str, base: &Path) -> String {
    let mut text = text.replace("{{sandbox}}", base.to_str().unwrap());
    while let Some((before, rest)) = text.split_once("{{hash of ") {
        let (file, after) = rest.split_once("}}").unwrap();
        text = format!("{before}{}{after}", hash::short(fs_err::read(base.join(file)).unwrap()));
    }
    text
}
