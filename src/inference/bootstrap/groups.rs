//! The bootstrap of weighted or clustered rows by random groups.
//!
//! The units of each stratum are assigned at random to a fixed number of groups. The totals of the
//! groups are independent and have the same sum, so resampling them estimates the same variance as
//! resampling the units. A stratum with few units has a group for each.

use rand::{RngExt, SeedableRng};

use super::rows::{Stratification, assign_strata};
use super::{Bins, ClassWeights, evaluate_replicate, get_replicate_len};
use crate::Result;
use crate::data::Design;
use crate::inference::multinomial::{MultinomialSampler, WeightedSampler};
use crate::inference::resampling::{ResamplingConfig, Rng, run_replicates};
use crate::runtime::{interrupt, memory, simd};
use crate::statistic::Statistic;

/// Grouping gives a standard error a relative error of `1 / sqrt(2 * GROUP_COUNT)`, about 2%.
const GROUP_COUNT: usize = 1024;
/// The classes of the strata of negative units, positive units and mixed clusters.
const STRATUM_CLASSES: [&[usize]; 3] = [&[0], &[1], &[0, 1]];

/// The groups of one stratum.
struct Groups {
    unit_count: usize,
    assigned_count: usize,
    bin_count: usize,
    /// For each class, a row for each group with its weight in each bin; after
    /// [`Self::accumulate`], in all bins up to that one.
    weights: ClassWeights,
}

impl Groups {
    fn new(unit_count: usize, bin_count: usize, classes: &[usize]) -> Self {
        let len = unit_count.min(GROUP_COUNT) * bin_count;
        let weights = [0, 1]
            .map(|class| memory::allocate_zeroed(len * usize::from(classes.contains(&class))));
        Self { unit_count, assigned_count: 0, bin_count, weights }
    }

    fn len(&self) -> usize {
        self.unit_count.min(GROUP_COUNT)
    }

    /// The group of the next unit.
    fn assign_unit(&mut self, rng: &mut Rng) -> usize {
        if self.unit_count > GROUP_COUNT {
            return rng.random_range(..GROUP_COUNT);
        }
        self.assigned_count += 1;
        self.assigned_count - 1
    }

    fn add_weight(&mut self, group: usize, (class, bin): (usize, usize), weight: f64) {
        // A row of zero weight does not add its class to the stratum of its cluster.
        if weight > 0.0 {
            self.weights[class][group * self.bin_count + bin] += weight;
        }
    }

    fn accumulate(&mut self) {
        for row in self.weights.iter_mut().flat_map(|rows| rows.chunks_mut(self.bin_count)) {
            (1..row.len()).for_each(|bin| row[bin] += row[bin - 1]);
        }
    }

    /// The cumulative weights of one class in each group, with the group's number of `draws`.
    fn iter_rows(&self, class: usize, draws: &[f64]) -> impl Iterator<Item = (&[f64], f64)> {
        self.weights[class].chunks_exact(self.bin_count).zip(draws.iter().copied())
    }
}

fn build_groups(
    (design, score_indices): (Design<'_>, &[u32]),
    bins: &Bins,
    rng: &mut Rng,
) -> [Groups; 3] {
    let mut score_bins: Vec<u16> = Vec::new();
    for (bin, [start, end]) in (0..).zip(bins.offsets.array_windows()) {
        memory::extend(&mut score_bins, std::iter::repeat_n(bin, end - start));
    }
    let get_cell = |row| (design.class(row), usize::from(score_bins[score_indices[row] as usize]));

    let strata = assign_strata(&design, Stratification::ByClass);
    let mut unit_counts = [0; 3];
    for (index, &stratum) in strata.iter().enumerate() {
        unit_counts[usize::from(stratum)] +=
            if design.clusters.is_some() { 1 } else { design.count(index) as usize };
    }
    let mut groups = [0, 1, 2].map(|stratum| {
        Groups::new(unit_counts[stratum], bins.max_values.len(), STRATUM_CLASSES[stratum])
    });
    if let Some(clusters) = design.clusters {
        let assign =
            |&stratum: &u8| (stratum, groups[usize::from(stratum)].assign_unit(rng) as u16);
        let assignments = memory::collect(strata.iter().map(assign));
        interrupt::for_each_index(clusters.len(), |row| {
            let (stratum, group) = assignments[clusters[row] as usize];
            let weight = design.count(row) * design.weight(row);
            groups[usize::from(stratum)].add_weight(usize::from(group), get_cell(row), weight);
        });
    } else {
        let (sampler, mut counts) = (WeightedSampler::new(&[1.0; GROUP_COUNT]), [0.0; GROUP_COUNT]);
        interrupt::for_each_index(strata.len(), |row| {
            let groups = &mut groups[usize::from(strata[row])];
            let (cell, count, weight) = (get_cell(row), design.count(row), design.weight(row));
            if count > GROUP_COUNT as f64 {
                interrupt::check_interrupt();
                sampler.draw(rng, count, &mut counts);
                for (group, count) in counts.iter().enumerate() {
                    groups.add_weight(group, cell, count * weight);
                }
            } else {
                for _ in 0..count as usize {
                    let group = groups.assign_unit(rng);
                    groups.add_weight(group, cell, weight);
                }
            }
        });
    }
    groups.iter_mut().for_each(Groups::accumulate);
    groups
}

/// The replicates of the cut-point of `bins`, for the design and score indices in `rows`.
pub(super) fn bootstrap_groups(
    rows: (Design<'_>, &[u32]),
    bins: &Bins,
    statistic: &Statistic,
    config: ResamplingConfig,
) -> Result<Vec<f64>> {
    let strata = &build_groups(rows, bins, &mut Rng::seed_from_u64(config.seed));
    let samplers = &strata
        .each_ref()
        .map(|groups| MultinomialSampler::new((0..groups.len()).map(|group| (group, 1.0))));
    let bin_count = bins.max_values.len();
    let cost = strata.iter().map(|groups| groups.len() * bin_count / 2).sum();
    run_replicates(config, get_replicate_len(statistic), cost, || {
        let mut draws = strata.each_ref().map(|groups| vec![0.0; groups.len()]);
        let mut weights: ClassWeights = [0, 1].map(|_| vec![0.0; bin_count]);
        move |rng: &mut Rng, replicate: &mut [f64]| {
            for (sampler, draws) in samplers.iter().zip(&mut draws) {
                draws.fill(0.0);
                sampler.draw(rng, draws);
            }
            let iter_rows = |class| {
                strata
                    .iter()
                    .zip(&draws)
                    .flat_map(move |(groups, draws)| groups.iter_rows(class, draws))
            };
            for (class, totals) in weights.iter_mut().enumerate() {
                totals.fill(0.0);
                simd::dispatch(
                    #[inline(always)]
                    || {
                        for (row, count) in iter_rows(class) {
                            if count > 0.0 {
                                totals.iter_mut().zip(row).for_each(|(sum, w)| *sum += count * w);
                            }
                        }
                    },
                );
                (1..bin_count).rev().for_each(|bin| totals[bin] -= totals[bin - 1]);
            }
            let split_out_of_bag = |index: usize| {
                [0, 1].map(|class| {
                    let undrawn = iter_rows(class).filter(|&(_, count)| count == 0.0);
                    undrawn.fold([0.0; 2], |[below, above], (row, _)| {
                        let weight = index.checked_sub(1).map_or(0.0, |bin| row[bin]);
                        [below + weight, above + (row[bin_count - 1] - weight)]
                    })
                })
            };
            let resample = (&bins.max_values[..], &weights);
            evaluate_replicate(bins, statistic, resample, split_out_of_bag, replicate);
        }
    })
}
