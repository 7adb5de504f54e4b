//! Newton's method with a line search, for any of the likelihoods.

use crate::runtime::memory;

const MAX_ITERATIONS: usize = 400;
const MAX_STEP_HALVINGS: usize = 40;
const MAX_RELATIVE_STEP: f64 = 0.7;
/// Iteration stops when the Newton decrement, a squared number of standard errors, is below this.
const CONVERGENCE_TOLERANCE: f64 = 1e-10;

/// The log likelihood at a point, and the properties of the Newton step from it.
#[derive(Clone, Copy, Debug)]
pub struct NewtonStep {
    pub log_likelihood: f64,
    /// The score times the full Newton step: twice the increase of the quadratic approximation.
    pub decrement: f64,
    /// Whether the information matrix of the free parameters is positive definite.
    pub is_definite: bool,
}

#[derive(Clone, Debug)]
pub struct OptimizeResult {
    pub parameters: Vec<f64>,
    pub log_likelihood: f64,
    pub converged: bool,
}

/// Log likelihoods that differ by less are equal up to rounding error.
pub fn rounding_tolerance(log_likelihood: f64) -> f64 {
    1e-8 + 1e-13 * log_likelihood.abs()
}

/// The step limit for a positive scale parameter, which keeps it positive.
pub fn max_scale_step(scale: f64) -> f64 {
    MAX_RELATIVE_STEP * scale
}

/// The step limit for a location parameter.
pub fn max_location_step(location: f64) -> f64 {
    1.0 + MAX_RELATIVE_STEP * location.abs()
}

/// Shortens `step` so that no entry exceeds its limit.
pub fn clip_step(step: &mut [f64], limit: impl Fn(usize) -> f64) {
    let max_ratio =
        step.iter().enumerate().map(|(i, step)| step.abs() / limit(i)).fold(1.0, f64::max);
    step.iter_mut().for_each(|step| *step /= max_ratio);
}

/// Maximizes from `parameters` until the step is negligible or the line search fails.
///
/// `evaluate` writes an ascent step from a point, which it may first improve, or returns `None` for
/// a point outside the parameter space.
pub fn maximize(
    mut parameters: Vec<f64>,
    mut evaluate: impl FnMut(&mut [f64], &mut [f64]) -> Option<NewtonStep>,
) -> OptimizeResult {
    let [mut step, mut trial, mut next_step] =
        [(); 3].map(|()| memory::allocate_zeroed(parameters.len()));
    let Some(mut current) = evaluate(&mut parameters, &mut step) else {
        return OptimizeResult { parameters, log_likelihood: f64::NEG_INFINITY, converged: false };
    };
    let mut converged = false;
    for _ in 0..MAX_ITERATIONS {
        let tolerance = rounding_tolerance(current.log_likelihood);
        // Near the maximum the increase is below rounding error, so accept a step without one.
        let min_log_likelihood =
            current.log_likelihood - f64::from(current.decrement < 1e3 * tolerance) * tolerance;
        let is_last_step = current.decrement < CONVERGENCE_TOLERANCE.max(1e-9 * tolerance);
        converged = is_last_step && current.is_definite;
        let mut accepted = None;
        for halvings in 0..if is_last_step { 1 } else { MAX_STEP_HALVINGS } {
            let step_size = 0.5f64.powi(halvings as i32);
            for ((trial, from), step) in trial.iter_mut().zip(&parameters).zip(&step) {
                *trial = from + step_size * step;
            }
            accepted = evaluate(&mut trial, &mut next_step)
                .filter(|candidate| candidate.log_likelihood >= min_log_likelihood);
            if accepted.is_some() {
                break;
            }
        }
        let Some(candidate) = accepted else { break };
        current = candidate;
        std::mem::swap(&mut parameters, &mut trial);
        std::mem::swap(&mut step, &mut next_step);
        if is_last_step {
            break;
        }
    }
    OptimizeResult { parameters, log_likelihood: current.log_likelihood, converged }
}
