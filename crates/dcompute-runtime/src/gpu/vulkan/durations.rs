//! Guesses how long commands take.
//!
//! A driver's watchdog times a whole submit, and resets the GPU after as little as two seconds. So a submit takes
//! commands only until their guesses add up to [`BATCH`]. A dispatch for which there is no guess is submitted
//! alone and timed, and that time is the guess for later ones of its pipeline and magnitude.

use std::array;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

/// A time, which unlike a `Duration` adds in one instruction.
pub type Nanoseconds = u64;

/// Long enough that submitting costs under 1% of the time.
pub const BATCH: Nanoseconds = 4_000_000;
/// A batch that takes this long shows that guesses are wrong, as where a kernel's time depends on its data.
pub const OVERRUN: Nanoseconds = 8 * BATCH;

/// A bit that every key has, so that none is zero.
const CONFIRMED: u32 = 1 << 31;

/// A copy or a fill is taken to move 8 GB a second.
pub fn of_transfer(bytes: usize) -> Nanoseconds {
    1000 + bytes as u64 / 8
}

/// Counts the times that all guesses for a device have been thrown away.
#[derive(Default)]
pub struct Generation(AtomicU32);

impl Generation {
    pub fn advance(&self) {
        self.0.fetch_add(1, Relaxed);
    }

    /// What the guess for a dispatch is kept under.
    #[inline]
    pub fn key(&self, magnitude: u32, grid: [u32; 3]) -> u32 {
        let blocks = u64::from(grid[0]).wrapping_mul(u64::from(grid[1]) * u64::from(grid[2]));
        (self.0.load(Relaxed) << 16).wrapping_add(magnitude + blocks.max(1).ilog2()) | CONFIRMED
    }
}

/// The guesses for one pipeline. Each word has a key in its high half, and nanoseconds in its low half.
pub struct Guesses([AtomicU64; 64]);

impl Default for Guesses {
    fn default() -> Self {
        Self(array::from_fn(|_| AtomicU64::new(0)))
    }
}

impl Guesses {
    fn word(&self, key: u32) -> &AtomicU64 {
        &self.0[key as usize % self.0.len()]
    }

    #[inline]
    pub fn get(&self, key: u32) -> Option<Nanoseconds> {
        let word = self.word(key).load(Relaxed);
        (word >> 32 == u64::from(key)).then_some((word as u32).into())
    }

    /// A short time counts only when it is the second, as the first run finds the device's caches cold.
    /// No guess is less than a microsecond.
    pub fn set(&self, key: u32, time: Nanoseconds) {
        let nanoseconds = u32::try_from(time).unwrap_or(u32::MAX).max(1000);
        let (word, timed_once) = (self.word(key), key & !CONFIRMED);
        let is_second = (word.load(Relaxed) >> 32) as u32 | CONFIRMED == key;
        let tag = if is_second || time >= BATCH { key } else { timed_once };
        word.store(u64::from(tag) << 32 | u64::from(nanoseconds), Relaxed);
    }
}

#[test]
fn a_guess_holds_only_for_its_magnitude_and_generation() {
    let (generation, guesses) = (Generation::default(), Guesses::default());
    assert_eq!(guesses.get(generation.key(0, [1; 3])), None);
    guesses.set(generation.key(20, [8, 1, 1]), BATCH);
    assert_eq!(guesses.get(generation.key(20, [9, 1, 1])), Some(BATCH));
    assert_eq!(guesses.get(generation.key(20, [8, 2, 1])), None);
    assert_eq!(guesses.get(generation.key(84, [8, 1, 1])), None);
    for known in [None, Some(BATCH / 2)] {
        guesses.set(generation.key(9, [1; 3]), BATCH / 2);
        assert_eq!(guesses.get(generation.key(9, [1; 3])), known);
    }
    generation.advance();
    assert_eq!(guesses.get(generation.key(20, [8, 1, 1])), None);
}
