//! Score intervals for the empirical AUC.

/// An empirical AUC with what its intervals need.
#[derive(Clone, Copy, Debug)]
pub struct AucEstimate {
    pub auc: f64,
    /// DeLong's; NaN if there is none.
    pub variance: f64,
    /// The effective numbers of negative and of positive subjects.
    pub sizes: [f64; 2],
}

impl AucEstimate {
    /// Newcombe's (2006) variance at a hypothesised AUC `t`, divided by `t (1 - t)`.
    #[inline(always)]
    fn compute_dispersion(&self, t: f64) -> f64 {
        let ([n0, n1], u) = (self.sizes, t * (1.0 - t));
        // (1 - t) / (2 - t) + t / (1 + t) = (1 + 2u) / (2 + u)
        (2.0 + u + (0.5 * (n0 + n1) - 1.0) * (1.0 + 2.0 * u)) / ((2.0 + u) * n0 * n1)
    }

    pub fn compute_newcombe_variance(&self) -> f64 {
        self.auc * (1.0 - self.auc) * self.compute_dispersion(self.auc)
    }

    /// All `t` with `(AUC - t)² <= z² V(t)`.
    pub fn compute_newcombe_interval(&self, z: f64) -> [f64; 2] {
        self.compute_score_interval([z * z; 2])
    }

    /// Newcombe's interval with its variance rescaled towards DeLong's, on each side by itself.
    ///
    /// The constants were fitted by simulation; see docs/intervals.md.
    pub fn compute_adjusted_score_interval(&self, z: f64) -> [f64; 2] {
        const BASE_SCALE: f64 = 0.8;
        let (auc, [n0, n1]) = (self.auc, self.sizes);
        let ratio = self.variance / self.compute_newcombe_variance();
        if !ratio.is_finite() {
            // Perfect separation takes the formula's limit; a class of one subject has no variance.
            let scale = if self.variance.is_nan() { 1.0 } else { BASE_SCALE };
            return self.compute_score_interval([z * z * scale; 2]);
        }
        let (min_size, error) = (n0.min(n1), auc.min(1.0 - auc));
        let error_count = 2.0 * min_size * error;
        // Toward 1/2: DeLong's variance is biased low when a small class misses the rare, highly
        // discordant subjects, so shrink `ratio` toward `prior` with a prior weight of 12.
        // `prior` is highest for unequal classes, and with fewer than 3 errors.
        let imbalance = (1.0 - min_size / n0.max(n1)).max(1.0 - error_count / 3.0);
        let prior = BASE_SCALE
            + 0.75 * imbalance * (1.0 - 2.0 * error) * error_count / (error_count + 0.15);
        let inward_scale = (error_count * ratio + 12.0 * prior) / (error_count + 12.0);
        // Away from 1/2: the discordant subjects are in the sample, and may be few and extreme.
        let outward_scale = ratio * (error_count + 27.5 * ratio) / (error_count + 25.0);
        let scale = |fraction: f64| {
            fraction * inward_scale + (1.0 - fraction) * outward_scale + 2.0 * error / min_size
        };
        let [low, high] =
            self.compute_score_interval([auc, 1.0 - auc].map(|fraction| z * z * scale(fraction)));
        // Near 0 or 1 the outer score limit is too close to the estimate. It moves to the
        // logit-DeLong limit where that is wider, by a fraction that vanishes at an AUC of 1/2.
        let odds_ratio = (z * self.variance.sqrt() / (auc * (1.0 - auc))).exp();
        let (logit_error, fraction) =
            (error / (error + (1.0 - error) * odds_ratio), 1.0 - 2.0 * error);
        if auc < 0.5 {
            [low - fraction * (low - logit_error).max(0.0), high]
        } else {
            [low, high + fraction * (1.0 - logit_error - high).max(0.0)]
        }
    }

    /// The dispersion varies slowly, so fixed-point iteration of Wilson's formula converges.
    fn compute_score_interval(&self, critical: [f64; 2]) -> [f64; 2] {
        let mut bounds = [self.auc; 2];
        for _ in 0..100 {
            let low =
                compute_wilson_low(self.auc, critical[0] * self.compute_dispersion(bounds[0]));
            let high = 1.0
                - compute_wilson_low(
                    1.0 - self.auc,
                    critical[1] * self.compute_dispersion(bounds[1]),
                );
            let change = (low - bounds[0]).abs() + (high - bounds[1]).abs();
            bounds = [low, high];
            if change < 1e-13 || change.is_nan() {
                break;
            }
        }
        bounds
    }
}

/// The smaller root `t` of `(rate - t)² = c t (1 - t)`, free of cancellation.
#[inline(always)]
fn compute_wilson_low(rate: f64, c: f64) -> f64 {
    rate * rate / (rate + 0.5 * c + (c * (rate * (1.0 - rate) + 0.25 * c)).sqrt())
}
