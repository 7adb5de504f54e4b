//! The effective sample sizes of a weighted or clustered sample at each threshold.
//!
//! The *effective size* of a rate `r` is `r (1 - r)` over its linearised variance (Korn and
//! Graubard 1998). It varies along the curve, and is larger in an oversampled tail.

use crate::data::{
    Design, compute_effective_size, compute_kish_size, compute_size_factor,
    compute_unsampled_proportions,
};
use crate::runtime::{check_interrupt, interrupt, memory, parallel};

/// The effective number of units needed on each side of a threshold to estimate a size. It is just
/// below 3 so that rounding does not affect the comparison.
const MIN_EFFECTIVE_UNITS: f64 = 2.999;
/// Rows between two checks for an interrupt.
const INTERRUPT_INTERVAL: usize = 1 << 18;

/// One value for each point of the curve. Arrays are (negative, positive).
#[derive(Clone, Debug)]
pub struct EffectiveSizes {
    pub sizes: [Vec<f64>; 2],
    /// Between the errors of the two rates; only clusters with both classes give any.
    pub correlations: Vec<f64>,
}

/// Sums over independent units of products of their weights in two classes (or twice in one):
/// `a` and `b` above the threshold, `m` and `n` in all.
#[derive(Clone, Copy, Default)]
struct Products {
    ab: f64,
    an: f64,
    mb: f64,
    mn: f64,
}

impl Products {
    /// The sum of `(a - r m)(b - s n)`.
    fn compute_centred(&self, r: f64, s: f64) -> f64 {
        self.ab - s * self.an - r * self.mb + r * s * self.mn
    }

    /// The effective size of one class, if there are enough units on each side to estimate it.
    fn compute_size(&self, above: f64, total: f64) -> Option<f64> {
        let (rate, below) = (above / total, total - above);
        let has_enough_units = |weight: f64, squares: f64| {
            weight > 1e-9 * total && weight * weight >= MIN_EFFECTIVE_UNITS * squares
        };
        (has_enough_units(above, self.ab)
            && has_enough_units(below, self.compute_centred(1.0, 1.0)))
        .then(|| compute_effective_size(above, below, self.compute_centred(rate, rate)))
    }
}

