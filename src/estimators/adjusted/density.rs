//! How an empirical area changes when the scores of single rows are shifted.

use crate::data::{Design, RankedSample};
use crate::estimators::empirical::gather_row_influences;
use crate::numeric::sums::{sum, sum_pairs};
use crate::runtime::{interrupt, memory};

/// The half-width of a uniform kernel over `min(sd, IQR / 1.34) n^(-1/5)`, for normal data.
const BANDWIDTH_FACTOR: f64 = 1.84;

/// The quantile at `level`, interpolated between order statistics as for `size` equal weights.
fn compute_quantile(values: &[f64], cumulative: &[f64], size: f64, level: f64) -> f64 {
    let (position, total) = ((size - 1.0) * level, cumulative[values.len()]);
    let get_order_statistic = |rank: f64| {
        let count = cumulative[1..].partition_point(|&weight| weight < (rank + 0.5) / size * total);
        values[count.min(values.len() - 1)]
    };
    let [low, high] = [position.floor(), position.ceil()].map(get_order_statistic);
    low + position.fract() * (high - low)
}

/// The derivative of an area by the score of each row, for all subjects of that row together.
///
/// For a positive it is proportional to the density of the negatives at its score, if their
/// distribution function there is in `placement_range`. The negatives share the opposite total in
/// proportion to their weights. `sd` and `size` are those of the negatives.
pub fn compute_shift_gradient(
    sample: RankedSample<'_>,
    (design, score_indices): (Design<'_>, &[u32]),
    [sd, size]: [f64; 2],
    placement_range: [f64; 2],
) -> Vec<f64> {
    let RankedSample { values, negative, positive } = sample;
    let mut cumulative = memory::allocate_zeroed::<f64>(values.len() + 1);
    interrupt::for_each_index(values.len(), |i| cumulative[i + 1] = cumulative[i] + negative[i]);
    let totals = [cumulative[values.len()], sum(positive)];
    let [lower, upper] =
        [0.25, 0.75].map(|level| compute_quantile(values, &cumulative, size, level));
    let scale = if upper > lower { sd.min((upper - lower) / 1.34) } else { sd };
    let bandwidth = BANDWIDTH_FACTOR * scale * libm::pow(size, -0.2);
    if bandwidth == 0.0 {
        return memory::allocate_zeroed(score_indices.len());
    }

    let mut densities = memory::allocate_zeroed::<f64>(values.len());
    let (factor, range) =
        ((2.0 * bandwidth * totals[0] * totals[1]).recip(), placement_range.map(|p| p * totals[0]));
    let (mut start, mut end) = (0, 0);
    interrupt::for_each_index(values.len(), |index| {
        while values[start] < values[index] - bandwidth {
            start += 1;
        }
        while end < values.len() && values[end] <= values[index] + bandwidth {
            end += 1;
        }
        if cumulative[index + 1] >= range[0] && cumulative[index] <= range[1] {
            densities[index] = (cumulative[end] - cumulative[start]) * factor;
        }
    });
    let opposite = -sum_pairs(&densities, positive, |density, weight| density * weight) / totals[0];
    let densities = densities.as_slice();
    let mut gradient = gather_row_influences(&design, score_indices, move |index, class| {
        std::hint::select_unpredictable(class == 0, opposite, densities[index])
    });
    for (value, count) in gradient.iter_mut().zip(design.counts.unwrap_or_default()) {
        *value *= count;
    }
    gradient
}
