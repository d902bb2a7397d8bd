//! What the threads of a block do together. On the CPU one thread stands for all of them, and combines values in
//! the same order.
//!
//! One thread folds each *band* of 16 lanes' values from left to right, and then one thread folds the bands. That takes
//! longer than the shuffles of [`crate::block`], but far fewer instructions, and other blocks run meanwhile.

use crate::{Shared, barrier, hint, local_index, platform};
use bytemuck::AnyBitPattern;
use core::{mem, mem::MaybeUninit, ops::Range};
pub use dcompute_abi::parallel::LANES;

/// Unlike a test of [`crate::target`], a test of this spares rustc the code for the other side.
pub const IS_CPU: bool = cfg!(not(target_arch = "nvptx64"));

/// The lanes in a band, and the bands in a block.
pub const BAND: usize = LANES.isqrt();
/// How many lanes one thread stands for.
const OWN_LANES: usize = if IS_CPU { LANES } else { 1 };
/// Another warp than the first, so that a multiprocessor's schedulers share the work.
const TOP_LANE: usize = 32;

/// A value for each lane that this thread stands for.
pub struct PerLane<T>([T; OWN_LANES]);

/// Calls `action` with each lane that this thread stands for.
#[inline(always)]
pub fn for_each_lane(mut action: impl FnMut(usize)) {
    for lane in 0..OWN_LANES {
        action(if IS_CPU { lane } else { local_index() });
    }
}

/// The shared memory that [`PerLane::reduce`] and [`PerLane::scan`] take for each lane.
pub const fn bytes_for_lane<T>() -> usize {
    (size_of::<T>() * (BAND + 1)).div_ceil(BAND)
}

impl<T> PerLane<T> {
    #[inline(always)]
    pub fn from_fn(own: impl Fn(usize) -> T) -> Self {
        // `array::from_fn` would keep a large closure out of line.
        let mut values = [const { MaybeUninit::uninit() }; OWN_LANES];
        for (lane, value) in values.iter_mut().enumerate() {
            value.write(own(if IS_CPU { lane } else { local_index() }));
        }
        // SAFETY: all are written, and both arrays have one layout.
        Self(unsafe { mem::transmute_copy(&values) })
    }

    /// `lane` must be one that this thread stands for.
    #[inline(always)]
    pub fn of(&self, lane: usize) -> &T {
        &self.0[lane % OWN_LANES]
    }

    /// Replaces the values of those of `lanes` that this thread stands for.
    #[inline(always)]
    pub fn update(&mut self, lanes: Range<usize>, own: impl Fn(usize, T) -> T)
    where
        T: Copy,
    {
        if IS_CPU {
            lanes.for_each(|lane| self.0[lane] = own(lane, self.0[lane]));
        } else if lanes.contains(&local_index()) {
            self.0[0] = own(local_index(), self.0[0]);
        }
    }
}

/// A cell for each lane, and after each band one for the bands up to it. That also keeps the threads that fold bands
/// in different banks.
#[inline(always)]
fn cells<'a, T: AnyBitPattern>() -> Shared<'a, T> {
    const CELLS: usize = LANES + BAND;
    // SAFETY: the array has so many elements, and is only used so.
    unsafe { Shared::from_raw_parts(platform::shared::<[T; CELLS], PerLane<T>>().cast(), CELLS) }
}

/// Folds the values that `get` gives, and passes each step's number and result to `put`.
#[inline(always)]
fn fold_band<T: Copy>(
    get: impl Fn(usize) -> T,
    join: &impl Fn(T, T) -> T,
    mut put: impl FnMut(usize, T),
) {
    let mut total = get(0);
    put(0, total);
    if const { size_of::<T>() > 16 } {
        for step in 1..BAND {
            hint::unroll::<1>();
            total = join(total, get(step));
            put(step, total);
        }
        return;
    }
    for first in (1..BAND).step_by(5) {
        hint::unroll_fully();
        // The loads come first, as none could pass a store.
        for (step, value) in (first..).zip([
            get(first),
            get(first + 1),
            get(first + 2),
            get(first + 3),
            get(first + 4),
        ]) {
            hint::unroll_fully();
            total = join(total, value);
            put(step, total);
        }
    }
}

impl<T: AnyBitPattern> PerLane<T> {
    /// Leaves in each cell the combination up to it: within its band for a lane's, and of whole bands for the others.
    /// Unless it `wants_all`, only the last of each fold.
    #[inline(always)]
    fn fill_cells(self, join: impl Fn(T, T) -> T, wants_all: bool) {
        let (lane, cells) = (local_index(), cells::<T>());
        // SAFETY: both numbers are bounded here.
        let get = |band: usize, step: usize| unsafe {
            cells.load_unchecked(band % BAND * (BAND + 1) + step.min(BAND))
        };
        // SAFETY: both numbers are bounded here.
        let put = |band: usize, step: usize, it| unsafe {
            cells.store_unchecked(band % BAND * (BAND + 1) + step.min(BAND), it)
        };
        let is_wanted = |step: usize| wants_all || step == BAND - 1;
        // This barrier ends the reads of the call before.
        barrier();
        put(lane / BAND, lane % BAND, self.0[0]);
        barrier();
        if lane < BAND {
            fold_band(
                |step| get(lane, step),
                &join,
                |step, total| {
                    if is_wanted(step) {
                        put(lane, step, total)
                    }
                },
            );
        }
        barrier();
        if lane == TOP_LANE {
            fold_band(
                |band| get(band, BAND - 1),
                &join,
                |band, total| {
                    if is_wanted(band) {
                        put(band, BAND, total)
                    }
                },
            );
        }
        barrier();
    }

    /// Gives every thread the combination of all values.
    #[inline(always)]
    pub fn reduce(self, join: impl Fn(T, T) -> T) -> T {
        if IS_CPU {
            let fold = |band: &[T]| band[1..].iter().copied().fold(band[0], &join);
            return self.0.chunks_exact(BAND).map(fold).reduce(&join).unwrap_or(T::zeroed());
        }
        self.fill_cells(join, false);
        cells().load(LANES + BAND - 1)
    }

    /// Gives each lane the combination of the values before its own, and what [`Self::reduce`] would. Zeros must be
    /// neutral in `join`.
    #[inline(always)]
    pub fn scan(mut self, join: impl Fn(T, T) -> T) -> (Self, T) {
        if IS_CPU {
            let mut total = T::zeroed();
            for band in self.0.chunks_exact_mut(BAND) {
                let mut in_band = T::zeroed();
                for value in band {
                    (*value, in_band) = (join(total, in_band), join(in_band, *value));
                }
                total = join(total, in_band);
            }
            return (self, total);
        }
        let (lane, cells) = (local_index(), cells::<T>());
        Self(self.0).fill_cells(&join, true);
        let before = |index: usize, exists: bool| {
            if exists {
                cells.load(index.wrapping_sub(1).min(LANES + BAND - 1))
            } else {
                T::zeroed()
            }
        };
        let band_start = lane / BAND * (BAND + 1);
        self.0[0] = join(
            before(band_start, lane >= BAND),
            before(band_start + lane % BAND, lane % BAND > 0),
        );
        (self, cells.load(LANES + BAND - 1))
    }
}
