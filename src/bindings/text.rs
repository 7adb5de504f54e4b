//! Columns of strings and the tokenizer of delimited text.

#[pyo3::pymodule]
pub mod text {
    use numpy::{IntoPyArray, PyReadonlyArray1};
    use pyo3::exceptions::PyIndexError;
    use pyo3::prelude::*;
    use pyo3::pybacked::PyBackedStr;
    use pyo3::types::{PyList, PyString};

    use crate::bindings::convert::Array;
    use crate::bindings::runtime::{run_with_gil, run_without_gil};
    use crate::runtime::memory;
    use crate::text::column::{self, trim_cell};
    use crate::text::delimited::{self, Tokenizer};
    use crate::text::number::{self, NumberParser};

    /// Immutable strings without surrounding whitespace.
    #[pyclass(frozen, sequence, module = "rocwise._core.text")]
    struct TextColumn(column::TextColumn);

    #[pymethods]
    impl TextColumn {
        #[new]
        fn new(cells: &Bound<'_, PyList>) -> PyResult<Self> {
            run_with_gil(|| {
                let mut column = column::TextColumn::default();
                for cell in cells {
                    column.push(trim_cell(&cell.cast::<PyString>()?.to_string_lossy()));
                }
                Ok(Self(column))
            })?
        }

        fn __len__(&self) -> usize {
            self.0.len()
        }

        fn __getitem__(&self, index: usize) -> PyResult<&str> {
            self.0.get(index).ok_or_else(|| PyIndexError::new_err("index out of range"))
        }

        fn take(&self, indices: PyReadonlyArray1<'_, isize>) -> PyResult<Self> {
            run_with_gil(|| {
                let mut column = column::TextColumn::default();
                for &index in indices.as_slice()? {
                    column.push(self.__getitem__(index as usize)?);
                }
                Ok(Self(column))
            })?
        }

        fn encode<'py>(&self, py: Python<'py>) -> PyResult<(Array<'py, u32>, Vec<&str>)> {
            let (codes, unique_cells) = run_without_gil(py, self.0.len(), || self.0.encode())?;
            Ok((codes.into_pyarray(py), unique_cells))
        }

        fn find_equal<'py>(&self, py: Python<'py>, value: &str) -> PyResult<Array<'py, bool>> {
            self.map(py, |cell| cell == value)
        }

        fn find_missing<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, bool>> {
            self.map(py, number::is_missing)
        }

        fn find_digits<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, bool>> {
            self.map(py, |cell| cell.bytes().any(|byte| byte.is_ascii_digit()))
        }

        /// Each cell's `CellKind` and value.
        fn parse_numbers<'py>(
            &self,
            py: Python<'py>,
            decimal_mark: char,
        ) -> PyResult<(Array<'py, u8>, Array<'py, f64>)> {
            let mut parser = NumberParser::default();
            let mut kinds = run_with_gil(|| memory::allocate_capacity(self.0.len()))?;
            let values = self.map(py, |cell| {
                let (kind, value) = parser.parse(cell, decimal_mark);
                kinds.push(kind as u8);
                value
            })?;
            Ok((kinds.into_pyarray(py), values))
        }

        /// The cells as int64, with 0 for missing ones; `None` if any other is not an int64.
        fn parse_integers<'py>(&self, py: Python<'py>) -> PyResult<Option<Array<'py, i64>>> {
            let parse = |cell: &str| cell.parse().ok().or(number::is_missing(cell).then_some(0));
            let integers = run_without_gil(py, self.0.len(), || {
                memory::collect(self.0.iter().map_while(parse))
            })?;
            Ok((integers.len() == self.0.len()).then(|| integers.into_pyarray(py)))
        }
    }

    impl TextColumn {
        fn map<'py, T: numpy::Element + Send>(
            &self,
            py: Python<'py>,
            function: impl FnMut(&str) -> T + Send,
        ) -> PyResult<Array<'py, T>> {
            let work = || memory::collect(self.0.iter().map(function));
            Ok(run_without_gil(py, self.0.len(), work)?.into_pyarray(py))
        }
    }

    /// [`delimited::Body`] as a dict.
    #[derive(IntoPyObject)]
    struct Body<'py> {
        columns: Vec<TextColumn>,
        first_cells: TextColumn,
        field_counts: Array<'py, u32>,
        trimmed_counts: Array<'py, u32>,
        stray_quote_index: Option<usize>,
        has_decimal_point: bool,
        has_decimal_comma: bool,
    }

    /// An iterator over the records of delimited text.
    #[pyclass(module = "rocwise._core.text")]
    struct RecordReader {
        text: PyBackedStr,
        tokenizer: Tokenizer,
    }

    #[pymethods]
    impl RecordReader {
        #[new]
        fn new(text: PyBackedStr, delimiter: u8) -> Self {
            Self { text, tokenizer: Tokenizer::new(delimiter) }
        }

        fn __iter__(reader: PyRef<'_, Self>) -> PyRef<'_, Self> {
            reader
        }

        fn __next__<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyList>>> {
            let mut fields = column::TextColumn::default();
            let read = || self.tokenizer.read_record(&self.text, |_, field| fields.push(field));
            run_with_gil(read)?.map(|_| PyList::new(py, fields.iter())).transpose()
        }

        /// Read all remaining records.
        fn read_body<'py>(
            &mut self,
            py: Python<'py>,
            column_indices: Vec<usize>,
            width: usize,
        ) -> PyResult<Body<'py>> {
            let Self { text, tokenizer } = self;
            let read = || delimited::read_body(tokenizer, text, &column_indices, width);
            let body = run_without_gil(py, text.len(), read)?;
            Ok(Body {
                columns: body.columns.into_iter().map(TextColumn).collect(),
                first_cells: TextColumn(body.first_cells),
                field_counts: body.field_counts.into_pyarray(py),
                trimmed_counts: body.trimmed_counts.into_pyarray(py),
                stray_quote_index: body.stray_quote_index,
                has_decimal_point: body.has_decimal_point,
                has_decimal_comma: body.has_decimal_comma,
            })
        }
    }
}
