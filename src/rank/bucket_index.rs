//! Counts pairs without sorting either class.
//!
//! The keys of one class are grouped into buckets by a monotone map. Each key of the other class, a
//! *query*, then looks up its bucket: all earlier buckets lie below it, and one vector comparison
//! ranks it within the bucket. Buckets too large for that overflow to a sort.

use pulp::{Simd, WithSimd};

use super::bucket_map::BucketMap;
use super::key::{BATCH_SIZE, Coding};
use super::sorter::{resize_buffer, scatter};
use crate::runtime::{memory, simd};

/// The number of keys that a query is compared with.
const WINDOW: usize = 8;
const OVERFLOW_FLAG: u32 = 1 << 31;
/// More keys than this would leave the cache, and overflow the map's 32-bit arithmetic.
pub const MAX_KEYS: usize = 1 << 22;

/// Scratch space, kept between counts.
pub struct BucketIndex {
    positions: Vec<u32>,
    starts: Vec<u32>,
    grouped: Vec<i64>,
    overflowing: Vec<u32>,
    /// The keys of overflowing buckets, then the queries in those buckets.
    pub overflow: Vec<i64>,
    pub overflow_key_count: usize,
}

impl BucketIndex {
    pub const fn new() -> Self {
        Self {
            positions: Vec::new(),
            starts: Vec::new(),
            grouped: Vec::new(),
            overflowing: Vec::new(),
            overflow: Vec::new(),
            overflow_key_count: 0,
        }
    }

    /// Twice the number of pairs in which the query is above the key, a tie counting a half,
    /// excluding the pairs within [`Self::overflow`]. There must be from 1 to [`MAX_KEYS`] keys.
    pub fn count<'a>(
        &mut self,
        keys: &[i64],
        queries: impl Iterator<Item = &'a [i64]>,
        coding: Coding,
    ) -> u64 {
        simd::arch().dispatch(Count { bucket_index: self, keys, queries, coding })
    }

    /// Afterwards `starts[bucket]` is the bucket's offset in `grouped`; for an overflowing bucket
    /// it is `OVERFLOW_FLAG` plus the number of keys in the earlier buckets that do not overflow.
    #[inline(always)]
    fn group(&mut self, keys: &[i64], map: BucketMap, buckets: usize) {
        let positions = resize_buffer(&mut self.positions, keys.len());
        map.locate(keys, positions);
        // Scattering advances each bucket's entry to its end, which is the start of the next
        // bucket.
        let starts = resize_buffer(&mut self.starts, buckets.next_multiple_of(WINDOW) + 1);
        starts.fill(0);
        let ends = &mut starts[1..];
        for &bucket in positions.iter() {
            ends[bucket as usize] += 1;
        }
        self.overflowing.clear();
        let mut start = 0;
        for (index, group) in ends.as_chunks_mut::<WINDOW>().0.iter_mut().enumerate() {
            for (offset, slot) in group.iter_mut().enumerate() {
                let size = std::mem::replace(slot, start);
                if size as usize > WINDOW {
                    record_overflow(&mut self.overflowing, index * WINDOW + offset);
                }
                start += size;
            }
        }
        for position in positions.iter_mut() {
            let end = &mut ends[*position as usize];
            *position = *end;
            *end += 1;
        }
        let grouped = resize_buffer(&mut self.grouped, keys.len() + WINDOW);
        grouped[keys.len()..].fill(i64::MAX);
        scatter(keys, positions, grouped);

        if let BucketMap::Keys { .. } = map {
            // The padding would tie with a query of `i64::MAX`, so treat its bucket as overflowing.
            let mut top = [0];
            map.locate(&[i64::MAX], &mut top);
            self.overflowing.push(top[0]);
            self.overflowing.dedup();
        }
        self.overflow.clear();
        for &bucket in &self.overflowing {
            let (start, end) = (starts[bucket as usize], starts[bucket as usize + 1]);
            starts[bucket as usize] = OVERFLOW_FLAG | (start - self.overflow.len() as u32);
            memory::extend_from_slice(&mut self.overflow, &grouped[start as usize..end as usize]);
        }
        self.overflow_key_count = self.overflow.len();
    }
}

#[cold]
#[inline(never)]
fn record_overflow(overflowing: &mut Vec<u32>, bucket: usize) {
    memory::push(overflowing, bucket as u32);
}

struct Count<'a, I> {
    bucket_index: &'a mut BucketIndex,
    keys: &'a [i64],
    queries: I,
    coding: Coding,
}

impl<'a, I: Iterator<Item = &'a [i64]>> WithSimd for Count<'_, I> {
    type Output = u64;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> u64 {
        let (map, buckets) = BucketMap::fit(self.keys, self.coding);
        self.bucket_index.group(self.keys, map, buckets);
        let BucketIndex { starts, grouped, overflow, overflow_key_count, .. } = self.bucket_index;
        let (starts, grouped) = (&starts[..buckets], &grouped[..self.keys.len() + WINDOW]);
        let padding = self.keys.len() as u32;
        let (mut twice_above, mut located, mut deferred) = (0, [0; BATCH_SIZE], [0; BATCH_SIZE]);
        for block in self.queries {
            for queries in block.chunks(BATCH_SIZE) {
                let located = &mut located[..queries.len()];
                map.locate(queries, located);
                for bucket in located.iter_mut() {
                    *bucket = starts[*bucket as usize];
                }
                let (earlier, flags) = (located.iter()).fold((0, 0), |(sum, flags), &start| {
                    (sum + (start & !OVERFLOW_FLAG), flags | start)
                });
                if flags >= OVERFLOW_FLAG {
                    // A deferred query is compared with the padding, in which no key is below it.
                    let mut count = 0;
                    for (start, &query) in located.iter_mut().zip(queries) {
                        deferred[count % BATCH_SIZE] = query;
                        count += usize::from(*start >= OVERFLOW_FLAG);
                        *start = padding.min(*start);
                    }
                    memory::extend_from_slice(overflow, &deferred[..count]);
                }
                twice_above += 2 * u64::from(earlier) + compare(simd, grouped, queries, located);
            }
        }
        // The exception is `i64::MAX`, which ties with the padding.
        let deferred = &overflow[*overflow_key_count..];
        twice_above - (WINDOW * deferred.iter().filter(|&&query| query == i64::MAX).count()) as u64
    }
}

/// Over the window from each query's start: 2 for each key below the query, and 1 for each tie.
#[inline(always)]
fn compare<S: Simd>(simd: S, grouped: &[i64], queries: &[i64], starts: &[u32]) -> u64 {
    let (all, none) = (simd.splat_u64s(u64::MAX), simd.splat_u64s(0));
    let mut balance = none;
    for (&query, &start) in queries.iter().zip(starts) {
        let query = simd.splat_i64s(query);
        for &keys in S::as_simd_i64s(&grouped[start as usize..start as usize + WINDOW]).0 {
            let below = simd.select_u64s(simd.greater_than_i64s(query, keys), all, none);
            let above = simd.select_u64s(simd.greater_than_i64s(keys, query), all, none);
            balance = simd.add_u64s(balance, simd.sub_u64s(above, below));
        }
    }
    let lanes: &[u64] = bytemuck::cast_slice(std::slice::from_ref(&balance));
    lanes.iter().fold((queries.len() * WINDOW) as u64, |sum, &lane| sum.wrapping_add(lane))
}
