//! A stable interpolation sort for words that fit in cache.
//!
//! A counting sort puts about one word in each bucket. Each word's position then follows from
//! comparisons with its nearest neighbours, which vectorise and have no branch to mispredict.
//! Overflowing buckets are sorted again over their own range, so skew costs a further pass, not
//! quadratic time.

use std::ops::Range;

use bytemuck::Zeroable;
use pulp::{Simd, WithSimd};

use super::key::Word;
use crate::runtime::{memory, simd};

/// Neighbours compared on each side; this sorts buckets of up to `RADIUS + 1` words.
const RADIUS: usize = 4;
const INSERTION_LIMIT: usize = 20;
/// A word's position in the range has 6 bits for its bin and 16 for its offset in the bin.
const BINS: usize = 64;
const BIN_SHIFT: u32 = 16;
const POSITIONS: u64 = (BINS as u64) << BIN_SHIFT;
const MAX_BUCKETS: usize = 1 << 21;
const MAX_LANES: usize = 8;

/// The data sorted along with a word: nothing, a weight or a row index.
pub trait Payload: Copy + Zeroable + Send + Sync {}
impl<P: Copy + Zeroable + Send + Sync> Payload for P {}

/// Scratch space, kept between sorts.
pub struct Sorter<P> {
    positions: Vec<u32>,
    starts: Vec<u32>,
    /// Padded by `RADIUS` at both ends.
    scattered: Vec<Word>,
    scattered_payload: Vec<P>,
    overflowing: Vec<Range<usize>>,
}

/// The first `len` items of a buffer that only ever grows.
#[inline(always)]
pub fn resize_buffer<T: Payload>(buffer: &mut Vec<T>, len: usize) -> &mut [T] {
    if buffer.len() < len {
        memory::reserve(buffer, len - buffer.len());
        buffer.resize(len, T::zeroed());
    }
    &mut buffer[..len]
}

struct Sort<'a, P> {
    sorter: &'a mut Sorter<P>,
    words: &'a mut [Word],
    payload: &'a mut [P],
}

impl<P: Payload> WithSimd for Sort<'_, P> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        // An aborted sort may have left entries.
        self.sorter.overflowing.clear();
        self.sorter.overflowing.push(0..self.words.len());
        while let Some(range) = self.sorter.overflowing.pop() {
            let (words, payload) =
                (&mut self.words[range.clone()], &mut self.payload[range.clone()]);
            if words.len() <= INSERTION_LIMIT {
                insertion_sort(words, payload);
            } else {
                self.sorter.sort_pass(simd, words, payload, range.start);
            }
        }
    }
}

impl<P: Payload> Sorter<P> {
    pub const fn new() -> Self {
        Self {
            positions: Vec::new(),
            starts: Vec::new(),
            scattered: Vec::new(),
            scattered_payload: Vec::new(),
            overflowing: Vec::new(),
        }
    }

    pub fn sort(&mut self, words: &mut [Word], payload: &mut [P]) {
        simd::arch().dispatch(Sort { sorter: self, words, payload });
    }

    /// Sorts all but the overflowing buckets, and records their ranges, shifted by `offset`.
    ///
    /// Computing positions and moving words are separate loops throughout: a store whose address is
    /// not yet known stalls the loads after it.
    #[inline(always)]
    fn sort_pass<S: Simd>(
        &mut self,
        simd: S,
        words: &mut [Word],
        payload: &mut [P],
        offset: usize,
    ) {
        let len = words.len();
        let (min, max) = find_extremes(words);
        if min == max {
            return;
        }
        if size_of::<P>() == 0 && max - 1 == min {
            // One score in both classes.
            let min_count = words.iter().filter(|&&word| word == min).count();
            words[..min_count].fill(min);
            return words[min_count..].fill(max);
        }
        let rounded = len.next_multiple_of(MAX_LANES);
        let positions = &mut resize_buffer(&mut self.positions, rounded)[..len];
        let starts = count_buckets(words, (min, max), positions, &mut self.starts);

        let recorded_count = self.overflowing.len();
        let mut start = 0;
        for group in starts.as_chunks_mut::<MAX_LANES>().0 {
            for slot in group {
                let size = std::mem::replace(slot, start);
                if size as usize > RADIUS + 1 {
                    record_overflow(&mut self.overflowing, offset + start as usize, size);
                }
                start += size;
            }
        }
        for position in positions.iter_mut() {
            let slot = &mut starts[*position as usize];
            *position = *slot;
            *slot += 1;
        }
        let padded = resize_buffer(&mut self.scattered, rounded + 2 * RADIUS);
        padded[..RADIUS].fill(Word::MIN);
        padded[len + RADIUS..].fill(Word::MAX);
        let scattered_payload = resize_buffer(&mut self.scattered_payload, len);
        scatter(words, positions, &mut padded[RADIUS..][..len]);
        scatter(payload, positions, scattered_payload);

        rank_within_buckets(simd, padded, &mut self.positions[..rounded]);
        let positions = &mut self.positions[..len];
        for bucket in &self.overflowing[recorded_count..] {
            let bucket = bucket.start - offset..bucket.end - offset;
            positions[bucket.clone()]
                .iter_mut()
                .zip(bucket)
                .for_each(|(position, index)| *position = index as u32);
        }
        scatter(&padded[RADIUS..][..len], positions, words);
        scatter(scattered_payload, positions, payload);
    }
}

#[cold]
#[inline(never)]
fn record_overflow(overflowing: &mut Vec<Range<usize>>, start: usize, size: u32) {
    memory::push(overflowing, start..start + size as usize);
}

