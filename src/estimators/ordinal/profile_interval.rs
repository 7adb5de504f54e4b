//! Profile-likelihood intervals for the proper model.
//!
//! Its rates are strongly nonlinear in a and b, and its fits often lie on the bound `a = 0`, so the
//! delta method undercovers in small samples. An interval here is the range of a statistic over the
//! curves whose deviance from the fit is at most `z^2`. The profile over the shape is exact on a
//! grid; at each shape the likelihood is approximated as normal in the strength.

use super::fit::Fit;
use super::profile::{self, InitialValues};
use super::proper::ProperBinormal;
use super::search::{self, MAX_UNPOOLED_RUNS, Objective};
use crate::Result;
use crate::estimators::ModelError;
use crate::runtime::{check_interrupt, memory};
use crate::statistic::Statistic;

/// The maximum of the likelihood at one shape.
#[derive(Clone, Copy)]
struct ProfilePoint {
    shape: f64,
    strength: f64,
    strength_se: f64,
    /// The square root of the deviance.
    root_deviance: f64,
}

impl ProfilePoint {
    /// The linear interpolation between `self` and `other` at `root_deviance`, if they bracket it.
    fn interpolate(self, other: Self, root_deviance: f64) -> Option<Self> {
        let fraction =
            (root_deviance - self.root_deviance) / (other.root_deviance - self.root_deviance);
        let lerp = |from: f64, to: f64| from + fraction * (to - from);
        (0.0..=1.0).contains(&fraction).then(|| Self {
            shape: lerp(self.shape, other.shape),
            strength: lerp(self.strength, other.strength),
            strength_se: lerp(self.strength_se, other.strength_se),
            root_deviance,
        })
    }

    /// The (a, b) of the two curves of this shape whose deviance is `z^2`.
    fn confidence_limits(self, z: f64) -> [[f64; 2]; 2] {
        let margin = (z * z - self.root_deviance.powi(2)).sqrt() * self.strength_se;
        [self.strength - margin, self.strength + margin].map(|strength| {
            let curve =
                profile::from_polar(&[self.shape, strength.min(0.999 / self.shape.abs()).max(0.0)]);
            [curve[0], curve[1]]
        })
    }
}

impl Fit {
    /// Whether [`Self::compute_profile_interval`] applies.
    pub fn has_profile(&self) -> bool {
        self.estimator.proper && self.table.category_count() <= MAX_UNPOOLED_RUNS
    }

    /// The minimum and maximum of a statistic over the curves whose deviance is at most `z^2`.
    ///
    /// # Errors
    /// Unless the fit [has a profile](Self::has_profile).
    pub fn compute_profile_interval(&self, statistic: &Statistic, z: f64) -> Result<[Vec<f64>; 2]> {
        if !self.estimator.proper {
            return Err(ModelError::ProfileOfConventionalModel.into());
        }
        if !self.has_profile() {
            let run_count = self.table.category_count();
            return Err(
                ModelError::TooManyRunsToProfile { run_count, limit: MAX_UNPOOLED_RUNS }.into()
            );
        }
        let mut points = self.compute_profile(z);
        let crossings = points
            .array_windows()
            .flat_map(|&[left, right]| [0.9 * z, z].map(|target| left.interpolate(right, target)));
        points.extend(crossings.flatten().collect::<Vec<_>>());
        let limit_curves = points
            .iter()
            .filter(|point| point.root_deviance <= z)
            .flat_map(|point| point.confidence_limits(z));

        let mut range = [f64::INFINITY, f64::NEG_INFINITY]
            .map(|bound| memory::allocate_filled(bound, statistic.output_len()));
        let mut values = memory::allocate_zeroed(statistic.output_len());
        for [a, b] in limit_curves.chain([[self.parameters[0], self.parameters[1]]]) {
            check_interrupt();
            statistic.evaluate(&ProperBinormal::new(a, b), &mut values);
            for (i, &value) in values.iter().enumerate() {
                (range[0][i], range[1][i]) = (range[0][i].min(value), range[1][i].max(value));
            }
        }
        Ok(range)
    }

    /// The profile on a uniform grid of all shapes, and on a finer grid around the fitted shape.
    fn compute_profile(&self, z: f64) -> Vec<ProfilePoint> {
        let initial_values = InitialValues::new(&self.table);
        let chance = search::fit_chance_line(&self.table).log_likelihood;
        let mut objective = Objective::new(&self.table);
        let mut profile_at = |shape: f64| {
            let result = objective.maximize_strength(initial_values.for_shape(shape));
            let information = objective.curve_information();
            // The strength is constrained to be nonnegative; zero is the chance line.
            let strength = result.parameters[1].max(0.0);
            let log_likelihood = if strength > 0.0 { result.log_likelihood } else { chance };
            let point = ProfilePoint {
                shape,
                strength,
                strength_se: information.m22.abs().sqrt().recip(),
                root_deviance: (2.0 * (self.log_likelihood - log_likelihood)).max(0.0).sqrt(),
            };
            let shape_se = (information.m22 / information.determinant()).sqrt();
            ((result.converged || strength == 0.0).then_some(point), shape_se)
        };
        // The chance line has every shape.
        let fitted_shape =
            Some(profile::to_polar(&self.parameters[..2])[0]).filter(|shape| shape.is_finite());
        let (fitted_shape, mut points) = (fitted_shape.unwrap_or(0.0), Vec::new());
        let spacing = f64::min(z * profile_at(fitted_shape).1 / 3.0, 0.07);
        let fine_grid = (-4..=4)
            .map(|k| fitted_shape + f64::from(k) * spacing)
            .filter(|shape| shape.abs() <= 1.0);
        for shape in fine_grid.chain((-8..=8).map(|k| f64::from(k) / 8.0)) {
            points.extend(profile_at(shape).0);
        }
        points.sort_by(|p, q| p.shape.total_cmp(&q.shape));
        points
    }
}
