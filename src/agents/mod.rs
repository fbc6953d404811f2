//! Calling an agent: who fills a role, what it is asked, and what that costs.

pub mod money;
mod preflight;
pub mod prompts;
pub mod roles;

pub use preflight::preflight;
