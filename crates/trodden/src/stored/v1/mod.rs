//! Format 1. It is frozen: files hold these fields and variants in this order.

#![expect(missing_docs, reason = "a field is explained at its working type")]

mod basics;
mod groups;
mod live;
mod models;
mod stream;
mod trips;

pub use self::{basics::*, groups::*, live::*, models::*, stream::*, trips::*};
