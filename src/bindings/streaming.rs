//! Bindings of [`crate::streaming`]. Bins cross the boundary as flat `int64` arrays.

#[pyo3::pymodule]
pub mod streaming {
    use numpy::IntoPyArray;
    use pyo3::prelude::*;

    use crate::Error;
    use crate::bindings::batch::PyBatch;
    use crate::bindings::convert::{Array, ScoreArray, Slice};
    use crate::bindings::runtime::run_without_gil;
    use crate::rank::Direction;
    use crate::runtime::memory;
    use crate::streaming::{self, Bin, BinnedPairs, Grid, Histogram};

    /// The weights of the concordant, the discordant and the unordered pairs.
    type PairWeights = (f64, f64, f64);

    fn to_pair_weights(pairs: BinnedPairs) -> PairWeights {
        (pairs.counts.concordant, pairs.counts.discordant, pairs.unordered)
    }

    fn as_bins(words: &[i64]) -> crate::Result<&[Bin]> {
        bytemuck::try_cast_slice(words).map_err(|_| Error::Precondition("a bin is truncated"))
    }

    /// Order-preserving `int64` keys of `scores`.
    #[pyfunction]
    fn compute_keys<'py>(py: Python<'py>, scores: ScoreArray<'_>) -> PyResult<Array<'py, i64>> {
        let scores = scores.scores();
        let keys = run_without_gil(py, scores.len(), || {
            let mut keys = memory::allocate_zeroed(scores.len());
            scores.keys(Direction::Higher, 0, &mut keys).map(|_| keys)
        })??;
        Ok(keys.into_pyarray(py))
    }

    /// The bins and their grid level, after adding both `other_bins` and `batch` to `bins`.
    #[pyfunction]
    fn merge_bins<'py>(
        py: Python<'py>,
        bins: Slice<'_, i64>,
        other_bins: Slice<'_, i64>,
        batch: PyBatch<'_>,
        grid_level: u32,
        max_bins: usize,
    ) -> PyResult<(Array<'py, i64>, u32)> {
        let (bins, other_bins) = (as_bins(&bins)?, as_bins(&other_bins)?);
        let grid = Grid::new(grid_level, batch.get_coding());
        let mut added = batch.process_counts(py, |counts| Histogram::from_counts(&counts, grid))?;
        let cost = bins.len() + other_bins.len() + added.bins.len();
        let union = run_without_gil(py, cost, move || {
            if !other_bins.is_empty() {
                added = Histogram::from_union(&added.bins, other_bins, grid, max_bins);
            }
            let mut union = Histogram::from_union(bins, &added.bins, added.grid, max_bins);
            union.bins.shrink_to_fit();
            union
        })?;
        Ok((bytemuck::cast_vec(union.bins).into_pyarray(py), union.grid.level()))
    }

    #[pyfunction]
    fn count_pairs(py: Python<'_>, bins: Slice<'_, i64>, scale: f64) -> PyResult<PairWeights> {
        let bins = as_bins(&bins)?;
        run_without_gil(py, bins.len(), || to_pair_weights(BinnedPairs::from_bins(bins, scale)))
    }

    #[pyclass(frozen, module = "rocwise._core.streaming")]
    struct RunningPairs(streaming::RunningPairs);

    #[pymethods]
    impl RunningPairs {
        /// The pairs of `bins` and `batch` together.
        #[new]
        fn new(
            py: Python<'_>,
            bins: Slice<'_, i64>,
            batch: PyBatch<'_>,
            grid_level: u32,
            scale: f64,
        ) -> PyResult<Self> {
            let (bins, grid) = (as_bins(&bins)?, Grid::new(grid_level, batch.get_coding()));
            let index_bins = || Self(streaming::RunningPairs::new(bins, grid, scale));
            run_without_gil(py, bins.len(), index_bins)?.add_batch(py, batch)
        }

        fn add_batch(&self, py: Python<'_>, batch: PyBatch<'_>) -> PyResult<Self> {
            batch.process_counts(py, |counts| Self(self.0.add_batch(&counts)))
        }

        #[getter]
        fn bin_count(&self) -> usize {
            self.0.bin_count
        }

        #[getter]
        fn pair_weights(&self) -> PairWeights {
            to_pair_weights(self.0.pairs)
        }
    }
}
