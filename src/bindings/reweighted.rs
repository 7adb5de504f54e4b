//! Bindings of [`crate::estimators::reweighted`] and of the models of its weights.

#[pyo3::pymodule]
pub mod reweighted {
    use numpy::{IntoPyArray, PyArray2};
    use pyo3::prelude::*;

    use crate::bindings::convert::{Array, PyDesign, PyRankedSample, PyResampling, Slice};
    use crate::bindings::runtime::{run_with_progress, run_without_gil};
    use crate::data::{Design, RankedSample};
    use crate::estimators::reweighted::{self, ClassPair, Derivatives};
    use crate::estimators::survival::CensoringWeights;
    use crate::estimators::verification::{CellWeights, LogisticWeights, Method};
    use crate::regression::DesignMatrix;
    use crate::runtime::memory;
    use crate::statistic::Statistic;
    use crate::{Error, Result};

    /// A fitted model. Each method takes the design that it was fitted to.
    #[pyclass(frozen, module = "rocwise._core.reweighted")]
    struct WeightModel(Box<dyn reweighted::WeightModel>);

    impl WeightModel {
        fn check_rows<'a>(&self, design: &'a PyDesign<'_>, indices: &[u32]) -> Result<Design<'a>> {
            let (design, row_count) = (design.as_design()?, self.0.get_class_weights().len());
            Error::check_length("design", design.positive.len(), row_count)?;
            Error::check_length("score_indices", indices.len(), row_count)?;
            Ok(design)
        }

        fn count(&self, design: &Design<'_>, ranks: (&[u32], usize)) -> [Vec<f64>; 2] {
            let get_weight = |row| design.count(row) * design.weight(row);
            reweighted::count_by_score(self.0.get_class_weights(), get_weight, ranks)
        }

        /// Calls `compute` with the derivatives of the AUC or of a partial AUC.
        fn apply_to_area<T: Send>(
            &self,
            py: Python<'_>,
            (design, score_indices): (&PyDesign<'_>, &[u32]),
            (sample, statistic): (RankedSample<'_>, &Statistic),
            compute: fn(&dyn reweighted::WeightModel, &Design<'_>, Derivatives<'_>) -> T,
        ) -> PyResult<T> {
            let design = self.check_rows(design, score_indices)?;
            Ok(run_without_gil(py, 20 * score_indices.len(), || {
                let by_score = &reweighted::differentiate_area(sample, statistic)?;
                Result::Ok(compute(&*self.0, &design, Derivatives { by_score, score_indices }))
            })??)
        }
    }

    #[pymethods]
    impl WeightModel {
        fn count_by_score<'py>(
            &self,
            py: Python<'py>,
            design: PyDesign<'_>,
            score_indices: Slice<'_, u32>,
            score_count: usize,
        ) -> PyResult<([Array<'py>; 2], [Array<'py, u32>; 2])> {
            let (design, indices) = (self.check_rows(&design, &score_indices)?, &*score_indices);
            let (totals, new_indices) = run_without_gil(py, 10 * indices.len(), || {
                let mut totals = self.count(&design, (indices, score_count));
                let new_indices = reweighted::remove_empty_scores(&mut totals, indices);
                (totals, new_indices)
            })?;
            Ok((totals.map(|v| v.into_pyarray(py)), new_indices.map(|v| v.into_pyarray(py))))
        }

        fn compute_area_influence<'py>(
            &self,
            py: Python<'py>,
            design: PyDesign<'_>,
            score_indices: Slice<'_, u32>,
            ranked: PyRankedSample<'_>,
            statistic: Statistic,
        ) -> PyResult<Array<'py>> {
            let area = (ranked.as_sample(), &statistic);
            let compute = reweighted::compute_influence;
            Ok(self.apply_to_area(py, (&design, &score_indices), area, compute)?.into_pyarray(py))
        }

        fn measure_large_weights(
            &self,
            py: Python<'_>,
            design: PyDesign<'_>,
            score_indices: Slice<'_, u32>,
            ranked: PyRankedSample<'_>,
            statistic: Statistic,
        ) -> PyResult<[f64; 2]> {
            let area = (ranked.as_sample(), &statistic);
            self.apply_to_area(
                py,
                (&design, &score_indices),
                area,
                reweighted::measure_large_weights,
            )
        }

