//! The design matrix, and products with its standardized rows.

use std::hint::select_unpredictable;
use std::ops::Range;

use crate::numeric::sums::{sum, sum_pairs};
use crate::runtime::{memory, parallel, simd};
use crate::{Error, Result};

/// Keeps a square matrix of this order within the allocator's reserve.
pub const MAX_COLUMNS: usize = 500;
/// Sums are reduced by chunks of this many rows, whatever the number of threads.
const CHUNK_SIZE: usize = 1 << 14;

/// Finite covariates, stored by column.
#[derive(Clone, Debug)]
pub struct DesignMatrix<'a> {
    pub(super) columns: Vec<&'a [f64]>,
    row_count: usize,
}

/// The map from a row `x` to `z = (1, (x - center) / scale)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Standardization {
    pub centers: Vec<f64>,
    pub scales: Vec<f64>,
}

impl<'a> DesignMatrix<'a> {
    /// # Errors
    /// If a column does not have `row_count` values, or there are more than [`MAX_COLUMNS`].
    pub fn new(columns: Vec<&'a [f64]>, row_count: usize) -> Result<Self> {
        if columns.len() > MAX_COLUMNS {
            return Err(Error::Precondition("the design matrix has too many columns"));
        }
        for column in &columns {
            Error::check_length("column", column.len(), row_count)?;
        }
        Ok(Self { columns, row_count })
    }

    pub fn row_count(&self) -> usize {
        self.row_count
    }

    pub fn column_count(&self) -> usize {
        self.columns.len()
    }

    pub fn get_column(&self, index: usize) -> &'a [f64] {
        self.columns[index]
    }

    /// The results of `work` on fixed chunks of rows, in order.
    pub fn map_chunks<R: Send>(
        &self,
        row_cost: usize,
        work: impl Fn(Range<usize>) -> R + Sync,
    ) -> Vec<R> {
        let len = self.row_count;
        // At most 64 chunks, so that their results take little memory.
        let chunk_size = CHUNK_SIZE.max(len.div_ceil(64));
        parallel::map((0..len).step_by(chunk_size), len * row_cost, |start| {
            work(start..len.min(start + chunk_size))
        })
    }

    /// The minimum and maximum of each column in each of the classes 0 and 1, over the rows of
    /// positive weight.
    pub(super) fn find_ranges(
        &self,
        weights: Option<&[f64]>,
        positive: Option<&[u8]>,
    ) -> Vec<[[f64; 2]; 2]> {
        const BLOCK_SIZE: usize = 1024;
        let empty = vec![[[f64::INFINITY, f64::NEG_INFINITY]; 2]; self.column_count()];
        let chunks = self.map_chunks(2 * self.column_count(), |rows| {
            let (mut ranges, mut offsets) = (empty.clone(), [0.0; BLOCK_SIZE]);
            for start in rows.clone().step_by(BLOCK_SIZE) {
                let len = BLOCK_SIZE.min(rows.end - start);
                let weights = weights.map_or(&[1.0; BLOCK_SIZE][..], |all| &all[start..]);
                let labels = positive.map_or(&[0; BLOCK_SIZE][..], |all| &all[start..]);
                for class in 0..=usize::from(positive.is_some()) {
                    // Adding NaN excludes a row, because comparisons with NaN are false.
                    for ((offset, &weight), &label) in offsets.iter_mut().zip(weights).zip(labels) {
                        let is_included = (weight > 0.0) & ((label != 0) == (class == 1));
                        *offset = select_unpredictable(is_included, 0.0, f64::NAN);
                    }
                    for (column, range) in self.columns.iter().zip(&mut ranges) {
                        let values = &column[start..][..len];
                        range[class] = extend_range(range[class], values, &offsets[..len]);
                    }
                }
            }
            ranges
        });
        chunks.into_iter().fold(empty, |ranges, chunk| {
            let pairs = ranges.into_iter().zip(chunk);
            pairs.map(|(a, b)| [merge_ranges(a[0], b[0]), merge_ranges(a[1], b[1])]).collect()
        })
    }

    /// `z' coefficients` for every row. Equal rows give equal bits.
    pub fn multiply(&self, standardization: &Standardization, coefficients: &[f64]) -> Vec<f64> {
        let mut products = memory::allocate_filled(coefficients[0], self.row_count);
        let chunks = products.chunks_mut(CHUNK_SIZE).enumerate();
        parallel::map(chunks, self.row_count * self.column_count(), |(index, products)| {
            for (column_index, column) in self.columns.iter().enumerate() {
                let standardize = standardization.get_transform(column_index);
                let (values, slope) =
                    (&column[index * CHUNK_SIZE..], coefficients[column_index + 1]);
                simd::dispatch(
                    #[inline(always)]
                    || {
                        for (product, &value) in products.iter_mut().zip(values) {
                            *product += slope * standardize(value);
                        }
                    },
                );
            }
        });
        products
    }

    /// The sum over rows of `factors[row] * z`.
    pub fn multiply_transposed(
        &self,
        standardization: &Standardization,
        factors: &[f64],
    ) -> Vec<f64> {
        let columns = self.columns.iter().enumerate();
        let sums =
            parallel::map(columns, factors.len() * self.column_count(), |(index, column)| {
                let standardize = standardization.get_transform(index);
                sum_pairs(column, factors, |value, factor| factor * standardize(value))
            });
        std::iter::once(sum(factors)).chain(sums).collect()
    }
}

