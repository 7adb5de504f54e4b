//! Right-censored times to an event, with competing risks.

mod censoring;
mod horizon;

pub use censoring::{CENSORED, COMPETING, CensoringCurve, EVENT};
pub use horizon::CensoringWeights;
