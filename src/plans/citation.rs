//! What new code is meant to look like, and who says so.

use gatewalk_sys::error::{Fault, nearest};
use gatewalk_sys::project::RULES;
use serde::{Deserialize, Serialize};

use super::{Surroundings, markdown};

pub const FORMS: &str = "`Conforms to: EXAMPLE`, `Conforms to (project precedent): PATHS` or `Shape per user: TEXT`";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Citation {
    /// Paths from the root of the rules pack.
    Examples(Vec<String>),
    /// Paths in the project.
    Precedent(Vec<String>),
    PerUser(String),
}

impl Citation {
    pub(super) const LABELS: [&str; 3] = ["conforms to (project precedent)", "conforms to", "shape per user"];

    /// `label` is one of [`Self::LABELS`].
    pub(super) fn new(label: &str, value: &str) -> Self {
        let in_pack =
            |path: String| path.strip_prefix(RULES).map_or(&*path, |path| path.trim_start_matches('/')).into();
        match label {
            "conforms to" => Self::Examples(markdown::paths(value).into_iter().map(in_pack).collect()),
            "shape per user" => Self::PerUser(value.into()),
            _ => Self::Precedent(markdown::paths(value)),
        }
    }

    pub(super) fn faults(&self, file: &str, line: usize, around: &Surroundings) -> Vec<Fault> {
        let fault = |message: String, fix: String| Fault::new(file, line, message, fix);
        let empty = || vec![fault("this cites nothing".into(), format!("write {FORMS}"))];
        match self {
            Self::PerUser(text) if markdown::is_placeholder(text) => empty(),
            Self::PerUser(_) => Vec::new(),
            Self::Examples(paths) | Self::Precedent(paths) if paths.is_empty() => empty(),
            Self::Precedent(paths) => paths
                .iter()
                .filter(|path| !around.root.join(path).exists())
                .map(|path| fault(format!("`{path}` is not in the project"), "cite a file that exists".into()))
                .collect(),
            Self::Examples(paths) => paths
                .iter()
                .filter(|path| around.pack.read(path).is_err())
                .map(|path| fault(format!("the rules pack has no `{path}`"), fix_example(path, around)))
                .collect(),
        }
    }
}

fn fix_example(path: &str, around: &Surroundings) -> String {
    if around.root.join(path).exists() {
        return format!("for a file of the project write `Conforms to (project precedent): {path}`");
    }
    let examples = around.pack.layers().iter().flat_map(|layer| &layer.examples).map(String::as_str);
    match nearest(path, examples) {
        Some(example) => format!("did you mean `{example}`? `gatewalk rules list` names them all"),
        None => "cite an example from `gatewalk rules list`, or write `Conforms to (project precedent): PATHS`".into(),
    }
}
