//! Says when so many rows were dropped that the input was probably misread.

use trodden::tracks::{DropReason, Dropped};

use crate::{Message, message, option};

/// A sound file has few rows that are dropped for these reasons.
const SUSPECT: [DropReason; 5] = [
    DropReason::RepeatedTime,
    DropReason::Jump,
    DropReason::ImpossiblePosition,
    DropReason::Unreadable,
    DropReason::NoTime,
];

/// The likely cause, if over a third of the rows were repeated, impossible or unreadable.
pub fn loss_warning(rows_used: u64, dropped: Dropped) -> Option<Message> {
    let rows = rows_used + dropped.total() - dropped.count(DropReason::Filtered);
    let lost: u64 = SUSPECT.iter().map(|&reason| dropped.count(reason)).sum();
    let cause = match SUSPECT.into_iter().max_by_key(|&reason| dropped.count(reason))? {
        DropReason::RepeatedTime => message![
            "most repeat a time. The input may hold them twice, several objects may share an id, or the times \
             may be too coarse; check ",
            option("object"),
            " and ",
            option("time"),
        ],
        DropReason::Jump => message![
            "most need an impossible speed. Several objects may share an id; check ",
            option("object"),
            ", ",
            option("time"),
            " and ",
            option("max-speed"),
        ],
        DropReason::ImpossiblePosition => message![
            "most have an impossible position. A receiver with no signal reports 0, 0; otherwise check ",
            option("lon"),
            ", ",
            option("lat"),
            " and ",
            option("crs"),
        ],
        DropReason::NoTime => {
            message!["most have no time. Another column may hold it; check ", option("time")]
        }
        _ => message!["most are unreadable. The layout may change on the way; check ", option("time-format")],
    };
    (3 * lost > rows).then(|| message!["{lost} of {rows} rows were dropped, and ", cause])
}
