//! The estimator of Begg and Greenes (1983), with observed proportions in each cell.

use crate::data::Design;
use crate::estimators::reweighted::{ClassPair, Derivatives, WeightModel, map_rows};
use crate::runtime::{interrupt, memory};

/// The weights `ρ + (R / π)(D - ρ)` of the positive class. The rows of a cell share one score, so
/// the influence values for known weights are those of the multinomial delta method.
pub struct CellWeights {
    rows: Rows,
    /// The proportions `ρ` of positives among the verified, and `1 / π`, in each cell.
    proportions: Vec<[f64; 2]>,
    class_weights: Vec<ClassPair>,
}

struct Rows {
    cells: Vec<u32>,
    /// The class of a verified row, else [`UNVERIFIED`].
    labels: Vec<u8>,
}

const UNVERIFIED: u8 = 2;

impl Rows {
    /// A cell without verified weight keeps the `ρ` that it has in `proportions`.
    fn fit(
        &self,
        get_weight: impl Fn(usize) -> f64,
        proportions: &mut [[f64; 2]],
    ) -> Vec<ClassPair> {
        let mut totals: Vec<[f64; 3]> = memory::allocate_zeroed(proportions.len());
        interrupt::for_each_index(self.cells.len(), |row| {
            totals[self.cells[row] as usize][usize::from(self.labels[row])] += get_weight(row);
        });
        for (cell, [negative, positive, unverified]) in proportions.iter_mut().zip(totals) {
            let verified = negative + positive;
            if verified > 0.0 {
                *cell = [positive / verified, 1.0 + unverified / verified];
            }
        }
        let proportions = &*proportions;
        map_rows(self.cells.len(), |row| {
            let [risk, inverse_probability] = proportions[self.cells[row] as usize];
            let weight = match self.labels[row] {
                UNVERIFIED => risk,
                label => risk + inverse_probability * (f64::from(label) - risk),
            };
            [1.0 - weight, weight]
        })
    }
}

impl CellWeights {
    /// Each of the cells from 0 to `cell_count - 1` must have a verified row.
    pub fn new(
        design: &Design<'_>,
        is_verified: &[u8],
        (cells, cell_count): (&[u32], usize),
    ) -> Self {
        let labels = map_rows(cells.len(), |row| {
            if is_verified[row] == 0 { UNVERIFIED } else { design.class(row) as u8 }
        });
        let rows = Rows { cells: memory::copy_slice(cells), labels };
        let mut proportions = memory::allocate_zeroed(cell_count);
        let class_weights =
            rows.fit(|row| design.count(row) * design.weight(row), &mut proportions);
        Self { rows, proportions, class_weights }
    }

    pub fn get_min_probability(&self) -> f64 {
        self.proportions.iter().map(|cell| cell[1]).fold(1.0, f64::max).recip()
    }
}

impl WeightModel for CellWeights {
    fn get_class_weights(&self) -> &[ClassPair] {
        &self.class_weights
    }

    fn get_inverse_probability(&self, row: usize) -> f64 {
        let is_verified = self.rows.labels[row] != UNVERIFIED;
        f64::from(is_verified) * self.proportions[self.rows.cells[row] as usize][1]
    }

    fn add_correction(&self, _: &Design<'_>, _: Derivatives<'_>, _: &mut [f64]) {}

    fn refit(&self, row_weights: &[f64]) -> Option<Vec<ClassPair>> {
        Some(self.rows.fit(|row| row_weights[row], &mut memory::copy_slice(&self.proportions)))
    }

    fn get_row_cost(&self) -> usize {
        5
    }
}
