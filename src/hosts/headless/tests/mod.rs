#[cfg(unix)]
mod commands;
mod events;
