//! How the subjects of a study were sampled.

use std::borrow::Cow;

use crate::runtime::{interrupt, memory, parallel, simd};
use crate::{Error, Result};

/// Everything about the rows but their scores. All slices have one entry per row.
#[derive(Clone, Copy, Debug)]
pub struct Design<'a> {
    /// Nonzero for a row with the condition.
    pub positive: &'a [u8],
    /// The number of subjects that a row represents.
    pub counts: Option<&'a [f64]>,
    /// The sampling weight of each of a row's subjects.
    pub weights: Option<&'a [f64]>,
    /// Cluster numbers from 0 without gaps; rows of one cluster are correlated.
    pub clusters: Option<&'a [u32]>,
}

impl<'a> Design<'a> {
    /// # Errors
    /// If the slices differ in length.
    pub fn validate(self) -> Result<Self> {
        let lengths = [
            ("counts", self.counts.map(<[_]>::len)),
            ("weights", self.weights.map(<[_]>::len)),
            ("clusters", self.clusters.map(<[_]>::len)),
        ];
        for (name, len) in lengths {
            len.map_or(Ok(()), |len| Error::check_length(name, len, self.positive.len()))?;
        }
        Ok(self)
    }

    /// 0 for a negative row, 1 for a positive one.
    #[inline(always)]
    pub fn class(&self, row: usize) -> usize {
        usize::from(self.positive[row] != 0)
    }

    #[inline(always)]
    pub fn count(&self, row: usize) -> f64 {
        self.counts.map_or(1.0, |counts| counts[row])
    }

    #[inline(always)]
    pub fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// Count times weight, or `None` if every row has weight 1.
    pub fn compute_row_weights(&self) -> Option<Cow<'a, [f64]>> {
        match (self.counts, self.weights) {
            (Some(counts), Some(weights)) => Some(
                memory::collect(counts.iter().zip(weights).map(|(count, weight)| count * weight))
                    .into(),
            ),
            (counts, weights) => counts.or(weights).map(Cow::Borrowed),
        }
    }

    /// The negative and positive weight in each cluster; `None` without clusters.
    pub fn compute_cluster_weights(&self) -> Option<Vec<[f64; 2]>> {
        self.sum_by_cluster(|row| self.count(row) * self.weight(row))
    }

    /// The sums of `term(row)` over each cluster's negative and positive rows.
    pub fn sum_by_cluster(&self, term: impl Fn(usize) -> f64) -> Option<Vec<[f64; 2]>> {
        let clusters = self.clusters?;
        let count = clusters.iter().copied().max().map_or(0, |last| last as usize + 1);
        let mut sums: Vec<[f64; 2]> = memory::allocate_zeroed(count);
        interrupt::for_each_index(clusters.len(), |row| {
            sums[clusters[row] as usize][self.class(row)] += term(row);
        });
        Some(sums)
    }

    /// For each class, the sums over its subjects of `terms(a[row], b[row])`.
    ///
    /// The lanes and chunks are fixed, so the result is the same at any thread count and
    /// instruction set.
    #[inline(always)]
    pub fn sum_by_class<const N: usize>(
        &self,
        a: &[f64],
        b: &[f64],
        terms: impl Fn(f64, f64) -> [f64; N] + Sync,
    ) -> [[f64; N]; 2] {
        const CHUNK_SIZE: usize = 1 << 15;
        let len = self.positive.len();
        let chunks = parallel::map((0..len).step_by(CHUNK_SIZE), len / 2, |start| {
            let rows = start..len.min(start + CHUNK_SIZE);
            let (labels, a, b) = (&self.positive[rows.clone()], &a[rows.clone()], &b[rows.clone()]);
            match self.counts {
                None => sum_chunk_by_class(labels, [a, b, a], |[a, b, _]| terms(a, b)),
                Some(counts) => {
                    sum_chunk_by_class(labels, [a, b, &counts[rows]], |[a, b, count]| {
                        let mut terms = terms(a, b);
                        for term in &mut terms {
                            *term *= count;
                        }
                        terms
                    })
                }
            }
        });
        [0, 1].map(|class| std::array::from_fn(|n| chunks.iter().map(|s| s[class][n]).sum()))
    }
}

#[inline(always)]
fn sum_chunk_by_class<const N: usize>(
    labels: &[u8],
    [a, b, c]: [&[f64]; 3],
    terms: impl Fn([f64; 3]) -> [f64; N],
) -> [[f64; N]; 2] {
    const LANES: usize = 8;
    const BLOCK_SIZE: usize = 64 * LANES;
    simd::dispatch(
        #[inline(always)]
        || {
            let mut lanes = [[[0.0; LANES]; 2]; N];
            let (mut indicators, mut block) = ([0.0; BLOCK_SIZE], [[0.0; BLOCK_SIZE]; N]);
            for (start, labels) in (0..).step_by(BLOCK_SIZE).zip(labels.chunks(BLOCK_SIZE)) {
                let len = labels.len();
                let (a, b, c) = (&a[start..][..len], &b[start..][..len], &c[start..][..len]);
                for row in 0..len {
                    indicators[row] = if labels[row] == 0 { 0.0 } else { 1.0 };
                    let terms = terms([a[row], b[row], c[row]]);
                    for n in 0..N {
                        block[n][row] = terms[n];
                    }
                }
                for (terms, lanes) in block.iter_mut().zip(&mut lanes) {
                    let padded = len.next_multiple_of(LANES);
                    terms[len..padded].fill(0.0);
                    let [mut negative, mut positive] = *lanes;
                    let (terms, indicators) =
                        (terms[..padded].as_chunks::<LANES>().0, indicators.as_chunks::<LANES>().0);
                    for (terms, indicators) in terms.iter().zip(indicators) {
                        for lane in 0..LANES {
                            let positive_term = indicators[lane] * terms[lane];
                            negative[lane] += terms[lane] - positive_term;
                            positive[lane] += positive_term;
                        }
                    }
                    *lanes = [negative, positive];
                }
            }
            [0, 1].map(|class| lanes.map(|lanes| lanes[class].iter().sum()))
        },
    )
}
