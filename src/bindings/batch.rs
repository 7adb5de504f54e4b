//! Rows without a design, as streams, partitions and the scikit-learn functions pass them.

use pyo3::prelude::*;

use super::convert::{ScoreArray, Slice};
use super::runtime::run_without_gil;
use crate::Result;
use crate::rank::{Coding, Direction, LabeledScores, ScoreCounts};

/// From `rocwise._streaming.batches.Batch`, or any tuple of labels, scores and weights.
#[derive(FromPyObject)]
pub struct PyBatch<'py>(Slice<'py, bool>, ScoreArray<'py>, Option<Slice<'py>>);

impl PyBatch<'_> {
    pub fn get_coding(&self) -> Coding {
        self.1.scores().coding()
    }

    /// Applies `work` to the rows and their weights, without the GIL.
    pub fn process_rows<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(LabeledScores<'_>, Option<&[f64]>) -> Result<T> + Send,
    ) -> PyResult<T> {
        let rows = LabeledScores::new(self.0.bytes(), self.1.scores(), Direction::Higher)?;
        let weights = self.2.as_deref();
        Ok(run_without_gil(py, self.0.len(), || work(rows, weights))??)
    }

    /// Applies `work` to the weight of each class at each unique score, without the GIL.
    pub fn process_counts<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(ScoreCounts) -> T + Send,
    ) -> PyResult<T> {
        self.process_rows(py, |rows, weights| ScoreCounts::new(rows, weights).map(work))
    }
}
