//! Sampling with replacement, returned as counts.

use rand::Rng as _;
use rand_distr::{Binomial, Distribution};

use super::resampling::Rng;
use crate::runtime::{interrupt, memory};

/// Subjects are drawn block by block, so that the incremented counts stay in the first-level cache.
const BLOCK_SIZE: usize = 2048;
/// One binomial draw costs as much as drawing this many subjects one by one.
const BINOMIAL_COST: f64 = 48.0;

/// The subjects of one stratum, each belonging to a slot.
#[derive(Clone, Debug)]
pub enum MultinomialSampler {
    /// The slot of each subject.
    Subjects(Vec<u32>),
    /// Each slot with its number of subjects, when those numbers are large.
    Groups(Vec<(u32, u64)>),
}

impl MultinomialSampler {
    /// From each slot's integer number of subjects.
    pub fn new(slots: impl Iterator<Item = (usize, f64)> + Clone) -> Self {
        let occupied = slots.filter(|&(_, size)| size > 0.0);
        let add_slot = |(count, excess), (_, size)| (count + size, excess + (size - BINOMIAL_COST));
        let (subject_count, excess): (f64, f64) = occupied.clone().fold((0.0, 0.0), add_slot);
        if excess > 0.0 {
            let groups = occupied.map(|(slot, size)| (slot as u32, size as u64));
            return Self::Groups(memory::collect(groups));
        }
        let mut subjects = memory::allocate_capacity(subject_count as usize);
        occupied.for_each(|(slot, size)| {
            subjects.extend(std::iter::repeat_n(slot as u32, size as usize))
        });
        Self::Subjects(subjects)
    }

    /// The rough number of elementary steps in one [`Self::draw`].
    pub fn cost(&self) -> usize {
        match self {
            Self::Subjects(slots) => slots.len(),
            Self::Groups(groups) => groups.len() * BINOMIAL_COST as usize,
        }
    }

    /// Draws as many subjects as there are, and adds one to the slot of each.
    pub fn draw(&self, rng: &mut Rng, counts: &mut [f64]) {
        match self {
            Self::Subjects(slots) => {
                let mut chain = BinomialChain::new(slots.len() as u64);
                for range in interrupt::split_range(slots.len()) {
                    for block in slots[range].chunks(BLOCK_SIZE) {
                        let draws = chain.draw_next(rng, block.len() as u64);
                        draw_from_block(rng, block, draws as usize, counts);
                    }
                }
            }
            Self::Groups(groups) => {
                let mut chain = BinomialChain::new(groups.iter().map(|&(_, size)| size).sum());
                interrupt::for_each_index(groups.len(), |index| {
                    let (slot, size) = groups[index];
                    counts[slot as usize] += chain.draw_next(rng, size) as f64;
                });
            }
        }
    }
}

/// A multinomial with any probabilities and any number of draws.
#[derive(Clone, Debug)]
pub struct WeightedSampler {
    /// The probability of each category, given that a draw is in no earlier one.
    conditional_probabilities: Vec<f64>,
}

impl WeightedSampler {
    /// The probabilities are proportional to `weights`.
    pub fn new(weights: &[f64]) -> Self {
        let (mut conditional_probabilities, mut remainder) = (memory::copy_slice(weights), 0.0);
        for weight in conditional_probabilities.iter_mut().rev() {
            remainder += *weight;
            *weight = if remainder > 0.0 { *weight / remainder } else { 0.0 };
        }
        Self { conditional_probabilities }
    }

    /// Writes the number of the `draw_count` draws in each category to `counts`.
    pub fn draw(&self, rng: &mut Rng, draw_count: f64, counts: &mut [f64]) {
        let mut remaining_count = draw_count as u64;
        for (count, &probability) in counts.iter_mut().zip(&self.conditional_probabilities) {
            let drawn = draw_binomial(rng, remaining_count, probability);
            remaining_count -= drawn;
            *count = drawn as f64;
        }
    }
}

fn draw_binomial(rng: &mut Rng, trial_count: u64, probability: f64) -> u64 {
    Binomial::new(trial_count, probability).map_or(0, |binomial| binomial.sample(rng))
}

/// A multinomial as a chain of conditional binomials.
struct BinomialChain {
    subjects: u64,
    draws: u64,
}

impl BinomialChain {
    fn new(subjects: u64) -> Self {
        Self { subjects, draws: subjects }
    }

    /// How many of the remaining draws fall on the next `size` subjects.
    fn draw_next(&mut self, rng: &mut Rng, size: u64) -> u64 {
        if size == self.subjects {
            return self.draws;
        }
        let drawn = draw_binomial(rng, self.draws, size as f64 / self.subjects as f64);
        self.subjects -= size;
        self.draws -= drawn;
        drawn
    }
}

/// Several exactly uniform indices come from each random word, as its leading digits in base
/// `block.len()` (Brackett-Rozinsky and Lemire 2024).
#[inline(always)]
fn draw_from_block(rng: &mut Rng, block: &[u32], draws: usize, counts: &mut [f64]) {
    const DIGITS: usize = 5;
    let base = block.len() as u64;
    let outcomes = base.pow(DIGITS as u32);
    let rejected = outcomes.wrapping_neg() % outcomes;
    let mut local = rng.clone();
    let mut draw = |digits: usize| {
        let mut word = local.next_u64();
        while word.wrapping_mul(outcomes) < rejected {
            word = local.next_u64();
        }
        for _ in 0..digits {
            let product = u128::from(word) * u128::from(base);
            counts[block[(product >> 64) as usize] as usize] += 1.0;
            word = product as u64;
        }
    };
    for _ in 0..draws / DIGITS {
        draw(DIGITS);
    }
    draw(draws % DIGITS);
    *rng = local;
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn draw_has_multinomial_mean_and_variance() {
        let mut rng = Rng::seed_from_u64(3);
        let long = vec![1.0; BLOCK_SIZE + 7];
        for sizes in [&[1.0, 2.0, 0.0, 4.0][..], &[500.0, 1e9, 30.0], &long] {
            let (sampler, total) = (
                MultinomialSampler::new(sizes.iter().copied().enumerate()),
                sizes.iter().sum::<f64>(),
            );
            let (runs, last) = (3000.0, sizes.len() - 1);
            let (mut errors, mut squares) = (0.0, 0.0);
            for _ in 0..runs as usize {
                let mut counts = vec![0.0; sizes.len()];
                sampler.draw(&mut rng, &mut counts);
                assert_eq!(counts.iter().sum::<f64>(), total);
                errors += counts[last] - sizes[last];
                squares += (counts[last] - sizes[last]).powi(2);
            }
            let variance = sizes[last] * (1.0 - sizes[last] / total);
            assert!(errors.abs() < 4.0 * (runs * variance).sqrt());
            assert!((squares / runs / variance - 1.0).abs() < 0.12);
        }
    }
}