        fn compute_influence<'py>(
            &self,
            py: Python<'py>,
            design: PyDesign<'_>,
            score_indices: Slice<'_, u32>,
            derivatives: Vec<ClassPair>,
        ) -> PyResult<Array<'py>> {
            let (design, indices) = (self.check_rows(&design, &score_indices)?, &*score_indices);
            let influences = run_without_gil(py, 20 * indices.len(), || {
                let derivatives = Derivatives { by_score: &derivatives, score_indices: indices };
                reweighted::compute_influence(&*self.0, &design, derivatives)
            })?;
            Ok(influences.into_pyarray(py))
        }

        fn compute_inverse_probabilities<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
            let row_count = self.0.get_class_weights().len();
            let weights = run_without_gil(py, row_count, || {
                reweighted::map_rows(row_count, |row| self.0.get_inverse_probability(row))
            })?;
            Ok(weights.into_pyarray(py))
        }

        fn bootstrap<'py>(
            &self,
            design: PyDesign<'_>,
            score_indices: Slice<'_, u32>,
            values: Slice<'_>,
            statistic: Statistic,
            resampling: PyResampling,
            py: Python<'py>,
        ) -> PyResult<Bound<'py, PyArray2<f64>>> {
            let design = self.check_rows(&design, &score_indices)?;
            let (ranks, config) = ((&*values, &*score_indices), resampling.to_config());
            let replicates = run_with_progress(py, &resampling, || {
                reweighted::bootstrap_reweighted(&*self.0, design, ranks, &statistic, config)
            })?;
            resampling.reshape_replicates(py, replicates)
        }
    }

    #[pyfunction]
    fn fit_censoring_weights(
        py: Python<'_>,
        design: PyDesign<'_>,
        time_indices: Slice<'_, u32>,
        status: Slice<'_, u8>,
        horizon_index: usize,
        includes_competing: bool,
    ) -> PyResult<WeightModel> {
        let (design, rows) = (design.as_design()?, (&*time_indices, &*status));
        Error::check_length("time_indices", rows.0.len(), design.positive.len())?;
        Error::check_length("status", rows.1.len(), design.positive.len())?;
        run_without_gil(py, 10 * rows.0.len(), || {
            let model = CensoringWeights::new(&design, rows, horizon_index, includes_competing);
            WeightModel(Box::new(model))
        })
    }

    #[pyfunction]
    fn fit_cell_weights(
        py: Python<'_>,
        design: PyDesign<'_>,
        is_verified: Slice<'_, bool>,
        cells: Slice<'_, u32>,
        cell_count: usize,
    ) -> PyResult<(WeightModel, f64)> {
        let (design, is_verified, cells) = (design.as_design()?, is_verified.bytes(), &*cells);
        Error::check_length("is_verified", is_verified.len(), design.positive.len())?;
        Error::check_length("cells", cells.len(), design.positive.len())?;
        let model = run_without_gil(py, 10 * cells.len(), || {
            CellWeights::new(&design, is_verified, (cells, cell_count))
        })?;
        let min_probability = model.get_min_probability();
        Ok((WeightModel(Box::new(model)), min_probability))
    }

    #[pyfunction]
    fn fit_logistic_weights(
        py: Python<'_>,
        design: PyDesign<'_>,
        is_verified: Slice<'_, bool>,
        predictors: Vec<Slice<'_>>,
        method: &str,
    ) -> PyResult<Option<(WeightModel, f64)>> {
        let method = match method {
            "fi" => Method::FullImputation,
            "msi" => Method::MeanScoreImputation,
            "ipw" => Method::InverseProbability,
            "spe" => Method::SemiparametricEfficient,
            _ => return Err(Error::UnknownName { kind: "method", name: method.into() }.into()),
        };
        let (design, is_verified) = (design.as_design()?, is_verified.bytes());
        Error::check_length("is_verified", is_verified.len(), design.positive.len())?;
        let predictors: Vec<&[f64]> = predictors.iter().map(|column| &**column).collect();
        DesignMatrix::new(predictors.clone(), is_verified.len())?;
        run_without_gil(py, 200 * is_verified.len(), || {
            let model = LogisticWeights::new(&design, is_verified, &predictors, method).ok()?;
            let min_probability =
                if model.has_unverifiable_rows() { 0.0 } else { model.get_min_probability() };
            Some((WeightModel(Box::new(model)), min_probability))
        })
    }

    #[pyfunction]
    fn remove_negative_weights<'py>(py: Python<'py>, weights: Slice<'_>) -> PyResult<Array<'py>> {
        let weights = &*weights;
        let result = run_without_gil(py, 5 * weights.len(), || {
            let mut result = memory::copy_slice(weights);
            reweighted::remove_negative_weights(&mut result);
            result
        })?;
        Ok(result.into_pyarray(py))
    }
}
