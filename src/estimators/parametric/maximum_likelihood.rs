//! Binormal and bigamma fits to scores that are censored, or are the means of pooled specimens.

use std::collections::BTreeMap;
use std::sync::Arc;

use nalgebra::{Matrix2, Matrix4, Vector4};

use super::log_likelihood::{CensoredTerm, ClassData};
use super::{
    Bigamma, BigammaEstimator, BinormalEstimator, CommonParameter, Gamma, ModelEstimator,
    PositiveModel, PowerTransform, ScaledBinormal, SharedModel, require_positive_range,
};
use crate::data::RankedSample;
use crate::estimators::ordinal::newton::{self, NewtonStep};
use crate::estimators::smooth::{Class, ClassSample};
use crate::estimators::{Estimator, ModelError, interruptible};
use crate::runtime::memory;
use crate::statistic::Statistic;
use crate::{Error, Result};

/// The limit on a Newton step in a logarithm, and on one in a normal mean in units of its SD.
const MAX_STEP: f64 = 2.0;

/// The model, with its constraint and the orientation of the scores.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// Any transform is the logarithm.
    Normal(BinormalEstimator),
    Gamma(BigammaEstimator),
}

/// Each class's location and log dispersion: the mean and the log SD of the oriented, transformed
/// scores, or the log mean and the log shape of a gamma distribution.
pub struct LikelihoodFit {
    pub parameters: [f64; 4],
    /// The inverse of the observed information. That of a normal mean is in units of its SD.
    pub covariance: Matrix4<f64>,
    pub power: Option<PowerTransform>,
}

/// It holds what is known of each entry of a sample, whose counts resampling then replaces.
pub struct LikelihoodEstimator {
    family: Family,
    /// The scores, or their oriented logarithms, as `(x - origin) / scale`.
    values: Vec<f64>,
    origin: f64,
    scale: f64,
    power: Option<PowerTransform>,
    /// The censored entries, each with whether its oriented score is above its limit.
    censored: Vec<(usize, bool)>,
    pool_sizes: Option<Vec<f64>>,
}

impl LikelihoodEstimator {
    /// `values` are oriented and ascending, and may repeat. `sides` are -1 where the oriented score
    /// is below its value, 1 where it is above, and otherwise 0.
    ///
    /// # Errors
    /// If the lengths differ, or a score is outside the support of the model.
    pub fn new(
        family: Family,
        values: &[f64],
        sides: &[i8],
        pool_sizes: Option<&[f64]>,
    ) -> Result<Self> {
        Error::check_length("sides", sides.len(), values.len())?;
        Error::check_length("pool_sizes", pool_sizes.unwrap_or(values).len(), values.len())?;
        let &[first, .., last] = values else {
            return Err(ModelError::TooFewSubjects { class: Class::Negative }.into());
        };
        let median = values[values.len() / 2];
        let (mut origin, mut scale, mut power) = (0.0, 1.0, None);
        match family {
            Family::Normal(BinormalEstimator { transform: None, .. }) => {
                (origin, scale) = (median, (last - median).max(median - first));
            }
            Family::Normal(BinormalEstimator { sign, .. }) => {
                require_positive_range([first, last], sign, PositiveModel::PowerTransform)?;
                power = Some(PowerTransform { exponent: 0.0, reference: sign * median, sign });
            }
            Family::Gamma(BigammaEstimator { sign, .. }) => {
                require_positive_range([first, last], sign, PositiveModel::Gamma)?;
                scale = median;
            }
        }
        let mut values = memory::copy_slice(values);
        match power {
            Some(PowerTransform { sign, .. }) => {
                super::box_cox::map_in_place(&mut values, |x| sign * (x / median).ln());
            }
            None => values.iter_mut().for_each(|x| *x = (*x - origin) / scale),
        }
        let censored = sides.iter().enumerate().filter(|&(_, &side)| side != 0);
        let censored = memory::collect(censored.map(|(index, &side)| (index, side > 0)));
        let pool_sizes = pool_sizes.map(memory::copy_slice);
        Ok(Self { family, values, origin, scale, power, censored, pool_sizes })
    }

