//! Tool calls of a host that Gatewalk has started itself. The run keeps the state, so the hook keeps none.

use std::path::Path;

use gatewalk_sys::{fs, glob, text};

use crate::config::Gate;
use crate::gates::{Refusal, itself};
use crate::hosts::headless::{WRITABLE_VARIABLE, is_unattended};

/// What this host may write, if Gatewalk started it. The list is empty unless the run names something.
pub fn assignment() -> Option<Vec<String>> {
    let listed = || serde_json::from_str(&std::env::var(WRITABLE_VARIABLE).ok()?).ok();
    is_unattended().then(|| listed().unwrap_or_default())
}

/// `inside` is the file's path in the run's own project; `is_in_a_project` holds for any other project too.
pub fn write(
    file: &Path,
    inside: Option<&str>,
    is_in_a_project: bool,
    writable: &[String],
    is_ignored: impl Fn() -> bool,
) -> Option<Refusal> {
    let step = "Do without it, or say in your last message why the task cannot be done.";
    let Some(path) = inside else {
        return (is_in_a_project || !is_temporary(file)).then(|| {
            Refusal::new(
                Gate::Scope,
                format!("`{}` lies outside the project and the temp folder.", file.display()),
                step,
            )
        });
    };
    let is_free = match itself::is_document(path) {
        true => writable.iter().any(|named| named == path) || (path.ends_with("/knowledge.md") && !writable.is_empty()),
        false => glob::covers_any(writable, path) || is_ignored(),
    };
    match writable {
        _ if is_free => None,
        [] => Some(Refusal::new(
            Gate::Roles,
            format!("a reviewer only reads, and cannot write `{path}`."),
            "Say in your answer what should be done.",
        )),
        _ => Some(Refusal::new(
            Gate::Scope,
            format!("`{path}` is not among the files of this task: {}.", text::short_list(writable)),
            step,
        )),
    }
}

/// Agents write to `/tmp` whatever `TMPDIR` says, as on macOS. A home that lies there is still the person's.
fn is_temporary(file: &Path) -> bool {
    let is_below = |folder: &Path| file.starts_with(fs::resolve(folder));
    is_below(&std::env::temp_dir())
        || (is_below(Path::new("/tmp")) && !dirs::home_dir().is_some_and(|home| is_below(&home)))
}

pub fn command(name: &str) -> Refusal {
    let why = format!("`gatewalk {name}` has no place in an unattended run, which moves the work on by itself.");
    Refusal::new(Gate::Itself, why, "Run the task's check directly, and stop when it passes.")
}
