use trodden::{
    Outliers,
    groups::{Grouping, Unscored},
};
use trodden_io::message;

use super::GroupedTrips;
use crate::{Error, Log, Result, counted, log::with_commas};

/// Says what came of scoring.
pub(crate) fn note_scores(input: &GroupedTrips, outliers: &Outliers, log: &Log<'_>) -> Result<()> {
    let GroupedTrips { trips, groups, .. } = input;
    let advice = input.widening_advice();
    if outliers.scored() == 0 {
        if matches!(groups.grouping, Grouping::Between { .. }) {
            let inside =
                outliers.verdicts().iter().filter(|verdict| **verdict == Err(Unscored::NoPeers)).count();
            let inside = counted(inside, "trip");
            let problem =
                message!["only {inside} from the source to the destination, and 3 are needed; ", advice];
            return Err(Error::Data(problem));
        }
        log.warn(message!["no trip has enough similar ones to be scored; ", advice]);
        return Ok(());
    }
    if groups.grouping == Grouping::Automatic && 2 * outliers.scored() < trips.len() {
        log.note(message!["Most trips have too few others between the same places; ", advice]);
    }
    let explanations = (0..trips.len()).filter_map(|trip| outliers.explanation(trip));
    let faults = explanations.filter(|found| found.kind.is_fault()).count();
    let faults = (faults > 0).then(|| format!("; {} of those are data faults", with_commas(faults)));
    log.note(format!(
        "Scored {} in {}; flagged {}{}{}",
        counted(outliers.scored(), "trip"),
        counted(outliers.groups(), "group"),
        with_commas(outliers.flagged()),
        outliers.threshold().map_or_default(|threshold| format!(", above a score of {threshold:.2}")),
        faults.unwrap_or_default()
    ));
    Ok(())
}
