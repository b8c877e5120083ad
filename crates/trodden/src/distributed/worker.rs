use std::{collections::BTreeMap, sync::Arc};

use super::{
    Account, Goal, Parcel, Plan,
    chunks::{self, Chunks},
    parcel::Load,
    slices::{Slice, Slicer},
    subtotal::Subtotal,
    tiles::{self, Tiles},
};
use crate::{
    base::{Error, Result, Silent, Time},
    corridors::engine::Feed,
    groups::{Ends, Groups, Strata},
    outliers::{Model, Outliers},
    tracks::{
        Dropped, Trips, cut_trips,
        trips::{Cutter, Limits},
    },
};

/// What a worker does with its parcels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
pub enum Step {
    /// Tallies the tracks.
    CountFixes,
    /// Tallies the sample that the rules are derived from.
    SampleFixes,
    /// Makes parcels of trips.
    Cut,
    /// Tallies where the rows went.
    CountTrips,
    /// Hands those trips over.
    List,
    /// Tallies where the rows went, and the sample that the groups are drawn from.
    SampleEnds,
    /// Tallies the size of each group.
    CountGroups,
    /// Makes parcels of trips by group.
    Regroup,
    /// Tallies the scores of those, which the threshold is drawn from.
    SampleScores,
    /// Hands them over with their verdicts. With a model, it takes the parcels of [`Step::Cut`].
    Score,
    /// Makes parcels of segments by tile.
    Segment,
    /// Tallies those as micro-clusters.
    Cluster,
}

/// What a worker hands over.
#[derive(Debug)]
pub enum Product {
    /// It is for another worker.
    Parcel(Parcel),
    /// Some of the trips.
    Trips(Box<Trips>),
    /// Some of the trips, with their verdicts. Ranks are only among these.
    Scored(Box<(Trips, Outliers, Option<Strata>)>),
}

type StrataOf = Box<dyn Fn(&Trips) -> Option<Strata> + Send>;

/// One machine's part in one step.
pub struct Worker {
    step: Step,
    goal: Goal,
    plan: Plan,
    strata_of: StrataOf,
    slicer: Slicer,
    chunks: Chunks,
    tiles: Tiles,
    tally: Subtotal,
    /// These three last while a large shard comes in slices.
    lengths: BTreeMap<u64, u64>,
    cutter: Option<Cutter>,
    feed: Feed,
    /// The model of the groups in the last chunk.
    model: Option<Model>,
    products: Vec<Product>,
}

impl Worker {
    /// `strata_of` gives the strata of some trips, if there are any.
    pub fn new(
        step: Step,
        goal: Goal,
        plan: Plan,
        strata_of: impl Fn(&Trips) -> Option<Strata> + Send + 'static,
    ) -> Self {
        Self {
            step,
            goal,
            strata_of: Box::new(strata_of),
            slicer: Slicer::new(plan.space, plan.chunk_fixes),
            chunks: Chunks::new(plan.chunk_fixes),
            plan,
            tiles: Tiles::default(),
            tally: Subtotal::default(),
            lengths: BTreeMap::new(),
            cutter: None,
            feed: Feed::default(),
            model: None,
            products: Vec::new(),
        }
    }

    /// Takes the next parcel, and returns what is ready.
    ///
    /// # Errors
    /// If the plan is not yet ready for this step, or the model is for other coordinates.
    pub fn push(&mut self, Parcel { key, order, content }: Parcel) -> Result<Vec<Product>> {
        match content.0 {
            Load::Fixes(rows) => self
                .slicer
                .push((key, order), &rows)
                .into_iter()
                .try_for_each(|slice| self.take_slice(slice))?,
            Load::Trips(trips) => {
                self.chunks.push(key, *trips).map_or(Ok(()), |chunk| self.take_chunk(chunk))?;
            }
            Load::Segments(segments) => {
                self.tiles.push(
                    (key, order),
                    segments,
                    self.plan.chunk_fixes,
                    &ready(self.plan.stream_rules)?,
                );
            }
            Load::Clusters(clusters) => self.tiles.all.absorb(clusters, &ready(self.plan.stream_rules)?),
            Load::Subtotal(tally) => self.tally.merge(*tally),
        }
        Ok(std::mem::take(&mut self.products))
    }

    /// Returns the rest. The parcels of a step that tallies go to one more worker, to be [concluded](Self::conclude).
    ///
    /// # Errors
    /// As for [`Self::push`].
    pub fn finish(mut self) -> Result<Vec<Product>> {
        self.slicer.finish().into_iter().try_for_each(|slice| self.take_slice(slice))?;
        self.chunks.take().map_or(Ok(()), |chunk| self.take_chunk(chunk))?;
        if self.step == Step::Cluster {
            let clusters = self.tiles.finish(&ready(self.plan.stream_rules)?);
            self.send(clusters);
            self.tally.clustering += self.tiles.all.tally;
        }
        if !matches!(self.step, Step::Cut | Step::List | Step::Regroup | Step::Score) {
            self.products.push(Product::Parcel(Parcel::new(0, 0, Load::Subtotal(self.tally.into()))));
        }
        Ok(self.products)
    }

    /// The plan for the next step, once this worker has had the parcels of all others of its own step.
    ///
    /// # Errors
    /// If the corridors cannot be drawn.
    pub fn conclude(mut self) -> Result<Plan> {
        self.plan.conclude(self.step, &self.goal, self.tally, self.tiles.all).map(|()| self.plan)
    }

    fn send(&mut self, parcels: Vec<Parcel>) {
        self.products.extend(parcels.into_iter().map(Product::Parcel));
    }

