//! Fallible allocation.
//!
//! Every buffer whose size depends on the input comes from this module, whose functions unwind with
//! [`Abort::OutOfMemory`] where those of `Vec` would abort the process. Buffers of bounded size (up
//! to [`MAX_INFALLIBLE_BYTES`]) may use `Vec` directly: they fall back on an emergency reserve.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering};

use bytemuck::Zeroable;

use super::Abort;

pub const MAX_INFALLIBLE_BYTES: usize = 4 << 20;
/// Above glibc's largest mmap threshold (32 MiB), so that freeing it returns it to the system.
const RESERVE_LAYOUT: Layout = Layout::new::<[u8; 33 << 20]>();

/// Address space that is never touched; null before the first computation and after its release.
static RESERVE: AtomicPtr<u8> = AtomicPtr::new(null_mut());

/// The system allocator, which releases the reserve and retries when a small allocation fails.
struct ReserveAllocator;

#[global_allocator]
static ALLOCATOR: ReserveAllocator = ReserveAllocator;

#[inline(always)]
fn allocate_or_retry(bytes: usize, allocate: impl Fn() -> *mut u8) -> *mut u8 {
    let pointer = allocate();
    if !pointer.is_null() || bytes > MAX_INFALLIBLE_BYTES {
        return pointer;
    }
    release_reserve(RESERVE.swap(null_mut(), Ordering::AcqRel));
    allocate()
}

// SAFETY: every method forwards its arguments to `System`, and a failed `realloc` leaves the block
// valid for the retry.
unsafe impl GlobalAlloc for ReserveAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        allocate_or_retry(layout.size(), || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        allocate_or_retry(layout.size(), || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        allocate_or_retry(bytes, || unsafe { System.realloc(pointer, layout, bytes) })
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[cold]
fn release_reserve(reserve: *mut u8) {
    if !reserve.is_null() {
        // SAFETY: it came from `System` with this layout, and the caller swapped it out of RESERVE.
        unsafe { System.dealloc(reserve, RESERVE_LAYOUT) };
    }
}

/// Allocates the reserve unless it is held, and returns whether it is held now.
pub fn restore_reserve() -> bool {
    if !RESERVE.load(Ordering::Relaxed).is_null() {
        return true;
    }
    // SAFETY: the layout's size is not zero.
    let reserve = unsafe { System.alloc(RESERVE_LAYOUT) };
    if !reserve.is_null() {
        release_reserve(RESERVE.swap(reserve, Ordering::AcqRel));
    }
    !reserve.is_null()
}

/// No computation continues without the reserve, because its next small allocation could abort.
pub(super) fn require_reserve() {
    if !restore_reserve() {
        Abort::OutOfMemory { bytes: RESERVE_LAYOUT.size() }.raise();
    }
}

fn raise_out_of_memory<T>(len: usize) -> ! {
    Abort::OutOfMemory { bytes: len.saturating_mul(size_of::<T>()) }.raise()
}

/// `buffer.reserve(additional)`.
#[inline]
pub fn reserve<T>(buffer: &mut Vec<T>, additional: usize) {
    #[cold]
    fn grow<T>(buffer: &mut Vec<T>, additional: usize) {
        if buffer.try_reserve(additional).is_err() {
            raise_out_of_memory::<T>(buffer.len().saturating_add(additional));
        }
        require_reserve();
    }
    if buffer.capacity() - buffer.len() < additional {
        grow(buffer, additional);
    }
}

/// `Vec::with_capacity(capacity)`.
pub fn allocate_capacity<T>(capacity: usize) -> Vec<T> {
    let mut buffer = Vec::new();
    if buffer.try_reserve_exact(capacity).is_err() {
        raise_out_of_memory::<T>(capacity);
    }
    require_reserve();
    buffer
}

/// `vec![value; len]`.
pub fn allocate_filled<T: Clone>(value: T, len: usize) -> Vec<T> {
    let mut buffer = allocate_capacity(len);
    buffer.resize(len, value);
    buffer
}

/// `items.to_vec()`.
pub fn copy_slice<T: Clone>(items: &[T]) -> Vec<T> {
    let mut buffer = allocate_capacity(items.len());
    buffer.extend_from_slice(items);
    buffer
}

/// `buffer.push(item)`.
#[inline]
pub fn push<T>(buffer: &mut Vec<T>, item: T) {
    reserve(buffer, 1);
    buffer.push(item);
}

/// `buffer.extend_from_slice(items)`.
#[inline]
pub fn extend_from_slice<T: Clone>(buffer: &mut Vec<T>, items: &[T]) {
    reserve(buffer, items.len());
    buffer.extend_from_slice(items);
}

/// `buffer.extend(items)`.
#[inline]
pub fn extend<T>(buffer: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    let items = items.into_iter();
    let (min_len, max_len) = items.size_hint();
    reserve(buffer, min_len);
    if max_len == Some(min_len) {
        buffer.extend(items);
    } else {
        items.for_each(|item| push(buffer, item));
    }
}

/// `items.collect::<Vec<_>>()`.
#[inline]
pub fn collect<T>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let items = items.into_iter();
    let mut buffer = allocate_capacity(items.size_hint().0);
    extend(&mut buffer, items);
    buffer
}

/// `vec![0; len]` for a table of which few pages will be touched.
pub fn allocate_sparse<T: Zeroable>(len: usize) -> Vec<T> {
    let buffer = bytemuck::try_zeroed_vec(len).unwrap_or_else(|()| raise_out_of_memory::<T>(len));
    require_reserve();
    buffer
}

/// `vec![0; len]`, on huge pages where Linux offers them: the page faults of ordinary pages would
/// cost as much as the ranking that fills them.
pub fn allocate_zeroed<T: Zeroable>(len: usize) -> Vec<T> {
    let buffer = allocate_sparse(len);
    #[cfg(target_os = "linux")]
    {
        const PAGE: usize = 4096;
        let (start, bytes) = (buffer.as_ptr() as usize, size_of_val(buffer.as_slice()));
        if bytes >= 1 << 21 {
            let first = start.next_multiple_of(PAGE);
            // SAFETY: the range lies in the buffer, and the advice leaves its contents alone.
            unsafe { libc::madvise(first as _, start + bytes - first, libc::MADV_HUGEPAGE) };
        }
    }
    buffer
}

/// Splits `slice` into consecutive parts of the given lengths.
pub fn split_by_lengths<T>(
    mut slice: &mut [T],
    lengths: impl IntoIterator<Item = usize>,
) -> impl Iterator<Item = &mut [T]> {
    lengths.into_iter().map_while(move |len| slice.split_off_mut(..len))
}

/// Hints that an item will soon be used. The index may lie outside the slice.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn prefetch<T>(slice: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    if size_of::<T>() > 0 {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: a prefetch reads nothing and never faults.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(slice.as_ptr().wrapping_add(index).cast()) };
    }
}
