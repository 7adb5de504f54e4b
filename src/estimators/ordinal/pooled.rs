//! The bootstrap of the cut-point of continuous scores, pooled into a few groups.
//!
//! A resample's deviations from the observed counts are added to the fitted counts, so that its fit
//! is centered on the full one and a few Newton steps reach it. The threshold is the order
//! statistic of the resample that has the fitted number of subjects below it.

use rand_distr::{Beta, Distribution};

use super::fit::Fit;
use super::newton::{self, NewtonStep};
use super::profile::{self, InitialValues};
use super::proper::ProperBinormal;
use super::search::{self, Objective};
use super::table::Table;
use crate::Result;
use crate::data::RankedSample;
use crate::estimators::empirical::{EmpiricalCurve, find_midpoint};
use crate::estimators::smooth::{Binormal, Class, Model, compute_cumulative_counts};
use crate::inference::bootstrap::{Bins, OUT_OF_BAG_LEN, count_out_of_bag};
use crate::inference::multinomial::MultinomialSampler;
use crate::inference::resampling::{ResamplingConfig, Rng, run_replicates};
use crate::numeric::{roots, sums};
use crate::statistic::{Criterion, Curve};

/// More groups add little information about a and b.
const MAX_GROUPS: usize = 12;
/// The limit on likelihood evaluations in one search.
const MAX_EVALUATIONS: usize = 12;
/// A search takes its last step at this Newton decrement, a squared number of standard errors.
const CONVERGENCE_TOLERANCE: f64 = 0.1;
/// A proper search starts off the bound `a = 0`, where the shape's score is zero for any data.
const MAX_START_SHAPE: f64 = 0.8;

/// Newton's method from a start that is within sampling error of the maximum.
fn maximize_locally(
    start: Vec<f64>,
    mut evaluate: impl FnMut(&[f64], &mut [f64]) -> Option<NewtonStep>,
) -> Vec<f64> {
    let mut evaluations = 0..MAX_EVALUATIONS;
    let result = newton::maximize(start, |point, step| {
        let newton_step = evaluations.next().and_then(|_| evaluate(point, step))?;
        let is_last = newton_step.decrement < CONVERGENCE_TOLERANCE;
        Some(if is_last { NewtonStep { decrement: 0.0, ..newton_step } } else { newton_step })
    });
    result.parameters
}

struct PooledSample<'a> {
    values: &'a [f64],
    /// For each class, the number of subjects below each point.
    cumulative_counts: [Vec<f64>; 2],
    sizes: [f64; 2],
    groups: Bins,
    /// The observed minus the fitted number of subjects below the sample's cut-point.
    residual: f64,
}

