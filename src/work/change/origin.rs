//! What a piece of work began with, besides the person's words.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// A ticket's key.
    pub ticket: Option<String>,
    /// A crash's retraced trace.
    pub crash: Option<String>,
}

impl Origin {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
