//! The variance of an estimate from its influence values, for arbitrary strata.

use super::variance::{add_cluster_covariance, compute_stratified_variance};
use crate::data::{Design, PowerSums, UnitCounts};
use crate::rank::{self, Scores};
use crate::runtime::{interrupt, memory};
use crate::{Error, Result};

/// The rows that one cluster has in one stratum form a *cell*. Cells are ordered by cluster.
struct ClusterCells {
    /// The cell of each row.
    indices: Vec<u32>,
    /// The cluster and the stratum of each cell.
    keys: Vec<(u32, u32)>,
    cluster_count: usize,
}

impl ClusterCells {
    fn new(clusters: &[u32], codes: &[u32]) -> Result<Self> {
        let pack = |(&cluster, &code): (&u32, &u32)| u64::from(cluster) << 32 | u64::from(code);
        let packed = memory::collect(clusters.iter().zip(codes).map(pack));
        let (indices, rows) = rank::encode_dense(Scores::U64(&packed))?;
        let keys =
            memory::collect(rows.iter().map(|&row| (clusters[row as usize], codes[row as usize])));
        let cluster_count = keys.chunk_by(|a, b| a.0 == b.0).count();
        Ok(Self { indices, keys, cluster_count })
    }

    fn sum_by_cell(&self, term: impl Fn(usize) -> f64) -> Vec<f64> {
        let mut sums = memory::allocate_zeroed(self.keys.len());
        interrupt::for_each_index(self.indices.len(), |row| {
            sums[self.indices[row] as usize] += term(row);
        });
        sums
    }
}

/// A partition of a design's rows into strata that are sampled separately.
pub struct Strata<'a> {
    design: Design<'a>,
    /// A validated copy, because the caller's array can change.
    codes: Vec<u32>,
    cells: Option<ClusterCells>,
    /// The independent units (clusters, or else subjects) of each stratum.
    pub units: Vec<UnitCounts>,
}

impl<'a> Strata<'a> {
    /// # Errors
    /// Unless `codes` has one value for each row and uses every value from 0 to its maximum.
    pub fn new(design: Design<'a>, codes: &[u32]) -> Result<Self> {
        const HAS_GAPS: Error =
            Error::Precondition("strata must use every code from 0 to the maximum");
        Error::check_length("strata", codes.len(), design.positive.len())?;
        let codes = memory::copy_slice(codes);
        let stratum_count = codes.iter().max().map_or(0, |&code| code as usize + 1);
        if stratum_count > codes.len() {
            return Err(HAS_GAPS);
        }
        let cells = design.clusters.map(|ids| ClusterCells::new(ids, &codes)).transpose()?;
        let mut sums = memory::allocate_filled(PowerSums::default(), stratum_count);
        if let Some(cells) = &cells {
            let weights = cells.sum_by_cell(|row| design.count(row) * design.weight(row));
            for (&(_, code), weight) in cells.keys.iter().zip(weights) {
                sums[code as usize].add_units(1.0, weight);
            }
        } else {
            interrupt::for_each_index(codes.len(), |row| {
                sums[codes[row] as usize].add_units(design.count(row), design.weight(row));
            });
        }
        let units: Vec<UnitCounts> = memory::collect(sums.into_iter().map(UnitCounts::from));
        if units.iter().any(|stratum| stratum.count == 0.0) {
            return Err(HAS_GAPS);
        }
        Ok(Self { design, codes, cells, units })
    }

    /// The variance for the influence value `influence(row)` of one subject of each row; NaN if a
    /// stratum has one independent unit.
    pub fn compute_variance(&self, influence: impl Fn(usize) -> f64) -> f64 {
        let mut squares: Vec<f64> = memory::allocate_zeroed(self.units.len());
        let mut products = 0.0;
        if let Some(cells) = &self.cells {
            let totals = cells.sum_by_cell(|row| self.design.count(row) * influence(row));
            let (mut previous_cluster, mut cluster_total) = (0, 0.0);
            for (&(cluster, code), total) in cells.keys.iter().zip(totals) {
                if std::mem::replace(&mut previous_cluster, cluster) != cluster {
                    cluster_total = 0.0;
                }
                squares[code as usize] += total * total;
                products += cluster_total * total;
                cluster_total += total;
            }
        } else {
            interrupt::for_each_index(self.codes.len(), |row| {
                squares[self.codes[row] as usize] +=
                    self.design.count(row) * influence(row).powi(2);
            });
        }
        let variance =
            compute_stratified_variance(self.units.iter().map(|units| units.count).zip(squares));
        self.cells.as_ref().map_or(variance, |cells| {
            add_cluster_covariance(variance, cells.cluster_count as f64, products)
        })
    }
}
