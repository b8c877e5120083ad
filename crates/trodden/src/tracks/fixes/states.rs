use rayon::prelude::*;

use super::{Dropped, Fix, Fixes, TrackId};
use crate::stored::{Damaged, Recorded, checked, v2};

/// Tracks in one unit of parallel work.
const CHUNK_TRACKS: usize = 64;

/// What is remembered of each open track, between one set of fixes and the next.
#[derive(Debug, Clone)]
pub(crate) struct TrackStates<State>(Vec<(TrackId, Box<State>)>);

/// A track, its state, and its index among the fixes at hand.
type Entry<State> = (TrackId, Option<Box<State>>, Option<usize>);

impl<State> Default for TrackStates<State> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<State: Send> TrackStates<State> {
    pub fn states(&self) -> impl Iterator<Item = &State> {
        self.0.iter().map(|(_, state)| &**state)
    }

    /// Calls `step` for each track that is open or among `fixes`, with its fixes in time order. A track
    /// that is left with no state is forgotten. Returns what the chunks found, in the order of the tracks,
    /// and the fixes that lack a time in a track that has times.
    pub fn update<Found: Default + Send>(
        &mut self,
        fixes: &Fixes,
        step: impl Fn(&TrackId, &mut Option<Box<State>>, &mut [Fix], &mut Found) + Sync,
    ) -> (Vec<Found>, Dropped) {
        let mut open = std::mem::take(&mut self.0).into_iter().peekable();
        let mut all = Vec::new();
        for (track, id) in fixes.tracks.iter().enumerate() {
            while let Some((silent, state)) = open.next_if(|(other, _)| other < id) {
                all.push((silent, Some(state), None));
            }
            all.push(match open.next_if(|(other, _)| other == id) {
                Some((id, state)) => (id, Some(state), Some(track)),
                None => (id.clone(), None, Some(track)),
            });
        }
        all.extend(open.map(|(silent, state)| (silent, Some(state), None)));

        let work_through = |chunk: &mut [Entry<State>]| {
            let mut found = Found::default();
            let mut dropped = Dropped::default();
            let mut own = Vec::new();
            for (id, state, track) in chunk {
                own.clear();
                if let Some(track) = *track {
                    fixes.load_track(track, &mut own, &mut dropped);
                }
                step(id, state, &mut own, &mut found);
            }
            (found, dropped)
        };
        let (found, dropped): (_, Vec<_>) = all.par_chunks_mut(CHUNK_TRACKS).map(work_through).unzip();
        self.0 = all.into_iter().filter_map(|(id, state, _)| Some((id, state?))).collect();
        (found, dropped.into_iter().sum())
    }
}

impl<State: Recorded> Recorded for TrackStates<State> {
    type Record = Vec<(v2::TrackId, State::Record)>;

    fn to_record(&self) -> Self::Record {
        self.0.iter().map(|(id, state)| (id.to_record(), State::to_record(state))).collect()
    }

    fn from_record(record: Self::Record) -> Result<Self, Damaged> {
        let states = Self(Vec::from_record(record)?);
        checked(states, |states| states.0.is_sorted_by(|a, b| a.0 < b.0))
    }
}
