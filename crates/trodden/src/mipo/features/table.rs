//! MiPo's table of a group, in any of its variants.

use std::num::NonZeroUsize;

use fearless_simd::dispatch;
use rayon::prelude::*;

use super::{Form, GroupFrame, MiPo, Places, SECTORS, mipo::Binned};
use crate::{
    base::Result, base::simd::instruction_set, groups::Member, mipo::tabular::Matrix, record, stored::v2,
    tracks::Trips,
};

/// The paper advises no more.
const MOST_DEFAULT_BINS: usize = 30;
const CHUNK_TRIPS: usize = 256;

/// Which features a trip gets. The default is what the default detector measures routes by.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FeatureOptions {
    /// [`Form::Plain`] takes places at equal distances along a trip, and the others take its fixes.
    pub form: Form,
    /// If not given, 16 for [`Form::Plain`], and else half the mean number of fixes, at most 30.
    pub bins: Option<NonZeroUsize>,
    /// See [`MiPo::medians`].
    pub medians: bool,
    /// See [`MiPo::shares`]. [`Form::Plain`] always has shares.
    pub shares: bool,
}

impl Default for FeatureOptions {
    fn default() -> Self {
        Self { form: Form::Plain, bins: None, medians: false, shares: false }
    }
}

impl FeatureOptions {
    /// The number of bins that all groups of `trips` get.
    pub fn bins_for(&self, trips: &Trips) -> usize {
        let half_mean = (trips.fixes_used() as f64 / trips.len().max(1) as f64 / 2.0).round() as usize;
        let derived = if self.form == Form::Plain { SECTORS } else { half_mean.clamp(1, MOST_DEFAULT_BINS) };
        self.bins.map_or(derived, NonZeroUsize::get)
    }

    pub(crate) fn extractor(&self, trips: &Trips) -> Result<MiPo> {
        let mipo = MiPo::new(self.form, self.bins_for(trips))?;
        Ok(mipo.medians(self.medians).shares(self.shares || self.form == Form::Plain))
    }

    /// A row for each member, in metres and counts.
    pub(crate) fn table(&self, mipo: &MiPo, trips: &Trips, members: &[Member], round: bool) -> Matrix {
        self.table_on(&self.layout(trips, members, round), mipo, trips, members)
    }

    pub(super) fn layout(&self, trips: &Trips, members: &[Member], round: bool) -> GroupFrame {
        if self.form == Form::Plain {
            GroupFrame::of(trips, members, round)
        } else {
            GroupFrame::as_published(trips, members, round)
        }
    }

    pub(super) fn table_on(
        &self,
        layout: &GroupFrame,
        mipo: &MiPo,
        trips: &Trips,
        members: &[Member],
    ) -> Matrix {
        let fill = |(members, rows): (&[Member], &mut [f64])| {
            let mut line = Vec::new();
            let mut binned = Binned::default();
            let mut row = vec![0.0; mipo.columns()];
            let mut xs = Vec::new();
            let mut ys = Vec::new();
            dispatch!(instruction_set(), _simd => for (member, wide) in members.iter().zip(rows.chunks_mut(mipo.columns())) {
                layout.draw(&trips.get(member.trip as usize), member.reversed, &mut line);
                if self.form == Form::Plain {
                    let places = Places::along(&line);
                    places.xs[..].clone_into(&mut xs);
                    places.ys[..].clone_into(&mut ys);
                } else {
                    xs.resize(line.len(), 0.0);
                    ys.resize(line.len(), 0.0);
                    for ((x, y), point) in xs.iter_mut().zip(&mut ys).zip(&line) {
                        *x = point.x as f32;
                        *y = point.y as f32;
                    }
                }
                mipo.extract(&xs, &ys, layout.half_span_m as f32, &mut binned, &mut row);
                wide.iter_mut().zip(&row).for_each(|(wide, &value)| *wide = value.into());
            });
        };
        let mut values = vec![0.0; members.len() * mipo.columns()];
        members
            .par_chunks(CHUNK_TRIPS)
            .zip(values.par_chunks_mut(CHUNK_TRIPS * mipo.columns()))
            .for_each(fill);
        Matrix::from_values(mipo.columns(), values)
    }

    /// The table as detectors get it: each column from 0 to 1, or else scaled as the authors' script does.
    pub(crate) fn scaled(&self, table: &Matrix) -> Matrix {
        table.rescaled(&self.scaling(table))
    }

    /// The low end and the unit of each column.
    pub(super) fn scaling(&self, table: &Matrix) -> Vec<(f64, f64)> {
        let scaling = |(low, high): (f64, f64)| {
            (low, if self.form == Form::Script { high + 1e-4 } else { (high - low).max(1e-9) })
        };
        (0..table.columns()).map(|column| scaling(table.range(column))).collect()
    }
}

record!(FeatureOptions => v2::FeatureOptions { form, bins, medians, shares });
