//! Turns a checkpoint of format 1 into one of format 2.

use super::{v1, v2};

impl From<v1::Checkpoint> for v2::Checkpoint {
    fn from(old: v1::Checkpoint) -> Self {
        Self {
            position: old.position,
            reader: v2::Reader {
                head: old.reader.head,
                unsettled: old.reader.unsettled,
                settings: Vec::new(),
            },
            counts: old.counts,
            recent_alerts: Vec::new(),
            unwritten_alerts: Vec::new(),
            watch: old.watch.into(),
        }
    }
}
