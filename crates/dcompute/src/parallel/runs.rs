//! An operation that does not commute needs each lane to have a *run* of neighbouring indices of a tile.
//!
//! A GPU reads the tile in rows, and passes the items on through shared memory, the *stage*.

use super::lanes::{IS_CPU, LANES};
use super::{Source, parts::Part, rows::for_each_row};
use crate::{Shared, barrier, hint, platform, shared};
use bytemuck::AnyBitPattern;

/// The longest run whose stage fits the 32 KiB of a small GPU, if each lane needs `other_bytes` there too. An odd
/// length keeps the threads of a warp in different banks.
pub const fn run_length<Item>(other_bytes: usize) -> usize {
    let room = ((31 << 10) / LANES - size_of::<u32>()).saturating_sub(other_bytes);
    match room.checked_div(size_of::<Item>()) {
        _ if align_of::<Item>() > 16 => 1,
        Some(23..) => 23,
        Some(11..) => 11,
        Some(7..) => 7,
        Some(3..) => 3,
        _ => 1,
    }
}

/// Calls `$function` with the constant `$length`, which is 1 or one of the choices, as its last generic argument.
macro_rules! with_length {
    ($length:expr, [$($choice:literal),*], $function:ident::<$Generic:ident>$arguments:tt) => {
        $(if const { $length == $choice } {
            $function::<$Generic, $choice>$arguments
        } else)* {
            $function::<$Generic, 1>$arguments
        }
    };
}
pub(super) use with_length;

#[inline]
pub fn stage<'a, T: AnyBitPattern, const R: usize>() -> Shared<'a, T> {
    // SAFETY: the array has so many elements, and is only used so.
    unsafe {
        Shared::from_raw_parts(platform::shared::<[[T; LANES]; R], Part<T>>().cast(), R * LANES)
    }
}

/// A tile with runs of `R` indices.
pub struct Runs<'a, S, const R: usize> {
    source: &'a S,
    start: usize,
    length: usize,
}

/// A bit for each index of a run that has an item.
#[derive(Clone, Copy)]
pub struct Present(u32);

impl<'a, T: AnyBitPattern, S: Source<Item = T>, const R: usize> Runs<'a, S, R> {
    /// Otherwise each use of an item asks the source for it.
    pub const IS_STAGED: bool = !IS_CPU && R > 1;
    const ALL: u32 = (1 << R) - 1;

    /// # Safety
    /// The `length` indices from `start` on must lie within the source's extent, and be at most `R` for each lane.
    #[inline(always)]
    pub unsafe fn new(source: &'a S, start: usize, length: usize) -> Self {
        Self { source, start, length }
    }

    /// `position` must be less than the length of the lane's run.
    #[inline(always)]
    fn item(&self, lane: usize, position: usize) -> Option<T> {
        match Self::IS_STAGED {
            // SAFETY: both numbers are bounded here.
            true => Some(unsafe {
                stage::<T, R>().load_unchecked(R * (lane % LANES) + position.min(R - 1))
            }),
            // SAFETY: the callers' positions lie within the tile.
            false => unsafe { self.source.get(self.start + R * lane + position) },
        }
    }

    /// Fills the stage. Gives the bits of the positions in this lane's run that no filter has emptied.
    #[inline(always)]
    fn fill_stage(&self, lane: usize) -> u32 {
        let (flags, mut rows) = (shared!([u32; LANES + 32]), 0);
        let put = |row: usize, item| {
            // SAFETY: there are at most `R` rows.
            unsafe { stage::<T, R>().store_unchecked(row * LANES + lane, item) };
            rows |= 1 << row;
        };
        // SAFETY: the promise of `new`'s caller.
        unsafe { for_each_row::<S, R>(self.source, (self.start, self.length), lane, put) };
        if const { !S::IS_FILTERED } {
            barrier();
            return Self::ALL;
        }
        // A run may go on in the next row, whose flags therefore follow those of this one.
        flags.store(lane, rows);
        if lane < 32 {
            flags.store(LANES + lane, rows >> 1);
        }
        barrier();
        let (row, column, mut present) = (1 << (R * lane / LANES), R * lane % LANES, 0);
        for position in 0..R {
            hint::unroll_fully();
            if flags.load(column + position) & row != 0 {
                present |= 1 << position;
            }
        }
        present
    }

    /// Combines the `state`s of the items of a lane's run, from left to right. On a GPU all threads must call it, and a
    /// barrier must lie between the last use of a tile and the call for the next.
    #[inline(always)]
    pub fn fold<State: AnyBitPattern>(
        &self,
        lane: usize,
        state: impl Fn(T) -> State,
        combine: &impl Fn(State, State) -> State,
    ) -> (Part<State, u32>, Present) {
        let count = (self.length as u32).saturating_sub((R * lane) as u32).min(R as u32);
        let (mut value, mut present) = (State::zeroed(), 0);
        if const { Self::IS_STAGED && S::IS_FILTERED } {
            present = self.fill_stage(lane);
            // With the first item taken, each further one costs one test.
            value = self.item(lane, present.trailing_zeros() as usize).map_or(value, &state);
            let later = present & present.wrapping_sub(1);
            self.for_each(lane, Present(later), |item| value = combine(value, state(item)));
        } else {
            if Self::IS_STAGED {
                self.fill_stage(lane);
            }
            let mut add = |position: usize| {
                if let Some(item) = self.item(lane, position) {
                    value = if present == 0 { state(item) } else { combine(value, state(item)) };
                    present |= 1 << position;
                }
            };
            if R > 1 && count == R as u32 {
                for position in 0..R {
                    hint::unroll_fully();
                    add(position);
                }
            } else {
                for position in 0..count as usize {
                    hint::unroll::<1>();
                    add(position);
                }
            }
        }
        (
            Part { value, count: if S::IS_FILTERED { present.count_ones() } else { count } },
            Present(present),
        )
    }

    /// Goes through the items that [`Self::fold`] has found for `lane` again.
    #[inline(always)]
    pub fn for_each(&self, lane: usize, Present(present): Present, mut action: impl FnMut(T)) {
        let tests_each = Self::IS_STAGED && S::IS_FILTERED;
        if tests_each || R > 1 && present == Self::ALL {
            for position in 0..R {
                hint::unroll_fully();
                if let Some(item) = self.item(lane, position)
                    && (!tests_each || present >> position & 1 == 1)
                {
                    action(item);
                }
            }
            return;
        }
        // On the CPU, a test of each bit would often be mispredicted.
        let mut left = present;
        while left != 0 {
            hint::unroll::<1>();
            if let Some(item) = self.item(lane, left.trailing_zeros() as usize) {
                action(item);
            }
            left &= left - 1;
        }
    }

    /// As [`Self::for_each`], for an `action` that writes to the stage: to the place of its own item, or after a filter
    /// to any.
    #[inline(always)]
    pub fn for_each_in_place(&self, lane: usize, present: Present, mut action: impl FnMut(T)) {
        if const { !(Self::IS_STAGED && S::IS_FILTERED) } {
            return self.for_each(lane, present, action);
        }
        let mut items = [T::zeroed(); R];
        for (position, item) in items.iter_mut().enumerate() {
            hint::unroll_fully();
            *item = self.item(lane, position).unwrap_or(*item);
        }
        barrier();
        for (position, &item) in items.iter().enumerate() {
            hint::unroll_fully();
            if present.0 >> position & 1 == 1 {
                action(item);
            }
        }
    }
}
