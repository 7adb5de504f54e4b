//! The statistics that every ROC curve provides.
//!
//! Scores and thresholds are *oriented* throughout the crate: a higher value indicates the
//! condition, so the scores of a marker with direction "lower" are negated.

/// The rate that a statistic holds fixed or integrates over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    Specificity,
    Sensitivity,
}

/// The objective that an optimal threshold maximises.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Criterion {
    /// Maximum `w Se + (1 - w) Sp`; `w = 1/2` maximises Youden's J.
    Youden { sensitivity_weight: f64 },
    /// Minimum distance to the corner (0, 1).
    Closest,
    /// Minimum `|Se - Sp|`.
    Symmetry,
    /// Maximum `min(Se, Sp)`.
    Maximin,
    /// Maximum `Se Sp`.
    Product,
    /// Maximum specificity with at least this sensitivity.
    MinSensitivity(f64),
    /// Maximum sensitivity with at least this specificity.
    MinSpecificity(f64),
}

impl Criterion {
    pub const YOUDEN: Self = Self::Youden { sensitivity_weight: 0.5 };

    /// The quantity to maximise, at most 1 in size; minus infinity where a constraint fails.
    #[inline(always)]
    pub fn compute_objective(self, sensitivity: f64, specificity: f64) -> f64 {
        let constrain =
            |is_feasible: bool, rate: f64| if is_feasible { rate } else { f64::NEG_INFINITY };
        match self {
            Self::Youden { sensitivity_weight: w } => w * sensitivity + (1.0 - w) * specificity,
            Self::Closest => {
                -(0.5 * ((1.0 - sensitivity).powi(2) + (1.0 - specificity).powi(2))).sqrt()
            }
            Self::Symmetry => -(sensitivity - specificity).abs(),
            Self::Maximin => sensitivity.min(specificity),
            Self::Product => sensitivity * specificity,
            Self::MinSensitivity(min_rate) => constrain(sensitivity >= min_rate, specificity),
            Self::MinSpecificity(min_rate) => constrain(specificity >= min_rate, sensitivity),
        }
    }
}

/// An oriented threshold and the rates of the rule `score > threshold`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct OperatingPoint {
    pub threshold: f64,
    pub sensitivity: f64,
    pub specificity: f64,
}

pub trait Curve {
    fn auc(&self) -> f64;

    /// The integral of the other rate while the rate `along` runs from `low` to `high`.
    fn partial_auc(&self, along: Axis, low: f64, high: f64) -> f64;

    /// Writes the other rate at each value of the rate `fixed`.
    fn rates_at(&self, fixed: Axis, targets: &[f64], out: &mut [f64]);

    fn cutpoint(&self, criterion: Criterion) -> OperatingPoint;
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statistic {
    Auc,
    PartialAuc {
        along: Axis,
        low: f64,
        high: f64,
    },
    RatesAt {
        fixed: Axis,
        targets: Vec<f64>,
    },
    /// Its values are the threshold, the sensitivity and the specificity.
    Cutpoint(Criterion),
}

impl Statistic {
    /// The number of values of the statistic.
    pub fn output_len(&self) -> usize {
        match self {
            Self::Auc | Self::PartialAuc { .. } => 1,
            Self::RatesAt { targets, .. } => targets.len(),
            Self::Cutpoint(_) => 3,
        }
    }

    /// Writes the statistic of `curve` to `out`, whose length is [`Self::output_len`].
    pub fn evaluate(&self, curve: &(impl Curve + ?Sized), out: &mut [f64]) {
        match *self {
            Self::Auc => out[0] = curve.auc(),
            Self::PartialAuc { along, low, high } => out[0] = curve.partial_auc(along, low, high),
            Self::RatesAt { fixed, ref targets } => curve.rates_at(fixed, targets, out),
            Self::Cutpoint(criterion) => {
                let point = curve.cutpoint(criterion);
                out.copy_from_slice(&[point.threshold, point.sensitivity, point.specificity]);
            }
        }
    }
}
