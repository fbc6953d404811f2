//! What the probe says, and the advice that goes with its refusals.

use std::path::{Path, PathBuf};

use gatewalk_sys::error::{Problem, nearest};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::frames::{Frame, Sources};

const LISTED_IDS: usize = 30;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ProbeAnswer {
    Drawn(Vec<Drawn>),
    Refused(ProbeRefusal),
}

#[derive(Deserialize)]
pub struct Drawn {
    /// Which of the order's pictures this is, from 0.
    pub shot: usize,
    /// Which of its provider's values a preview was given, from 1, if there are several.
    pub value: Option<usize>,
    #[serde(default)]
    pub has_more_values: bool,
    pub image: PathBuf,
    pub width: u16,
    pub height: u16,
    pub theme: Option<String>,
    /// Whether the layout was mirrored although the manifest does not ask for that.
    pub mirrors_unasked: bool,
    #[serde(default)]
    pub ran: Vec<String>,
    pub views: Box<RawValue>,
}

#[derive(Deserialize)]
pub struct ProbeRefusal {
    kind: RefusalKind,
    /// A layout's origin and line, or a path in the fixture.
    place: Option<String>,
    message: String,
    choices: Vec<String>,
    /// The stack of a crash, from the inside out.
    frames: Vec<Frame>,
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
    pub fn into_problem(
        self,
        is_direct: bool,
        log: &Path,
        locate: impl Fn(&str) -> Option<String>,
        sources: &Sources,
    ) -> Problem {
        let Self { kind, place, message, choices, frames } = self;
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
            RefusalKind::Crash if frames.iter().any(Frame::is_injection) => {
                "no view model or dependency is injected here; preview the composable that takes the state instead"
                    .into()
            }
            RefusalKind::Crash => format!("the stack trace is in {}", log.display()),
        };
        let place = place.map(|place| match kind {
            RefusalKind::Id | RefusalKind::Field => format!("in the fixture, {place}: "),
            _ => format!("{}: ", locate(&place).unwrap_or(place)),
        });
        let thrower = sources.thrower(&frames).map(|frame| format!(", in {frame}")).unwrap_or_default();
        Problem::new(place.unwrap_or_default() + &message + &thrower).hint(hint)
    }
}
