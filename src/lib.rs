//! The numerical core of rocwise: plain Rust on slices. Only `bindings` depends on Python.

#[cfg(feature = "python")]
mod bindings;
pub mod data;
pub mod distributed;
mod error;
pub mod estimators;
pub mod grouped;
pub mod inference;
pub mod numeric;
pub mod rank;
pub mod regression;
pub mod runtime;
pub mod sklearn_compat;
pub mod statistic;
pub mod streaming;
pub mod text;

pub use error::{Error, Result};
