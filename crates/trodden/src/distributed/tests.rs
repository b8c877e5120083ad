use super::*;
use crate::{
    base::{Length, Silent, Space, Time},
    corridors::{CorridorOptions, StreamOptions},
    groups::Grouping,
    outliers::{OutlierOptions, find_outliers},
    simulate::{Scenario, Simulation, cab_name},
    testing::{default_trips, summary},
    tracks::{Batch, DropReason, Fix, Fixes, TrackId, TripOptions, Trips},
};

/// Weeks of fixes of a few cabs, of which some have lost their times, and a track that never had any.
fn batches() -> Vec<Batch> {
    let scenario = Scenario { fares: 3000, cabs: 6, stands: 2, ..Scenario::default() };
    let rows: Vec<_> = Simulation::new(&scenario).unwrap().flat_map(|slice| slice.fixes).collect();
    let batch = |rows: &[(u32, Fix)]| {
        let mut batch = Batch::new(Space::Geographic, 0);
        for (row, &(cab, fix)) in rows.iter().enumerate() {
            let track =
                batch.track(TrackId::object(&if row == 7 { "untimed".to_owned() } else { cab_name(cab) }));
            batch.push(track, Fix { time: if row == 7 { Time::UNKNOWN } else { fix.time }, ..fix });
        }
        batch.drop_row(DropReason::Unreadable);
        batch
    };
    rows.chunks(9999).map(batch).collect()
}

/// Some machines, and what lies on each.
struct Cluster {
    goal: Goal,
    plan: Plan,
    parcels: Vec<Vec<(i64, i64, Vec<u8>)>>,
}

impl Cluster {
    fn new(goal: Goal, machines: usize, chunk_fixes: usize) -> Self {
        let mut cluster = Self {
            goal,
            plan: Plan { chunk_fixes, ..Plan::new(Space::Geographic) },
            parcels: vec![Vec::new(); machines],
        };
        cluster.shuffle(batches().chunks(3).flat_map(scatter).map(Product::Parcel).collect());
        cluster.conclude(&[Step::CountFixes, Step::SampleFixes]);
        cluster
    }

    fn shuffle(&mut self, products: Vec<Product>) {
        self.parcels.iter_mut().for_each(Vec::clear);
        for product in products {
            let Product::Parcel(Parcel { key, order, content }) = product else { panic!("not a parcel") };
            let machine = key.rem_euclid(self.parcels.len() as i64) as usize;
            self.parcels[machine].push((key, order, postcard::to_stdvec(&content).unwrap()));
        }
        self.parcels.iter_mut().for_each(|parcels| parcels.sort_by_key(|&(key, order, _)| (key, order)));
    }

    fn worker(&self, step: Step) -> Worker {
        Worker::new(step, self.goal.clone(), self.plan.clone(), |_| None)
    }

    fn run(&self, step: Step) -> Vec<Product> {
        let mut products = Vec::new();
        for parcels in &self.parcels {
            let mut worker = self.worker(step);
            for &(key, order, ref bytes) in parcels {
                products.extend(
                    worker
                        .push(Parcel { key, order, content: postcard::from_bytes(bytes).unwrap() })
                        .unwrap(),
                );
            }
            products.extend(worker.finish().unwrap());
        }
        products
    }

    fn conclude(&mut self, steps: &[Step]) {
        for &step in steps {
            let mut last = self.worker(step);
            for product in self.run(step) {
                let Product::Parcel(parcel) = product else { panic!("not a parcel") };
                last.push(parcel).unwrap();
            }
            self.plan = last.conclude().unwrap();
        }
    }
}

fn verdicts(trips: &Trips, outliers: &crate::outliers::Outliers) -> Vec<String> {
    let verdict = |index: usize| {
        let scored = outliers.verdicts()[index].map(|scored| crate::outliers::Scored { rank: 0, ..scored });
        format!(
            "{:?} {:?} {scored:?} {:?}",
            trips.get(index).track,
            trips.get(index).times,
            outliers.explanation(index)
        )
    };
    (0..trips.len()).map(verdict).collect()
}

#[test]
fn trips_and_verdicts_are_those_of_one_machine_also_where_objects_and_groups_outgrow_a_chunk() {
    let trips = default_trips(&Fixes::new(batches(), true).unwrap());
    let mut expected = verdicts(&trips, &find_outliers(&trips, &OutlierOptions::default(), &Silent).unwrap());
    expected.sort();
    for (machines, chunk_fixes) in [(1, 1 << 20), (3, 1000)] {
        let goal = Goal::Trips {
            cutting: TripOptions::default(),
            grouping: Grouping::Automatic,
            either_direction: false,
            threshold: None,
            model: None,
        };
        let mut cluster = Cluster::new(goal, machines, chunk_fixes);
        cluster.shuffle(cluster.run(Step::Cut));
        cluster.conclude(&[Step::SampleEnds, Step::CountGroups]);
        cluster.shuffle(cluster.run(Step::Regroup));
        cluster.conclude(&[Step::SampleScores]);
        let scored = |product| {
            if let Product::Scored(chunk) = product { verdicts(&chunk.0, &chunk.1) } else { Vec::new() }
        };
        let mut found: Vec<String> = cluster.run(Step::Score).into_iter().flat_map(scored).collect();
        found.sort();
        assert!(found == expected, "{:?}", found.iter().zip(&expected).find(|(a, b)| a != b));
        assert_eq!(
            (cluster.plan.account.used, cluster.plan.account.dropped),
            (trips.fixes_used() as u64, trips.dropped())
        );
    }
}

#[test]
fn corridors_run_unbroken_across_tiles_and_every_segment_is_in_them() {
    let options = StreamOptions { radius: Some(Length::derived(40.0)), ..StreamOptions::default() };
    let stream = summary(Fixes::new(batches(), true).unwrap(), &options);
    let expected = stream.corridors(&CorridorOptions::default(), &Silent).unwrap().all;
    for (machines, chunk_fixes) in [(1, 1 << 20), (3, 1000)] {
        let mut cluster =
            Cluster::new(Goal::Corridors(options, CorridorOptions::default()), machines, chunk_fixes);
        cluster.shuffle(cluster.run(Step::Segment));
        cluster.conclude(&[Step::Cluster]);
        let (found, tally, _) = cluster.plan.corridors.unwrap();
        assert_eq!(
            (tally.segments, cluster.plan.account.used, cluster.plan.account.dropped),
            (stream.tally().segments, stream.rows_used(), stream.dropped())
        );
        assert_eq!((found.all.len(), expected.len()), (2, 2));
        assert!(
            found
                .all
                .iter()
                .all(|own| (own.length_m / expected[0].length_m - 1.0).abs() < 0.02 && own.length_m > 2560.0)
        );
    }
}
