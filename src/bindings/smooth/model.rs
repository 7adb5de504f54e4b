//! Any smooth model as a Python object.

use std::sync::{Arc, Mutex, PoisonError};

use numpy::IntoPyArray;
use pyo3::prelude::*;

use crate::bindings::convert::{Array, Slice};
use crate::bindings::runtime::run_interruptible;
use crate::estimators::parametric::ZeroInflated;
use crate::estimators::smooth::{self, Model};
use crate::runtime::{memory, parallel};
use crate::statistic::{Axis, OperatingPoint, Statistic};

/// The number of inputs per parallel task; interrupts are checked between tasks.
const CHUNK_SIZE: usize = 256;
/// The approximate cost of one rate, in nanoseconds.
const RATE_COST: usize = 300;

type SharedModel = dyn Model + Send + Sync;

/// The first exception of a model that calls back into Python.
pub(super) type PendingException = Arc<Mutex<Option<PyErr>>>;

#[pyclass(name = "Model", module = "rocwise._core.smooth", frozen)]
pub struct CoreModel {
    model: Arc<SharedModel>,
    pub(super) exception: PendingException,
}

impl CoreModel {
    pub fn new(model: impl Model + Send + Sync + 'static) -> Self {
        Self { model: Arc::new(model), exception: PendingException::default() }
    }

    fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&SharedModel) -> T + Send,
    ) -> PyResult<T> {
        let result = run_interruptible(py, || Ok(work(&*self.model)));
        self.exception.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(result, Err)
    }

    /// Applies `work` to each of `inputs`, in parallel.
    fn map_inputs<'py>(
        &self,
        py: Python<'py>,
        inputs: &[f64],
        work: impl Fn(&SharedModel, f64) -> f64 + Sync,
    ) -> PyResult<Array<'py>> {
        let outputs = self.run(py, |model| {
            if inputs.len() > CHUNK_SIZE {
                // Build a model's lazy tables once, before each thread would build its own.
                work(model, inputs[inputs.len() / 2]);
            }
            let mut outputs = memory::allocate_zeroed(inputs.len());
            let chunks = inputs.chunks(CHUNK_SIZE).zip(outputs.chunks_mut(CHUNK_SIZE));
            parallel::map(chunks, RATE_COST * inputs.len(), |(inputs, outputs)| {
                for (&input, output) in inputs.iter().zip(outputs) {
                    *output = work(model, input);
                }
            });
            outputs
        })?;
        Ok(outputs.into_pyarray(py))
    }
}

#[pymethods]
impl CoreModel {
    fn evaluate<'py>(&self, py: Python<'py>, statistic: Statistic) -> PyResult<Array<'py>> {
        if let Statistic::RatesAt { fixed, ref targets } = statistic {
            return self
                .map_inputs(py, targets, |model, target| smooth::other_rate(model, fixed, target));
        }
        let mut out = vec![0.0; statistic.output_len()];
        self.run(py, |model| statistic.evaluate(model, &mut out))?;
        Ok(out.into_pyarray(py))
    }

    /// This model for the positive scores, with each class's proportion of zeros.
    fn add_zeros(&self, proportions: [f64; 2], sign: f64) -> Self {
        Self::new(ZeroInflated::new(Arc::clone(&self.model), proportions, sign))
    }

    /// Oriented thresholds, sensitivities and specificities along the whole curve.
    fn trace<'py>(&self, py: Python<'py>) -> PyResult<(Array<'py>, Array<'py>, Array<'py>)> {
        let points = self.run(py, smooth::trace)?;
        let column = |get: fn(&OperatingPoint) -> f64| {
            Vec::from_iter(points.iter().map(get)).into_pyarray(py)
        };
        Ok((column(|c| c.threshold), column(|c| c.sensitivity), column(|c| c.specificity)))
    }

    /// The sensitivities and the specificities at oriented thresholds.
    fn compute_rates<'py>(
        &self,
        py: Python<'py>,
        thresholds: Slice<'_>,
    ) -> PyResult<Vec<Array<'py>>> {
        let column = |axis| {
            self.map_inputs(py, &thresholds, |model, c| {
                smooth::rate(model, axis, model.to_latent(c))
            })
        };
        [Axis::Sensitivity, Axis::Specificity].into_iter().map(column).collect()
    }
}
