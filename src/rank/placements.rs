//! Each row's placement in the other class, computed directly from the sorted ranges.

use std::sync::atomic::{AtomicU64, Ordering};

use super::key::{LabeledScores, Word, has_same_score};
use super::partition::{Layout, Partition, ROW_COST, Workspace};
use super::sorted_pairs::{Weight, split_by_class};
use super::splitters;
use crate::Result;
use crate::runtime::{memory, parallel};

/// Writes to the output are scattered, so each is prefetched this many rows ahead.
const PREFETCH_DISTANCE: usize = 24;

/// For each row, the weight of the other class with lower scores, plus half of that with its own.
///
/// # Errors
/// If a score is NaN, or `weights` has another length.
pub fn compute_placements(rows: LabeledScores<'_>, weights: Option<&[f64]>) -> Result<Vec<f64>> {
    match weights {
        None => with_weights(rows, |_| ()),
        Some(weights) => {
            rows.check_length(weights.len())?;
            with_weights(rows, |row| weights[row])
        }
    }
}

/// `sums` plus the negative and the positive weight of some rows.
#[inline(always)]
fn add_weights<M: Weight>(sums: [f64; 2], words: &[Word], items: &[(u32, M)]) -> [f64; 2] {
    if size_of::<M>() == 0 {
        let positive: Word = words.iter().map(|word| word & 1).sum();
        return [sums[0] + (words.len() as Word - positive) as f64, sums[1] + positive as f64];
    }
    words.iter().zip(items).fold(sums, |sums, (&word, &(_, weight))| {
        let (negative, positive) = split_by_class(word, weight.weight());
        [sums[0] + negative, sums[1] + positive]
    })
}

fn with_weights<M: Weight>(
    rows: LabeledScores<'_>,
    get_weight: impl Fn(usize) -> M + Sync,
) -> Result<Vec<f64>> {
    let (len, sample) = (rows.len(), splitters::sample_keys(rows));
    let partition =
        Partition::new(rows, &sample, Layout::Words, |row| (row as u32, get_weight(row)))?;
    let totals = parallel::map(0..partition.splitters.len(), len, |range| {
        partition
            .blocks(range)
            .fold([0.0; 2], |sums, (words, items)| add_weights(sums, words, items))
    });
    let starts = parallel::scan_offsets(totals, |a, b| [a[0] + b[0], a[1] + b[1]]);

    let mut placement_bits = memory::allocate_zeroed(len);
    let placements = &*AtomicU64::from_mut_slice(&mut placement_bits);
    let store = |(row, _): (u32, M), placement: f64| {
        placements[row as usize].store(placement.to_bits(), Ordering::Relaxed);
    };
    let fill = |workspace: &mut Workspace<(u32, M)>, (range, mut below): (usize, [f64; 2])| {
        let (words, items) = partition.sort_range(range, workspace);
        let mut index = 0;
        while index < words.len() {
            if let Some(&(row, _)) = items.get(index + PREFETCH_DISTANCE) {
                memory::prefetch(placements, row as usize);
            }
            let word = words[index];
            let others =
                words[index + 1..].iter().take_while(|&&next| has_same_score(next, word)).count();
            if others == 0 {
                let (negative, positive) = split_by_class(word, items[index].1.weight());
                // The bits are selected, since a branch on the class would be unpredictable.
                let (low, high) = (below[0].to_bits(), below[1].to_bits());
                let other = high ^ ((low ^ high) & (word as u64 & 1).wrapping_neg());
                store(items[index], f64::from_bits(other));
                below = [below[0] + negative, below[1] + positive];
            } else {
                let (words, items) =
                    (&words[index..=index + others], &items[index..=index + others]);
                let through = add_weights(below, words, items);
                let middle = [0.5 * (below[1] + through[1]), 0.5 * (below[0] + through[0])];
                for (&word, &item) in words.iter().zip(items) {
                    store(item, middle[word as usize & 1]);
                }
                below = through;
            }
            index += 1 + others;
        }
    };
    parallel::map_with(starts.enumerate(), 2 * len * ROW_COST, Workspace::new, fill);
    Ok(bytemuck::cast_vec(placement_bits))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::inference::resampling::mix;
    use crate::rank::{Direction, Scores};

    #[test]
    fn compute_placements_matches_binary_search() {
        for (len, distinct) in [(1, 5), (7, 3), (300, 1 << 40), (40_000, 9), (40_000, 60_000)] {
            let scores: Vec<i64> = (0..len).map(|i| (mix(i) % distinct) as i64 - 4).collect();
            let positive: Vec<u8> = (0..len).map(|i| (mix(!i) % 3) as u8 & 1).collect();
            let classes = [0, 1].map(|class| {
                let class_values = scores.iter().zip(&positive).filter(|row| *row.1 == class);
                let mut class_values: Vec<i64> = class_values.map(|row| *row.0).collect();
                class_values.sort_unstable();
                class_values
            });
            let expected = scores.iter().zip(&positive).map(|(score, &class)| {
                let other = &classes[usize::from(class == 0)];
                (other.partition_point(|s| s < score) + other.partition_point(|s| s <= score))
                    as f64
            });
            let twice: Vec<f64> = expected.collect();
            let rows =
                LabeledScores::new(&positive, Scores::I64(&scores), Direction::Higher).unwrap();
            assert_eq!(compute_placements(rows, Some(&vec![2.0; scores.len()])).unwrap(), twice);
            assert!(
                compute_placements(rows, None)
                    .unwrap()
                    .iter()
                    .zip(&twice)
                    .all(|(a, b)| 2.0 * a == *b)
            );
        }
    }
}
