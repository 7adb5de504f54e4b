//! Symmetric systems that are tridiagonal in the boundaries, with two borders for (a, b).
//!
//! Gaussian elimination of the boundaries in order solves such a system in linear time.

use crate::estimators::interruptible;
use crate::runtime::{check_interrupt, memory};
use nalgebra::{DMatrix, Matrix2, Vector2};

/// Prevents division by zero in a singular system.
const MIN_PIVOT: f64 = 1e-100;

/// One boundary's row of the information matrix, with its score.
#[derive(Clone, Copy, Debug, Default)]
pub struct Row {
    pub score: f64,
    pub diagonal: f64,
    /// The entry shared with the boundary below.
    pub previous: f64,
    pub border: Vector2<f64>,
}

#[derive(Clone, Debug, Default)]
pub struct BorderedSystem {
    pub score: Vector2<f64>,
    pub corner: Matrix2<f64>,
    pub rows: Vec<Row>,
}

/// Pivots are made positive, so that the Newton step is an ascent direction at any point.
fn make_positive(value: f64, is_definite: &mut bool) -> f64 {
    *is_definite &= value > 0.0;
    value.abs().max(MIN_PIVOT)
}

/// A square matrix of zeros.
fn allocate_square(order: usize) -> DMatrix<f64> {
    DMatrix::from_vec(order, order, memory::allocate_zeroed(order * order))
}

impl BorderedSystem {
    /// Reduces the score and information of (a, b) to their Schur complements, and returns whether
    /// the block of the boundaries is positive definite.
    fn eliminate(&mut self) -> bool {
        interruptible::check_before_pass(self.rows.len());
        let (mut is_definite, mut lower) = (true, Row { diagonal: 1.0, ..Row::default() });
        for row in &mut self.rows {
            let ratio = row.previous / lower.diagonal;
            row.diagonal = make_positive(row.diagonal - ratio * row.previous, &mut is_definite);
            row.score -= ratio * lower.score;
            row.border -= ratio * lower.border;
            let scaled = row.border / row.diagonal;
            self.score -= scaled * row.score;
            self.corner -= scaled * row.border.transpose();
            lower = *row;
        }
        is_definite
    }

    /// Writes the Newton step, and returns its product with the score and whether the matrix is
    /// positive definite. With `fix_first` the step in the first parameter is zero.
    pub fn solve(&mut self, fix_first: bool, step: &mut [f64]) -> (f64, bool) {
        let mut is_definite = self.eliminate();
        let (score, corner) = (self.score, self.corner);
        let b_pivot = make_positive(corner.m22, &mut is_definite);
        let ratio = corner.m12 / b_pivot;
        let a = if fix_first {
            0.0
        } else {
            (score.x - ratio * score.y)
                / make_positive(corner.m11 - ratio * corner.m12, &mut is_definite)
        };
        let curve = Vector2::new(a, score.y / b_pivot - ratio * a);
        let (mut decrement, mut upper_term) = (curve.dot(&score), 0.0);
        step[..2].copy_from_slice(curve.as_slice());
        for (row, step) in self.rows.iter().zip(&mut step[2..]).rev() {
            *step = (row.score - row.border.dot(&curve) - upper_term) / row.diagonal;
            upper_term = row.previous * *step;
            decrement += row.score * row.score / row.diagonal;
        }
        (decrement, is_definite)
    }

    /// The (a, b) block of the inverse, if the matrix is positive definite.
    pub fn invert_corner(mut self) -> Option<Matrix2<f64>> {
        self.eliminate().then(|| Some(self.corner.cholesky()?.inverse()))?
    }

    /// The dense inverse, if the matrix is positive definite.
    pub fn invert(&self) -> Option<DMatrix<f64>> {
        let factor = self.lower_triangle().cholesky()?;
        let mut inverse = allocate_square(self.rows.len() + 2);
        inverse.fill_diagonal(1.0);
        for mut column in inverse.column_iter_mut() {
            check_interrupt();
            factor.solve_mut(&mut column);
        }
        Some(inverse)
    }

    /// The dense matrix; only the lower triangle is valid.
    pub fn lower_triangle(&self) -> DMatrix<f64> {
        let mut dense = allocate_square(self.rows.len() + 2);
        dense.fixed_view_mut::<2, 2>(0, 0).copy_from(&self.corner);
        for (k, row) in (2..).zip(&self.rows) {
            dense[(k, k - 1)] = row.previous;
            dense[(k, k)] = row.diagonal;
            dense.fixed_view_mut::<1, 2>(k, 0).tr_copy_from(&row.border);
        }
        dense
    }
}
