//! Bindings of [`crate::distributed`].

#[pyo3::pymodule]
pub mod distributed {
    use numpy::IntoPyArray;
    use pyo3::prelude::*;

    use crate::bindings::batch::PyBatch;
    use crate::bindings::convert::{Array, Slice};
    use crate::distributed::{self, RangeSummary};
    use crate::rank::{PairCounts, ScoreCounts};
    use crate::runtime::memory;

    /// The numbers of a [`RangeSummary`] in an array: two class weights, two pair weights and two
    /// sums of squared deviations.
    #[pymodule_export]
    const SUMMARY_LEN: usize = 6;

    /// The unique keys, ascending, and the negative and the positive weight at each.
    #[pyfunction]
    fn count_by_key<'py>(
        py: Python<'py>,
        batch: PyBatch<'_>,
    ) -> PyResult<(Array<'py, i64>, Array<'py>, Array<'py>)> {
        let ScoreCounts { keys, negative, positive } = batch.process_counts(py, |counts| counts)?;
        Ok((keys.into_pyarray(py), negative.into_pyarray(py), positive.into_pyarray(py)))
    }

    /// The indices and the flattened summaries of the ranges that have rows. The scores are keys.
    #[pyfunction]
    fn summarize_ranges<'py>(
        py: Python<'py>,
        batch: PyBatch<'_>,
        splitters: Slice<'_, i64>,
    ) -> PyResult<(Array<'py, usize>, Array<'py>)> {
        let splitters = &*splitters;
        let (indices, summaries) = batch.process_counts(py, |counts| {
            let ranges = distributed::summarize_ranges(&counts, splitters);
            let summaries = ranges.iter().map(|(_, summary)| -> [f64; SUMMARY_LEN] {
                let PairCounts { negative, positive, concordant, discordant } = summary.pairs;
                let [negative_squares, positive_squares] = summary.squared_deviations;
                [negative, positive, concordant, discordant, negative_squares, positive_squares]
            });
            (memory::collect(ranges.iter().map(|&(index, _)| index)), memory::collect(summaries))
        })?;
        Ok((indices.into_pyarray(py), summaries.into_flattened().into_pyarray(py)))
    }

    /// For the summaries of ascending ranges: the weights of the negatives, the positives, the
    /// concordant pairs and the discordant pairs, and DeLong's variance.
    #[pyfunction]
    fn concatenate_ranges(summaries: Slice<'_>) -> (f64, f64, f64, f64, f64) {
        let summaries = summaries.as_chunks::<SUMMARY_LEN>().0.iter().map(
            |&[negative, positive, concordant, discordant, squared_deviations @ ..]| RangeSummary {
                pairs: PairCounts { negative, positive, concordant, discordant },
                squared_deviations,
            },
        );
        let total = summaries.fold(RangeSummary::default(), RangeSummary::concatenate);
        let PairCounts { negative, positive, concordant, discordant } = total.pairs;
        (negative, positive, concordant, discordant, total.compute_variance())
    }
}
