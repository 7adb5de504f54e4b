//! Venkatraman and Begg's (1996) permutation test that two paired ROC curves are the same.
//!
//! The statistic sums, over all k, the difference between the markers in the errors made by calling
//! the k lowest subjects negative. Under the null, a subject's two ranks can be exchanged.

use rand::Rng as _;
use rand::seq::SliceRandom;

use crate::data::Design;
use crate::inference::resampling::{ResamplingConfig, Rng, run_replicates};
use crate::runtime::memory;
use crate::{Error, Result};

/// Each subject takes a slot in every permutation, also where one row represents many. The limit
/// keeps one permutation, which cannot be interrupted, well under a second.
pub const MAX_SUBJECTS: usize = 2_000_000;

/// A subject's class in the lowest bit, and above it the unit whose ranks are exchanged together.
type Subject = u32;

pub struct Venkatraman {
    /// Each subject with its score index on the two markers.
    subjects: Vec<(Subject, [u32; 2])>,
    /// For each marker, the first rank of each unique score, and last the number of subjects.
    starts: [Vec<u32>; 2],
    units: usize,
}

impl Venkatraman {
    /// `score_indices` has each row's index among the unique scores of each marker.
    ///
    /// # Errors
    /// If there are more than [`MAX_SUBJECTS`] subjects.
    pub fn new(design: Design<'_>, score_indices: [&[u32]; 2]) -> Result<Self> {
        let rows = 0..design.positive.len();
        let total: f64 = rows.clone().map(|row| design.count(row)).sum();
        if total > MAX_SUBJECTS as f64 {
            return Err(Error::TooManySubjectsToPermute {
                subject_count: total,
                limit: MAX_SUBJECTS,
            });
        }
        let mut subjects = memory::allocate_capacity(total as usize);
        for row in rows {
            for _ in 0..design.count(row) as usize {
                let unit = design.clusters.map_or(subjects.len() as u32, |clusters| clusters[row]);
                subjects
                    .push((unit << 1 | design.class(row) as u32, score_indices.map(|l| l[row])));
            }
        }
        let starts = [0, 1].map(|marker| {
            let last = score_indices[marker].iter().max().map_or(0, |&last| last as usize);
            let mut starts = memory::allocate_zeroed::<u32>(last + 2);
            for (_, score_indices) in &subjects {
                starts[score_indices[marker] as usize + 1] += 1;
            }
            for index in 0..=last {
                starts[index + 1] += starts[index];
            }
            starts
        });
        let units = subjects.iter().map(|(subject, _)| (subject >> 1) as usize + 1).max();
        Ok(Self { subjects, starts, units: units.unwrap_or(0) })
    }

    /// The observed statistic. Tied subjects share their ranks evenly, as on the curve's diagonals.
    pub fn compute_statistic(&self) -> f64 {
        let [first, second] = [0, 1].map(|marker| {
            let starts = &self.starts[marker];
            let mut positives = memory::allocate_zeroed::<f64>(starts.len() - 1);
            for (subject, score_indices) in &self.subjects {
                positives[score_indices[marker] as usize] += f64::from(subject & 1);
            }
            let mut below = 0.0;
            starts.array_windows().zip(positives).flat_map(move |(&[start, end], positives)| {
                let (size, before) = (end - start, below);
                below += positives;
                (1..=size).map(move |k| before + positives * f64::from(k) / f64::from(size))
            })
        });
        2.0 * first.zip(second).map(|(first, second)| (first - second).abs()).sum::<f64>()
    }

    /// For each permutation, its statistic minus that of the data. With ties, each permutation
    /// first breaks them at random, and is compared with that version of the data.
    ///
    /// # Errors
    /// As for [`run_replicates`].
    pub fn compute_excesses(&self, config: ResamplingConfig) -> Result<Vec<f64>> {
        let len = self.subjects.len();
        let has_ties = self.starts.iter().any(|starts| starts.len() <= len);
        run_replicates(config, 1, len * if has_ties { 15 } else { 4 }, || {
            let mut orders = [0, 1].map(|_| memory::allocate_zeroed(len));
            let mut observed = self.sort_subjects(&self.subjects, &mut orders);
            let (mut shuffled, mut scratch) =
                (Vec::new(), PermutationScratch::new(len, self.units));
            move |rng: &mut Rng, row: &mut [f64]| {
                if has_ties {
                    shuffled.clear();
                    memory::extend_from_slice(&mut shuffled, &self.subjects);
                    shuffled.shuffle(rng);
                    observed = self.sort_subjects(&shuffled, &mut orders);
                }
                row[0] = 2.0 * (scratch.draw_distance(&orders, rng) as f64 - observed as f64);
            }
        })
    }

