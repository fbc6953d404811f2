//! Taking a change through the gates, with the hook fed as the hosts feed it.

mod checks;
mod company;
mod damage;
mod evidence;
mod examples;
mod gates;
mod journey;
mod properties;
mod quick;
mod reviews;
mod stopping;
pub mod world;