impl PooledSample<'_> {
    fn count_below(&self, point: usize) -> f64 {
        self.cumulative_counts[0][point] + self.cumulative_counts[1][point]
    }

    /// The sensitivity and specificity of `model` where `count` subjects lie below the threshold.
    fn find_rates(&self, model: &dyn Model, count: f64) -> [f64; 2] {
        let [n0, n1] = self.sizes;
        let count = (count - self.residual).clamp(0.5, n0 + n1 - 0.5);
        let [a, b] = Class::BOTH.map(|class| model.quantile(class, count / (n0 + n1)));
        let excess =
            |t| n0 * model.cdf(Class::Negative, t) + n1 * model.cdf(Class::Positive, t) - count;
        let is_bracketed = excess(a) * excess(b) < 0.0;
        let t = if is_bracketed { roots::find_root(excess, a.min(b), a.max(b), 1e-9) } else { a };
        [model.sf(Class::Positive, t), model.cdf(Class::Negative, t)]
    }

    /// The point of the sample at which a resample has its cut-point, and the rates there.
    fn locate_cutpoint(
        &self,
        model: &dyn Model,
        criterion: Criterion,
        draws: &[Vec<f64>; 2],
        rng: &mut Rng,
    ) -> (usize, [f64; 2]) {
        let (optimum, len) = (model.cutpoint(criterion), self.values.len());
        let rates = [optimum.sensitivity, optimum.specificity];
        if optimum.threshold.is_infinite() {
            return (if optimum.threshold < 0.0 { 0 } else { len }, rates);
        }
        let rank = self.sizes[0] * rates[1] + self.sizes[1] * (1.0 - rates[0]) + self.residual;
        let get_draw_count = |group: usize| draws[0][group] + draws[1][group];
        let (mut group, mut preceding_count) = (0, 0.0);
        while group + 1 < draws[0].len() && preceding_count + get_draw_count(group) < rank {
            (group, preceding_count) = (group + 1, preceding_count + get_draw_count(group));
        }
        // The draws are uniform within the group, so their order statistic is a beta variable.
        let draw_count = get_draw_count(group);
        let rank = (rank - preceding_count).clamp(0.0, draw_count);
        let fraction =
            Beta::new(rank + 0.5, draw_count - rank + 0.5).map_or(0.5, |beta| beta.sample(rng));
        let (mut low, mut high) = (self.groups.offsets[group], self.groups.offsets[group + 1]);
        let (start, size) = (self.count_below(low), self.count_below(high) - self.count_below(low));
        let target = start + fraction * size;
        while high - low > 1 {
            let middle = low.midpoint(high);
            *(if self.count_below(middle) <= target { &mut low } else { &mut high }) = middle;
        }
        if self.count_below(high) - self.count_below(low) <= 1.0 {
            let nearest = if target - self.count_below(low) < 0.5 { low } else { high };
            return (nearest.clamp(1, len - 1), rates);
        }
        // No threshold divides tied subjects, so take the better side of them.
        let [below, above] = [low, high].map(|point| {
            let count = preceding_count + draw_count * (self.count_below(point) - start) / size;
            match point {
                0 => (point, [1.0, 0.0]),
                _ if point == len => (point, [0.0, 1.0]),
                _ => (point, self.find_rates(model, count)),
            }
        });
        let compute_objective = |[se, sp]: [f64; 2]| criterion.compute_objective(se, sp);
        if compute_objective(above.1) > compute_objective(below.1) { above } else { below }
    }

    /// The expected number of one class's undrawn subjects below `point`, and in all.
    fn count_undrawn(&self, class: usize, draws: &[f64], point: usize) -> [f64; 2] {
        let (cumulative, mut totals) = (&self.cumulative_counts[class], [0.0; 2]);
        for (&[start, end], &draw_count) in self.groups.offsets.array_windows().zip(draws) {
            let size = cumulative[end] - cumulative[start];
            let undrawn = count_out_of_bag(size, draw_count);
            let below = cumulative[point.clamp(start, end)] - cumulative[start];
            totals = [totals[0] + undrawn * below / size.max(1.0), totals[1] + undrawn];
        }
        totals
    }

    fn get_threshold(&self, point: usize) -> f64 {
        match (point.checked_sub(1), self.values.get(point)) {
            (None, _) => f64::NEG_INFINITY,
            (_, None) => f64::INFINITY,
            (Some(below), Some(&above)) => find_midpoint(self.values[below], above),
        }
    }
}

impl Fit {
    /// The parameters for a table of fitted counts; polar ones for the proper model.
    fn find_pooled_start(&self, table: &Table) -> Vec<f64> {
        let mut objective = Objective::new(table);
        if self.estimator.proper {
            // The chance line has every shape.
            let shape = profile::to_polar(&self.parameters[..2])[0];
            let shape = if shape.is_nan() { 0.0 } else { shape };
            let shape = shape.clamp(-MAX_START_SHAPE, MAX_START_SHAPE);
            objective.maximize_strength(InitialValues::new(table).for_shape(shape)).parameters
        } else {
            let (a, b) = (self.parameters[0], self.parameters[1]);
            let start = search::guess_parameters::<Binormal>(table, a, b);
            newton::maximize(start, |point, step| objective.evaluate_binormal(point, step))
                .parameters
        }
    }

