//! General numerical tools.

pub mod bivariate;
pub mod normal;
pub mod roots;
pub mod sums;
