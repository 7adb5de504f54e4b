//! Scalar functions of the core as Python functions that broadcast over arrays.

use numpy::{IntoPyArray, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyTuple};

use super::convert::Slice;
use super::runtime::{run_with_gil, run_without_gil};
use crate::runtime::{memory, parallel};

const CHUNK_SIZE: usize = 1024;

type Object<'py> = Bound<'py, PyAny>;

/// Applies `function` to Python floats, or else to the broadcast arrays.
///
/// `cost` is the number of elementary steps in one call.
fn broadcast<'py, const N: usize, const M: usize>(
    inputs: [Object<'py>; N],
    cost: usize,
    function: impl Fn([f64; N]) -> [f64; M] + Sync,
) -> PyResult<[Object<'py>; M]> {
    let py = inputs[0].py();
    let to_floats = |values: [f64; M]| values.map(|value| PyFloat::new(py, value).into_any());
    let scalars = inputs.each_ref().map(|input| input.cast::<PyFloat>().ok().map(|x| x.value()));
    if scalars.iter().all(Option::is_some) {
        return Ok(to_floats(function(scalars.map(Option::unwrap_or_default))));
    }

    let numpy = py.import("numpy")?;
    let arrays = numpy.call_method1("broadcast_arrays", PyTuple::new(py, &inputs)?)?;
    let shape: Vec<usize> = arrays.get_item(0)?.getattr("shape")?.extract()?;
    let flatten = |index: usize| -> PyResult<Slice<'py>> {
        let array = numpy.call_method1("require", (arrays.get_item(index)?, "f8", ["C", "A"]))?;
        array.call_method0("ravel")?.extract()
    };
    let columns = (0..N).map(flatten).collect::<PyResult<Vec<_>>>()?;
    let columns: [&[f64]; N] = std::array::from_fn(|index| &*columns[index]);
    if shape.is_empty() {
        return Ok(to_floats(function(columns.map(|column| column[0]))));
    }

    let len = columns[0].len();
    let mut outputs: [Vec<f64>; M] =
        run_with_gil(|| std::array::from_fn(|_| memory::allocate_zeroed(len)))?;
    let mut chunks = outputs.each_mut().map(|output| output.chunks_mut(CHUNK_SIZE));
    let tasks = (0..len)
        .step_by(CHUNK_SIZE)
        .map(|start| (start, chunks.each_mut().map(|chunks| chunks.next().unwrap_or_default())));
    run_without_gil(py, cost * len, || {
        parallel::map(tasks, cost * len, |(start, mut chunk)| {
            for offset in 0..chunk[0].len() {
                let values = function(columns.map(|column| column[start + offset]));
                chunk.iter_mut().zip(values).for_each(|(output, value)| output[offset] = value);
            }
        })
    })?;
    let reshape = |output: Vec<f64>| Ok(output.into_pyarray(py).reshape(&*shape)?.into_any());
    let arrays = outputs.into_iter().map(reshape).collect::<PyResult<Vec<_>>>()?;
    Ok(std::array::from_fn(|index| arrays[index].clone()))
}

fn apply_unary<'py>(input: Object<'py>, function: fn(f64) -> f64) -> PyResult<Object<'py>> {
    broadcast([input], 20, |[x]| [function(x)]).map(|[output]| output)
}

#[pymodule]
pub mod elementwise {
    use pyo3::prelude::*;

    use super::{Object, apply_unary, broadcast};
    use crate::data;
    use crate::inference::intervals::{self, AucEstimate};
    use crate::numeric::normal;

    #[pyfunction]
    fn compute_normal_cdf(x: Object<'_>) -> PyResult<Object<'_>> {
        apply_unary(x, normal::cdf)
    }

    #[pyfunction]
    fn compute_normal_pdf(x: Object<'_>) -> PyResult<Object<'_>> {
        apply_unary(x, normal::pdf)
    }

    #[pyfunction]
    fn compute_normal_quantile(p: Object<'_>) -> PyResult<Object<'_>> {
        apply_unary(p, normal::quantile)
    }

    #[pyfunction]
    fn add_margins<'py>(
        first: Object<'py>,
        second: Object<'py>,
        correlation: Object<'py>,
    ) -> PyResult<Object<'py>> {
        broadcast([first, second, correlation], 5, |[a, b, r]| [intervals::add_margins(a, b, r)])
            .map(|[margin]| margin)
    }

    #[pyfunction]
    fn compute_kish_size<'py>(
        total_weight: Object<'py>,
        squared_weights: Object<'py>,
    ) -> PyResult<Object<'py>> {
        broadcast([total_weight, squared_weights], 2, |[total, squares]| {
            [data::compute_kish_size(total, squares)]
        })
        .map(|[size]| size)
    }

    #[pyfunction]
    fn compute_effective_size<'py>(
        success_weight: Object<'py>,
        failure_weight: Object<'py>,
        squared_residuals: Object<'py>,
    ) -> PyResult<Object<'py>> {
        let inputs = [success_weight, failure_weight, squared_residuals];
        broadcast(inputs, 2, |[successes, failures, squares]| {
            [data::compute_effective_size(successes, failures, squares)]
        })
        .map(|[size]| size)
    }

    /// The lower limit, the upper limit and Newcombe's variance.
    #[pyfunction]
    fn compute_newcombe_interval<'py>(
        auc: Object<'py>,
        n0: Object<'py>,
        n1: Object<'py>,
        z: f64,
    ) -> PyResult<(Object<'py>, Object<'py>, Object<'py>)> {
        let outputs = broadcast([auc, n0, n1], 100, |[auc, n0, n1]| {
            let estimate = AucEstimate { auc, variance: f64::NAN, sizes: [n0, n1] };
            let [low, high] = estimate.compute_newcombe_interval(z);
            [low, high, estimate.compute_newcombe_variance()]
        });
        outputs.map(Into::into)
    }

    #[pyfunction]
    fn compute_adjusted_score_interval<'py>(
        auc: Object<'py>,
        variance: Object<'py>,
        n0: Object<'py>,
        n1: Object<'py>,
        z: Object<'py>,
    ) -> PyResult<(Object<'py>, Object<'py>)> {
        let limits = broadcast([auc, variance, n0, n1, z], 100, |[auc, variance, n0, n1, z]| {
            AucEstimate { auc, variance, sizes: [n0, n1] }.compute_adjusted_score_interval(z)
        });
        limits.map(Into::into)
    }
}
