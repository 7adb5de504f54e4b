//! Bindings of [`crate::grouped`].

#[pyo3::pymodule]
pub mod grouped {
    use numpy::IntoPyArray;
    use pyo3::prelude::*;

    use crate::bindings::convert::{Array, PyDesign, ScoreArray, Slice};
    use crate::bindings::runtime::{run_interruptible, run_with_gil, run_without_gil};
    use crate::grouped::{self, AucWithVariance, GroupResult, GroupStatistic, MarkerBlock};
    use crate::rank::{Direction, PairCounts};
    use crate::runtime::memory;

    /// From `rocwise._grouped.markers.MarkerBlock`.
    #[derive(FromPyObject)]
    struct PyMarkerBlock<'py> {
        scores: ScoreArray<'py>,
        column_count: usize,
        is_row_major: bool,
        missing: Option<Slice<'py, bool>>,
    }

    /// From `rocwise._grouped.matrix.MarkerMatrix`.
    #[derive(FromPyObject)]
    struct PyMarkerMatrix<'py> {
        design: PyDesign<'py>,
        blocks: Bound<'py, PyAny>,
        is_lower: Slice<'py, bool>,
        group_codes: Option<Slice<'py, u32>>,
        group_count: usize,
    }

    impl PyMarkerMatrix<'_> {
        fn evaluate<S: GroupStatistic>(&self, py: Python<'_>) -> PyResult<Vec<GroupResult<S>>> {
            let mut py_blocks = Vec::<PyMarkerBlock<'_>>::new();
            for block in self.blocks.try_iter()? {
                let block = block?.extract()?;
                run_with_gil(|| memory::push(&mut py_blocks, block))?;
            }
            let blocks = py_blocks.iter().map(|block| MarkerBlock {
                scores: block.scores.scores(),
                column_count: block.column_count,
                is_row_major: block.is_row_major,
                missing: block.missing.as_ref().map(Slice::bytes),
            });
            let blocks = run_with_gil(|| memory::collect(blocks))?;
            let directions = (self.is_lower.bytes().iter())
                .map(|&is_lower| if is_lower == 0 { Direction::Higher } else { Direction::Lower });
            let design = self.design.as_design()?;
            let groups = self.group_codes.as_deref().map(|codes| (codes, self.group_count));
            run_interruptible(py, || {
                grouped::evaluate_markers(&design, groups, &blocks, &memory::collect(directions))
            })
        }
    }

    fn collect_field<'py, T: Sync>(
        py: Python<'py>,
        results: &[T],
        get_field: impl Fn(&T) -> f64 + Send,
    ) -> PyResult<Array<'py>> {
        let collect = || memory::collect(results.iter().map(get_field));
        Ok(run_without_gil(py, results.len(), collect)?.into_pyarray(py))
    }

    /// The AUC and the number of rows dropped, for each marker and within it each group.
    #[pyfunction]
    fn compute_aucs<'py>(
        py: Python<'py>,
        matrix: PyMarkerMatrix<'_>,
    ) -> PyResult<(Array<'py>, Array<'py>)> {
        let results = matrix.evaluate::<PairCounts>(py)?;
        let aucs = collect_field(py, &results, |result| result.statistic.auc())?;
        Ok((aucs, collect_field(py, &results, |result| result.dropped_count as f64)?))
    }

    type NamedArrays<'py> = Vec<(&'static str, Array<'py>)>;

    /// In the same order: the fields of `AucVariance`; then the numbers of negative subjects, of
    /// positive subjects and of rows dropped.
    #[pyfunction]
    fn compute_auc_variances<'py>(
        py: Python<'py>,
        matrix: PyMarkerMatrix<'_>,
    ) -> PyResult<(NamedArrays<'py>, [Array<'py>; 3])> {
        let results = matrix.evaluate::<AucWithVariance>(py)?;
        let collect = |get_field: fn(&AucWithVariance) -> f64| {
            collect_field(py, &results, |result| get_field(&result.statistic))
        };
        let fields = vec![
            ("auc", collect(|estimate| estimate.auc)?),
            ("variance", collect(|estimate| estimate.variance.variance)?),
            ("n_negative", collect(|estimate| estimate.variance.effective_sizes[0])?),
            ("n_positive", collect(|estimate| estimate.variance.effective_sizes[1])?),
            ("acceleration", collect(|estimate| estimate.variance.acceleration)?),
            ("negative_factor", collect(|estimate| estimate.variance.size_factors[0])?),
            ("positive_factor", collect(|estimate| estimate.variance.size_factors[1])?),
            ("df", collect(|estimate| estimate.variance.df)?),
        ];
        let counts = [
            collect(|estimate| estimate.subject_counts[0])?,
            collect(|estimate| estimate.subject_counts[1])?,
            collect_field(py, &results, |result| result.dropped_count as f64)?,
        ];
        Ok((fields, counts))
    }
}
