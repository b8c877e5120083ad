//! Runs Trodden on a live feed.
//!
//! ```text
//! source ─▶ lines ─▶ rows ─▶ trodden::Watch ─┬▶ alerts ─▶ output, server
//!                                            ├▶ checkpoints
//!                                            └▶ snapshots ─▶ server
//! ```
//!
//! One thread owns the state, and [`Session::run`] is its loop. The server only ever sees copies.

mod alerts;
mod checkpoint;
mod error;
mod health;
mod idle;
mod news;
mod outbox;
mod reader;
mod records;
mod server;
mod session;
mod source;

pub use self::{
    error::{Error, Result},
    news::Event,
    server::ServeOptions,
    session::{Outcome, Session, SessionOptions},
    source::{KafkaOptions, SourceOptions},
};

/// For tests that start its mock cluster.
#[cfg(feature = "kafka")]
#[doc(hidden)]
pub use rdkafka;