/// Each word moves past the neighbours that are out of order with it; those of other buckets never
/// are. The compiler does not vectorise the overlapping loads by itself.
#[inline(always)]
fn rank_within_buckets<S: Simd>(simd: S, padded: &[Word], positions: &mut [u32]) {
    let lanes = S::I64_LANES;
    let mut moves = [0u64; MAX_LANES];
    for (group, positions) in positions.as_chunks_mut::<MAX_LANES>().0.iter_mut().enumerate() {
        let near = &padded[group * MAX_LANES..][..MAX_LANES + 2 * RADIUS];
        for (vector, moves) in S::as_mut_simd_u64s(&mut moves).0.iter_mut().enumerate() {
            let load = |step: usize| S::as_simd_i64s(&near[vector * lanes + step..][..lanes]).0[0];
            let mut moved = simd.splat_u64s(0);
            for step in 1..=RADIUS {
                let ahead = simd.greater_than_i64s(load(RADIUS), load(RADIUS + step));
                let behind = simd.greater_than_i64s(load(RADIUS - step), load(RADIUS));
                let (all, none) = (simd.splat_u64s(u64::MAX), simd.splat_u64s(0));
                moved = simd.sub_u64s(moved, simd.select_u64s(ahead, all, none));
                moved = simd.add_u64s(moved, simd.select_u64s(behind, all, none));
            }
            *moves = moved;
        }
        for (lane, position) in positions.iter_mut().enumerate() {
            *position = ((group * MAX_LANES + lane) as u32).wrapping_add(moves[lane] as u32);
        }
    }
}

#[inline(always)]
pub fn scatter<T: Copy>(items: &[T], positions: &[u32], out: &mut [T]) {
    if size_of::<T>() > 0 {
        for (&item, &position) in items.iter().zip(positions) {
            out[position as usize] = item;
        }
    }
}

#[inline(always)]
fn find_extremes(words: &[Word]) -> (Word, Word) {
    words.iter().fold((Word::MAX, Word::MIN), |(low, high), &word| (low.min(word), high.max(word)))
}

/// Writes each word's bucket and returns the bucket sizes, padded to full vectors. Buckets ascend
/// with the words, and the minimum and the maximum never share one.
#[inline(always)]
fn count_buckets<'a>(
    words: &[Word],
    (min, max): (Word, Word),
    buckets: &mut [u32],
    sizes: &'a mut Vec<u32>,
) -> &'a mut [u32] {
    let shift = 32u32.saturating_sub(max.abs_diff(min).leading_zeros());
    let span = (max.abs_diff(min) >> shift) + 1;
    // Maps the range evenly onto `0..targets`, by a product that fits 32-bit vector lanes.
    let build_map = |targets: u64| {
        let widen = span.next_power_of_two().leading_zeros() - 31;
        let scale = u64::from(((targets << 32) / (span << widen)) as u32);
        move |word: Word| {
            let position = (word.wrapping_sub(min) as u64 >> shift << widen) as u32;
            ((u64::from(position) * scale) >> 32) as u32
        }
    };

    // If a sample is skewed, each bin gets buckets in proportion to its sampled count.
    let (step, get_bin) = ((words.len() / (8 * BINS)) | 3, build_map(BINS as u64));
    let mut bins = [(0u32, 0u32); BINS];
    if words.len() >= 4 * BINS {
        for &word in words.iter().step_by(step) {
            bins[get_bin(word) as usize % BINS].1 += 1;
        }
    }
    let max_bin_count = bins.iter().map(|bin| bin.1 as usize).max().unwrap_or(0);
    let is_skewed = max_bin_count * step * BINS > 2 * words.len() + 4 * step * BINS;
    let mut count = words.len().clamp(2 * BINS, MAX_BUCKETS) as u32;
    let get_bucket = build_map(if is_skewed { POSITIONS } else { count.into() });
    for (bucket, &word) in buckets.iter_mut().zip(words) {
        *bucket = get_bucket(word);
    }
    if is_skewed {
        count = 0;
        for (first, width) in &mut bins {
            (*first, *width) = (count, ((*width + 1) * step as u32).min(1 << BIN_SHIFT));
            count += *width;
        }
    }
    let sizes = resize_buffer(sizes, (count as usize).next_multiple_of(MAX_LANES));
    sizes.fill(0);
    if is_skewed {
        // In each bin the map is a line, so one lookup of offset and slope serves a word.
        let mut lines = [(0u64, 0u64); BINS];
        for (bin, (line, (first, width))) in lines.iter_mut().zip(bins).enumerate() {
            let (first, width) = (u64::from(first), u64::from(width));
            *line = (first.wrapping_sub(bin as u64 * width) << BIN_SHIFT, width);
        }
        for bucket in buckets.iter_mut() {
            let (offset, slope) = lines[(*bucket >> BIN_SHIFT) as usize % BINS];
            *bucket = (offset.wrapping_add(u64::from(*bucket) * slope) >> BIN_SHIFT) as u32;
        }
    }
    for &bucket in buckets.iter() {
        sizes[bucket as usize] += 1;
    }
    sizes
}

#[inline(always)]
fn insertion_sort<P: Payload>(words: &mut [Word], payload: &mut [P]) {
    for next in 1..words.len() {
        let (word, item, mut index) = (words[next], payload[next], next);
        while index > 0 && words[index - 1] > word {
            (words[index], payload[index]) = (words[index - 1], payload[index - 1]);
            index -= 1;
        }
        (words[index], payload[index]) = (word, item);
    }
}
