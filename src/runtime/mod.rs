//! Threads, SIMD dispatch, memory and interruption.
//!
//! A failed allocation or an interrupt can occur at any depth and on any thread, and no algorithm
//! can recover from either. So both unwind with an [`Abort`] payload, which [`catch_abort`] turns
//! into a value at the API boundary. `resume_unwind` bypasses the panic hook and prints nothing.

pub mod interrupt;
pub mod memory;
pub mod parallel;
pub mod simd;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

pub use interrupt::check_interrupt;

#[cfg(panic = "abort")]
compile_error!("allocation failure and interruption need panic = \"unwind\"");

/// Why a computation was abandoned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Abort {
    OutOfMemory {
        bytes: usize,
    },
    Interrupted,
    /// A bug, or an input array that another thread changed during the call.
    Panic {
        message: String,
    },
}

impl Abort {
    #[cold]
    fn raise(self) -> ! {
        resume_unwind(Box::new(self))
    }
}

/// Runs `work`, which must leave no shared state inconsistent if it unwinds.
///
/// # Errors
/// If `work` runs out of memory, is interrupted or panics.
pub fn catch_abort<T>(work: impl FnOnce() -> T) -> Result<T, Abort> {
    let result = catch_unwind(AssertUnwindSafe(|| {
        memory::require_reserve();
        work()
    }));
    result.map_err(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str);
        let message = message.or_else(|| payload.downcast_ref::<&str>().copied());
        let to_panic = || Abort::Panic { message: message.unwrap_or_default().to_owned() };
        payload.downcast_ref().cloned().unwrap_or_else(to_panic)
    })
}
