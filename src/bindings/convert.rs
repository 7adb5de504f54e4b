//! Python values as the crate's types. The Python layer passes aligned, contiguous arrays.

use numpy::{
    Element, IntoPyArray, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1,
    PyUntypedArrayMethods,
};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::data::{Design, RankedSample};
use crate::inference::resampling::ResamplingConfig;
use crate::rank::{Direction, Scores};
use crate::{Error, Result};

pub type Array<'py, T = f64> = Bound<'py, PyArray1<T>>;

/// A borrowed one-dimensional array.
pub struct Slice<'py, T: Element = f64>(PyReadonlyArray1<'py, T>);

impl<'py, T: Element> Slice<'py, T> {
    /// `None` unless `object` is an aligned, contiguous array of `T`.
    pub fn borrow(object: &Bound<'py, PyAny>) -> Option<Self> {
        let array = object.cast::<PyArray1<T>>().ok()?.try_readonly().ok()?;
        (array.is_aligned() && array.is_c_contiguous()).then_some(Self(array))
    }
}

impl<T: Element> std::ops::Deref for Slice<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0.as_slice().unwrap_or_default()
    }
}

impl Slice<'_, bool> {
    /// NumPy lets a bool array hold any byte, which a Rust `bool` must not.
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the array is contiguous, borrowed for as long as `self`, and a byte per item.
        unsafe { std::slice::from_raw_parts(self.0.data().cast(), self.0.len()) }
    }
}

impl<'py, T: Element> FromPyObject<'_, 'py> for Slice<'py, T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Self::borrow(&object).ok_or_else(|| {
            let name = std::any::type_name::<T>();
            PyTypeError::new_err(format!("expected an aligned, contiguous 1-D array of {name}"))
        })
    }
}

macro_rules! score_array {
    ($($variant:ident($item:ty)),*) => {
        /// Scores in any of the types that the crate ranks without a copy.
        pub enum ScoreArray<'py> {
            $($variant(Slice<'py, $item>)),*
        }

        impl<'py> ScoreArray<'py> {
            pub fn borrow(object: &Bound<'py, PyAny>) -> Option<Self> {
                None$(.or_else(|| Slice::borrow(object).map(Self::$variant)))*
            }

            pub fn scores(&self) -> Scores<'_> {
                match self {
                    $(Self::$variant(slice) => Scores::$variant(slice)),*
                }
            }
        }
    };
}
score_array!(F64(f64), I64(i64), F32(f32), I32(i32), U8(u8), I16(i16), U64(u64));

impl<'py> FromPyObject<'_, 'py> for ScoreArray<'py> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Self::borrow(&object)
            .ok_or_else(|| PyTypeError::new_err("expected a prepared array of scores"))
    }
}

impl FromPyObject<'_, '_> for Direction {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match object.extract()? {
            "higher" => Ok(Self::Higher),
            "lower" => Ok(Self::Lower),
            other => Err(Error::UnknownName { kind: "direction", name: other.into() }.into()),
        }
    }
}

/// From `rocwise._data.Design`.
#[derive(FromPyObject)]
pub struct PyDesign<'py> {
    positive: Slice<'py, bool>,
    counts: Option<Slice<'py>>,
    weights: Option<Slice<'py>>,
    clusters: Option<Slice<'py, u32>>,
}

impl PyDesign<'_> {
    pub fn as_design(&self) -> Result<Design<'_>> {
        let design = Design {
            positive: self.positive.bytes(),
            counts: self.counts.as_deref(),
            weights: self.weights.as_deref(),
            clusters: self.clusters.as_deref(),
        };
        design.validate()
    }
}

/// From `rocwise._data.RankedSample`.
#[derive(FromPyObject)]
pub struct PyRankedSample<'py> {
    values: Slice<'py>,
    negative: Slice<'py>,
    positive: Slice<'py>,
    design: Option<PyDesign<'py>>,
    score_indices: Option<Slice<'py, u32>>,
}

impl PyRankedSample<'_> {
    pub fn as_sample(&self) -> RankedSample<'_> {
        RankedSample { values: &self.values, negative: &self.negative, positive: &self.positive }
    }

    /// The design and each row's score index, if the sample kept its rows.
    pub fn get_rows(&self) -> Result<Option<(Design<'_>, &[u32])>> {
        let design = self.design.as_ref().map(PyDesign::as_design).transpose()?;
        let rows = design.zip(self.score_indices.as_deref());
        if let Some((design, score_indices)) = rows {
            Error::check_length("score_indices", score_indices.len(), design.positive.len())?;
        }
        Ok(rows)
    }
}

/// From `rocwise._data.PyResampling`.
#[derive(FromPyObject)]
pub struct PyResampling {
    n_resamples: usize,
    seed: u64,
    pub on_progress: Option<Py<PyAny>>,
}

impl PyResampling {
    pub fn to_config(&self) -> ResamplingConfig {
        ResamplingConfig { n_resamples: self.n_resamples, seed: self.seed }
    }

    /// The replicates as an array with a row for each.
    pub fn reshape_replicates<'py>(
        &self,
        py: Python<'py>,
        replicates: Vec<f64>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let replicate_len = replicates.len() / self.n_resamples.max(1);
        replicates.into_pyarray(py).reshape([self.n_resamples, replicate_len])
    }
}
