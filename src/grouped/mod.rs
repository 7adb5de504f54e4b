//! A statistic of many markers, in any number of groups.

mod partition;
mod statistic;
mod table;

pub use statistic::{AucWithVariance, GroupResult, GroupStatistic};
pub use table::{MarkerBlock, evaluate_markers};
