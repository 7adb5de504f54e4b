//! Python lists as arrays, several times faster than NumPy's general conversion.

#[pyo3::pymodule]
pub mod lists {
    use numpy::{Element, IntoPyArray};
    use pyo3::prelude::*;
    use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList};

    use crate::bindings::convert::Array;
    use crate::bindings::runtime::run_with_gil;
    use crate::runtime::memory;

    /// The array of `convert(item)`, unless that is `None` for any item.
    fn try_convert<'py, T: Element>(
        items: &Bound<'py, PyList>,
        convert: impl Fn(&Bound<'py, PyAny>) -> Option<T>,
    ) -> Option<Bound<'py, PyAny>> {
        let mut values = items.iter().map_while(|item| convert(&item)).peekable();
        if values.peek().is_none() && !items.is_empty() {
            return None;
        }
        let mut array = memory::allocate_capacity(items.len());
        array.extend(values);
        (array.len() == items.len()).then(|| array.into_pyarray(items.py()).into_any())
    }

    /// A list of ints or of bools as such, or of floats, ints and None (NaN) as float64.
    /// `None` for any other list, and if the conversion would round.
    #[pyfunction]
    fn convert_numbers<'py>(items: &Bound<'py, PyList>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let to_integer =
            |item: &Bound<'py, PyAny>| item.cast_exact::<PyInt>().ok()?.extract::<i64>().ok();
        let to_bool = |item: &Bound<'py, PyAny>| Some(item.cast::<PyBool>().ok()?.is_true());
        let to_float = |item: &Bound<'py, PyAny>| match item.cast_exact::<PyFloat>() {
            Ok(float) => Some(float.value()),
            Err(_) if item.is_none() => Some(f64::NAN),
            Err(_) => {
                Some(to_integer(item).filter(|integer| integer.unsigned_abs() < 1 << 52)? as f64)
            }
        };
        run_with_gil(|| {
            try_convert(items, to_integer)
                .or_else(|| try_convert(items, to_bool))
                .or_else(|| try_convert(items, to_float))
        })
    }

    /// Each item's index among the unique items, and those in order of first appearance.
    #[pyfunction]
    fn encode_objects<'py>(
        items: &Bound<'py, PyList>,
    ) -> PyResult<(Array<'py, i64>, Bound<'py, PyAny>)> {
        const SIGNAL_CHECK_INTERVAL: usize = 1 << 16;
        let (py, len) = (items.py(), items.len());
        let codes_by_item = PyDict::new(py);
        let mut codes = run_with_gil(|| memory::allocate_capacity(len))?;
        // Hashing runs Python code, which may extend the list.
        for (index, item) in items.iter().take(len).enumerate() {
            if index.is_multiple_of(SIGNAL_CHECK_INTERVAL) {
                py.check_signals()?;
            }
            codes.push(match codes_by_item.get_item(&item)? {
                Some(code) => code.extract()?,
                None => {
                    let code = codes_by_item.len() as i64;
                    codes_by_item.set_item(item, code)?;
                    code
                }
            });
        }
        // `PyDict::keys` panics if the list cannot be allocated.
        Ok((codes.into_pyarray(py), py.get_type::<PyList>().call1((codes_by_item,))?))
    }
}
