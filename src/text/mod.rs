//! The per-cell work of reading a file: tokenizing, number parsing and dictionary encoding.

pub mod column;
pub mod delimited;
pub mod number;