    fn take_slice(&mut self, slice: Slice) -> Result<()> {
        match self.step {
            Step::CountFixes => self.count(&slice),
            Step::SampleFixes => self.sample(&slice),
            Step::Cut => self.cut(&slice)?,
            Step::Segment => self.segment(slice)?,
            _ => {}
        }
        Ok(())
    }

    fn count(&mut self, Slice { fixes, ends_tracks, starts_tracks }: &Slice) {
        self.tally.census.note_marks(fixes);
        let mut whole = BTreeMap::new();
        let lengths = if *starts_tracks && *ends_tracks { &mut whole } else { &mut self.lengths };
        for (track, id) in fixes.tracks.iter().enumerate() {
            *lengths.entry(id.stable_hash()).or_default() += fixes.track_len(track) as u64;
        }
        if *ends_tracks {
            self.tally.census.add_tracks(std::mem::take(lengths).into_iter());
        }
    }

    fn sample(&mut self, Slice { fixes, .. }: &Slice) {
        let strides: BTreeMap<_, _> = self.plan.census.strides().into_iter().collect();
        let mut own = Vec::new();
        for (track, hash) in fixes.tracks.iter().map(crate::tracks::TrackId::stable_hash).enumerate() {
            if let Some(&stride) = strides.get(&hash) {
                fixes.load_track(track, &mut own, &mut Dropped::default());
                self.tally.stretches.entry(hash).or_default().extend(&own, stride);
            }
        }
    }

    fn cut(&mut self, Slice { fixes, starts_tracks, ends_tracks }: &Slice) -> Result<()> {
        let space = self.plan.space;
        let rules = ready(self.plan.trip_rules)?;
        let trips = if *starts_tracks && *ends_tracks {
            cut_trips(fixes, rules, &Silent)?
        } else {
            let limits = Limits { silence: None, trip_fixes: usize::MAX };
            self.cutter
                .get_or_insert_with(|| Cutter::new(space, rules, limits))
                .push(fixes, (!ends_tracks).then_some(Time::END))
        };
        self.send(chunks::packed(&trips.numbered(space)));
        Ok(())
    }

    fn segment(&mut self, Slice { mut fixes, starts_tracks, ends_tracks }: Slice) -> Result<()> {
        let rules = ready(self.plan.stream_rules)?;
        let mut whole = Feed::default();
        let feed = if starts_tracks && ends_tracks { &mut whole } else { &mut self.feed };
        self.tally.account.has_untimed |= fixes.invent_times();
        let mut segments = Vec::new();
        for now in fixes.time_quantiles(1) {
            segments = feed.replay(&fixes, &rules).advance_to(now).1;
        }
        self.tally.account +=
            Account { used: fixes.len() as u64, dropped: fixes.dropped(), ..Account::default() };
        if ends_tracks {
            segments.extend(feed.finish(&rules));
            let dropped = std::mem::take(feed).dropped;
            self.tally.account.used -= dropped.total();
            self.tally.account.dropped += dropped;
        }
        self.send(tiles::by_tile(&segments, &rules));
        Ok(())
    }

    fn take_chunk(&mut self, trips: Trips) -> Result<()> {
        let strata = (self.strata_of)(&trips);
        let account = Account {
            used: trips.fixes_used() as u64,
            dropped: trips.dropped(),
            trips: trips.len() as u64,
            has_untimed: false,
        };
        let mut found = Subtotal { account, ..Subtotal::default() };
        match self.step {
            Step::List => self.products.push(Product::Trips(trips.into())),
            Step::SampleEnds => {
                let ends = Ends::of_all(&trips);
                for (stratum, picked) in Groups::samples(&trips, &ends, strata.as_ref()) {
                    let hashed = picked
                        .into_iter()
                        .filter_map(|trip| Some((trips.get(trip).stable_hash(), ends[trip]?)));
                    found.ends.insert(stratum.to_owned(), hashed.collect());
                }
            }
            Step::CountGroups => {
                let routing = ready(self.plan.routing.as_ref())?;
                found.leaf_sizes = routing.count(&routing.route(&Ends::of_all(&trips), strata.as_ref()));
            }
            Step::Regroup => {
                let groups = Groups::routed(&trips, ready(self.plan.routing.as_ref())?, strata.as_ref());
                self.send(chunks::by_group(&trips, &groups));
            }
            Step::SampleScores => {
                found.scores = self
                    .model_for(&trips, strata.as_ref())?
                    .unranked(&trips, strata.as_ref(), &Silent)?
                    .score_sample(&trips);
            }
            Step::Score => {
                let model =
                    self.model_for(&trips, strata.as_ref())?.with_threshold(ready(self.plan.threshold)?);
                let outliers = model.score(&trips, strata.as_ref(), None, &Silent)?;
                self.products.push(Product::Scored((trips, outliers, strata).into()));
            }
            _ => {}
        }
        self.tally.merge(found);
        Ok(())
    }

    /// The user's model, or else one of the groups of these trips.
    fn model_for(&mut self, trips: &Trips, strata: Option<&Strata>) -> Result<Model> {
        if let Goal::Trips { model: Some(model), .. } = &self.goal {
            return Ok(model.clone());
        }
        let routing = Arc::clone(ready(self.plan.routing.as_ref())?);
        let model = Model::of_part(
            trips,
            strata,
            routing,
            self.plan.drawn_threshold.unwrap_or(0.0),
            self.model.as_ref(),
        );
        Ok(self.model.insert(model).clone())
    }
}

fn ready<T>(concluded: Option<T>) -> Result<T> {
    concluded.ok_or_else(|| Error::invalid("the plan", "ready for this step"))
}
