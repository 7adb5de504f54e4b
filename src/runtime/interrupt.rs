//! Cooperative cancellation and progress reports.
//!
//! Only the thread that started a task can poll for signals. It does so in [`check_interrupt`] and
//! sets a flag that the task's worker threads read in the same function.

use std::cell::RefCell;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use super::Abort;

/// The time between two calls of the callback, each of which takes the GIL.
pub const POLL_INTERVAL: Duration = Duration::from_millis(100);

/// The state that all threads of one computation share.
#[derive(Default)]
pub(super) struct Task {
    is_cancelled: AtomicBool,
    completed_steps: AtomicUsize,
}

struct Poller {
    callback: Box<dyn FnMut(usize) -> ControlFlow<()>>,
    last_poll: Instant,
}

struct Context {
    task: Arc<Task>,
    /// `None` on worker threads.
    poller: Option<Poller>,
}

thread_local! {
    static CONTEXT: RefCell<Option<Context>> = const { RefCell::new(None) };
}

/// Restores the thread's previous context when dropped.
struct ContextGuard(Option<Context>);

impl Drop for ContextGuard {
    fn drop(&mut self) {
        CONTEXT.set(self.0.take());
    }
}

/// Runs `work` as a task. `callback` receives the number of completed steps on this thread about
/// every [`POLL_INTERVAL`], and cancels the task by returning `Break`.
pub fn run_task<T>(
    callback: impl FnMut(usize) -> ControlFlow<()> + 'static,
    work: impl FnOnce() -> T,
) -> T {
    let poller = Some(Poller { callback: Box::new(callback), last_poll: Instant::now() });
    let _guard = ContextGuard(CONTEXT.replace(Some(Context { task: Arc::default(), poller })));
    work()
}

pub(super) fn get_current_task() -> Option<Arc<Task>> {
    CONTEXT.with_borrow(|context| context.as_ref().map(|context| Arc::clone(&context.task)))
}

/// Runs `work` on a worker thread as a part of `task`.
pub(super) fn run_as_worker(task: Option<Arc<Task>>, work: impl FnOnce()) {
    let _guard = ContextGuard(CONTEXT.replace(task.map(|task| Context { task, poller: None })));
    work();
}

/// Unwinds with [`Abort::Interrupted`] if the current task is cancelled; does nothing outside a
/// task. It reads the clock, so call it between steps of a microsecond to 0.1 s.
pub fn check_interrupt() {
    poll(POLL_INTERVAL);
}

/// Splits `0..len` into ranges that take at most about 0.1 s at 100 ns per index, and checks for
/// interrupts between them.
#[inline]
pub fn split_range(len: usize) -> impl Iterator<Item = Range<usize>> {
    const CHUNK_SIZE: usize = 1 << 20;
    (0..len).step_by(CHUNK_SIZE).map(move |start| {
        if start > 0 {
            check_interrupt();
        }
        start..len.min(start + CHUNK_SIZE)
    })
}

/// An interruptible `for index in 0..len`.
#[inline(always)]
pub fn for_each_index(len: usize, mut visit: impl FnMut(usize)) {
    for range in split_range(len) {
        for index in range {
            visit(index);
        }
    }
}

/// Adds to the current task's completed steps, from any of its threads.
pub fn add_progress(step_count: usize) {
    CONTEXT.with_borrow(|context| {
        if let Some(context) = context {
            context.task.completed_steps.fetch_add(step_count, Ordering::Relaxed);
        }
    });
}

/// [`check_interrupt`] that calls the callback without waiting for the interval to pass.
pub fn flush_progress() {
    poll(Duration::ZERO);
}

fn poll(interval: Duration) {
    // The callback may re-enter the library, so the context is moved out while it runs.
    let mut guard = ContextGuard(CONTEXT.take());
    let Some(Context { task, poller }) = &mut guard.0 else { return };
    if let Some(poller) = poller
        && poller.last_poll.elapsed() >= interval
        && !task.is_cancelled.load(Ordering::Relaxed)
    {
        let flow = (poller.callback)(task.completed_steps.load(Ordering::Relaxed));
        task.is_cancelled.store(flow.is_break(), Ordering::Relaxed);
        poller.last_poll = Instant::now();
    }
    if task.is_cancelled.load(Ordering::Relaxed) {
        Abort::Interrupted.raise();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::{catch_abort, parallel};

    #[test]
    fn check_interrupt_stops_workers_while_the_caller_waits() {
        let caller = std::thread::current().id();
        let has_worker = AtomicBool::new(parallel::get_thread_count() == 1);
        let loop_on_workers = |_| {
            let is_worker = std::thread::current().id() != caller;
            has_worker.fetch_or(is_worker, Ordering::Relaxed);
            while is_worker || !has_worker.load(Ordering::Relaxed) {
                check_interrupt();
            }
        };
        let result = catch_abort(|| {
            run_task(
                |_| ControlFlow::Break(()),
                || {
                    parallel::map(0..2, usize::MAX / 4, loop_on_workers);
                    flush_progress();
                },
            )
        });
        assert_eq!(result, Err(Abort::Interrupted));
    }
}
