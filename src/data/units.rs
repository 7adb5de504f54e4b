//! The numbers of independent sampling units, and effective sample sizes.

use super::Design;

/// Kish's (1965) effective sample size `(Σw)² / Σw²`.
#[inline]
pub fn compute_kish_size(total_weight: f64, squared_weights: f64) -> f64 {
    total_weight * total_weight / squared_weights
}

/// The effective sample size of a proportion `p` (Korn and Graubard 1998): `p (1 - p)` over its
/// linearised variance. `squared_residuals` is the sum over independent units of
/// `(weight of successes - p · weight)²`.
#[inline]
pub fn compute_effective_size(
    success_weight: f64,
    failure_weight: f64,
    squared_residuals: f64,
) -> f64 {
    success_weight * failure_weight / squared_residuals.max(0.0)
}

/// The weight of one unsampled subject of each class, as a proportion of the class's total weight.
///
/// A stratum with large weights may have no sampled subject in one class. The other class shows
/// such weights by its size-biased mean `Σw² / Σw`, scaled down if its smallest weight is larger,
/// as in a case-control sample. `totals` and `squares` are each class's `Σw` and `Σw²`.
pub fn compute_unsampled_proportions(
    design: &Design<'_>,
    totals: [f64; 2],
    squares: [f64; 2],
) -> [f64; 2] {
    let Some(weights) = design.weights else { return [0.0; 2] };
    let mut minima = [f64::INFINITY; 2];
    for (&weight, &label) in weights.iter().zip(design.positive) {
        let class = usize::from(label != 0);
        if weight < minima[class] && weight > 0.0 {
            minima[class] = weight;
        }
    }
    [[0, 1], [1, 0]].map(|[class, other]| {
        let scale = (minima[class] / minima[other]).min(1.0);
        (scale * squares[other] / totals[other] / totals[class]).min(1.0)
    })
}

/// The factor by which an unsampled subject reduces the effective `size` of a `rate`.
///
/// At a rate of 0 or 1 the size falls to `1 / unsampled_proportion`. In a large sample the variance
/// rises by about the square of that proportion.
#[inline]
pub fn compute_size_factor(size: f64, rate: f64, unsampled_proportion: f64) -> f64 {
    let excess = size * unsampled_proportion - 1.0;
    // With equal weights, only rounding error remains.
    if excess > 1e-9 {
        let variance = (rate * (1.0 - rate)).max(0.0);
        (1.0 + excess * unsampled_proportion / (unsampled_proportion + variance)).recip()
    } else {
        1.0
    }
}

/// The sums of the powers 0, 1, 2 and 4 of the positive weights of some units.
#[derive(Clone, Copy, Debug, Default)]
pub struct PowerSums([f64; 4]);

impl PowerSums {
    #[inline(always)]
    fn compute_terms(weight: f64) -> [f64; 4] {
        let square = weight * weight;
        [if weight > 0.0 { 1.0 } else { 0.0 }, weight, square, square * square]
    }

    #[inline]
    pub fn add_units(&mut self, count: f64, weight: f64) {
        self.0
            .iter_mut()
            .zip(Self::compute_terms(weight))
            .for_each(|(sum, term)| *sum += count * term);
    }
}

/// The number of independent units in one stratum, and the balance of their weights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UnitCounts {
    pub count: f64,
    /// Kish's effective number.
    pub effective: f64,
    /// What unequal weights add to the inverse degrees of freedom of a variance, by
    /// Satterthwaite's rule: `Σw⁴ / (Σw²)² - 1 / count`.
    pub imbalance: f64,
}

impl From<PowerSums> for UnitCounts {
    fn from(PowerSums([count, total, squares, fourth_powers]): PowerSums) -> Self {
        let imbalance = fourth_powers / (squares * squares) - count.recip();
        // With equal weights, only rounding error remains.
        let imbalance = if imbalance * count > 1e-9 { imbalance } else { 0.0 };
        Self { count, effective: compute_kish_size(total, squares), imbalance }
    }
}

/// The units of a design, which all its markers share. Arrays are (negative, positive).
#[derive(Clone, Copy, Debug)]
pub struct SamplingUnits<'a> {
    pub design: Design<'a>,
    pub subjects: [UnitCounts; 2],
    /// The clusters that contain each class, and the total number of clusters.
    pub clusters: Option<([UnitCounts; 2], f64)>,
    /// See [`compute_unsampled_proportions`].
    pub unsampled_proportions: [f64; 2],
}

impl<'a> SamplingUnits<'a> {
    pub fn new(design: Design<'a>) -> Self {
        let subject_sums = match (design.weights, design.counts) {
            (Some(weights), _) => {
                design.sum_by_class(weights, weights, |w, _| PowerSums::compute_terms(w))
            }
            (None, Some(counts)) => design.sum_by_class(counts, counts, |_, _| [1.0; 4]),
            (None, None) => {
                // Sums of bytes vectorise best, and a block of 128 cannot overflow.
                let count_block =
                    |block: &[u8]| block.iter().map(|&label| u8::from(label != 0)).sum::<u8>();
                let positive_count: usize =
                    design.positive.chunks(128).map(|block| usize::from(count_block(block))).sum();
                [design.positive.len() - positive_count, positive_count]
                    .map(|count| [count as f64; 4])
            }
        };
        let clusters = design.compute_cluster_weights().map(|cluster_weights| {
            let mut sums = [PowerSums::default(); 2];
            for &[negative, positive] in &cluster_weights {
                sums[0].add_units(1.0, negative);
                sums[1].add_units(1.0, positive);
            }
            (sums.map(UnitCounts::from), cluster_weights.len() as f64)
        });
        let [totals, squares] = [1, 2].map(|power| subject_sums.map(|sums| sums[power]));
        Self {
            design,
            subjects: subject_sums.map(|sums| PowerSums(sums).into()),
            clusters,
            unsampled_proportions: compute_unsampled_proportions(&design, totals, squares),
        }
    }

    /// The degrees of freedom of a variance from the clusters: Satterthwaite's for the classes'
    /// effective numbers, with a cluster that has both classes counted once. Infinite if no cluster
    /// has two subjects, or if there is no variance.
    pub fn compute_cluster_df(&self) -> f64 {
        let Some(([negative, positive], count)) = self.clusters else { return f64::INFINITY };
        let subject_count = self.subjects[0].count + self.subjects[1].count;
        if count >= subject_count || negative.count.min(positive.count) < 2.0 {
            return f64::INFINITY;
        }
        let [a, b] = [negative.effective, positive.effective];
        let df = (a.recip() + b.recip()).powi(2)
            / ((a * a * (a - 1.0)).recip() + (b * b * (b - 1.0)).recip());
        (df * count / (negative.count + positive.count)).max(1.0)
    }

    /// The clusters if there are any, else the subjects.
    pub fn independent(&self) -> [UnitCounts; 2] {
        self.clusters.map_or(self.subjects, |(clusters, _)| clusters)
    }
}
