//! A column of strings in one buffer.

use std::collections::HashMap;
use std::panic::resume_unwind;

use crate::runtime::{Abort, check_interrupt, memory};

/// The number of cells or bytes between checks for an interrupt.
pub const INTERRUPT_CHECK_INTERVAL: usize = 1 << 16;

/// Remove the whitespace, NULs and zero-width characters around a cell.
#[inline]
pub fn trim_cell(cell: &str) -> &str {
    match cell.as_bytes() {
        [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => cell,
        _ => cell.trim_matches(|c: char| {
            c.is_whitespace() || matches!(c, '\0' | '\u{200b}' | '\u{feff}')
        }),
    }
}

#[derive(Clone, Debug, Default)]
pub struct TextColumn {
    /// The concatenated cells.
    buffer: Vec<u8>,
    /// The offset in `buffer` at which each cell ends.
    end_offsets: Vec<usize>,
}

impl TextColumn {
    #[inline]
    pub fn push(&mut self, cell: &str) {
        memory::reserve(&mut self.end_offsets, 1);
        memory::extend_from_slice(&mut self.buffer, cell.as_bytes());
        self.end_offsets.push(self.buffer.len());
    }

    pub fn len(&self) -> usize {
        self.end_offsets.len()
    }

    pub fn is_empty(&self) -> bool {
        self.end_offsets.is_empty()
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&str> {
        let end = *self.end_offsets.get(index)?;
        let start = index.checked_sub(1).map_or(0, |previous| self.end_offsets[previous]);
        // SAFETY: `push` copied exactly these bytes from one `str`.
        Some(unsafe { str::from_utf8_unchecked(&self.buffer[start..end]) })
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.len()).map(|index| {
            if index % INTERRUPT_CHECK_INTERVAL == 0 {
                check_interrupt();
            }
            self.get(index).unwrap_or_default()
        })
    }

    /// Each cell's index among the unique cells, and those in order of first occurrence.
    pub fn encode(&self) -> (Vec<u32>, Vec<&str>) {
        /// Up to this many unique cells, a linear search is faster than hashing.
        const MAX_LINEAR_SEARCH: usize = 4;
        let mut unique_cells = Vec::new();
        let mut code_by_cell = HashMap::new();
        let codes = memory::collect(self.iter().map(|cell| {
            if unique_cells.len() <= MAX_LINEAR_SEARCH
                && let Some(code) = unique_cells.iter().position(|&unique| unique == cell)
            {
                return code as u32;
            }
            if code_by_cell.try_reserve(1).is_err() {
                let bytes = 2 * code_by_cell.len() * size_of::<(&str, u32)>();
                resume_unwind(Box::new(Abort::OutOfMemory { bytes }));
            }
            *code_by_cell.entry(cell).or_insert_with(|| {
                memory::push(&mut unique_cells, cell);
                unique_cells.len() as u32 - 1
            })
        }));
        (codes, unique_cells)
    }
}
