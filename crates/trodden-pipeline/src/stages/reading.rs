use trodden::tracks::{DropReason, Dropped};
use trodden_io::{Input, ReadOptions};

use crate::{Log, Result, Source, counted, log::with_commas};

/// Reads the input, and says how it was understood.
pub(crate) fn read(source: &Source, options: &ReadOptions, log: &Log<'_>) -> Result<Input> {
    let input = source.read(options, log.listener)?;
    for layout in &input.recognised {
        log.note(format!("Recognised {layout}"));
    }
    for warning in &input.warnings {
        log.warn(warning.clone());
    }
    Ok(input)
}

/// Says where the rows went.
pub(crate) fn note_rows(used: u64, dropped: Dropped, log: &Log<'_>) {
    let count = |(reason, rows): (DropReason, u64)| {
        format!("{} {}", with_commas(rows), reason.name().replace('_', " "))
    };
    let reasons = dropped.iter().map(count).collect::<Vec<_>>().join(", ");
    let all = counted(used + dropped.total(), "row");
    if reasons.is_empty() {
        log.note(format!("Used all of {all}"));
    } else {
        log.note(format!("Used {} of {all}; dropped {reasons}", with_commas(used)));
    }
    if let Some(warning) = trodden_io::loss_warning(used, dropped) {
        log.warn(warning);
    }
}
