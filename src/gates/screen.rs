//! Work on a screen has a picture of what it changed, on this tree, and the agent has opened that.

use gatewalk_sys::text;
use itertools::Itertools;

use super::{Definition, Refusal};
use crate::config::Gate;

pub(super) const GATE: Definition = Definition::of(Gate::Screen);

/// The rest is named once these are drawn.
const MAX_NAMED: usize = 6;
const ON_A_DEVICE: &str = "build the app and run `gatewalk android screen`";

fn refuse(why: String, step: &str) -> Refusal {
    Refusal::new(Gate::Screen, why, format!("{step} {}", super::ask_for_waiver("If that cannot be done", Gate::Screen)))
}

pub fn unopened(images: &[&str]) -> Refusal {
    let step = format!("Open and look at {}, then run `gatewalk next`.", images.iter().take(MAX_NAMED).join(", "));
    Refusal::new(Gate::Screen, "a picture of what has changed on the screen has not been opened.", step)
}

/// `subjects` are the previews and layouts that show `changed`.
pub fn undrawn(changed: &[String], subjects: &[String]) -> Refusal {
    let command = |name: &String| format!("`gatewalk ui render {}`", text::arguments(std::slice::from_ref(name)));
    let step = format!(
        "Run {}, and open a picture from each run. If what you changed is not in it, as behind an `if`, add a preview that \
         shows it. Where nothing should look different, run `ui diff` in place of `ui render`: \
         pictures that are the same as before need no look. With a device, you can instead {ON_A_DEVICE}.",
        subjects.iter().take(MAX_NAMED).map(command).join(" and ")
    );
    refuse(format!("no picture of the files as they are now shows {}.", text::short_list(changed)), &step)
}

pub fn without_preview(composables: &[String]) -> Refusal {
    let step = format!(
        "Add a `@Preview` in which it is on the screen, run `gatewalk ui render PREVIEW` and open the image. With a device, you can \
         instead {ON_A_DEVICE}."
    );
    refuse(format!("no preview shows {}, so its change has not been seen.", text::short_list(composables)), &step)
}

/// `cause` says why a picture is needed, though no layout or composable has changed.
pub fn without_picture(cause: &str) -> Refusal {
    let step = format!(
        "Run `gatewalk ui render` on a layout, or on a preview from `gatewalk ui previews --changed`, and open the image. \
         With a device, you can instead {ON_A_DEVICE}."
    );
    refuse(format!("{cause}, and there is no picture of the files as they are now."), &step)
}
