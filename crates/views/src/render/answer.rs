//! What the probe says, and the advice that goes with its refusals.

use std::path::Path;

use gatewalk_sys::error::{Problem, nearest};
use serde::Deserialize;
use serde_json::value::RawValue;

const LISTED_IDS: usize = 30;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProbeAnswer {
    Drawn(Vec<Drawn>),
    Refused(ProbeRefusal),
}

#[derive(Deserialize)]
pub struct Drawn {
    pub theme: Option<String>,
    /// Whether the layout was mirrored although the manifest does not ask for that.
    pub mirrors_unasked: bool,
    pub views: Box<RawValue>,
}

#[derive(Deserialize)]
pub struct ProbeRefusal {
    kind: RefusalKind,
    /// A layout's origin and line, or a path in the fixture.
    place: Option<String>,
    message: String,
    choices: Vec<String>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum RefusalKind {
    Id,
    Field,
    Layout,
    Class,
    Theme,
    Crash,
}

impl ProbeRefusal {
    /// `locate` turns an origin into a path.
    pub fn into_problem(self, is_direct: bool, log: &Path, locate: impl Fn(&str) -> Option<String>) -> Problem {
        let Self { kind, place, message, choices } = self;
        let hint = match kind {
            RefusalKind::Id => {
                let typed = place.as_deref().and_then(|place| place.rsplit('.').next()).unwrap_or_default();
                match nearest(typed, choices.iter().map(String::as_str)) {
                    Some(id) => format!("did you mean `{id}`?"),
                    None if choices.is_empty() => "give the view an android:id".into(),
                    None => format!("the ids there are {}", choices[..choices.len().min(LISTED_IDS)].join(", ")),
                }
            }
            RefusalKind::Field => "change the field, or take it out".into(),
            RefusalKind::Layout => "name the variant that has it with --variant".into(),
            RefusalKind::Class if is_direct => {
                "views from libraries, Kotlin views and data binding need `--launcher gradle`".into()
            }
            RefusalKind::Class => "check the name, and that the module depends on what holds it".into(),
            RefusalKind::Theme => {
                "name the screen's theme with --theme, like Theme.Shop or android:Theme.Material.Light".into()
            }
            RefusalKind::Crash => format!("the stack trace is in {}", log.display()),
        };
        let place = place.map(|place| match kind {
            RefusalKind::Id | RefusalKind::Field => format!("in the fixture, {place}: "),
            _ => format!("{}: ", locate(&place).unwrap_or(place)),
        });
        Problem::new(place.unwrap_or_default() + &message).hint(hint)
    }
}
