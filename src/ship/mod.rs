//! `gatewalk ship`: finished tasks → batches → checked branches → pushes and pull requests.

mod base;
mod batches;
mod body;
pub mod bundle;
mod check;
mod commit;
mod deliver;
mod finished;
mod objections;
mod plan;
mod remote;
pub mod report;
mod shipments;
mod template;

pub use finished::FinishedWork;
pub use plan::{Options, PublishLevel, ShipPlan, Ticket};
