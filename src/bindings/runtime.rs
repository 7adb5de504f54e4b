//! Running the core from Python, and the settings of the process.
//!
//! Core code that allocates or takes long must run inside one of these functions, which raise
//! `MemoryError` and `KeyboardInterrupt` for it.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::rc::Rc;

use pyo3::prelude::*;

use super::convert::PyResampling;
use crate::Result;
use crate::runtime::{catch_abort, interrupt};

/// Fewer elementary steps than this do not repay releasing the GIL.
const MIN_DETACHED_COST: usize = 2000;

/// Runs `work` with the GIL held, for conversions that allocate.
pub fn run_with_gil<T>(work: impl FnOnce() -> T) -> PyResult<T> {
    Ok(catch_abort(work)?)
}

/// Runs `work` of about `cost` elementary steps: as [`run_interruptible`] unless it is very short.
pub fn run_without_gil<T: Send>(
    py: Python<'_>,
    cost: usize,
    work: impl FnOnce() -> T + Send,
) -> PyResult<T> {
    if cost < MIN_DETACHED_COST { run_with_gil(work) } else { run_task(py, None, work) }
}

/// Runs `work` without the GIL, and raises any exception of a signal handler.
pub fn run_interruptible<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T> + Send,
) -> PyResult<T> {
    Ok(run_task(py, None, work)??)
}

/// [`run_interruptible`] that also passes the number of completed replicates to `on_progress`.
pub fn run_with_progress<T: Send>(
    py: Python<'_>,
    resampling: &PyResampling,
    work: impl FnOnce() -> Result<T> + Send,
) -> PyResult<T> {
    let on_progress = resampling.on_progress.as_ref().map(|callback| callback.clone_ref(py));
    Ok(run_task(py, on_progress, work)??)
}

fn run_task<T: Send>(
    py: Python<'_>,
    on_progress: Option<Py<PyAny>>,
    work: impl FnOnce() -> T + Send,
) -> PyResult<T> {
    let mut reported_steps = 0;
    let mut poll = move |py: Python<'_>, completed_steps: usize| -> PyResult<()> {
        py.check_signals()?;
        if let Some(callback) = &on_progress
            && std::mem::replace(&mut reported_steps, completed_steps) != completed_steps
        {
            callback.call1(py, (completed_steps,))?;
        }
        Ok(())
    };
    let (result, exception) = py.detach(|| {
        let exception = Rc::new(Cell::new(None));
        let exception_slot = Rc::clone(&exception);
        // Attaching fails in a daemon thread while the interpreter shuts down.
        let callback = move |steps| match Python::try_attach(|py| poll(py, steps)) {
            Some(Err(error)) => {
                exception_slot.set(Some(error));
                ControlFlow::Break(())
            }
            _ => ControlFlow::Continue(()),
        };
        (catch_abort(|| interrupt::run_task(callback, work)), exception.take())
    });
    exception.map_or_else(|| Ok(result?), Err)
}

#[pymodule]
pub mod runtime {
    use pyo3::prelude::*;

    use crate::Error;
    use crate::runtime::parallel;
    use crate::runtime::simd::{self, InstructionSet};

    const INSTRUCTION_SETS: [(&str, InstructionSet); 3] = [
        ("portable", InstructionSet::Portable),
        ("avx2", InstructionSet::Avx2),
        ("avx512", InstructionSet::Avx512),
    ];

    #[pymodule_export]
    const MAX_THREADS: usize = parallel::MAX_THREADS;

    #[pyfunction]
    fn set_threads(threads: usize) {
        parallel::set_thread_count(threads);
    }

    #[pyfunction]
    fn get_threads() -> usize {
        parallel::get_thread_count()
    }

    #[pyfunction]
    fn limit_simd(name: &str) -> PyResult<()> {
        let (_, instruction_set) = INSTRUCTION_SETS
            .iter()
            .find(|(known, _)| *known == name)
            .ok_or_else(|| Error::UnknownName { kind: "instruction set", name: name.into() })?;
        simd::limit(*instruction_set);
        Ok(())
    }

    #[pyfunction]
    fn get_simd_level() -> &'static str {
        INSTRUCTION_SETS[simd::get_instruction_set() as usize].0
    }
}
