//! Bindings of [`crate::inference::intervals`].

use pyo3::prelude::*;

use super::convert::Slice;
use crate::Result;
use crate::inference::intervals::Points;

/// From `rocwise._curves.empirical_fit.OperatingPoints`.
#[derive(FromPyObject)]
struct PointArrays<'py>(Slice<'py>, Slice<'py>, Slice<'py>, Slice<'py>, Slice<'py>);

impl PointArrays<'_> {
    fn as_points(&self) -> Result<Points<'_>> {
        Points::new([&self.0, &self.1], [&self.2, &self.3], &self.4)
    }
}

#[pyo3::pymodule]
pub mod intervals {
    use numpy::IntoPyArray;
    use pyo3::prelude::*;

    use super::PointArrays;
    use crate::Error;
    use crate::bindings::convert::{Array, PyRankedSample};
    use crate::bindings::runtime::run_without_gil;
    use crate::inference::intervals::EffectiveSizes;
    use crate::numeric::sums;
    use crate::statistic::Statistic;

    #[pyfunction]
    fn compute_simultaneous_z(n_negative: f64, n_positive: f64, confidence_level: f64) -> f64 {
        crate::inference::intervals::compute_simultaneous_z(
            [n_negative, n_positive],
            confidence_level,
        )
    }

    /// The effective sizes of both classes at each point, and the correlations of their rates.
    #[pyfunction]
    fn compute_effective_sizes<'py>(
        py: Python<'py>,
        ranked: PyRankedSample<'_>,
    ) -> PyResult<[Array<'py>; 3]> {
        let sample = ranked.as_sample();
        let EffectiveSizes { sizes: [n0, n1], correlations } = match ranked.get_rows()? {
            None => EffectiveSizes {
                sizes: [sample.negative, sample.positive].map(|counts| vec![sums::sum(counts)]),
                correlations: vec![0.0],
            },
            Some((design, score_indices)) => run_without_gil(py, 50 * score_indices.len(), || {
                EffectiveSizes::new(&design, score_indices, sample.values.len())
            })?,
        };
        Ok([n0, n1, correlations].map(|values| values.into_pyarray(py)))
    }

    #[pyfunction]
    fn compute_rate_intervals<'py>(
        py: Python<'py>,
        points: PointArrays<'_>,
        statistic: Statistic,
        z: f64,
    ) -> PyResult<(Array<'py>, Array<'py>)> {
        let Statistic::RatesAt { fixed, targets } = statistic else {
            return Err(Error::Precondition("statistic must be RatesAt").into());
        };
        let points = points.as_points()?;
        let [lows, highs] = run_without_gil(py, 1000 * targets.len(), || {
            points.compute_rate_bounds(fixed, &targets, z)
        })?;
        Ok((lows.into_pyarray(py), highs.into_pyarray(py)))
    }

    /// The bounds and the standard error.
    #[pyfunction]
    #[pyo3(signature = (ranked, points, statistic, z, variance=None))]
    fn compute_partial_auc_interval(
        py: Python<'_>,
        ranked: PyRankedSample<'_>,
        points: PointArrays<'_>,
        statistic: Statistic,
        z: f64,
        variance: Option<f64>,
    ) -> PyResult<[f64; 3]> {
        let Statistic::PartialAuc { along, low, high } = statistic else {
            return Err(Error::Precondition("statistic must be PartialAuc").into());
        };
        let (points, sample, rows) = (points.as_points()?, ranked.as_sample(), ranked.get_rows()?);
        run_without_gil(py, 10 * sample.values.len(), || {
            points.compute_partial_auc_bounds((along, low, high), sample, rows, (z, variance))
        })
    }

    /// The first and last plausible point, and the bounds of sensitivity, specificity and J.
    #[pyfunction]
    fn compute_cutpoint_intervals(
        py: Python<'_>,
        points: PointArrays<'_>,
        statistic: Statistic,
        chosen: usize,
        z: f64,
    ) -> PyResult<([usize; 2], [[f64; 2]; 3])> {
        let Statistic::Cutpoint(criterion) = statistic else {
            return Err(Error::Precondition("statistic must be a cut-point").into());
        };
        let (cost, points) = (20 * points.0.len(), points.as_points()?);
        let bounds =
            run_without_gil(py, cost, || points.compute_cutpoint_bounds(criterion, chosen, z))?;
        Ok((bounds.points, [bounds.sensitivity, bounds.specificity, bounds.youden]))
    }
}
