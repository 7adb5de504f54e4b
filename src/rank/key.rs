//! Scores of any type as 64-bit keys in the same order.

use std::ops::Range;

use crate::inference::resampling::mix;
use crate::runtime::{check_interrupt, simd};
use crate::{Error, Result};

/// Row numbers and ranks are 32 bits wide.
pub const MAX_ROWS: usize = 4_000_000_000;
/// Rows converted at a time: few enough to stay in the first-level cache.
pub(super) const BATCH_SIZE: usize = 256;
/// Rows between two checks for an interrupt; a multiple of the batch size.
const INTERRUPT_INTERVAL: usize = 1 << 20;

/// Which scores point to the condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Higher,
    Lower,
}

#[derive(Clone, Copy, Debug)]
pub enum Scores<'a> {
    F64(&'a [f64]),
    F32(&'a [f32]),
    I64(&'a [i64]),
    U64(&'a [u64]),
    I32(&'a [i32]),
    I16(&'a [i16]),
    U8(&'a [u8]),
}

macro_rules! with_slice {
    ($scores:expr, $slice:ident => $body:expr) => {
        match $scores {
            Scores::F64($slice) => $body,
            Scores::F32($slice) => $body,
            Scores::I64($slice) => $body,
            Scores::U64($slice) => $body,
            Scores::I32($slice) => $body,
            Scores::I16($slice) => $body,
            Scores::U8($slice) => $body,
        }
    };
}

trait Score: Copy {
    const CODING: Coding;

    /// `flip` is 0, or -1 to reverse the order.
    fn key(self, flip: i64) -> i64;

    #[inline(always)]
    fn is_missing(self) -> bool {
        false
    }
}

macro_rules! float_scores {
    ($($decode_float:ty),*) => {$(
        impl Score for $decode_float {
            const CODING: Coding = Coding::Float;

            #[inline(always)]
            fn key(self, flip: i64) -> i64 {
                // Sign and magnitude to two's complement, which also ties -0.0 with 0.0.
                let bits = f64::from(self).to_bits() as i64;
                let negate = (bits >> 63) ^ flip;
                ((bits & i64::MAX) ^ negate) - negate
            }

            #[inline(always)]
            fn is_missing(self) -> bool {
                self.is_nan()
            }
        }
    )*};
}
float_scores!(f64, f32);

macro_rules! integer_scores {
    ($($integer:ty => $coding:ident + $offset:expr),*) => {$(
        impl Score for $integer {
            const CODING: Coding = Coding::$coding;

            #[inline(always)]
            fn key(self, flip: i64) -> i64 {
                (self as i64).wrapping_add($offset) ^ flip
            }
        }
    )*};
}
integer_scores!(
    i64 => Signed + 0, i32 => Signed + 0, i16 => Signed + 0, u8 => Signed + 0,
    u64 => Unsigned + i64::MIN
);

/// How keys map back to scores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coding {
    Float,
    Signed,
    Unsigned,
}

impl Coding {
    /// The oriented score of a key, rounded if it is an integer beyond 2^53.
    #[inline(always)]
    pub fn value(self, key: i64, direction: Direction) -> f64 {
        let (flip, sign) = if direction == Direction::Lower { (-1, -1.0) } else { (0, 1.0) };
        match self {
            Self::Float => f64::from_bits(key.unsigned_abs() | (key & i64::MIN) as u64),
            Self::Signed => sign * (key ^ flip) as f64 + 0.0,
            Self::Unsigned => sign * (key ^ flip ^ i64::MIN) as u64 as f64 + 0.0,
        }
    }
}

impl Scores<'_> {
    pub fn len(self) -> usize {
        with_slice!(self, slice => slice.len())
    }

    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    pub fn coding(self) -> Coding {
        fn get_coding<S: Score>(_: &[S]) -> Coding {
            S::CODING
        }
        with_slice!(self, slice => get_coding(slice))
    }

    /// Fills `keys` from row `start` on. Keys ascend as the oriented scores do.
    ///
    /// # Errors
    /// If a score is NaN.
    pub fn keys(self, direction: Direction, start: usize, keys: &mut [i64]) -> Result<()> {
        fn convert<S: Score>(scores: &[S], flip: i64, keys: &mut [i64]) -> bool {
            simd::dispatch(
                #[inline(always)]
                move || {
                    let mut missing = 0;
                    for (key, &score) in keys.iter_mut().zip(scores) {
                        *key = score.key(flip);
                        missing |= i64::from(score.is_missing());
                    }
                    missing != 0
                },
            )
        }
        let flip = -i64::from(direction == Direction::Lower);
        if with_slice!(self, slice => convert(&slice[start..], flip, keys)) {
            return Err(Error::NanScore);
        }
        Ok(())
    }
}

/// One marker's scores with the class of each row.
#[derive(Clone, Copy, Debug)]
pub struct LabeledScores<'a> {
    positive: &'a [u8],
    scores: Scores<'a>,
    direction: Direction,
}

impl<'a> LabeledScores<'a> {
    /// Any nonzero byte of `positive` marks a row with the condition.
    ///
    /// # Errors
    /// If the lengths differ or exceed the limit of 4e9 rows.
    pub fn new(positive: &'a [u8], scores: Scores<'a>, direction: Direction) -> Result<Self> {
        if positive.len() > MAX_ROWS {
            return Err(Error::TooManyRows { row_count: positive.len(), limit: MAX_ROWS });
        }
        let rows = Self { positive, scores, direction };
        rows.check_length(scores.len())?;
        Ok(rows)
    }

    pub(super) fn check_length(self, len: usize) -> Result<()> {
        Error::check_length("a column", len, self.len())
    }

    pub(super) fn len(self) -> usize {
        self.positive.len()
    }

    pub(super) fn coding(self) -> Coding {
        self.scores.coding()
    }

    /// Calls `visit(first_row, keys, labels)` for consecutive batches until it returns false.
    #[inline(always)]
    pub(super) fn for_each_batch(
        self,
        range: Range<usize>,
        mut visit: impl FnMut(usize, &[i64], &[u8]) -> bool,
    ) -> Result<bool> {
        let mut keys = [0; BATCH_SIZE];
        for start in range.clone().step_by(BATCH_SIZE) {
            if (start - range.start) % INTERRUPT_INTERVAL == INTERRUPT_INTERVAL - BATCH_SIZE {
                check_interrupt();
            }
            let len = BATCH_SIZE.min(range.end - start);
            self.scores.keys(self.direction, start, &mut keys[..len])?;
            if !visit(start, &keys[..len], &self.positive[start..][..len]) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The keys of `size` different rows, one from each chunk, at pseudo-random offsets so that
    /// periodic data cannot bias the sample.
    pub(super) fn sample(self, size: usize) -> impl Iterator<Item = i64> {
        let stride = self.len() / size;
        let flip = -i64::from(self.direction == Direction::Lower);
        (0..size).map(move |i| {
            let offset = ((mix(i as u64) >> 32) * stride as u64) >> 32;
            with_slice!(self.scores, slice => slice[i * stride + offset as usize].key(flip))
        })
    }
}

/// A key without its sign bit, followed by the class: among keys of one sign, words sort by score
/// and then negatives first. Signed, because AVX2 has no unsigned comparison.
pub(super) type Word = i64;

pub(super) fn pack(keys: &[i64], labels: &[u8], words: &mut [Word]) {
    simd::dispatch(
        #[inline(always)]
        move || {
            for ((word, &key), &label) in words.iter_mut().zip(keys).zip(labels) {
                *word = (key << 1 | i64::from(label != 0)) ^ Word::MIN;
            }
        },
    );
}

/// The key of a word, given any key of the same sign.
#[inline(always)]
pub(super) fn unpack_key(word: Word, same_sign_key: i64) -> i64 {
    ((word ^ Word::MIN) as u64 >> 1) as i64 | (same_sign_key & i64::MIN)
}

#[inline(always)]
pub(super) fn has_same_score(word: Word, other: Word) -> bool {
    (word ^ other) & !1 == 0
}
