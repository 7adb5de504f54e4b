//! Summaries of a stream of rows in bounded memory.

mod histogram;
mod running_pairs;

pub use histogram::{Bin, BinnedPairs, Grid, Histogram};
pub use running_pairs::RunningPairs;
