//! Maps keys evenly to buckets, based on a small sample.

use super::key::{Coding, Direction};

const SAMPLE_SIZE: usize = 16;

/// A monotone map from keys to `0..buckets`.
#[derive(Clone, Copy)]
pub enum BucketMap {
    /// Linear in the key, so logarithmic for floats, excluding the empty interval around zero.
    Keys { gap: i64, low: i64, high: i64, shift: u32, scale: u32 },
    /// Linear in a float's value.
    Values { low: f64, scale: f64, last: f64 },
    /// Linear in the log odds, for probabilities that are concentrated near 1.
    Odds { low: f64, scale: f64, last: f64 },
}

#[inline(always)]
fn decode_float(key: i64) -> f64 {
    Coding::Float.value(key, Direction::Higher)
}

/// A monotone approximation of log2(p / (1 - p)), using a float's bits as its logarithm.
#[inline(always)]
fn approximate_log_odds(key: i64) -> f64 {
    const MIN_BITS: i64 = 1e-30f64.to_bits() as i64;
    const MAX_BITS: i64 = 1f64.to_bits() as i64 - 1;
    // Integers are put into the low bits of a float, since AVX2 cannot convert them.
    const BIAS: i64 = (3.0f64 * (1u64 << 51) as f64).to_bits() as i64;
    let bits = key.clamp(MIN_BITS, MAX_BITS);
    let rest = (1.0 - f64::from_bits(bits as u64)).to_bits() as i64;
    f64::from_bits((BIAS + (bits as u64 >> 16) as i64 - (rest as u64 >> 16) as i64) as u64)
}

/// Rounds `position` and clamps it to `0..=last`.
#[inline(always)]
fn round_to_bucket(position: f64, last: f64) -> u32 {
    let position = if position > 0.0 { position } else { 0.0 };
    let position = if position < last { position } else { last };
    // Adding 2^52 rounds, and leaves the integer in the low bits.
    (position + (1u64 << 52) as f64).to_bits() as u32
}

impl BucketMap {
    /// The map that spreads a small sample of `keys` most evenly, and its number of cells.
    pub fn fit(keys: &[i64], coding: Coding) -> (Self, usize) {
        let mut sample: [i64; SAMPLE_SIZE] =
            std::array::from_fn(|i| keys[(2 * i + 1) * keys.len() / (2 * SAMPLE_SIZE)]);
        sample.sort_unstable();
        // Few floats lie more than five binades below the smallest sampled magnitude.
        let min = sample.iter().filter(|&&key| key != 0).map(|key| key.saturating_abs()).min();
        let gap = if coding == Coding::Float { (min.unwrap_or(0) - (5 << 52)).max(0) } else { 0 };
        let closed = sample.map(|key| key - key.clamp(-gap, gap));
        let margin = (closed[SAMPLE_SIZE - 1].abs_diff(closed[0]) / 4) as i64;
        let (low, high) =
            (closed[0].saturating_sub(margin), closed[SAMPLE_SIZE - 1].saturating_add(margin));
        // The interquartile range of the sample, relative to the whole range.
        let relative_iqr = closed[3 * SAMPLE_SIZE / 4].abs_diff(closed[SAMPLE_SIZE / 4]) as f64
            / high.abs_diff(low) as f64;
        // The smaller that is, the more buckets are needed to avoid overflow.
        let choose_bucket_count = |relative_iqr: f64| {
            (keys.len() as f64 * (0.25 / relative_iqr).clamp(0.75, 3.0)) as usize + 2
        };

        if coding == Coding::Float {
            let values = sample.map(decode_float);
            let range = values[SAMPLE_SIZE - 1] - values[0];
            let odds =
                approximate_log_odds(sample[SAMPLE_SIZE - 1]) - approximate_log_odds(sample[0]);
            let is_concentrated =
                values[3 * SAMPLE_SIZE / 4] > 1.0 - 0.02 * range && values[SAMPLE_SIZE - 1] <= 1.0;
            if is_concentrated && values[0] >= 0.0 && odds > 0.0 {
                let (low, buckets) =
                    (approximate_log_odds(sample[0]) - 0.25 * odds, 2 * keys.len());
                let (scale, last) = (buckets as f64 / (1.5 * odds), (buckets - 1) as f64);
                return (Self::Odds { low, scale, last }, buckets);
            }
            let quarter =
                (0..SAMPLE_SIZE - SAMPLE_SIZE / 4).map(|i| values[i + SAMPLE_SIZE / 4] - values[i]);
            let linear_relative_iqr = 4.0 * quarter.fold(range, f64::min) / (2.0 * range);
            let buckets = choose_bucket_count(linear_relative_iqr);
            let scale = buckets as f64 / (2.0 * range);
            if linear_relative_iqr > relative_iqr.min(0.15)
                && scale.is_normal()
                && range > values[0].abs()
            {
                let map = Self::Values {
                    low: values[0] - 0.5 * range,
                    scale,
                    last: (buckets - 1) as f64,
                };
                return (map, buckets);
            }
        }
        let shift = 32u32.saturating_sub(high.abs_diff(low).leading_zeros());
        let span = (high.abs_diff(low) >> shift) + 1;
        let buckets =
            if relative_iqr > 0.0 { choose_bucket_count(relative_iqr) } else { keys.len() };
        let scale = (((buckets as u64) << 32) / span).min(u32::MAX.into()) as u32;
        (Self::Keys { gap, low, high, shift, scale }, buckets)
    }

    #[inline(always)]
    pub fn locate(self, keys: &[i64], buckets: &mut [u32]) {
        match self {
            Self::Keys { gap, low, high, shift, scale } => {
                for (bucket, &key) in buckets.iter_mut().zip(keys) {
                    let inside = (key - key.min(gap).max(-gap)).min(high).max(low);
                    let position = (inside.wrapping_sub(low) as u64 >> shift) as u32;
                    *bucket = ((u64::from(position) * u64::from(scale)) >> 32) as u32;
                }
            }
            Self::Values { low, scale, last } => {
                for (bucket, &key) in buckets.iter_mut().zip(keys) {
                    *bucket = round_to_bucket((decode_float(key) - low) * scale, last);
                }
            }
            Self::Odds { low, scale, last } => {
                for (bucket, &key) in buckets.iter_mut().zip(keys) {
                    *bucket = round_to_bucket((approximate_log_odds(key) - low) * scale, last);
                }
            }
        }
    }
}
