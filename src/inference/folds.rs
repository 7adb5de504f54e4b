//! Random folds for cross-validation, stratified by class.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::resampling::Rng;
use crate::data::Design;
use crate::runtime::{check_interrupt, interrupt, memory};

/// The fold of each row, or of each part of a row whose subjects are in several folds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Folds {
    pub folds: Vec<u32>,
    /// The row and the number of subjects of each part; `None` if no row can be divided.
    pub parts: Option<(Vec<u32>, Vec<f64>)>,
}

/// Assigns subjects, or else whole clusters, to `fold_count` folds.
///
/// Every fold has both classes if each class has at least `fold_count` subjects or clusters. The
/// subjects of a row get the same folds as they would in consecutive rows.
pub fn assign_folds(design: &Design<'_>, fold_count: u32, seed: u64) -> Folds {
    let mut rng = Rng::seed_from_u64(seed);
    match design.clusters.zip(design.compute_cluster_weights()) {
        Some((clusters, weights)) => {
            let by_cluster = assign_clusters(&weights, fold_count, &mut rng);
            let folds = clusters.iter().map(|&cluster| by_cluster[cluster as usize]);
            Folds { folds: memory::collect(folds), parts: None }
        }
        None => assign_subjects(design, fold_count, &mut rng),
    }
}

/// Round robin in random order. Both kinds of single-class cluster continue after the mixed ones.
fn assign_clusters(class_weights: &[[f64; 2]], fold_count: u32, rng: &mut Rng) -> Vec<u32> {
    let get_kind = |cluster: usize| match class_weights[cluster] {
        [_, 0.0] => 0,
        [0.0, _] => 1,
        _ => 2,
    };
    let mut order = memory::collect(0..class_weights.len());
    order.shuffle(rng);
    let mixed_count = (0..order.len()).filter(|&cluster| get_kind(cluster) == 2).count() as u32;
    let (mut positions, mut folds) =
        ([mixed_count, mixed_count, 0], memory::allocate_zeroed(order.len()));
    interrupt::for_each_index(order.len(), |index| {
        let position = &mut positions[get_kind(order[index])];
        folds[order[index]] = *position % fold_count;
        *position += 1;
    });
    folds
}

/// The vacancies that one class has in each fold.
struct Vacancies {
    /// Cumulative over the folds.
    totals: Vec<u64>,
}

impl Vacancies {
    /// Draws a vacancy uniformly, and returns its fold.
    fn draw_fold(&mut self, rng: &mut Rng) -> usize {
        let index = rng.random_range(0..self.totals[self.totals.len() - 1]);
        let mut fold = 0;
        for total in &mut self.totals {
            let is_before = *total <= index;
            fold += usize::from(is_before);
            *total -= u64::from(!is_before);
        }
        fold
    }
}

fn assign_subjects(design: &Design<'_>, fold_count: u32, rng: &mut Rng) -> Folds {
    const INTERRUPT_INTERVAL: u64 = 1 << 12;
    let (row_count, fold_count) = (design.positive.len(), u64::from(fold_count));
    let mut sizes = [0; 2];
    interrupt::for_each_index(row_count, |row| {
        sizes[design.class(row)] += design.count(row) as u64
    });
    // The classes round in opposite directions, so that fold sizes are as equal as possible.
    let mut vacancies =
        [(sizes[0], 0), (sizes[1], fold_count - 1)].map(|(size, offset)| Vacancies {
            totals: memory::collect(
                (1..=fold_count).map(|fold| (size * fold + offset) / fold_count),
            ),
        });
    let mut folds = memory::allocate_capacity(row_count);
    let Some(counts) = design.counts else {
        interrupt::for_each_index(row_count, |row| {
            folds.push(vacancies[design.class(row)].draw_fold(rng) as u32);
        });
        return Folds { folds, parts: None };
    };
    let (mut rows, mut part_counts) = (Vec::new(), Vec::new());
    let mut by_fold: Vec<f64> = memory::allocate_zeroed(fold_count as usize);
    for (row, &count) in counts.iter().enumerate() {
        for subject in 0..count as u64 {
            if subject.is_multiple_of(INTERRUPT_INTERVAL) {
                check_interrupt();
            }
            by_fold[vacancies[design.class(row)].draw_fold(rng)] += 1.0;
        }
        for (fold, count) in by_fold.iter_mut().enumerate().filter(|(_, count)| **count > 0.0) {
            memory::push(&mut folds, fold as u32);
            memory::push(&mut rows, row as u32);
            memory::push(&mut part_counts, std::mem::take(count));
        }
    }
    Folds { folds, parts: Some((rows, part_counts)) }
}
