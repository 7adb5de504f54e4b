//! Bindings of [`crate::estimators::multiclass`] and [`crate::estimators::concordance`].

#[pyo3::pymodule]
pub mod discrimination {
    use numpy::IntoPyArray;
    use pyo3::prelude::*;

    use crate::bindings::convert::{Array, PyDesign, ScoreArray, Slice};
    use crate::bindings::runtime::run_interruptible;
    use crate::estimators::concordance::{self, FollowUp};
    use crate::estimators::multiclass::{Average, Classes};
    use crate::rank::Direction;

    /// From `rocwise._data.survival.SurvivalData`.
    #[derive(FromPyObject)]
    struct PySurvivalRows<'py> {
        times: Bound<'py, PyAny>,
        time_indices: Slice<'py, u32>,
        status: Slice<'py, u8>,
        horizon_index: usize,
        controls: String,
    }

    /// Runs `estimate` without the GIL, and returns its value and its influence values.
    fn run_estimator(
        py: Python<'_>,
        estimate: impl FnOnce() -> crate::Result<(f64, Vec<f64>)> + Send,
    ) -> PyResult<(f64, Array<'_>)> {
        let (value, influence) = run_interruptible(py, estimate)?;
        Ok((value, influence.into_pyarray(py)))
    }

    #[pyfunction]
    fn estimate_multiclass_auc<'py>(
        py: Python<'py>,
        design: PyDesign<'_>,
        codes: Slice<'_, u32>,
        columns: Vec<(ScoreArray<'_>, Direction)>,
        is_pairwise: bool,
    ) -> PyResult<(f64, Array<'py>)> {
        let (design, codes) = (design.as_design()?, &*codes);
        let columns: Vec<_> =
            columns.iter().map(|(scores, direction)| (scores.scores(), *direction)).collect();
        let average = if is_pairwise { Average::Pairwise } else { Average::OneVsRest };
        run_estimator(py, || {
            Classes::new(design, codes, columns.len())?.estimate_auc(&columns, average)
        })
    }

    #[pyfunction]
    fn estimate_vus<'py>(
        py: Python<'py>,
        design: PyDesign<'_>,
        codes: Slice<'_, u32>,
        scores: ScoreArray<'_>,
    ) -> PyResult<(f64, Array<'py>)> {
        let (design, codes, scores) = (design.as_design()?, &*codes, scores.scores());
        run_estimator(py, || Classes::new(design, codes, 3)?.estimate_vus(scores))
    }

    #[pyfunction]
    fn estimate_concordance<'py>(
        py: Python<'py>,
        design: PyDesign<'_>,
        outcome: PySurvivalRows<'_>,
        is_uno: bool,
        scores: ScoreArray<'_>,
        direction: Direction,
    ) -> PyResult<(f64, Array<'py>)> {
        let (design, scores) = (design.as_design()?, scores.scores());
        let follow_up = FollowUp {
            time_indices: &outcome.time_indices,
            time_count: outcome.times.len()?,
            status: &outcome.status,
            horizon_index: is_uno.then_some(outcome.horizon_index),
            compares_competing: outcome.controls == "event-free",
        };
        run_estimator(py, || {
            concordance::estimate_concordance(design, follow_up, scores, direction)
        })
    }
}