    fn summarize(&self, counts: &[f64], class: Class) -> Result<ClassData> {
        Error::check_length("counts", counts.len(), self.values.len())?;
        let mut specimens = memory::copy_slice(counts);
        let mut terms = Vec::<CensoredTerm>::new();
        for (iteration, &(index, is_above)) in self.censored.iter().enumerate() {
            interruptible::check_iteration(iteration);
            let term = CensoredTerm {
                limit: self.values[index],
                // A negative scale restores the order of the user's scores.
                is_above: is_above == (self.scale > 0.0),
                pool_size: self.pool_sizes.as_ref().map_or(1.0, |sizes| sizes[index]),
                count: std::mem::take(&mut specimens[index]),
            };
            let get_key = |term: &CensoredTerm| (term.limit, term.is_above, term.pool_size);
            match terms.last_mut() {
                Some(last) if get_key(last) == get_key(&term) => last.count += term.count,
                _ if term.count > 0.0 => memory::push(&mut terms, term),
                _ => {}
            }
        }
        let mut pools = BTreeMap::new();
        for (index, &size) in self.pool_sizes.iter().flatten().enumerate() {
            interruptible::check_iteration(index);
            *pools.entry(size.to_bits()).or_insert(0.0) += specimens[index];
            specimens[index] *= size;
        }
        let measured = ClassSample::from_counts(&self.values, &specimens);
        if measured.values.first() == measured.values.last() {
            return Err(ModelError::ConstantScores { class }.into());
        }
        if self.pool_sizes.is_none() {
            pools.insert(1f64.to_bits(), measured.size);
        }
        let pools = memory::collect(pools.into_iter().map(|(bits, n)| (f64::from_bits(bits), n)));
        let is_gamma = matches!(self.family, Family::Gamma(_));
        let mut data = ClassData::new(&measured, pools, terms, is_gamma);
        if !is_gamma && self.censored.is_empty() {
            // The restricted likelihood, which gives the unbiased variance of the plain fit.
            data.degrees_of_freedom -= 1.0;
        }
        Ok(data)
    }

    /// A start that satisfies the constraint, and a basis of the steps that preserve it.
    fn initialize(&self, classes: &[ClassData; 2]) -> ([f64; 4], Matrix4<f64>) {
        let [[m0, d0], [m1, d1]] = classes.each_ref().map(|class| match self.family {
            Family::Normal(_) => class.guess_normal(),
            Family::Gamma(_) => class.guess_gamma(),
        });
        let to_basis =
            |columns: [[f64; 4]; 3]| Matrix4::from([columns[0], columns[1], columns[2], [0.0; 4]]);
        let common_dispersion = to_basis([[1., 0., 0., 0.], [0., 0., 1., 0.], [0., 1., 0., 1.]]);
        match self.family {
            Family::Normal(BinormalEstimator { equal_variance: true, .. }) => {
                ([m0, d0.max(d1), m1, d0.max(d1)], common_dispersion)
            }
            Family::Gamma(BigammaEstimator { common: Some(CommonParameter::Shape), .. }) => {
                ([m0, d0.min(d1), m1, d0.min(d1)], common_dispersion)
            }
            Family::Gamma(BigammaEstimator { common: Some(CommonParameter::Scale), .. }) => {
                let log_scale = (m0 - d0).max(m1 - d1);
                let basis = to_basis([[1., 1., 0., 0.], [0., 0., 1., 1.], [0., 1., 0., 1.]]);
                ([m0, m0 - log_scale, m1, m1 - log_scale], basis)
            }
            _ => ([m0, d0, m1, d1], Matrix4::identity()),
        }
    }

