//! Curves in scikit-learn's convention: positive when the score is at least the threshold.

use crate::rank::{Coding, Direction, ScoreCounts};
use crate::runtime::{memory, parallel, simd};

#[derive(Clone, Debug, PartialEq)]
pub struct SklearnRocCurve {
    /// All NaN without negatives.
    pub fpr: Vec<f64>,
    /// All NaN without positives.
    pub tpr: Vec<f64>,
    /// Infinity, then the scores in descending order.
    pub thresholds: Vec<f64>,
}

impl SklearnRocCurve {
    /// With `drop_intermediate`, a point midway between its neighbours is left out.
    /// The memory of `counts` is reused.
    pub fn new(counts: ScoreCounts, coding: Coding, drop_intermediate: bool) -> Self {
        let ScoreCounts { mut keys, mut negative, mut positive } = counts;
        let len = keys.len();
        let (fps, tps) = (&mut negative[..len], &mut positive[..len]);
        // The output fills the arrays from the back, and never overtakes `index`.
        let (mut start, mut previous, mut current) = (len, [0.0; 2], [0.0; 2]);
        for index in (0..len).rev() {
            let (next, key) = ([current[0] + fps[index], current[1] + tps[index]], keys[index]);
            let is_midway =
                |class: usize| next[class] - current[class] == current[class] - previous[class];
            let overwrites = drop_intermediate & (index + 2 < len) & is_midway(0) & is_midway(1);
            start -= usize::from(!overwrites);
            (fps[start], tps[start], keys[start]) = (next[0], next[1], key);
            (previous, current) = (current, next);
        }
        let columns = [(negative, Some(current[0])), (positive, Some(current[1]))];
        let columns = columns.into_iter().chain([(bytemuck::cast_vec(keys), None)]);
        let columns = parallel::map(columns, 2 * len, |(column, total)| match total {
            Some(total) => build_column(column, start, 0.0 / total, |weight| weight / total),
            None => build_column(column, start, f64::INFINITY, |key| {
                coding.value(key.to_bits() as i64, Direction::Higher)
            }),
        });
        let [fpr, tpr, thresholds] = columns.try_into().unwrap_or_default();
        Self { fpr, tpr, thresholds }
    }
}

/// The precisions, recalls and thresholds in ascending order of score; the first two end with 1 and
/// 0. The recalls are NaN without positives. With `drop_intermediate`, a point with the same recall
/// as both its neighbours is left out. The memory of `counts` is reused.
pub fn compute_precision_recall_curve(
    counts: ScoreCounts,
    coding: Coding,
    drop_intermediate: bool,
) -> [Vec<f64>; 3] {
    let ScoreCounts { mut keys, negative: mut precisions, positive: mut recalls } = counts;
    let len = keys.len();
    // The output fills the arrays from the back, and never overtakes `index`.
    let (mut start, mut fp, mut tp) = (len, 0.0, 0.0);
    for index in (0..len).rev() {
        let is_inner = drop_intermediate && index > 0 && index + 1 < len;
        let is_dropped = is_inner && recalls[index] == 0.0 && recalls[index - 1] == 0.0;
        (fp, tp) = (fp + precisions[index], tp + recalls[index]);
        if !is_dropped {
            start -= 1;
            (precisions[start], recalls[start], keys[start]) = (tp / (tp + fp), tp, keys[index]);
        }
    }
    let thresholds = bytemuck::cast_vec(keys);
    let [mut precisions, mut recalls, mut thresholds] =
        [precisions, recalls, thresholds].map(|mut column: Vec<f64>| {
            column.drain(..start);
            column
        });
    recalls.iter_mut().for_each(|recall| *recall /= tp);
    for key in &mut thresholds {
        *key = coding.value(key.to_bits() as i64, Direction::Higher);
    }
    memory::push(&mut precisions, 1.0);
    memory::push(&mut recalls, 0.0);
    [precisions, recalls, thresholds]
}

/// Returns `head`, then `convert` of the items from the last down to index `start`.
fn build_column(
    mut items: Vec<f64>,
    start: usize,
    head: f64,
    convert: impl Fn(f64) -> f64,
) -> Vec<f64> {
    let point_count = items.len() - start;
    simd::dispatch(
        #[inline(always)]
        || {
            items[start..].reverse();
            items[start..].iter_mut().for_each(|item| *item = convert(*item));
        },
    );
    if start == 0 {
        memory::reserve(&mut items, 1);
        items.push(0.0);
    }
    items.copy_within(start..start + point_count, 1);
    items[0] = head;
    items.truncate(point_count + 1);
    items
}
