//! The concordance of scores with censored event times, and its influence values.
//!
//! A pair is comparable if one subject has the event and the other is observed for longer. The sums
//! over pairs are sweeps over time with a Fenwick tree on the ranks of the scores.

use super::survival::{COMPETING, CensoringCurve, EVENT};
use crate::data::Design;
use crate::rank::{self, Direction, Scores};
use crate::runtime::interrupt::for_each_index;
use crate::runtime::{memory, parallel};
use crate::{Error, Result};

/// Elementary steps for one row in one sweep.
const ROW_COST: usize = 50;

/// Each row's time and status, and which pairs count.
#[derive(Clone, Copy, Debug)]
pub struct FollowUp<'a> {
    /// The rank of each row's time among `time_count` unique times.
    pub time_indices: &'a [u32],
    pub time_count: usize,
    pub status: &'a [u8],
    /// For Uno's index, the number of unique times up to its horizon. Its pairs are weighted by the
    /// inverse probability that both subjects are observed; Harrell's (`None`) are not.
    pub horizon_index: Option<usize>,
    /// Whether an event is also compared with earlier competing events (Wolbers et al. 2014).
    pub compares_competing: bool,
}

impl FollowUp<'_> {
    /// At each unique time, `1 / G(t-)`; 1 for Harrell's index, and 0 beyond the horizon.
    fn compute_time_weights(&self, design: &Design<'_>) -> Vec<f64> {
        let Some(horizon_index) = self.horizon_index else {
            return memory::allocate_filled(1.0, self.time_count);
        };
        let get_weight = |row| design.count(row) * design.weight(row);
        let curve = CensoringCurve::new(self.time_indices, self.status, horizon_index, get_weight);
        memory::collect(
            (0..self.time_count)
                .map(|index| if index < horizon_index { curve.before[index].recip() } else { 0.0 }),
        )
    }
}

/// A row in the order of time. At one time, events come first.
#[derive(Clone, Copy)]
struct Entry {
    /// Twice the rank of the time, plus 1 unless it is an event.
    key: u64,
    rank: u32,
    row: u32,
}

/// The weights at each rank, with their prefix sums.
struct FenwickTree {
    /// The tree's node, and the weight at that rank alone.
    nodes: Vec<[f64; 2]>,
    total: f64,
}

impl FenwickTree {
    #[inline(always)]
    fn insert(&mut self, rank: usize, weight: f64) {
        self.total += weight;
        self.nodes[rank][1] += weight;
        let mut index = rank;
        while let Some(node) = self.nodes.get_mut(index) {
            node[0] += weight;
            index |= index + 1;
        }
    }

    /// The weight below `rank` plus half of that at it.
    #[inline(always)]
    fn compute_placement(&self, rank: usize) -> f64 {
        let (mut sum, mut end) = (0.5 * self.nodes[rank][1], rank);
        while end > 0 {
            sum += self.nodes[end - 1][0];
            end &= end - 1;
        }
        sum
    }
}

/// One role in one kind of pair.
#[derive(Clone, Copy)]
struct Sweep<'a> {
    /// Whether the partners have later keys than the row.
    is_descending: bool,
    /// Whether the row is the pair's event, which should have the higher score.
    is_event: bool,
    /// Each entry's factor in a pair's weight, in its own role and as a partner.
    own: &'a (dyn Fn(usize) -> f64 + Sync),
    partner: &'a (dyn Fn(usize) -> f64 + Sync),
}

impl Sweep<'_> {
    /// For each entry, the weight of its concordant pairs and of all its pairs, per unit weight.
    fn run(
        &self,
        entries: &[Entry],
        get_weight: impl Fn(usize) -> f64,
        rank_count: usize,
    ) -> Vec<[f64; 2]> {
        let mut tree = FenwickTree { nodes: memory::allocate_zeroed(rank_count), total: 0.0 };
        let mut sums: Vec<[f64; 2]> = memory::allocate_zeroed(entries.len());
        let get_index = |step| if self.is_descending { entries.len() - 1 - step } else { step };
        let mut inserted_count = 0;
        for_each_index(entries.len(), |step| {
            let entry = entries[get_index(step)];
            while let index = get_index(inserted_count)
                && entries[index].key != entry.key
            {
                let weight = (self.partner)(index) * get_weight(index);
                if weight > 0.0 {
                    tree.insert(entries[index].rank as usize, weight);
                }
                inserted_count += 1;
            }
            let factor = (self.own)(get_index(step));
            if factor > 0.0 {
                let below = tree.compute_placement(entry.rank as usize);
                let concordant = if self.is_event { below } else { tree.total - below };
                sums[get_index(step)] = [factor * concordant, factor * tree.total];
            }
        });
        sums
    }
}

