//! The deliberate differences between work in a conversation and work that runs unattended.

/// Everything that is not named here is judged the same way in both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Policy {
    /// Whether tasks get reviews along the way. Otherwise only a task that has findings against it or disputes some does, and
    /// the final review covers the rest.
    pub reviews_each_task: bool,
    /// Whether a `Kind: ui` task needs its picture at once. Otherwise the pictures are drawn at the end of the
    /// change, for its reviewer.
    pub pictures_each_task: bool,
    /// Whether a task that was seen to fail its check, or that only verifies, may close with no edit of its own once that
    /// check passes. In a conversation the agent gives a reason instead, with `gatewalk next --unchanged`.
    pub green_excuses_no_edit: bool,
}

impl Policy {
    pub const ATTENDED: Self = Self { reviews_each_task: true, pictures_each_task: true, green_excuses_no_edit: false };
    pub const UNATTENDED: Self =
        Self { reviews_each_task: false, pictures_each_task: false, green_excuses_no_edit: true };
}