    /// The log-likelihood, and its gradient and information in the coordinates of `basis`.
    fn evaluate_likelihood(
        &self,
        classes: &[ClassData; 2],
        parameters: &[f64],
        basis: &Matrix4<f64>,
    ) -> (f64, Vector4<f64>, Matrix4<f64>) {
        let (mut value, mut gradient, mut hessian) = (0.0, Vector4::zeros(), Matrix4::zeros());
        for (class, i) in classes.iter().zip([0, 2]) {
            let derivatives = match self.family {
                Family::Normal(_) => class.evaluate_normal([parameters[i], parameters[i + 1]]),
                Family::Gamma(_) => class.evaluate_gamma([parameters[i], parameters[i + 1]]),
            };
            let [a, b, c] = derivatives.hessian;
            value += derivatives.value;
            [gradient[i], gradient[i + 1]] = derivatives.gradient;
            hessian.fixed_view_mut::<2, 2>(i, i).copy_from(&Matrix2::new(a, b, b, c));
        }
        let mut information = -(basis.transpose() * hessian * basis);
        if basis[(3, 3)] == 0.0 {
            information[(3, 3)] = 1.0;
        }
        (value, basis.transpose() * gradient, information)
    }

    /// # Errors
    /// If a class has fewer than two distinct measured scores, or the search does not converge.
    pub fn fit(&self, sample: RankedSample<'_>) -> Result<LikelihoodFit> {
        let classes = [
            self.summarize(sample.negative, Class::Negative)?,
            self.summarize(sample.positive, Class::Positive)?,
        ];
        let is_normal = matches!(self.family, Family::Normal(_));
        let get_unit = |parameters: &[f64], i: usize| {
            if is_normal && i.is_multiple_of(2) { parameters[i + 1].exp() } else { 1.0 }
        };
        let (start, basis) = self.initialize(&classes);
        let result = newton::maximize(start.to_vec(), |parameters, step| {
            let (log_likelihood, gradient, information) =
                self.evaluate_likelihood(&classes, parameters, &basis);
            // Marquardt's damping gives an ascent direction where the likelihood is not concave.
            let diagonal = Matrix4::from_diagonal(&information.diagonal().abs());
            let (damping, factor) = [0.0, 1e-2, 0.1, 1.0, 3.0, 10.0, 1e2, 1e4, 1e8]
                .into_iter()
                .find_map(|d| Some((d, (information + d * diagonal).cholesky()?)))?;
            let direction = factor.solve(&gradient);
            let decrement = direction.dot(&gradient);
            step.copy_from_slice((basis * direction).as_slice());
            newton::clip_step(step, |i| MAX_STEP * get_unit(parameters, i));
            let newton_step = NewtonStep { log_likelihood, decrement, is_definite: damping == 0.0 };
            (log_likelihood + decrement).is_finite().then_some(newton_step)
        });
        let information = self.evaluate_likelihood(&classes, &result.parameters, &basis).2;
        let factor = information.cholesky().filter(|_| result.converged);
        let inverse = factor.ok_or(ModelError::LikelihoodNotMaximized)?.inverse();
        let units = Vector4::from_fn(|i, _| get_unit(&result.parameters, i));
        let covariance =
            (basis * inverse * basis.transpose()).component_div(&(units * units.transpose()));
        let log_scale = self.scale.abs().ln();
        let parameters = std::array::from_fn(|i| match (is_normal, i.is_multiple_of(2)) {
            (true, true) => self.origin + self.scale * result.parameters[i],
            (false, false) => result.parameters[i],
            _ => result.parameters[i] + log_scale,
        });
        Ok(LikelihoodFit { parameters, covariance, power: self.power })
    }
}

impl ModelEstimator for LikelihoodEstimator {
    fn fit_model(&self, sample: RankedSample<'_>) -> Result<SharedModel> {
        let LikelihoodFit { parameters: [m0, d0, m1, d1], power, .. } = self.fit(sample)?;
        Ok(match self.family {
            Family::Normal(_) => {
                Arc::new(ScaledBinormal { means: [m0, m1], sds: [d0.exp(), d1.exp()], power })
            }
            Family::Gamma(BigammaEstimator { sign, .. }) => {
                let classes = [Gamma::new(d0.exp(), m0.exp()), Gamma::new(d1.exp(), m1.exp())];
                Arc::new(Bigamma::new(classes, sign))
            }
        })
    }
}

impl Estimator for LikelihoodEstimator {
    fn evaluate(
        &self,
        sample: RankedSample<'_>,
        statistic: &Statistic,
        out: &mut [f64],
    ) -> Result<()> {
        statistic.evaluate(&*self.fit_model(sample)?, out);
        Ok(())
    }
}
