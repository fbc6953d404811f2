//! Work on a screen has a picture of this tree, which the agent has opened.

use super::{Definition, Refusal};
use crate::config::Gate;
use crate::work::worktree::Picture;

pub(super) const GATE: Definition = Definition::of(Gate::Screen);

/// `cause` says why a picture is needed, and `pictures` are those of the tree as it is.
pub fn refusal(cause: &str, pictures: &[&Picture]) -> Option<Refusal> {
    let (why, step) = match pictures.last() {
        _ if pictures.iter().any(|picture| picture.opened) => return None,
        Some(picture) => (
            "its screenshot has not been opened",
            format!("Open {} and look at it, then run `gatewalk next`.", picture.image),
        ),
        None => (
            "there is no screenshot of the files as they are now",
            format!(
                "Build the app and run `gatewalk android screen` or, for an XML layout, run `gatewalk ui render LAYOUT`, and \
                 open the image. {}",
                super::ask_for_waiver("If neither can be done", Gate::Screen)
            ),
        ),
    };
    Some(Refusal::new(Gate::Screen, format!("{cause}, and {why}."), step))
}
