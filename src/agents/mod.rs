//! Calling an agent: who fills a role, what it is asked, and what that costs.

pub mod money;
mod order;
mod preflight;
pub mod prompts;
pub mod roles;

pub use order::Order;
pub use preflight::preflight;
