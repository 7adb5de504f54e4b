//! A thread pool that survives `fork`, and an ordered parallel map on it.

use std::cell::Cell;
use std::num::NonZero;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};

use arc_swap::ArcSwapOption;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::interrupt::{self, POLL_INTERVAL, check_interrupt};
use super::memory;

/// Work of fewer elementary steps (about a nanosecond each) does not repay waking a thread.
const MIN_PARALLEL_COST: usize = 150_000;
pub const MAX_THREADS: usize = 1024;
const STACK_BYTES: usize = 2 << 20;

struct Pool {
    process: u32,
    workers: ThreadPool,
}

// No locks here: one held by another thread at a fork would stay locked in the child.
static POOL: ArcSwapOption<Pool> = ArcSwapOption::const_empty();
static THREADS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static INSIDE_MAP: Cell<bool> = const { Cell::new(false) };
}

/// Sets the number of threads; 0 restores the default.
pub fn set_thread_count(threads: usize) {
    THREADS.store(threads.min(MAX_THREADS), Ordering::Relaxed);
}

/// The number set, else `ROCWISE_NUM_THREADS`, else `OMP_NUM_THREADS`, else all cores.
pub fn get_thread_count() -> usize {
    if THREADS.load(Ordering::Relaxed) == 0 {
        // OpenMP allows a list, one number per nesting level.
        let read_variable = |name| std::env::var(name).ok()?.split(',').next()?.trim().parse().ok();
        let count = read_variable("ROCWISE_NUM_THREADS")
            .or_else(|| read_variable("OMP_NUM_THREADS"))
            .or_else(|| std::thread::available_parallelism().ok());
        set_thread_count(count.map_or(1, NonZero::get));
    }
    THREADS.load(Ordering::Relaxed).max(1)
}

/// The number of threads that [`map`] would use here for work of `cost` elementary steps.
pub fn choose_thread_count(cost: usize) -> usize {
    if cost < MIN_PARALLEL_COST || INSIDE_MAP.get() {
        1
    } else {
        get_thread_count().min(2 * cost / MIN_PARALLEL_COST)
    }
}

/// `None` if the threads cannot be spawned.
fn get_pool() -> Option<Arc<Pool>> {
    let (process, workers) = (std::process::id(), (get_thread_count() - 1).max(1));
    match POOL.load_full() {
        Some(pool) if pool.process != process => {
            // The parent's threads do not exist here, so their pool must never be dropped.
            std::mem::forget(pool);
        }
        Some(pool) if pool.workers.current_num_threads() == workers => return Some(pool),
        _ => {}
    }
    // A new thread aborts the process if its first allocations fail, so probe for their memory.
    std::hint::black_box(&mut Vec::<u8>::new()).try_reserve(4 * STACK_BYTES * workers).ok()?;
    let builder = ThreadPoolBuilder::new().num_threads(workers).stack_size(STACK_BYTES);
    let workers = builder.thread_name(|i| format!("rocwise-{i}")).build().ok()?;
    workers.broadcast(|_| interrupt::run_as_worker(None, || ()));
    let pool = Arc::new(Pool { process, workers });
    POOL.store(Some(Arc::clone(&pool)));
    Some(pool)
}

/// Applies `work` to every item and returns the results in the items' order.
///
/// `cost` is the rough total of elementary steps. Cheap work, and a map inside another, stays on
/// the calling thread. Unless the work is cheap, interrupts are checked between items.
pub fn map<T, R: Send>(
    items: impl IntoIterator<Item = T, IntoIter: Send>,
    cost: usize,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    map_with(items, cost, || (), |(), item| work(item))
}

/// Like [`map`], with scratch space that each thread makes once.
pub fn map_with<T, S, R: Send>(
    items: impl IntoIterator<Item = T, IntoIter: Send>,
    cost: usize,
    scratch: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, T) -> R + Sync,
) -> Vec<R> {
    let items = items.into_iter();
    let threads = choose_thread_count(cost).min(items.size_hint().1.unwrap_or(usize::MAX));
    if threads <= 1 {
        let mut scratch = scratch();
        return memory::collect(items.map(|item| {
            if cost >= MIN_PARALLEL_COST {
                check_interrupt();
            }
            work(&mut scratch, item)
        }));
    }
    let queue = Mutex::new(items.enumerate());
    let pop_item = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
    let all_results = Mutex::new(Vec::new());
    run_on_threads(threads, &|has_failed| {
        let (mut thread_scratch, mut results) = (None, Vec::new());
        while !has_failed.load(Ordering::Relaxed)
            && let Some((index, item)) = pop_item()
        {
            check_interrupt();
            let result = work(thread_scratch.get_or_insert_with(&scratch), item);
            memory::push(&mut results, (index, result));
        }
        memory::extend(&mut all_results.lock().unwrap_or_else(PoisonError::into_inner), results);
    });
    let mut results = all_results.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.sort_unstable_by_key(|&(index, _)| index);
    memory::collect(results.into_iter().map(|(_, result)| result))
}

/// The exclusive prefix sums of `totals`: the offset at which each chunk of a parallel pass starts.
pub fn scan_offsets<T: Copy + Default>(
    totals: impl IntoIterator<Item = T>,
    add: impl Fn(T, T) -> T,
) -> impl Iterator<Item = T> {
    totals.into_iter().scan(T::default(), move |offset, total| {
        Some(std::mem::replace(offset, add(*offset, total)))
    })
}

/// Runs `job` once on each of `thread_count` threads, including the calling one. The argument of
/// `job` becomes true when one of them unwinds.
fn run_on_threads(thread_count: usize, job: &(dyn Fn(&AtomicBool) + Sync)) {
    struct MapGuard<'a>(&'a AtomicBool);
    impl Drop for MapGuard<'_> {
        fn drop(&mut self) {
            INSIDE_MAP.set(false);
            self.0.fetch_or(std::thread::panicking(), Ordering::Relaxed);
        }
    }
    let has_failed = AtomicBool::new(false);
    let run_job = || {
        let _guard = MapGuard(&has_failed);
        INSIDE_MAP.set(true);
        job(&has_failed);
    };
    let Some(pool) = get_pool() else { return run_job() };
    pool.workers.in_place_scope(|scope| {
        // The channel disconnects when the last worker finishes.
        let (sender, receiver) = mpsc::channel::<()>();
        for sender in std::iter::repeat_n(sender, thread_count - 1) {
            let task = interrupt::get_current_task();
            scope.spawn(move |_| {
                let _sender = sender;
                interrupt::run_as_worker(task, run_job);
            });
        }
        run_job();
        while receiver.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
            check_interrupt();
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn map_preserves_order_when_nested() {
        let table = map(0..40, usize::MAX / 4, |i| map(0..40, usize::MAX / 4, |j| 40 * i + j));
        assert_eq!(table.concat(), (0..1600).collect::<Vec<_>>());
    }
}