    /// Sorts the subjects by each marker, ties in the order given, and returns their distance.
    fn sort_subjects(
        &self,
        subjects: &[(Subject, [u32; 2])],
        orders: &mut [Vec<Subject>; 2],
    ) -> u64 {
        for (marker, order) in orders.iter_mut().enumerate() {
            let mut next = memory::copy_slice(&self.starts[marker]);
            for &(subject, score_indices) in subjects {
                let rank = &mut next[score_indices[marker] as usize];
                order[*rank as usize] = subject;
                *rank += 1;
            }
        }
        compute_distance(
            orders[0].iter().zip(&orders[1]).map(|(a, b)| [a & 1, b & 1].map(i64::from)),
        )
    }
}

/// The sum of the absolute differences between the cumulative numbers of positives in two orders.
fn compute_distance(classes: impl Iterator<Item = [i64; 2]>) -> u64 {
    let mut difference = 0;
    classes.fold(0, |sum, [first, second]| {
        difference += first - second;
        sum + difference.unsigned_abs()
    })
}

/// Scratch space for one permutation.
struct PermutationScratch {
    /// A bit for each unit: whether its markers are swapped.
    swapped: Vec<u64>,
    /// The classes in the order of the first new marker, then of the second.
    classes: Vec<u8>,
}

impl PermutationScratch {
    fn new(len: usize, units: usize) -> Self {
        Self { swapped: vec![0; units.div_ceil(64)], classes: memory::allocate_zeroed(2 * len) }
    }

    fn draw_distance(&mut self, orders: &[Vec<Subject>; 2], rng: &mut Rng) -> u64 {
        self.swapped.fill_with(|| rng.next_u64());
        let (len, swapped, classes) = (orders[0].len(), &self.swapped[..], &mut self.classes[..]);
        let (mut first_end, mut second_end) = (0, len);
        let mut assign = |subject: Subject, marker: u64| {
            let unit = (subject >> 1) as usize;
            let second = ((swapped[unit / 64] >> (unit % 64) ^ marker) & 1) as usize;
            let position = std::hint::select_unpredictable(second == 1, second_end, first_end);
            classes[position] = (subject & 1) as u8;
            (first_end, second_end) = (first_end + 1 - second, second_end + second);
        };
        for (first, second) in orders[0].chunks(64).zip(orders[1].chunks(64)) {
            // Two subjects of equal rank may be assigned to one new marker; a random bit orders
            // them.
            let mut random_bits = rng.next_u64();
            for (&first, &second) in first.iter().zip(second) {
                let bit = random_bits & 1;
                let first_assigned = std::hint::select_unpredictable(bit == 1, second, first);
                assign(first_assigned, bit);
                assign(first_assigned ^ first ^ second, bit ^ 1);
                random_bits >>= 1;
            }
        }
        let (first, second) = self.classes.split_at(len);
        compute_distance(first.iter().zip(second).map(|(&a, &b)| [a, b].map(i64::from)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const DESIGN: Design<'static> =
        Design { positive: &[0, 0, 0, 1, 1, 1], counts: None, weights: None, clusters: None };

    #[test]
    fn venkatraman_opposite_markers() {
        // The lowest k hold 0 0 0 1 2 3 positives by one marker, and 1 2 3 3 3 3 by the other.
        let test = Venkatraman::new(DESIGN, [&[0, 1, 2, 3, 4, 5], &[5, 4, 3, 2, 1, 0]]).unwrap();
        assert_eq!(test.compute_statistic(), 18.0);
        let excesses =
            test.compute_excesses(ResamplingConfig { n_resamples: 200, seed: 1 }).unwrap();
        assert!(excesses.iter().all(|&excess| excess <= 0.0));
        assert!(excesses.iter().any(|&excess| excess < 0.0));
    }

    #[test]
    fn venkatraman_identical_tied_markers() {
        let score_indices = [0, 1, 1, 0, 1, 2];
        let test = Venkatraman::new(DESIGN, [&score_indices, &score_indices]).unwrap();
        assert_eq!(test.compute_statistic(), 0.0);
        let excesses =
            test.compute_excesses(ResamplingConfig { n_resamples: 50, seed: 1 }).unwrap();
        assert_eq!(excesses, [0.0; 50]);
    }
}
