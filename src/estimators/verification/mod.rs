//! Class weights that correct verification bias, for classes that are missing at random.

mod cells;
mod logistic;

pub use cells::CellWeights;
pub use logistic::{LogisticWeights, Method};