impl EffectiveSizes {
    /// `score_indices` has each row's index among `score_count` ascending scores.
    pub fn new(design: &Design<'_>, score_indices: &[u32], score_count: usize) -> Self {
        let cluster_weights = design.compute_cluster_weights().unwrap_or_default();
        let (mut totals, mut rows) = ([0.0; 2], [Products::default(); 2]);
        for row in 0..score_indices.len() {
            let weight = design.count(row) * design.weight(row);
            totals[design.class(row)] += weight;
            rows[design.class(row)].mn += weight * design.weight(row);
        }
        const PAIRS: [[usize; 2]; 3] = [[0, 0], [1, 1], [0, 1]];
        let mut clusters = PAIRS.map(|[i, j]| Products {
            mn: cluster_weights.iter().map(|weight| weight[i] * weight[j]).sum(),
            ..Products::default()
        });
        let units = if cluster_weights.is_empty() { &rows[..] } else { &clusters[..] };
        let kish = [0, 1].map(|class| compute_kish_size(totals[class], units[class].mn));

        let unsampled = compute_unsampled_proportions(design, totals, rows.map(|sums| sums.mn));

        let order = sort_rows_descending(score_indices, score_count);
        let mut sizes = [0, 1].map(|_| memory::allocate_filled(f64::NAN, score_count + 1));
        let mut correlations =
            memory::allocate_zeroed(if cluster_weights.is_empty() { 1 } else { score_count + 1 });
        let (mut above, mut cluster_above) =
            ([0.0; 2], memory::allocate_zeroed::<[f64; 2]>(cluster_weights.len()));
        let mut point_rates = memory::allocate_zeroed::<[f64; 2]>(if design.weights.is_some() {
            score_count + 1
        } else {
            0
        });
        let mut visited_count = 0usize;
        for tied_rows in order.chunk_by(|a, b| a.0 == b.0) {
            for row in tied_rows.iter().map(|&(_, row)| row as usize) {
                visited_count += 1;
                if visited_count.is_multiple_of(INTERRUPT_INTERVAL) {
                    check_interrupt();
                }
                let (class, weight) = (design.class(row), design.count(row) * design.weight(row));
                above[class] += weight;
                let squares = rows[class].ab + weight * design.weight(row);
                rows[class] = Products { ab: squares, an: squares, mb: squares, ..rows[class] };
                let Some(cluster) = design.clusters.map(|ids| ids[row] as usize) else { continue };
                let (old, cluster_total) = (cluster_above[cluster], cluster_weights[cluster]);
                cluster_above[cluster][class] += weight;
                let new = cluster_above[cluster];
                for (sums, [i, j]) in clusters.iter_mut().zip(PAIRS) {
                    sums.ab += new[i] * new[j] - old[i] * old[j];
                    sums.an += (new[i] - old[i]) * cluster_total[j];
                    sums.mb += cluster_total[i] * (new[j] - old[j]);
                }
            }
            let point = score_count - tied_rows[0].0 as usize;
            let rates = [0, 1].map(|class| above[class] / totals[class]);
            if let Some(stored_rates) = point_rates.get_mut(point) {
                *stored_rates = rates;
            }
            let mut point_sizes =
                [0, 1].map(|class| rows[class].compute_size(above[class], totals[class]));
            if !cluster_weights.is_empty() {
                // A variance from k clusters is biased and noisy: (k - 1) / k times (z / t)² is
                // about 1 - 3 / k. The size is capped at that of the unclustered rows.
                point_sizes = [0, 1].map(|class| {
                    let size = clusters[class].compute_size(above[class], totals[class])?;
                    Some((size * (1.0 - 3.0 / kish[class]).max(0.5)).min(point_sizes[class]?))
                });
                let [v0, v1, both] = [0, 1, 2]
                    .map(|k| clusters[k].compute_centred(rates[PAIRS[k][0]], rates[PAIRS[k][1]]));
                if point_sizes.iter().all(Option::is_some) && v0 > 0.0 && v1 > 0.0 {
                    correlations[point] = (both / (v0 * v1).sqrt()).clamp(-0.9, 0.9);
                }
            }
            for class in [0, 1] {
                sizes[class][point] = point_sizes[class].unwrap_or(f64::NAN);
            }
        }
        for (sizes, kish) in sizes.iter_mut().zip(kish) {
            fill_missing(sizes, kish);
        }
        for (point, rates) in point_rates.iter().enumerate() {
            for class in [0, 1] {
                let size = &mut sizes[class][point];
                *size *= compute_size_factor(*size, rates[class], unsampled[class]);
            }
        }
        Self { sizes, correlations }
    }
}

/// The pairs (score index, row) in descending order, by a counting sort.
fn sort_rows_descending(score_indices: &[u32], score_count: usize) -> Vec<(u32, u32)> {
    let mut sizes: Vec<u32> = memory::allocate_zeroed(score_count);
    interrupt::for_each_index(score_indices.len(), |row| sizes[score_indices[row] as usize] += 1);
    let mut offsets = memory::collect(parallel::scan_offsets(sizes, |a, b| a + b));
    let mut order = memory::allocate_zeroed(score_indices.len());
    interrupt::for_each_index(score_indices.len(), |row| {
        let offset = &mut offsets[score_indices[row] as usize];
        order[score_indices.len() - 1 - *offset as usize] = (score_indices[row], row as u32);
        *offset += 1;
    });
    order
}

/// Replaces each NaN by the nearest earlier size (else the first one), or by `default` if all are
/// NaN.
fn fill_missing(sizes: &mut [f64], default: f64) {
    let mut last_known = sizes.iter().copied().find(|size| !size.is_nan()).unwrap_or(default);
    for size in sizes {
        last_known = if size.is_nan() { last_known } else { *size };
        *size = last_known;
    }
}
