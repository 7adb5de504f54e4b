//! Runs the replicates of any bootstrap or permutation test.

use std::time::{Duration, Instant};

use rand::SeedableRng;

use crate::runtime::{interrupt, memory, parallel};
use crate::{Error, Result};

pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// The most numbers that one run may return: 1.6 GB.
pub const MAX_VALUE_COUNT: usize = 200_000_000;
/// The target duration of a batch, after which the cost is measured again and progress is reported.
const BATCH_DURATION: Duration = Duration::from_millis(100);
/// A batch has at most this many times the replicates of all earlier batches.
const MAX_BATCH_GROWTH: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct ResamplingConfig {
    pub n_resamples: usize,
    pub seed: u64,
}

impl ResamplingConfig {
    /// Each replicate has its own generator, so neither threads nor batches change a result.
    fn create_rng(self, replicate: usize) -> Rng {
        // Hashing the pair keeps neighbouring seeds from sharing replicates.
        let hash = mix(mix(self.seed) ^ replicate as u64);
        let state = [1, 2, 3, 4].map(|word| mix(hash.wrapping_add(word)).to_le());
        Rng::from_seed(bytemuck::cast(state))
    }
}

/// The SplitMix64 finaliser: a bijection in which each input bit affects every output bit.
pub fn mix(mut z: u64) -> u64 {
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// Runs the replicates in parallel and returns a row of `replicate_len` numbers for each.
///
/// Each thread calls `create_worker` for a closure that owns its scratch space and fills one row
/// per call.
/// `cost` is the rough number of elementary steps (nanoseconds) in one replicate.
///
/// # Errors
/// If the replicates would have more than [`MAX_VALUE_COUNT`] values.
pub fn run_replicates<W: FnMut(&mut Rng, &mut [f64])>(
    config: ResamplingConfig,
    replicate_len: usize,
    cost: usize,
    create_worker: impl Fn() -> W + Sync,
) -> Result<Vec<f64>> {
    let total = config.n_resamples;
    if total.saturating_mul(replicate_len) > MAX_VALUE_COUNT {
        return Err(Error::TooManyReplicates {
            resample_count: total,
            output_len: replicate_len,
            limit: MAX_VALUE_COUNT,
        });
    }
    let mut rows = memory::allocate_zeroed(total * replicate_len);
    let (mut completed_count, mut cost) = (0, cost.max(1));
    // The first batch is short, in case `cost` is far too low.
    let mut budget = BATCH_DURATION / 20;
    while completed_count < total && replicate_len > 0 {
        let threads = parallel::get_thread_count();
        // Progress is reported per chunk, so batches grow from one timed replicate per thread.
        let max_len = threads.max(MAX_BATCH_GROWTH * completed_count).min(total - completed_count);
        let batch_len = ((budget.as_nanos() as usize / cost).max(1) * threads).min(max_len);
        let chunk_len = batch_len.div_ceil(16 * threads);
        let chunks = rows[completed_count * replicate_len..][..batch_len * replicate_len]
            .chunks_mut(chunk_len * replicate_len)
            .enumerate();
        let started = Instant::now();
        parallel::map_with(
            chunks,
            batch_len.saturating_mul(cost),
            &create_worker,
            |fill, (index, rows)| {
                for (offset, row) in rows.chunks_exact_mut(replicate_len).enumerate() {
                    fill(&mut config.create_rng(completed_count + index * chunk_len + offset), row);
                }
                interrupt::add_progress(rows.len() / replicate_len);
                interrupt::check_interrupt();
            },
        );
        cost = (started.elapsed().as_nanos() as usize * threads / batch_len).max(1);
        budget = BATCH_DURATION;
        completed_count += batch_len;
        interrupt::flush_progress();
    }
    Ok(rows)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    fn draw_uniforms(seed: u64, cost: usize) -> Result<Vec<f64>> {
        let config = ResamplingConfig { n_resamples: 500, seed };
        run_replicates(config, 1, cost, || |rng: &mut Rng, row: &mut [f64]| row[0] = rng.random())
    }

    #[test]
    fn run_replicates_depends_on_seed_but_not_on_batches() {
        let first = draw_uniforms(1, 1).unwrap();
        assert_eq!(first, draw_uniforms(1, 1 << 30).unwrap());
        assert!(draw_uniforms(2, 1).unwrap().iter().all(|u| !first.contains(u)));
    }

    #[test]
    fn run_replicates_stops_when_cancelled() {
        let run = || {
            interrupt::run_task(|_| std::ops::ControlFlow::Break(()), || draw_uniforms(1, 1 << 30))
        };
        assert_eq!(crate::runtime::catch_abort(run), Err(crate::runtime::Abort::Interrupted));
    }
}