    fn refit_pooled(&self, table: &Table, start: &[f64]) -> Box<dyn Model> {
        let mut objective = Objective::new(table);
        if !self.estimator.proper {
            let fit = maximize_locally(start.to_vec(), |point, step| {
                objective.evaluate_binormal(point, step)
            });
            return Box::new(Binormal { a: fit[0], b: fit[1] });
        }
        // A search that stops near `a = 0` has yet to maximize over the other parameters.
        let polar = [false, true].into_iter().fold(start.to_vec(), |start, fix_shape| {
            maximize_locally(start, |point, step| objective.evaluate_polar(point, fix_shape, step))
        });
        let curve = profile::from_polar(&[polar[0], polar[1].max(0.0)]);
        Box::new(ProperBinormal::new(curve[0], curve[1]))
    }

    /// An approximation to the replicates of
    /// [`bootstrap_counts`](crate::inference::bootstrap::bootstrap_counts) for a cut-point.
    ///
    /// `expected` has the fitted counts of `sample`.
    ///
    /// # Errors
    /// As for [`run_replicates`].
    pub fn bootstrap_pooled_cutpoint(
        &self,
        [sample, expected]: [RankedSample<'_>; 2],
        criterion: Criterion,
        config: ResamplingConfig,
    ) -> Result<Vec<f64>> {
        let mut table = Table::new(sample.negative, sample.positive).group_by_quantiles(MAX_GROUPS);
        let ends = table.last_indices.iter().map(|index| index + 1);
        let offsets: Vec<_> = [0].into_iter().chain(ends).collect();
        let fitted = Bins::new(expected, offsets.clone()).weights;
        let point = EmpiricalCurve::new(expected).find_optimum(criterion).point;
        let count_below = |sample: RankedSample<'_>| {
            sums::sum(&sample.negative[..point]) + sums::sum(&sample.positive[..point])
        };
        let pooled = &PooledSample {
            values: sample.values,
            cumulative_counts: [sample.negative, sample.positive].map(compute_cumulative_counts),
            sizes: table.totals(),
            groups: Bins::new(sample, offsets),
            residual: count_below(sample) - count_below(expected),
        };
        let observed = &pooled.groups.weights;
        let samplers = &observed
            .each_ref()
            .map(|counts| MultinomialSampler::new(counts.iter().copied().enumerate()));
        table.counts = fitted[0].iter().zip(&fitted[1]).map(|(&n, &p)| [n, p]).collect();
        let (start, fitted) = (&self.find_pooled_start(&table), &fitted);

        run_replicates(config, 3 + OUT_OF_BAG_LEN, 3000 * MAX_GROUPS, || {
            let (mut table, mut draws) = (table.clone(), observed.clone());
            move |rng: &mut Rng, replicate: &mut [f64]| {
                for (class, draws) in draws.iter_mut().enumerate() {
                    draws.fill(0.0);
                    samplers[class].draw(rng, draws);
                    for (group, counts) in table.counts.iter_mut().enumerate() {
                        let deviation = draws[group] - observed[class][group];
                        counts[class] = (fitted[class][group] + deviation).max(0.0);
                    }
                }
                let model = self.refit_pooled(&table, start);
                let (point, [sensitivity, specificity]) =
                    pooled.locate_cutpoint(&*model, criterion, &draws, rng);
                let [[true_negatives, negatives], [false_negatives, positives]] =
                    [0, 1].map(|class| pooled.count_undrawn(class, &draws[class], point));
                let (cutpoint, out_of_bag) = replicate.split_at_mut(3);
                cutpoint.copy_from_slice(&[pooled.get_threshold(point), sensitivity, specificity]);
                let true_positives = positives - false_negatives;
                out_of_bag.copy_from_slice(&[true_positives, positives, true_negatives, negatives]);
            }
        })
    }
}
