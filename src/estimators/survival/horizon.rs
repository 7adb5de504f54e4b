//! Inverse probability of censoring weights at a horizon (Uno et al. 2007; Blanche et al. 2013).

use std::hint::select_unpredictable;

use super::censoring::{CENSORED, COMPETING, CensoringCurve, EVENT};
use crate::data::Design;
use crate::estimators::reweighted::{
    ClassPair, Derivatives, WeightModel, map_rows, prefetch_ahead, update_rows,
};
use crate::runtime::{interrupt, memory};

/// A row with an event up to the horizon has the weight `1 / G(T-)`, and one followed beyond the
/// horizon `1 / G(horizon)`. A row censored up to the horizon has no weight.
pub struct CensoringWeights {
    rows: Rows,
    curve: CensoringCurve,
    class_weights: Vec<ClassPair>,
}

struct Rows {
    /// The number of censoring times before each row's time, at most `time_count`. Events between
    /// two censoring times thereby share the index of the later one.
    time_indices: Vec<u32>,
    /// [`CENSORED`] only up to the horizon; [`SURVIVOR`] beyond it.
    status: Vec<u8>,
    /// The number of censoring times up to the horizon.
    time_count: usize,
    /// The class weights of each status, times `G`.
    indicators: [ClassPair; 4],
}

const SURVIVOR: u8 = 3;

impl Rows {
    fn fit(&self, get_weight: impl Fn(usize) -> f64) -> (CensoringCurve, Vec<ClassPair>) {
        let curve =
            CensoringCurve::new(&self.time_indices, &self.status, self.time_count, get_weight);
        let class_weights = map_rows(self.status.len(), |row| {
            prefetch_ahead(&curve.before, &self.time_indices, row);
            let probability = curve.before[self.time_indices[row] as usize];
            // In a resample, G can be 0 at a row that was not drawn.
            let weight = if probability > 0.0 { probability.recip() } else { 0.0 };
            self.indicators[usize::from(self.status[row])].map(|indicator| indicator * weight)
        });
        (curve, class_weights)
    }
}

impl CensoringWeights {
    /// `time_indices` are ranks of the times, and those below `horizon_index` are up to the horizon.
    /// `includes_competing` makes the rows with a competing event controls.
    pub fn new(
        design: &Design<'_>,
        (time_indices, status): (&[u32], &[u8]),
        horizon_index: usize,
        includes_competing: bool,
    ) -> Self {
        let get_index = |row: usize| horizon_index.min(time_indices[row] as usize);
        let status = map_rows(status.len(), |row| {
            select_unpredictable(
                get_index(row) < horizon_index,
                status[row].min(COMPETING),
                SURVIVOR,
            )
        });
        let mut offsets: Vec<u32> = memory::allocate_zeroed(horizon_index + 1);
        interrupt::for_each_index(status.len(), |row| {
            // Other rows mark the last slot, whose value is not counted.
            offsets[select_unpredictable(status[row] == CENSORED, get_index(row), horizon_index)] =
                1;
        });
        offsets[horizon_index] = 0;
        let mut time_count = 0;
        for offset in &mut offsets {
            time_count += std::mem::replace(offset, time_count);
        }

        let mut indicators = [[0.0; 2]; 4];
        indicators[usize::from(EVENT)][1] = 1.0;
        indicators[usize::from(COMPETING)][0] = f64::from(includes_competing);
        indicators[usize::from(SURVIVOR)][0] = 1.0;
        let time_indices = map_rows(status.len(), |row| offsets[get_index(row)]);
        let rows = Rows { time_indices, status, time_count: time_count as usize, indicators };
        let (curve, class_weights) = rows.fit(|row| design.count(row) * design.weight(row));
        Self { rows, curve, class_weights }
    }
}

impl WeightModel for CensoringWeights {
    fn get_class_weights(&self) -> &[ClassPair] {
        &self.class_weights
    }

    fn get_inverse_probability(&self, row: usize) -> f64 {
        self.class_weights[row].iter().sum()
    }

    /// The factor of `G` at a censoring time `c` scales every later row, whose influences sum to
    /// `H(c)`. A row censored at `c` gains `H / (m + r)`, and a later one `-m H / (r (m + r))`.
    fn add_correction(&self, design: &Design<'_>, _: Derivatives<'_>, influences: &mut [f64]) {
        let Rows { time_indices, status, time_count, .. } = &self.rows;
        let mut terms: Vec<[f64; 2]> = memory::allocate_zeroed(time_count + 1);
        interrupt::for_each_index(influences.len(), |row| {
            prefetch_ahead(&terms, time_indices, row);
            terms[time_indices[row] as usize][0] +=
                design.count(row) * design.weight(row) * influences[row];
        });
        let mut later_sum = 0.0;
        for term in terms.iter_mut().rev() {
            later_sum += std::mem::replace(&mut term[0], later_sum);
        }
        // Each term becomes the correction of an uncensored and of a censored row.
        let mut cumulative = 0.0;
        for (term, &[censored, later]) in terms.iter_mut().zip(&self.curve.totals) {
            let gain = term[0] / (censored + later);
            *term = [cumulative, cumulative + gain];
            cumulative -= if later > 0.0 { gain * censored / later } else { 0.0 };
        }
        terms[*time_count] = [cumulative; 2];
        update_rows(influences, |row, influence| {
            influence + terms[time_indices[row] as usize][usize::from(status[row] == CENSORED)]
        });
    }

    fn refit(&self, row_weights: &[f64]) -> Option<Vec<ClassPair>> {
        let (curve, class_weights) = self.rows.fit(|row| row_weights[row]);
        (curve.before[self.rows.time_count] > 0.0).then_some(class_weights)
    }

    fn get_row_cost(&self) -> usize {
        10
    }
}
