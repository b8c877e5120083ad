//! The default detector: a score for each trip against its group, and a reason for each flag.

pub(crate) mod reasons;
pub(crate) mod scores;

pub use self::{
    reasons::{Explanation, Fault, Kind},
    scores::{
        GroupView, Model, ObjectRecord, OutlierOptions, Outliers, Scored, Signals, Verdict, find_outliers,
    },
};
