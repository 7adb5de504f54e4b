//! Run-time choice of the instruction set.
//!
//! Hot loops are plain Rust, shaped so that the compiler vectorises them, and [`dispatch`] compiles
//! each once per instruction set. All paths share one source and give the same bits.

use std::sync::atomic::{AtomicU8, Ordering};

use pulp::Arch;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum InstructionSet {
    Portable,
    Avx2,
    Avx512,
}

static MAX_INSTRUCTION_SET: AtomicU8 = AtomicU8::new(InstructionSet::Avx512 as u8);

/// Uses nothing wider than `instruction_set` from now on.
pub fn limit(instruction_set: InstructionSet) {
    MAX_INSTRUCTION_SET.store(instruction_set as u8, Ordering::Relaxed);
}

/// The instruction set in use. Other processors vectorise the portable path with their baseline.
pub fn get_instruction_set() -> InstructionSet {
    select_instruction_set().0
}

/// For the few loops that must be written with explicit vectors.
#[inline]
pub fn arch() -> Arch {
    select_instruction_set().1
}

#[inline]
fn select_instruction_set() -> (InstructionSet, Arch) {
    #[cfg(target_arch = "x86_64")]
    {
        let max_set = MAX_INSTRUCTION_SET.load(Ordering::Relaxed);
        if let Some(simd) =
            pulp::x86::V4::try_new().filter(|_| max_set >= InstructionSet::Avx512 as u8)
        {
            return (InstructionSet::Avx512, Arch::V4(simd));
        }
        if let Some(simd) =
            pulp::x86::V3::try_new().filter(|_| max_set >= InstructionSet::Avx2 as u8)
        {
            return (InstructionSet::Avx2, Arch::V3(simd));
        }
    }
    (InstructionSet::Portable, Arch::Scalar)
}

/// Runs `work` with the widest available instruction set.
///
/// Mark the closure, and what it calls in its loops, `#[inline(always)]`: code that is not inlined
/// is compiled for the baseline alone.
#[inline(always)]
pub fn dispatch<R>(work: impl FnOnce() -> R) -> R {
    arch().dispatch(work)
}
