//! Bindings of [`crate::rank`] and [`crate::data::scan`].

#[pyo3::pymodule]
pub mod rank {
    use numpy::{IntoPyArray, PyUntypedArray};
    use pyo3::prelude::*;

    use crate::Result;
    use crate::bindings::convert::{Array, PyDesign, ScoreArray, Slice};
    use crate::bindings::runtime::run_without_gil;
    use crate::data::scan;
    use crate::rank::{self, Coding, Direction, LabeledScores, Ranking, ScoreCounts};
    use crate::runtime::{memory, parallel};

    #[pymodule_export]
    const MAX_ROWS: usize = rank::MAX_ROWS;

    /// The AUC of two clean NumPy arrays; `None` for anything that needs the full input layer.
    #[pyfunction]
    fn try_auc_fast_path(
        labels: &Bound<'_, PyAny>,
        scores: &Bound<'_, PyAny>,
        direction: Direction,
    ) -> PyResult<Option<f64>> {
        // The buffer of a subclass, such as a masked array, may not be its data.
        let is_exact_array =
            |array: &Bound<'_, PyAny>| array.is_exact_instance_of::<PyUntypedArray>();
        let array =
            ScoreArray::borrow(scores).filter(|_| is_exact_array(scores) && is_exact_array(labels));
        let Some(array) = array else { return Ok(None) };
        let (py, scores) = (labels.py(), array.scores());
        let try_auc = |positive: &[u8]| {
            rank::compute_auc(LabeledScores::new(positive, scores, direction).ok()?, None).ok()
        };
        let auc = if let Some(labels) = Slice::<bool>::borrow(labels) {
            let positive = labels.bytes();
            run_without_gil(py, scores.len(), || try_auc(positive))?
        } else if let Some(array) = ScoreArray::borrow(labels) {
            let labels = array.scores();
            run_without_gil(py, scores.len(), || try_auc(&scan::parse_binary_labels(labels)?))?
        } else {
            None
        };
        Ok(auc.filter(|auc| !auc.is_nan()))
    }

    #[pyfunction]
    fn compute_auc(
        py: Python<'_>,
        design: PyDesign<'_>,
        scores: ScoreArray<'_>,
        direction: Direction,
    ) -> PyResult<f64> {
        let design = design.as_design()?;
        let rows = LabeledScores::new(design.positive, scores.scores(), direction)?;
        Ok(run_without_gil(py, design.positive.len(), || {
            rank::compute_auc(rows, design.compute_row_weights().as_deref())
        })??)
    }

    type PyScoreCounts<'py> =
        (Array<'py>, Array<'py>, Array<'py>, Option<Array<'py, u32>>, Option<Array<'py, i64>>);

    /// The oriented unique scores, the weight of each class at each, each row's score index if
    /// `keep_rows`, and the keys if the scores are integers too large for floats to separate.
    #[pyfunction]
    fn count_by_score<'py>(
        py: Python<'py>,
        design: PyDesign<'_>,
        scores: ScoreArray<'_>,
        direction: Direction,
        keep_rows: bool,
    ) -> PyResult<PyScoreCounts<'py>> {
        let (design, coding) = (design.as_design()?, scores.scores().coding());
        let rows = LabeledScores::new(design.positive, scores.scores(), direction)?;
        let (counts, score_indices, exact_keys) =
            run_without_gil(py, design.positive.len(), || {
                let weights = design.compute_row_weights();
                let (mut counts, score_indices) = if keep_rows {
                    let Ranking { counts, score_indices } = Ranking::new(rows, weights.as_deref())?;
                    (counts, Some(score_indices))
                } else {
                    (ScoreCounts::new(rows, weights.as_deref())?, None)
                };
                let is_huge =
                    |key: &i64| coding.value(*key, direction).abs() >= (1u64 << 52) as f64;
                let ends = [counts.keys.first(), counts.keys.last()];
                let exact_keys = coding != Coding::Float && ends.into_iter().flatten().any(is_huge);
                let exact_keys = exact_keys.then(|| memory::copy_slice(&counts.keys));
                let cost = counts.keys.len();
                parallel::map(counts.keys.chunks_mut(1 << 16), cost, |keys| {
                    for key in keys {
                        *key = coding.value(*key, direction).to_bits() as i64;
                    }
                });
                Result::Ok((counts, score_indices, exact_keys))
            })??;
        Ok((
            bytemuck::cast_vec::<i64, f64>(counts.keys).into_pyarray(py),
            counts.negative.into_pyarray(py),
            counts.positive.into_pyarray(py),
            score_indices.map(|score_indices| score_indices.into_pyarray(py)),
            exact_keys.map(|keys| keys.into_pyarray(py)),
        ))
    }

    #[pyfunction]
    fn parse_binary_labels<'py>(
        py: Python<'py>,
        labels: ScoreArray<'_>,
    ) -> PyResult<Option<Array<'py, u8>>> {
        let labels = labels.scores();
        let positive = run_without_gil(py, labels.len(), || scan::parse_binary_labels(labels))?;
        Ok(positive.map(|positive| positive.into_pyarray(py)))
    }

    #[pyfunction]
    fn encode_dense<'py>(
        py: Python<'py>,
        values: ScoreArray<'_>,
    ) -> PyResult<(Array<'py, u32>, Array<'py, u32>)> {
        let values = values.scores();
        let (codes, example_rows) =
            run_without_gil(py, values.len(), || rank::encode_dense(values))??;
        Ok((codes.into_pyarray(py), example_rows.into_pyarray(py)))
    }

    #[pyfunction]
    fn has_nan(py: Python<'_>, values: ScoreArray<'_>) -> PyResult<bool> {
        let values = values.scores();
        run_without_gil(py, values.len(), || scan::has_nan(values))
    }

    #[pyfunction]
    fn scan_weights(
        py: Python<'_>,
        values: Slice<'_>,
        check_integers: bool,
    ) -> PyResult<(f64, f64, bool)> {
        let values = &*values;
        run_without_gil(py, values.len(), || scan::scan_weights(values, check_integers))
    }
}
