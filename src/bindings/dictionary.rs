//! Dictionary encoding of text columns, without a Python object or a sort per row.

use crate::runtime::memory;

/// Assigns consecutive codes to byte strings in order of first appearance.
struct Encoder {
    /// Open addressing with linear probing: the upper half of the hash, and the code plus one.
    slots: Vec<(u32, u32)>,
    /// The unique strings end to end, which keeps comparisons within a small region of memory.
    keys: Vec<u8>,
    key_offsets: Vec<usize>,
    codes: Vec<u32>,
    first_rows: Vec<u32>,
}

impl Encoder {
    fn new(row_count: usize) -> Self {
        Self {
            slots: vec![(0, 0); 256],
            keys: Vec::new(),
            key_offsets: vec![0],
            codes: memory::allocate_capacity(row_count),
            first_rows: Vec::new(),
        }
    }

    #[inline]
    fn push(&mut self, key: &[u8]) {
        let hash = compute_hash(key);
        let mask = self.slots.len() - 1;
        let mut index = hash as usize & mask;
        while let (slot_hash, end @ 1..) = self.slots[index] {
            let offsets = &self.key_offsets[end as usize - 1..];
            if slot_hash == hash && &self.keys[offsets[0]..offsets[1]] == key {
                return memory::push(&mut self.codes, end - 1);
            }
            index = (index + 1) & mask;
        }
        let code = self.first_rows.len() as u32;
        self.slots[index] = (hash, code + 1);
        memory::push(&mut self.first_rows, self.codes.len() as u32);
        memory::push(&mut self.codes, code);
        memory::extend_from_slice(&mut self.keys, key);
        memory::push(&mut self.key_offsets, self.keys.len());
        if 2 * self.first_rows.len() > self.slots.len() {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        let mut slots = memory::allocate_filled((0, 0), 2 * self.slots.len());
        let mask = slots.len() - 1;
        for &slot in self.slots.iter().filter(|slot| slot.1 != 0) {
            let mut index = slot.0 as usize & mask;
            while slots[index].1 != 0 {
                index = (index + 1) & mask;
            }
            slots[index] = slot;
        }
        self.slots = slots;
    }
}

/// Mixes each 8-byte word by a folded 128-bit multiplication. The hash affects only the speed.
#[inline]
fn compute_hash(key: &[u8]) -> u32 {
    const MULTIPLIER: u128 = 0x9E37_79B9_7F4A_7C15;
    let mix = |state: u64, word: u64| {
        let product = u128::from(state ^ word) * MULTIPLIER;
        (product >> 64) as u64 ^ product as u64
    };
    let (words, tail) = key.as_chunks::<8>();
    let state = words.iter().map(|word| u64::from_le_bytes(*word)).fold(!(key.len() as u64), mix);
    let tail = tail.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    (mix(mix(state, tail), 0) >> 32) as u32
}

#[pyo3::pymodule]
pub mod dictionary {
    use numpy::IntoPyArray;
    use pyo3::exceptions::PyValueError;
    use pyo3::prelude::*;
    use pyo3::types::{PyList, PyString};

    use super::Encoder;
    use crate::bindings::convert::{Array, Slice};
    use crate::bindings::runtime::{run_with_gil, run_without_gil};
    use crate::runtime::check_interrupt;

    /// Each row's code, and the first row of each code.
    type Encoding<'py> = (Array<'py, u32>, Array<'py, u32>);

    const INTERRUPT_CHECK_ROWS: usize = 1 << 16;

    fn into_arrays(py: Python<'_>, encoder: Encoder) -> Encoding<'_> {
        (encoder.codes.into_pyarray(py), encoder.first_rows.into_pyarray(py))
    }

    /// Encodes the strings `data[offsets[i]..offsets[i + 1]]`.
    #[pyfunction]
    fn encode_bytes<'py>(
        py: Python<'py>,
        data: Slice<'_, u8>,
        offsets: Slice<'_, i64>,
    ) -> PyResult<Encoding<'py>> {
        let (data, offsets) = (&*data, &*offsets);
        let encoder = run_without_gil(py, offsets.len(), || {
            let mut encoder = Encoder::new(offsets.len());
            for (row, &[start, end]) in offsets.array_windows().enumerate() {
                if row % INTERRUPT_CHECK_ROWS == 0 {
                    check_interrupt();
                }
                encoder.push(data.get(start as usize..end as usize)?);
            }
            Some(encoder)
        })?;
        let encoder = encoder.ok_or_else(|| PyValueError::new_err("offsets are out of range"))?;
        Ok(into_arrays(py, encoder))
    }

    /// Encodes a list of `str` and `None`. Returns `None` if it has any other item.
    #[pyfunction]
    fn encode_strings<'py>(items: &Bound<'py, PyList>) -> PyResult<Option<Encoding<'py>>> {
        /// This byte never occurs in UTF-8.
        const NONE_KEY: &[u8] = &[0xFF];
        run_with_gil(|| {
            let mut encoder = Encoder::new(items.len());
            for item in items {
                match item.cast_exact::<PyString>() {
                    Ok(string) => encoder.push(string.to_str().ok()?.as_bytes()),
                    Err(_) if item.is_none() => encoder.push(NONE_KEY),
                    Err(_) => return None,
                }
            }
            Some(into_arrays(items.py(), encoder))
        })
    }
}