/// The rows in the order of their keys, and the number of unique scores.
fn sort_by_time(
    follow_up: FollowUp<'_>,
    scores: Scores<'_>,
    direction: Direction,
) -> Result<(Vec<Entry>, usize)> {
    let (score_ranks, unique_scores) = rank::encode_dense(scores)?;
    let keys = memory::collect(
        (follow_up.time_indices.iter().zip(follow_up.status))
            .map(|(&index, &status)| 2 * index as usize + usize::from(status != EVENT)),
    );
    let mut offsets: Vec<u32> = memory::allocate_zeroed(2 * follow_up.time_count + 1);
    for_each_index(keys.len(), |row| offsets[keys[row] + 1] += 1);
    for_each_index(offsets.len() - 1, |key| offsets[key + 1] += offsets[key]);
    let mut entries = memory::allocate_filled(Entry { key: 0, rank: 0, row: 0 }, keys.len());
    for_each_index(keys.len(), |row| {
        let rank = match direction {
            Direction::Higher => score_ranks[row],
            Direction::Lower => unique_scores.len() as u32 - 1 - score_ranks[row],
        };
        entries[offsets[keys[row]] as usize] =
            Entry { key: keys[row] as u64, rank, row: row as u32 };
        offsets[keys[row]] += 1;
    });
    Ok((entries, unique_scores.len()))
}

/// The concordance and each row's influence; NaN if no pair is comparable.
///
/// # Errors
/// If a score is NaN, or the lengths differ.
pub fn estimate_concordance(
    design: Design<'_>,
    follow_up: FollowUp<'_>,
    scores: Scores<'_>,
    direction: Direction,
) -> Result<(f64, Vec<f64>)> {
    let len = design.positive.len();
    for actual in [follow_up.time_indices.len(), follow_up.status.len(), scores.len()] {
        Error::check_length("follow-up", actual, len)?;
    }
    let (entries, rank_count) = sort_by_time(follow_up, scores, direction)?;
    let time_weights = follow_up.compute_time_weights(&design);
    // The sweeps read these in order, which saves a cache miss on every row.
    let rows = memory::collect(entries.iter().map(|entry| {
        let row = entry.row as usize;
        (design.count(row) * design.weight(row), follow_up.status[row])
    }));
    let get_factor = |index: usize, status: u8| {
        if rows[index].1 == status { time_weights[entries[index].key as usize / 2] } else { 0.0 }
    };
    let (event, competing) = (|i| get_factor(i, EVENT), |i| get_factor(i, COMPETING));
    let squared_event = |index| event(index).powi(2);
    let sweeps = [
        Sweep { is_descending: true, is_event: true, own: &squared_event, partner: &|_| 1.0 },
        Sweep { is_descending: false, is_event: false, own: &|_| 1.0, partner: &squared_event },
        Sweep { is_descending: false, is_event: true, own: &event, partner: &competing },
        Sweep { is_descending: true, is_event: false, own: &competing, partner: &event },
    ];
    let has_competing = follow_up.compares_competing && follow_up.status.contains(&COMPETING);
    let sweeps = &sweeps[..if has_competing { 4 } else { 2 }];
    let results = parallel::map(sweeps, ROW_COST * len * sweeps.len(), |sweep| {
        sweep.run(&entries, |index| rows[index].0, rank_count)
    });
    let get_sums = |index: usize| [0, 1].map(|n| results.iter().map(|r| r[index][n]).sum::<f64>());

    // Each pair is counted in both roles.
    let [mut concordant, mut total] = [0.0; 2];
    for_each_index(len, |index| {
        let sums = get_sums(index);
        concordant += 0.5 * rows[index].0 * sums[0];
        total += 0.5 * rows[index].0 * sums[1];
    });
    let concordance = (concordant / total).clamp(0.0, 1.0);
    let mut influence = memory::allocate_zeroed(len);
    for_each_index(len, |index| {
        let (row, sums) = (entries[index].row as usize, get_sums(index));
        influence[row] = design.weight(row) * (sums[0] - concordance * sums[1]) / total;
    });
    Ok((concordance, influence))
}
