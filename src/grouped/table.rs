//! A [`GroupStatistic`] of every marker in every group.

use std::ops::Range;

use bytemuck::Zeroable;

use super::partition::{GroupPartition, OwnedDesign, Selection, slice_design};
use super::statistic::{GroupResult, GroupStatistic};
use crate::data::Design;
use crate::rank::{Direction, LabeledScores, Scores};
use crate::runtime::{check_interrupt, memory, parallel};
use crate::{Error, Result};

/// Columns of a row-major block that are transposed together, so that each cache line is read once.
const MAX_TILE_COLUMNS: usize = 16;
const MAX_TILE_VALUES: usize = 1 << 21;
/// From this cost of a column on, the threads split each column instead of taking one each.
const MIN_COLUMN_PARALLEL_COST: usize = 1 << 22;
/// Elementary steps per thread in one parallel map, which bounds the intermediate results.
const BATCH_COST: usize = 1 << 24;
/// The work items into which the groups of one parallel map are divided.
const TASKS_PER_BATCH: usize = 256;
/// Elementary steps to rank one value.
const VALUE_COST: usize = 4;
/// Elementary steps of overhead for one marker in one group.
const GROUP_COST: usize = 200;

/// Markers of one type on the same rows.
#[derive(Clone, Copy, Debug)]
pub struct MarkerBlock<'a> {
    /// NaN marks a missing score.
    pub scores: Scores<'a>,
    pub column_count: usize,
    pub is_row_major: bool,
    /// Nonzero for further missing scores; laid out as `scores`.
    pub missing: Option<&'a [u8]>,
}

trait Score: Copy + Zeroable + PartialEq + Send + Sync {
    fn as_scores(values: &[Self]) -> Scores<'_>;
}

macro_rules! impl_score_types {
    ($($variant:ident($score:ty)),*) => {
        $(impl Score for $score {
            fn as_scores(values: &[Self]) -> Scores<'_> {
                Scores::$variant(values)
            }
        })*

        impl Evaluator<'_> {
            fn evaluate_tile<S: GroupStatistic>(
                &self,
                tile: &Tile<'_>,
            ) -> Result<Vec<GroupResult<S>>> {
                match tile.block.scores {
                    $(Scores::$variant(values) => self.evaluate_typed_tile(tile, values)),*
                }
            }
        }
    };
}
impl_score_types!(F64(f64), F32(f32), I64(i64), U64(u64), I32(i32), I16(i16), U8(u8));

/// Adjacent columns of a block.
struct Tile<'a> {
    block: MarkerBlock<'a>,
    columns: Range<usize>,
    directions: &'a [Direction],
}

impl Tile<'_> {
    /// Returns the tile's part of the block's `values` in column-major order.
    fn select_columns<'v, T: Score>(&self, values: &'v [T], buffer: &'v mut Vec<T>) -> &'v [T] {
        let (columns, stride) = (self.columns.clone(), self.block.column_count);
        let row_count = values.len() / stride;
        if !self.block.is_row_major || stride == 1 {
            return &values[columns.start * row_count..columns.end * row_count];
        }
        *buffer = memory::allocate_zeroed(columns.len() * row_count);
        for (row, row_values) in values.chunks_exact(stride).enumerate() {
            // The hardware prefetcher does not cross the page boundaries between rows.
            for column in [columns.start, columns.start.midpoint(columns.end), columns.end - 1] {
                memory::prefetch(values, (row + 8) * stride + column);
            }
            for (column, &value) in row_values[columns.clone()].iter().enumerate() {
                buffer[column * row_count + row] = value;
            }
        }
        buffer
    }
}

struct Evaluator<'a> {
    /// In order of group.
    design: Design<'a>,
    partition: Option<&'a GroupPartition<'a>>,
}

impl Evaluator<'_> {
    fn evaluate_typed_tile<T: Score, S: GroupStatistic>(
        &self,
        tile: &Tile<'_>,
        block_values: &[T],
    ) -> Result<Vec<GroupResult<S>>> {
        let row_count = self.design.positive.len();
        let (mut value_buffer, mut missing_buffer) = (Vec::new(), Vec::new());
        let values = tile.select_columns(block_values, &mut value_buffer);
        let missing = tile.block.missing.map(|mask| tile.select_columns(mask, &mut missing_buffer));
        let group_count = self.partition.map_or(1, |partition| partition.offsets.len() - 1);
        let mut results = memory::allocate_capacity(tile.directions.len() * group_count);
        for (column, &direction) in tile.directions.iter().enumerate() {
            let rows = column * row_count..(column + 1) * row_count;
            let (values, missing) = (&values[rows.clone()], missing.map(|mask| &mask[rows]));
            let Some(partition) = self.partition else {
                results.push(evaluate_group(&self.design, values, missing, direction)?);
                continue;
            };
            let missing = missing.map(|mask| partition.apply(mask));
            let values = partition.apply(values);
            let batch_size = (BATCH_COST / GROUP_COST) * parallel::get_thread_count();
            for first in (0..group_count).step_by(batch_size) {
                let offsets = &partition.offsets[first..=group_count.min(first + batch_size)];
                for part in self.evaluate_groups(offsets, &values, missing.as_deref(), direction) {
                    results.extend(part?);
                }
                check_interrupt();
            }
        }
        Ok(results)
    }

    /// Evaluates the consecutive groups that `offsets` delimit, in parts.
    fn evaluate_groups<T: Score, S: GroupStatistic>(
        &self,
        offsets: &[usize],
        values: &[T],
        missing: Option<&[u8]>,
        direction: Direction,
    ) -> Vec<Result<Vec<GroupResult<S>>>> {
        let group_count = offsets.len() - 1;
        let task_size = group_count.div_ceil(TASKS_PER_BATCH).max(1);
        let cost = (offsets[group_count] - offsets[0]) * VALUE_COST + group_count * GROUP_COST;
        parallel::map((0..group_count).step_by(task_size), cost, |first| {
            let mut results = memory::allocate_capacity(task_size);
            for &[start, end] in offsets[first..].array_windows().take(task_size) {
                let design = slice_design(&self.design, start..end);
                let missing = missing.map(|mask| &mask[start..end]);
                results.push(evaluate_group(&design, &values[start..end], missing, direction)?);
            }
            Ok(results)
        })
    }
}

