//! Ranges of keys that hold about equally many rows, whatever the distribution.

use super::key::LabeledScores;
use crate::runtime::simd;

/// The target number of rows in a range, whose sort then stays in the second-level cache.
pub const RANGE_ROWS: usize = 6000;
const MAX_RANGES: usize = 2048;
const SAMPLES_PER_RANGE: usize = 8;
const LOOKUP_BINS_PER_RANGE: usize = 32;
const SHARED_FLAG: u16 = 1 << 15;

/// A sorted sample of the keys, large enough to choose splitters from.
pub fn sample_keys(rows: LabeledScores<'_>) -> Vec<i64> {
    let size = (choose_range_count(rows.len()) * SAMPLES_PER_RANGE).max(128).min(rows.len());
    let mut keys: Vec<i64> = if size == 0 { Vec::new() } else { rows.sample(size).collect() };
    keys.sort_unstable();
    keys
}

pub fn choose_range_count(rows: usize) -> usize {
    rows.div_ceil(RANGE_ROWS).min(MAX_RANGES)
}

pub struct Splitters {
    /// The largest key of each range, except that one alone in its bin moves up to the bin's end.
    upper_bounds: Vec<i64>,
    /// The first range that a key of each bin can belong to, plus `SHARED_FLAG` if there are more.
    lookup: Vec<u16>,
    bins: Bins,
}

/// Equal-width bins of keys over most of the data, excluding the empty interval around zero, which
/// spans most of a float's bit patterns.
#[derive(Clone, Copy)]
struct Bins {
    gap: i64,
    low: i64,
    high: i64,
    shift: u32,
}

impl Bins {
    #[inline(always)]
    fn close_gap(self, key: i64) -> i64 {
        key - key.min(self.gap).max(-self.gap)
    }

    #[inline(always)]
    fn get_index(self, key: i64) -> u32 {
        let inside = self.close_gap(key).min(self.high).max(self.low);
        (inside.wrapping_sub(self.low) as u64 >> self.shift) as u32
    }
}

impl Splitters {
    pub fn new(sample: &[i64], ranges: usize) -> Self {
        let step = sample.len().div_ceil(ranges.max(1)).max(1);
        // No range may hold keys of both signs, and 0.0 lies a thousand binades from its
        // neighbours.
        let mut upper_bounds = vec![-1, 0];
        for index in (step..sample.len()).step_by(step) {
            upper_bounds.push(sample[index]);
            if sample[index - step / 2] == sample[index] {
                // A frequent key gets a range of its own, which needs no sorting.
                upper_bounds.push(sample[index].saturating_sub(1));
            }
        }
        upper_bounds.sort_unstable();
        upper_bounds.retain(|&last| last < i64::MAX - 1);
        upper_bounds.dedup();

        // Keys in the gap or beyond either end share one bin, so those must be few.
        let typical = || sample.iter().skip(sample.len() / 128).step_by(sample.len() / 64 + 1);
        let magnitudes = typical().map(|key| key.saturating_abs()).filter(|&size| size > 1);
        let mut bins = Bins { gap: magnitudes.min().unwrap_or(1) - 1, low: 0, high: 0, shift: 0 };
        for &key in typical().chain(&upper_bounds) {
            let closed = bins.close_gap(key);
            (bins.low, bins.high) = (bins.low.min(closed), bins.high.max(closed));
        }
        (bins.low, bins.high) = (bins.low.saturating_sub(1), bins.high.saturating_add(1));
        let span_bits = bins.high.abs_diff(bins.low).ilog2();
        bins.shift =
            span_bits.saturating_sub((upper_bounds.len().max(16) * LOOKUP_BINS_PER_RANGE).ilog2());

        let mut lookup = Vec::new();
        for (range, &last) in upper_bounds.iter().enumerate() {
            let bin = bins.get_index(last) as usize;
            let mut neighbours = upper_bounds[range.saturating_sub(1)..].iter().take(3);
            let exact = bin < lookup.len() || neighbours.any(|other| other.abs_diff(last) == 1);
            lookup.resize(bin + 1, range as u16);
            lookup[bin] |= if exact { SHARED_FLAG } else { 0 };
        }
        lookup.resize(bins.get_index(i64::MAX) as usize + 2, upper_bounds.len() as u16);
        upper_bounds.push(i64::MAX);
        Self { upper_bounds, lookup, bins }
    }

    pub fn len(&self) -> usize {
        self.upper_bounds.len()
    }

    /// A key of the same sign as all in the range.
    pub fn get_example_key(&self, range: usize) -> i64 {
        self.upper_bounds[range]
    }

    pub fn has_one_key(&self, range: usize) -> bool {
        range > 0 && self.upper_bounds[range - 1] + 1 == self.upper_bounds[range]
    }

    /// Writes the range of each key.
    pub fn locate(&self, keys: &[i64], ranges: &mut [u32]) {
        let (bins, lookup, upper_bounds) =
            (self.bins, self.lookup.as_slice(), self.upper_bounds.as_slice());
        simd::dispatch(
            #[inline(always)]
            || {
                for (bin, &key) in ranges.iter_mut().zip(keys) {
                    *bin = bins.get_index(key);
                }
            },
        );
        for (slot, &key) in ranges.iter_mut().zip(keys) {
            let bin = *slot as usize;
            *slot = lookup[bin].into();
            if lookup[bin] >= SHARED_FLAG {
                let (first, last) = (lookup[bin] % SHARED_FLAG, lookup[bin + 1] % SHARED_FLAG);
                let (first, last) = (usize::from(first), usize::from(last));
                *slot =
                    (first + upper_bounds[first..last].partition_point(|&last| last < key)) as u32;
            }
        }
    }
}