#[inline(always)]
fn merge_ranges([low, high]: [f64; 2], [a, b]: [f64; 2]) -> [f64; 2] {
    [if a < low { a } else { low }, if b > high { b } else { high }]
}

/// Extends `range` to include each `value + offset` that is not NaN.
fn extend_range(range: [f64; 2], values: &[f64], offsets: &[f64]) -> [f64; 2] {
    const LANES: usize = 16;
    simd::dispatch(
        #[inline(always)]
        || {
            let (values, other_values) = values.as_chunks::<LANES>();
            let (offsets, other_offsets) = offsets.as_chunks::<LANES>();
            let (mut lows, mut highs) = ([range[0]; LANES], [range[1]; LANES]);
            for (values, offsets) in values.iter().zip(offsets) {
                for lane in 0..LANES {
                    let value = values[lane] + offsets[lane];
                    [lows[lane], highs[lane]] = merge_ranges([lows[lane], highs[lane]], [value; 2]);
                }
            }
            // Without the barrier, the compiler keeps the lanes in scalar registers.
            let (lows, highs) = std::hint::black_box((lows, highs));
            let others = other_values.iter().zip(other_offsets).map(|(a, b)| [a + b; 2]);
            lows.into_iter().zip(highs).map(Into::into).chain(others).fold(range, merge_ranges)
        },
    )
}

impl Standardization {
    /// Maps each range onto [-1, 1], and the value of a constant column to 0.
    pub(super) fn from_ranges(ranges: impl Iterator<Item = [f64; 2]>) -> Self {
        let (centers, scales) = ranges
            .map(|[low, high]| {
                let scale = (high / 2.0 - low / 2.0).max(f64::MIN_POSITIVE);
                if low < high { (low + scale, scale) } else { (low, 1.0) }
            })
            .unzip();
        Self { centers, scales }
    }

    /// The standardization of one column.
    #[inline(always)]
    pub fn get_transform(&self, column: usize) -> impl Fn(f64) -> f64 + Copy + use<> {
        let (center, factor) = (self.centers[column], self.scales[column].recip());
        move |value| (value - center) * factor
    }

    /// The coefficients that give here the same predictor as `coefficients` do with `source`.
    pub(super) fn convert_coefficients(&self, source: &Self, coefficients: &[f64]) -> Vec<f64> {
        let mut converted = coefficients.to_vec();
        for (column, &center) in self.centers.iter().enumerate() {
            converted[0] += coefficients[column + 1] * source.get_transform(column)(center);
            converted[column + 1] *= self.scales[column] / source.scales[column];
        }
        converted
    }
}
