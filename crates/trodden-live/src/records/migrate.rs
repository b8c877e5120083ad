//! Turns a checkpoint of format 1 into one of format 2.

use super::{v1, v2};

impl From<v1::Checkpoint> for v2::Checkpoint {
    fn from(old: v1::Checkpoint) -> Self {
        Self { position: old.position, reader: old.reader, counts: old.counts, watch: old.watch.into() }
    }
}
