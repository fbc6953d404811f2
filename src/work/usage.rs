//! What a model call used and cost.

use serde::{Deserialize, Serialize};

/// The tokens of a model call. `input` leaves out those that were read from a cache.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    pub input: u64,
    pub cached_input: u64,
    pub output: u64,
}

/// What a model call used. `None` stands for unknown, never for zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub tokens: Option<Tokens>,
    pub dollars: Option<f64>,
}
