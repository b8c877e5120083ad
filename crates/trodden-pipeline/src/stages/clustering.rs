use trodden::{
    Corridors, Fixes,
    corridors::{Partition, Stream, StreamRules},
};
use trodden_io::{message, option, setting};

use super::note_rows;
use crate::{Log, Result, counted, log::with_commas};

/// Runs the online phase, and says what came of it.
pub(crate) fn summarise(fixes: Fixes, rules: StreamRules, log: &Log<'_>) -> Result<Stream> {
    let mut stream = Stream::new(rules);
    stream.push(fixes, log.listener)?;
    stream.finish();
    let limit = rules.speed_limit.map_or_default(|limit| format!(", speed limit {}", limit.speed));
    log.note(format!("Radius {}, life {}, gap {}{limit}", rules.radius, rules.life, rules.gap));
    note_stream(&stream, log);
    Ok(stream)
}

pub(crate) fn note_stream(stream: &Stream, log: &Log<'_>) {
    let rules = stream.rules();
    let tally = stream.tally();
    if stream.has_untimed() {
        log.note("Tracks with no times use the order of their fixes: all start together, at a fix a second");
    }
    note_rows(stream.rows_used(), stream.dropped(), log);
    let room = (tally.merged + tally.evicted > 0).then(|| {
        let [merged, evicted] = [tally.merged, tally.evicted].map(with_commas);
        format!("; to stay under the cap, merged {merged} and evicted {evicted}")
    });
    log.note(format!(
        "Summed up {} in {}{}",
        counted(tally.segments, "segment"),
        counted(stream.cluster_count(), "micro-cluster"),
        room.unwrap_or_default()
    ));
    if 4 * tally.evicted_segments > tally.segments {
        log.warn(message![
            "the cap evicted over a quarter of the movement; raise ",
            option("max-clusters"),
            " or ",
            option("radius")
        ]);
    }
    if rules.partition == Partition::Steps
        && tally.length_m < tally.segments as f64 * rules.radius.metres() / 4.0
    {
        log.warn(message![
            "the steps are too short for this radius to tell their directions apart; lower ",
            option("radius"),
            ", or use ",
            setting("partition", "mdl")
        ]);
    }
}

pub(crate) fn note_corridors(corridors: &Corridors, log: &Log<'_>) {
    log.note(format!(
        "Found {} with at least {} and {}, at a scale of {}",
        counted(corridors.all.len(), "corridor"),
        counted(corridors.min_objects, "object"),
        counted(corridors.min_traffic, "pass"),
        corridors.scale
    ));
}
