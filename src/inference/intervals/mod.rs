//! Closed-form confidence intervals for the empirical curve; docs/intervals.md has the formulas.

mod auc;
mod binomial;
mod cutpoint;
mod effective_sizes;
mod mover;
mod partial;
mod points;
mod rates;
#[cfg(test)]
mod tests;

pub use auc::AucEstimate;
pub use cutpoint::CutpointBounds;
pub use effective_sizes::EffectiveSizes;
pub use mover::add_margins;
pub use points::Points;
pub use rates::compute_simultaneous_z;
