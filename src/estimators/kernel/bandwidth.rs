//! Bandwidths for a distribution function.
//!
//! Each rule estimates the minimiser of the integrated squared error,
//! `h^3 = rho / (n mu2^2 roughness)`, and differs only in how it gets the roughness.

use std::f64::consts::PI;

use super::polynomial::sum_at_values;
use super::{GaussianSums, Kernel};
use crate::estimators::smooth::ClassSample;
use crate::numeric::normal;

/// A standard deviation above this multiple of the robust scale is attributed to outliers.
const MAX_SD_RATIO: f64 = 5.0;
/// The normal reference is nearly the largest optimal bandwidth of any density, so a plug-in
/// estimate above this multiple of it is discarded.
const MAX_BANDWIDTH_RATIO: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BandwidthRule {
    PolanskyBaker,
    AltmanLeger,
    NormalReference,
}

impl BandwidthRule {
    pub fn select_bandwidth(self, class_sample: &ClassSample, kernel: Kernel) -> f64 {
        // `roughness` is in units of `scale`, so that no power of the marker's units can overflow.
        let optimum = |scale: f64, roughness: f64| {
            scale
                * (kernel.variance_reduction()
                    / (class_sample.size * kernel.variance().powi(2) * roughness))
                    .cbrt()
        };
        let normal_reference = |scale| optimum(scale, 0.25 / PI.sqrt());
        let sd = class_sample.mean_and_sd().1;
        let scale = sd.min(estimate_robust_scale(class_sample));
        let (pilot_scale, plug_in) = match self {
            Self::NormalReference => return normal_reference(scale),
            Self::PolanskyBaker => {
                (sd, optimum(scale, estimate_two_stage_roughness(class_sample, scale)))
            }
            Self::AltmanLeger => {
                let scale = if sd > MAX_SD_RATIO * scale { scale } else { sd };
                let pilot = scale * class_sample.size.powf(-0.3);
                (scale, optimum(pilot, estimate_weighted_roughness(class_sample, kernel, pilot)))
            }
        };
        let is_valid =
            plug_in > 0.0 && plug_in <= MAX_BANDWIDTH_RATIO * normal_reference(pilot_scale);
        if is_valid { plug_in } else { normal_reference(scale) }
    }
}

/// `IQR / 1.349`. If ties make that zero, the tail probability is halved until the central range is
/// positive, and that range is divided by its standard normal value.
pub fn estimate_robust_scale(class_sample: &ClassSample) -> f64 {
    let (mut tail, mut normal_range) = (0.25, normal::IQR);
    loop {
        let range = class_sample.quantile(1.0 - tail) - class_sample.quantile(tail);
        if range > 0.0 || tail * class_sample.size < 0.5 {
            return range / normal_range;
        }
        tail *= 0.5;
        normal_range = -2.0 * normal::quantile(tail);
    }
}

/// `-psi_2`, the integral of the squared derivative of the density (Polansky & Baker 2000).
fn estimate_two_stage_roughness(class_sample: &ClassSample, scale: f64) -> f64 {
    let n = class_sample.size;
    let mut psi = -15.0 / (16.0 * PI.sqrt());
    for (r, at_zero) in [(4, 3.0 * normal::PDF_AT_ZERO), (2, -normal::PDF_AT_ZERO)] {
        let pilot = (2.0 * at_zero / (-n * psi)).powf(1.0 / f64::from(r + 3));
        let sums = GaussianSums::new(&class_sample.values, &class_sample.counts, pilot * scale);
        psi = sums.pair_sum(r as usize + 1, &sums) / (n * n * pilot.powi(r + 1));
    }
    -psi
}

/// `D3 / D2` of Altman & Léger (1995), in units of the pilot bandwidth.
fn estimate_weighted_roughness(class_sample: &ClassSample, kernel: Kernel, pilot: f64) -> f64 {
    let ClassSample { values, counts, size: n } = class_sample;
    let (kernel_at_zero, [densities, derivatives]) =
        match (kernel.polynomial(1), kernel.polynomial(2)) {
            (Some(density), Some(derivative)) => {
                (density[0], sum_at_values(values, counts, pilot, [density, derivative]))
            }
            _ => {
                let sums = GaussianSums::new(values, counts, pilot);
                (normal::PDF_AT_ZERO, [1, 2].map(|order| sums.sum_at_points(order, values)))
            }
        };
    let leave_one_out_sum: f64 =
        densities.iter().zip(counts).map(|(sum, count)| count * (sum - kernel_at_zero)).sum();
    let squares: f64 = derivatives.iter().zip(counts).map(|(sum, count)| count * sum * sum).sum();
    (squares / n.powi(3)) / (leave_one_out_sum / (n * (n - 1.0)))
}
