//! Runs the real binary in scratch folders.

#![expect(clippy::unwrap_used, reason = "a test's helpers fail as the test would")]

mod corridors;
mod faults;
mod formats;
#[cfg(feature = "kafka")]
mod kafka;
mod layouts;
mod mipo;
mod models;
mod outliers;
mod real_data;
mod support;
mod usage;
mod watch;
mod watch_faults;