fn evaluate_group<T: Score, S: GroupStatistic>(
    design: &Design<'_>,
    values: &[T],
    missing: Option<&[u8]>,
    direction: Direction,
) -> Result<GroupResult<S>> {
    // Ranking detects NaN at no cost, so complete data are not scanned for it first.
    if missing.is_none()
        && let Ok(statistic) = S::compute(design, T::as_scores(values), direction)
    {
        return Ok(GroupResult { statistic, dropped_count: 0 });
    }
    let is_present = |&row: &u32| {
        let value = &values[row as usize];
        value.eq(value) && missing.is_none_or(|mask| mask[row as usize] == 0)
    };
    let mut present_rows = memory::allocate_capacity(values.len());
    present_rows.extend((0..values.len() as u32).filter(is_present));
    let design = OwnedDesign::from_selection(design, &present_rows);
    let scores = present_rows.apply(values);
    let statistic = S::compute(&design.as_design(), T::as_scores(&scores), direction)?;
    Ok(GroupResult { statistic, dropped_count: values.len() - present_rows.len() })
}

/// Returns a result for each column of each block and, within the column, for each group.
///
/// `groups` is each row's group index and the number of groups. `directions` has an entry for each
/// column. A row whose score is missing is left out for that column alone.
///
/// # Errors
/// If the shapes disagree, or there are too many rows to rank.
pub fn evaluate_markers<S: GroupStatistic>(
    design: &Design<'_>,
    groups: Option<(&[u32], usize)>,
    blocks: &[MarkerBlock<'_>],
    directions: &[Direction],
) -> Result<Vec<GroupResult<S>>> {
    let row_count = design.positive.len();
    // This enforces the row limit, on which the `u32` row indices depend.
    LabeledScores::new(design.positive, Scores::U8(design.positive), Direction::Higher)?;
    for block in blocks {
        let len = row_count * block.column_count;
        Error::check_length("scores", block.scores.len(), len)?;
        Error::check_length("missing", block.missing.map_or(len, <[u8]>::len), len)?;
    }
    let column_count = blocks.iter().map(|block| block.column_count).sum();
    Error::check_length("directions", directions.len(), column_count)?;
    let (code_count, group_count) = groups.map_or((row_count, 1), |(codes, n)| (codes.len(), n));
    Error::check_length("groups", code_count, row_count)?;

    let partition = groups.map(|(codes, _)| GroupPartition::new(codes, group_count)).transpose()?;
    let partitioned = partition.as_ref().map(|rows| OwnedDesign::from_selection(design, rows));
    let evaluator = Evaluator {
        design: partitioned.as_ref().map_or(*design, OwnedDesign::as_design),
        partition: partition.as_ref(),
    };

    let thread_count = parallel::get_thread_count();
    let column_cost = row_count * VALUE_COST + group_count * GROUP_COST + 1;
    let tile_width = (MAX_TILE_VALUES * VALUE_COST / column_cost)
        .min(column_count / thread_count)
        .clamp(1, MAX_TILE_COLUMNS);
    let tile_cost = tile_width * column_cost;
    let batch_size = if column_cost >= MIN_COLUMN_PARALLEL_COST {
        1
    } else {
        thread_count * BATCH_COST.div_ceil(tile_cost)
    };
    let tiles = split_into_tiles(blocks, directions, tile_width);
    if let [tile] = &*tiles {
        return evaluator.evaluate_tile(tile);
    }
    let mut results = memory::allocate_capacity(column_count * group_count);
    for tiles in tiles.chunks(batch_size) {
        let cost = tiles.len() * tile_cost;
        for part in parallel::map(tiles, cost, |tile| evaluator.evaluate_tile(tile)) {
            results.extend(part?);
        }
        check_interrupt();
    }
    Ok(results)
}

fn split_into_tiles<'a>(
    blocks: &[MarkerBlock<'a>],
    mut remaining_directions: &'a [Direction],
    tile_width: usize,
) -> Vec<Tile<'a>> {
    let mut tiles = Vec::new();
    for &block in blocks {
        for first in (0..block.column_count).step_by(tile_width) {
            let columns = first..block.column_count.min(first + tile_width);
            let directions;
            (directions, remaining_directions) = remaining_directions.split_at(columns.len());
            memory::push(&mut tiles, Tile { block, columns, directions });
        }
    }
    tiles
}
