//! Bindings of the paired comparisons in [`crate::inference`].

#[pyo3::pymodule]
pub mod compare {
    use numpy::PyArray2;
    use pyo3::prelude::*;

    use crate::bindings::convert::{PyDesign, PyRankedSample, PyResampling, ScoreArray};
    use crate::bindings::inference::{
        PyCovariance, PyUnitCounts, convert_covariance, convert_units,
    };
    use crate::bindings::runtime::{run_interruptible, run_with_progress, run_without_gil};
    use crate::data::{Design, SamplingUnits};
    use crate::estimators::empirical::EmpiricalEstimator;
    use crate::inference::bootstrap::{Marker, bootstrap_markers};
    use crate::inference::covariance::{Covariance, VarianceMethod};
    use crate::inference::permutation::Venkatraman;
    use crate::rank::{Direction, LabeledScores};
    use crate::statistic::Statistic;
    use crate::{Error, Result};

    #[pyfunction]
    fn count_sampling_units(py: Python<'_>, design: PyDesign<'_>) -> PyResult<PyUnitCounts> {
        let design = design.as_design()?;
        run_without_gil(py, design.positive.len(), || {
            convert_units(&SamplingUnits::new(design).independent())
        })
    }

    /// Each AUC with its variance and effective class sizes, the matrix of variances, and the
    /// units.
    #[pyfunction]
    fn compute_auc_covariance<'py>(
        py: Python<'py>,
        design: PyDesign<'_>,
        markers: Vec<(ScoreArray<'_>, Direction)>,
        jackknife: bool,
    ) -> PyResult<PyCovariance<'py>> {
        let design = design.as_design()?;
        let markers = (markers.iter())
            .map(|(scores, direction)| {
                LabeledScores::new(design.positive, scores.scores(), *direction)
            })
            .collect::<Result<Vec<_>>>()?;
        let method = if jackknife { VarianceMethod::Jackknife } else { VarianceMethod::DeLong };
        let covariance =
            run_interruptible(py, || Covariance::from_markers(design, &markers, method))?;
        Ok(convert_covariance(py, covariance))
    }

    fn get_paired_markers<'a>(
        pair: &'a [PyRankedSample<'_>; 2],
    ) -> Result<(Design<'a>, [Marker<'a>; 2])> {
        match (pair[0].get_rows()?, pair[1].get_rows()?) {
            (Some((design, first)), Some((_, second))) if first.len() == second.len() => {
                let marker = |index: usize, score_indices| Marker {
                    sample: pair[index].as_sample(),
                    score_indices,
                };
                Ok((design, [marker(0, first), marker(1, second)]))
            }
            _ => Err(Error::Precondition("both markers must keep the same rows")),
        }
    }

    /// The statistic of both empirical curves, with a row for each resample of their subjects.
    #[pyfunction]
    fn bootstrap<'py>(
        py: Python<'py>,
        pair: [PyRankedSample<'py>; 2],
        statistic: Statistic,
        resampling: PyResampling,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let ((design, markers), config) = (get_paired_markers(&pair)?, resampling.to_config());
        let replicates = run_with_progress(py, &resampling, || {
            bootstrap_markers(design, &markers, &EmpiricalEstimator, &statistic, config)
        })?;
        resampling.reshape_replicates(py, replicates)
    }

    /// The statistic, and the number of permutations that reach it.
    #[pyfunction]
    fn run_venkatraman_test(
        py: Python<'_>,
        pair: [PyRankedSample<'_>; 2],
        resampling: PyResampling,
    ) -> PyResult<(f64, usize)> {
        let ((design, markers), config) = (get_paired_markers(&pair)?, resampling.to_config());
        run_with_progress(py, &resampling, || {
            let test = Venkatraman::new(design, markers.map(|marker| marker.score_indices))?;
            let excesses = test.compute_excesses(config)?;
            Ok((test.compute_statistic(), excesses.iter().filter(|&&excess| excess >= 0.0).count()))
        })
    }
}
