//! Group and cluster ids as consecutive numbers.

use std::sync::atomic::{AtomicU32, Ordering};

use super::key::{Direction, LabeledScores, Scores};
use super::score_counts::Ranking;
use crate::Result;
use crate::runtime::{memory, parallel};

const CHUNK_SIZE: usize = 1 << 16;

/// Each value's index among the sorted distinct values, and a row that holds each of those.
///
/// # Errors
/// If a value is NaN, or there are too many to rank.
pub fn encode_dense(values: Scores<'_>) -> Result<(Vec<u32>, Vec<u32>)> {
    let labels = memory::allocate_zeroed(values.len());
    let rows = LabeledScores::new(&labels, values, Direction::Higher)?;
    if let Some(coded) = try_encode_by_table(rows)? {
        return Ok(coded);
    }
    let Ranking { counts, score_indices } = Ranking::new(rows, None)?;
    let mut example_rows = memory::allocate_zeroed(counts.keys.len());
    for (row, &level) in score_indices.iter().enumerate() {
        example_rows[level as usize] = row as u32;
    }
    Ok((score_indices, example_rows))
}

/// Ids are usually integers from a range no longer than the data, and then need no sorting.
fn try_encode_by_table(rows: LabeledScores<'_>) -> Result<Option<(Vec<u32>, Vec<u32>)>> {
    let len = rows.len();
    let (min, max) = (rows.sample(len.clamp(1, 64)).take(len))
        .fold((i64::MAX, i64::MIN), |(min, max), key| (min.min(key), max.max(key)));
    if max.abs_diff(min) > len as u64 {
        return Ok(None);
    }
    // The table extends beyond the sampled range by its width on each side; untouched pages are
    // free.
    let margin = (max - min + 1024).min(u32::MAX.into());
    let origin = min.saturating_sub(margin);
    let span = (3 * margin as usize).min(u32::MAX as usize);
    // Each entry holds some row with that id, plus one.
    let mut table: Vec<u32> = memory::allocate_sparse(span);
    let shared_table = AtomicU32::from_mut_slice(&mut table);
    let mut codes = memory::allocate_zeroed::<u32>(len);
    let fits =
        parallel::map(codes.chunks_mut(CHUNK_SIZE).enumerate(), 2 * len, |(index, codes)| {
            let start = index * CHUNK_SIZE;
            rows.for_each_batch(start..start + codes.len(), |first, keys, _| {
                (first..).zip(keys).zip(&mut codes[first - start..]).all(|((row, &key), code)| {
                    let offset = if key < origin { u64::MAX } else { key.abs_diff(origin) };
                    *code = offset as u32;
                    let Some(seen) = shared_table.get(offset as usize) else { return false };
                    if seen.load(Ordering::Relaxed) == 0 {
                        seen.store(row as u32 + 1, Ordering::Relaxed);
                    }
                    true
                })
            })
        });
    if fits.into_iter().collect::<Result<Vec<bool>>>()?.contains(&false) {
        return Ok(None);
    }
    let mut example_rows = Vec::new();
    for slot in table.iter_mut().filter(|slot| **slot > 0) {
        memory::push(&mut example_rows, *slot - 1);
        *slot = example_rows.len() as u32 - 1;
    }
    parallel::map(codes.chunks_mut(CHUNK_SIZE), len, |codes| {
        codes.iter_mut().for_each(|code| *code = table[*code as usize]);
    });
    Ok(Some((codes, example_rows)))
}
