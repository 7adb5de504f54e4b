//! Exact ranking of labelled scores.
//!
//! Scores become order-preserving integer keys. Keys with few distinct values are counted in a hash
//! table (`ties`). Others are partitioned into cache-sized ranges (`partition`), and each range is
//! sorted by interpolation (`sorter`). The unweighted AUC needs no sort (`bucket_index`).

mod auc;
mod bucket_index;
mod bucket_map;
mod codes;
mod key;
mod pairs;
mod partition;
mod placements;
mod score_counts;
mod sorted_pairs;
mod sorter;
mod splitters;
mod ties;

pub use auc::{compute_auc, count_pairs};
pub use codes::encode_dense;
pub use key::{Coding, Direction, LabeledScores, MAX_ROWS, Scores};
pub use pairs::PairCounts;
pub use placements::compute_placements;
pub use score_counts::{Ranking, ScoreCounts};

#[cfg(test)]
mod tests;
