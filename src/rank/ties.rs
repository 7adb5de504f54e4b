//! Heavily tied scores are counted in a hash table, not sorted.

use std::ops::Range;

use super::key::{BATCH_SIZE, LabeledScores};
use super::score_counts::ScoreCounts;
use crate::Result;
use crate::runtime::{memory, parallel, simd};

/// Beyond this the table leaves the cache and sorting is faster.
const MAX_DISTINCT: usize = 16_384;
/// Counting is faster when a score has at least this many rows on average.
const MIN_ROWS_PER_SCORE: usize = 8;
/// The chunks depend on the rows alone, so weights are summed in one order at any thread count.
const MAX_CHUNKS: usize = 16;
const MIN_CHUNK_ROWS: usize = 1 << 17;
const SAMPLE_SIZE: usize = 32;

#[derive(Clone, Copy)]
struct Entry {
    key: i64,
    weights: [f64; 2],
}

/// Open addressing. An empty slot holds a key that belongs in a distant slot, so any key can be
/// stored and a hit needs one comparison.
struct Table {
    slots: Vec<Entry>,
    used: Vec<u32>,
    is_occupied: Vec<bool>,
    shift: u32,
}

#[inline(always)]
fn hash_slot(key: i64, shift: u32) -> u32 {
    let half = |bits: u64, factor: u64| (bits & 0xffff_ffff) * factor;
    let mixed = half(key as u64, 0x9e37_79b9).wrapping_add(half(key as u64 >> 32, 0x85eb_ca6b));
    (mixed ^ (mixed >> 32)) as u32 >> shift
}

impl Table {
    fn with_capacity(keys: usize) -> Self {
        let size = (if keys < 256 { 32 } else { 8 } * keys).next_power_of_two();
        let mut slots = memory::allocate_filled(Entry { key: 0, weights: [0.0; 2] }, size);
        // Key 0 hashes to slot 0, and key 1 does not.
        slots[0].key = 1;
        Self { slots, used: Vec::new(), is_occupied: vec![false; size], shift: 32 - size.ilog2() }
    }

    /// Adds `get_weight(row)` to the class of each row's key.
    #[inline(always)]
    fn add(&mut self, keys: &[i64], labels: &[u8], get_weight: impl Fn(usize) -> f64) {
        let (mut home_slots, mut displaced, mut misses) = ([0; BATCH_SIZE], [0; BATCH_SIZE], 0);
        let (slots, shift) = (self.slots.as_mut_slice(), self.shift);
        simd::dispatch(
            #[inline(always)]
            || {
                for ((slot, &key), &label) in home_slots.iter_mut().zip(keys).zip(labels) {
                    *slot = 2 * hash_slot(key, shift) + u32::from(label != 0);
                }
            },
        );
        for (row, (&key, &home_slot)) in keys.iter().zip(&home_slots).enumerate() {
            let entry = &mut slots[home_slot as usize / 2];
            if entry.key == key {
                entry.weights[home_slot as usize % 2] += get_weight(row);
            } else {
                displaced[misses] = row as u16;
                misses += 1;
            }
        }
        for row in displaced[..misses].iter().map(|&row| usize::from(row)) {
            self.get_weights_mut(keys[row])[home_slots[row] as usize % 2] += get_weight(row);
        }
    }

    fn get_weights_mut(&mut self, key: i64) -> &mut [f64; 2] {
        if 4 * self.used.len() > self.slots.len() {
            let old = std::mem::replace(self, Self::with_capacity(self.used.len()));
            self.merge(&old);
        }
        let mut slot = hash_slot(key, self.shift) as usize;
        while self.is_occupied[slot] && self.slots[slot].key != key {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        if !std::mem::replace(&mut self.is_occupied[slot], true) {
            self.slots[slot].key = key;
            self.used.push(slot as u32);
        }
        &mut self.slots[slot].weights
    }

    fn entries(&self) -> impl Iterator<Item = Entry> {
        self.used.iter().map(|&slot| self.slots[slot as usize])
    }

    fn merge(&mut self, other: &Self) {
        for entry in other.entries() {
            let weights = self.get_weights_mut(entry.key);
            *weights = [weights[0] + entry.weights[0], weights[1] + entry.weights[1]];
        }
    }
}

/// Chao's estimate of the number of distinct keys, from a sorted sample; none if few repeat.
fn estimate_distinct(sample: &[i64]) -> Option<usize> {
    let (mut seen, mut once, mut twice) = (0, 0usize, 0);
    for run in sample.chunk_by(i64::eq) {
        seen += 1;
        once += usize::from(run.len() == 1);
        twice += usize::from(run.len() == 2);
    }
    // One frequent key among many rare ones is no reason to count.
    (twice > 1 || 4 * once < 3 * seen)
        .then(|| seen + once * once.saturating_sub(1) / (2 * twice + 2))
}

/// The score counts, or `None` if there are too many distinct scores for hashing to be faster.
///
/// If `sample` is empty, a few rows are sampled here.
pub fn try_count_by_hash(
    rows: LabeledScores<'_>,
    sample: &[i64],
    get_weight: impl Fn(usize) -> f64 + Sync,
) -> Result<Option<ScoreCounts>> {
    let len = rows.len();
    if len < SAMPLE_SIZE * MIN_ROWS_PER_SCORE {
        return Ok(None);
    }
    let estimate = if sample.is_empty() {
        let mut keys = [0; SAMPLE_SIZE];
        keys.iter_mut().zip(rows.sample(SAMPLE_SIZE)).for_each(|(slot, key)| *slot = key);
        let home_slots = keys.iter().fold(0u64, |seen, &key| seen | 1 << hash_slot(key, 26));
        if home_slots.count_ones() > 23 {
            // Nearly all keys differ, which the hash bits show without a sort.
            return Ok(None);
        }
        keys.sort_unstable();
        estimate_distinct(&keys)
    } else {
        estimate_distinct(sample)
    };
    let limit = MAX_DISTINCT.min(len / MIN_ROWS_PER_SCORE);
    let Some(expected) = estimate.filter(|&distinct| distinct <= limit) else { return Ok(None) };

    let count_chunk = |chunk: Range<usize>| {
        let mut table = Table::with_capacity(expected.max(16));
        let complete = rows.for_each_batch(chunk, |first, keys, labels| {
            table.add(keys, labels, |row| get_weight(first + row));
            table.used.len() <= limit
        })?;
        Ok(complete.then_some(table))
    };
    let chunk_count = (len / MIN_CHUNK_ROWS).clamp(1, MAX_CHUNKS);
    let tables = parallel::map(0..chunk_count, len, |i| {
        count_chunk(len * i / chunk_count..len * (i + 1) / chunk_count)
    });
    let Some(tables) = tables.into_iter().collect::<Result<Option<Vec<Table>>>>()? else {
        return Ok(None);
    };
    let merged = tables.into_iter().reduce(|mut all, table| {
        all.merge(&table);
        all
    });
    let mut entries: Vec<Entry> = merged.iter().flat_map(Table::entries).collect();
    entries.sort_unstable_by_key(|entry| entry.key);
    Ok(Some(ScoreCounts {
        keys: entries.iter().map(|entry| entry.key).collect(),
        negative: entries.iter().map(|entry| entry.weights[0]).collect(),
        positive: entries.iter().map(|entry| entry.weights[1]).collect(),
    }))
}
