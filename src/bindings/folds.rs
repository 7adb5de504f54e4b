//! Bindings of [`crate::inference::folds`].

#[pyo3::pymodule]
pub mod folds {
    use std::num::NonZero;

    use numpy::IntoPyArray;
    use pyo3::prelude::*;

    use crate::bindings::convert::{Array, PyDesign};
    use crate::bindings::runtime::run_interruptible;
    use crate::inference::folds::{self, Folds};

    type PyFolds<'py> = (Array<'py, u32>, Option<(Array<'py, u32>, Array<'py>)>);

    #[pyfunction]
    fn assign_folds<'py>(
        py: Python<'py>,
        design: PyDesign<'_>,
        fold_count: NonZero<u32>,
        seed: u64,
    ) -> PyResult<PyFolds<'py>> {
        let design = design.as_design()?;
        let Folds { folds, parts } =
            run_interruptible(py, || Ok(folds::assign_folds(&design, fold_count.get(), seed)))?;
        let parts = parts.map(|(rows, counts)| (rows.into_pyarray(py), counts.into_pyarray(py)));
        Ok((folds.into_pyarray(py), parts))
    }
}
