//! Interrupt checks and a sort for loops whose length follows the input.
//!
//! [`check_interrupt`] reads the clock, which would slow down the bootstrap of a small sample.
//! These functions call it only after enough work.

use std::cmp::Ordering;

use crate::runtime::{check_interrupt, memory};

/// The number of iterations per check; at 10 microseconds each they take 0.04 s.
pub const CHECK_PERIOD: usize = 1 << 12;

/// Checks for an interrupt in every [`CHECK_PERIOD`]-th iteration of a loop.
#[inline(always)]
pub fn check_iteration(iteration: usize) {
    if (iteration + 1).is_multiple_of(CHECK_PERIOD) {
        check_interrupt();
    }
}

/// Checks for an interrupt before a pass over `len` items, unless the pass is short.
#[inline(always)]
pub fn check_before_pass(len: usize) {
    if len >= CHECK_PERIOD {
        check_interrupt();
    }
}

/// `items.sort_by(compare)`, but interruptible and with a fallible merge buffer.
pub fn sort_by<T: Copy>(items: &mut [T], compare: &impl Fn(&T, &T) -> Ordering) {
    check_before_pass(items.len());
    if size_of_val(items) <= memory::MAX_INFALLIBLE_BYTES {
        return items.sort_by(compare);
    }
    let mut right = items.len() / 2;
    sort_by(&mut items[..right], compare);
    sort_by(&mut items[right..], compare);
    // The prefix that precedes the whole right half is already in position.
    let mut output = items[..right].partition_point(|item| compare(item, &items[right]).is_le());
    for left_item in memory::copy_slice(&items[output..right]) {
        while right < items.len() && compare(&items[right], &left_item).is_lt() {
            items[output] = items[right];
            (output, right) = (output + 1, right + 1);
        }
        items[output] = left_item;
        output += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn test_sort_by_matches_stable_sort_above_infallible_size() {
        let len = 3 * memory::MAX_INFALLIBLE_BYTES / size_of::<[usize; 32]>();
        let key = |index: usize| index * 7919 % 1009;
        let mut actual: Vec<[usize; 32]> = (0..len).map(|index| [index; 32]).collect();
        let mut expected = actual.clone();
        expected.sort_by_key(|item| key(item[0]));
        sort_by(&mut actual, &|a, b| key(a[0]).cmp(&key(b[0])));
        assert!(actual == expected);
    }
}
