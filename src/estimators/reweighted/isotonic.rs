//! A monotone curve from class weights of which some are negative.

use crate::runtime::memory;

/// Replaces the weights at ascending scores by the increments of the isotonic regression of their
/// cumulative sums, bounded by 0 and the total (Fluss et al. 2009). The total must be positive.
pub fn remove_negative_weights(weights: &mut [f64]) {
    if weights.iter().all(|&weight| weight >= 0.0) {
        return;
    }
    // Pool adjacent violators. A block has its mean and its length.
    let mut blocks: Vec<(f64, usize)> = memory::allocate_capacity(weights.len());
    let mut total = 0.0;
    for weight in &weights[..weights.len() - 1] {
        total += weight;
        let (mut mean, mut len) = (total, 1);
        while let Some((previous_mean, previous_len)) = blocks.pop_if(|block| block.0 > mean) {
            len += previous_len;
            mean += (previous_mean - mean) * previous_len as f64 / len as f64;
        }
        blocks.push((mean, len));
    }
    total += weights[weights.len() - 1];
    blocks.push((total, 1));

    weights.fill(0.0);
    let (mut start, mut previous) = (0, 0.0);
    for (mean, len) in blocks {
        let cumulative = mean.min(total).max(previous);
        weights[start] = cumulative - previous;
        (start, previous) = (start + len, cumulative);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn remove_negative_weights_pools_and_bounds_cumulative_sums() {
        // The cumulative sums are -1, 3, 1, 6, 5.
        let mut weights = [-1.0, 4.0, -2.0, 5.0, -1.0];
        remove_negative_weights(&mut weights);
        assert_eq!(weights, [0.0, 2.0, 0.0, 3.0, 0.0]);
    }
}
