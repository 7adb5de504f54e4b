//! The Kaplan-Meier estimate of the probability of remaining uncensored.

use crate::runtime::{interrupt, memory};

/// The status of a row.
pub const CENSORED: u8 = 0;
pub const EVENT: u8 = 1;
pub const COMPETING: u8 = 2;

/// `G(s) = Π over c ≤ s of r(c) / (m(c) + r(c))`, where `m(c)` is the weight censored at `c` and
/// `r(c)` the weight of later times. At a shared time, events therefore precede censoring.
#[derive(Clone, Debug)]
pub struct CensoringCurve {
    /// `[m, r]` at each unique time.
    pub(super) totals: Vec<[f64; 2]>,
    /// `G` just before each unique time, and finally `G` at the last of them.
    pub before: Vec<f64>,
}

impl CensoringCurve {
    /// The curve over the first `time_count` unique times; `time_indices` may be greater.
    pub fn new(
        time_indices: &[u32],
        status: &[u8],
        time_count: usize,
        get_weight: impl Fn(usize) -> f64,
    ) -> Self {
        let mut totals: Vec<[f64; 2]> = memory::allocate_zeroed(time_count + 1);
        interrupt::for_each_index(time_indices.len(), |row| {
            let index = time_count.min(time_indices[row] as usize);
            totals[index][usize::from(status[row] != CENSORED)] += get_weight(row);
        });
        let mut later_weight = 0.0;
        for [censored, other] in totals.iter_mut().rev() {
            later_weight += *censored + std::mem::replace(other, later_weight);
        }
        totals.truncate(time_count);

        let mut before = memory::allocate_zeroed(time_count + 1);
        let mut probability = 1.0;
        before[0] = probability;
        for (next, &[censored, later]) in before[1..].iter_mut().zip(&totals) {
            probability *= if censored > 0.0 { later / (censored + later) } else { 1.0 };
            *next = probability;
        }
        Self { totals, before }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn censoring_curve_orders_events_before_tied_censoring() {
        let curve = CensoringCurve::new(&[0, 0, 1, 2, 2], &[1, 0, 2, 0, 1], 3, |_| 1.0);
        assert_eq!(curve.before, [1.0, 0.75, 0.75, 0.0]);
    }
}
