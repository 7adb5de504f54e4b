//! Fast checks of whole input columns.

use crate::numeric::sums;
use crate::rank::Scores;
use crate::runtime::{memory, parallel, simd};

const CHUNK_SIZE: usize = 1 << 16;

/// Which labels are 1, if all are 0 or 1, or all are -1 or 1.
pub fn parse_binary_labels(labels: Scores<'_>) -> Option<Vec<u8>> {
    match labels {
        Scores::F64(labels) => find_ones(labels, [1.0, 0.0, -1.0]),
        Scores::F32(labels) => find_ones(labels, [1.0, 0.0, -1.0]),
        Scores::I64(labels) => find_ones(labels, [1, 0, -1]),
        Scores::I32(labels) => find_ones(labels, [1, 0, -1]),
        Scores::I16(labels) => find_ones(labels, [1, 0, -1]),
        Scores::U64(labels) => find_ones(labels, [1, 0, 0]),
        Scores::U8(labels) => find_ones(labels, [1, 0, 0]),
    }
}

fn find_ones<T: Copy + PartialEq + Sync>(
    labels: &[T],
    [one, zero, minus_one]: [T; 3],
) -> Option<Vec<u8>> {
    let other =
        if labels.iter().find(|&&label| label != one) == Some(&zero) { zero } else { minus_one };
    let mut positive = memory::allocate_zeroed(labels.len());
    let chunks = positive.chunks_mut(CHUNK_SIZE).zip(labels.chunks(CHUNK_SIZE));
    let is_valid = parallel::map(chunks, labels.len() / 2, |(positive, labels)| {
        simd::dispatch(
            #[inline(always)]
            move || {
                let mut is_valid = true;
                for (positive, &label) in positive.iter_mut().zip(labels) {
                    *positive = u8::from(label == one);
                    is_valid &= (label == one) | (label == other);
                }
                is_valid
            },
        )
    });
    is_valid.into_iter().all(|is_valid| is_valid).then_some(positive)
}

pub fn has_nan(scores: Scores<'_>) -> bool {
    fn contains_nan<T: Copy + Sync + Into<f64>>(values: &[T]) -> bool {
        let has_nan = parallel::map(values.chunks(CHUNK_SIZE), values.len() / 2, |values| {
            simd::dispatch(
                #[inline(always)]
                || {
                    values
                        .iter()
                        .fold(0, |has_nan, &value| has_nan | u64::from(value.into().is_nan()))
                },
            )
        });
        has_nan.contains(&1)
    }
    match scores {
        Scores::F64(values) => contains_nan(values),
        Scores::F32(values) => contains_nan(values),
        _ => false,
    }
}

/// The minimum and maximum of `weights`, which has no NaN, and whether all are integers. If some
/// are negative, the first number is one of those.
pub fn scan_weights(weights: &[f64], check_integers: bool) -> (f64, f64, bool) {
    // Floats that are not negative order as their bits do, and integer comparisons vectorise.
    let merge_ranges =
        |range: (i64, i64), (low, high): (i64, i64)| (range.0.min(low), range.1.max(high));
    let empty = (f64::INFINITY.to_bits() as i64, 0);
    let parts = parallel::map(weights.chunks(CHUNK_SIZE), weights.len(), |weights| {
        let bits = weights.iter().map(|weight| (weight + 0.0).to_bits() as i64);
        let range = simd::dispatch(
            #[inline(always)]
            || bits.fold(empty, |range, bits| merge_ranges(range, (bits, bits))),
        );
        (range, check_integers && sums::are_all_integers(weights))
    });
    let (min, max) = parts.iter().fold(empty, |range, part| merge_ranges(range, part.0));
    (f64::from_bits(min as u64), f64::from_bits(max as u64), parts.iter().all(|part| part.1))
}
