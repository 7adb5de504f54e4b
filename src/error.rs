//! Errors caused by the input. Allocation failure and interruption are in [`crate::runtime`].

use crate::estimators::ModelError;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("a score is NaN")]
    NanScore,
    #[error("{row_count} rows exceed the limit of {limit}")]
    TooManyRows { row_count: usize, limit: usize },
    #[error("{resample_count} replicates of {output_len} values exceed the limit of {limit}")]
    TooManyReplicates { resample_count: usize, output_len: usize, limit: usize },
    #[error("{subject_count} subjects exceed the permutation test's limit of {limit}")]
    TooManySubjectsToPermute { subject_count: f64, limit: usize },
    #[error("{name} has length {actual}, expected {expected}")]
    LengthMismatch { name: &'static str, actual: usize, expected: usize },
    #[error("unknown {kind} {name:?}")]
    UnknownName { kind: &'static str, name: String },
    /// The caller violated the stated precondition, which validated input never does.
    #[error("{0}")]
    Precondition(&'static str),
    #[error(transparent)]
    Model(#[from] ModelError),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// # Errors
    /// [`Self::LengthMismatch`] unless `actual == expected`.
    pub fn check_length(name: &'static str, actual: usize, expected: usize) -> Result<()> {
        if actual == expected {
            Ok(())
        } else {
            Err(Self::LengthMismatch { name, actual, expected })
        }
    }
}
