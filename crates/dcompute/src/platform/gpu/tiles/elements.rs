//! Which thread holds which element of a tile.
//!
//! A tile is cut into *cells* of 16 × 16 elements. Each run of 32 threads, a *warp*, holds some rows of cells, which
//! are its *bands*: with 8 warps, warp 1 has the rows 16 to 31, 144 to 159 and so on. Each thread has 8 *slots*
//! of each cell of its warp. They lie as the sums of NVIDIA's tensor cores do, except in a module for cooperative
//! matrices, where they lie as the device's do.
//!
//! The compiler may have 2 or 4 neighbouring warps share their bands, in all tiles of a kernel. That number is the
//! *ways*. With 2, warp 1 has the right half of the rows 0 to 15, 64 to 79 and so on.
//!
//! A tile of one column has each row's value wherever a wider tile has an element of that row. One of a single row
//! is repeated likewise, in all warps.

use super::{intrinsics, thread, threads, ways};
use crate::tiles::region::Region;
use bytemuck::AnyBitPattern;
use core::mem::MaybeUninit;

pub const CELL: u32 = 16;
pub const SLOTS: u32 = 8;

/// An array's length cannot depend on a tile's sides, so each tile has room for the largest. The compiler drops
/// the rest.
const CAPACITY: usize = 256;

/// This thread's elements of a tile, by band, then by cell, and then by slot.
pub struct Elements<T, const R: usize, const C: usize>(MaybeUninit<[T; CAPACITY]>);

impl<T: Copy, const R: usize, const C: usize> Clone for Elements<T, R, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Copy, const R: usize, const C: usize> Copy for Elements<T, R, C> {}

/// One of this thread's elements.
#[derive(Clone, Copy)]
pub struct Place {
    pub band: u32,
    pub cell: u32,
    pub slot: u32,
    pub row: u32,
    pub column: u32,
    /// Of the threads that hold the same element of a single row or column, this is true for one.
    pub is_first_holder: bool,
}

/// The row and the column of a slot in its cell.
#[inline(always)]
fn in_cell(slot: u32) -> (u32, u32) {
    if intrinsics::tile_uses_matrices() {
        let index = (intrinsics::tile_places() >> (8 * slot)) as u32;
        return (index >> 4 & 15, index & 15);
    }
    let lane = thread() % 32;
    (lane / 4 + 4 * (slot & 2), 2 * (lane % 4) + (slot & 1) + 2 * (slot & 4))
}

/// Whether each even slot has an even column, and the next slot the next column.
#[inline(always)]
fn lies_in_pairs() -> bool {
    const EVEN_SLOTS: u64 = 0x00ff_00ff_00ff_00ff;
    const ONES: u64 = 0x0001_0001_0001_0001;
    !intrinsics::tile_uses_matrices() || {
        let (even, odd) =
            (intrinsics::tile_places() & EVEN_SLOTS, intrinsics::tile_places() >> 8 & EVEN_SLOTS);
        (even & ONES == 0) & (odd == even | ONES)
    }
}

/// The bits of a slot's number that tell different elements of such a tile apart.
#[inline(always)]
fn slot_mask<const R: usize, const C: usize>() -> u32 {
    match (R, C) {
        (1, 1) => 0,
        _ if intrinsics::tile_uses_matrices() => 0b111,
        (1, _) => 0b101,
        (_, 1) => 0b010,
        _ => 0b111,
    }
}

/// Which of the warps that share a band this one is.
#[inline(always)]
fn way() -> u32 {
    thread() / 32 & (ways() - 1)
}

/// `number / ways()`
#[inline(always)]
fn per_way(number: u32) -> u32 {
    number >> (ways() / 2)
}

/// How many cells of each of its bands a warp has of `C` columns.
#[inline(always)]
pub fn cells<const C: usize>() -> u32 {
    if C == 1 { 1 } else { per_way(C as u32 / CELL) }
}

/// The first column of one of those cells.
#[inline(always)]
pub fn cell_column<const C: usize>(cell: u32) -> u32 {
    if const { C > 1 } {
        intrinsics::divide_ways(const { C as u32 / CELL });
    }
    (way() * cells::<C>() + cell) * CELL
}

/// The rows from one band of a warp to its next.
#[inline(always)]
pub fn band_distance() -> u32 {
    per_way(threads() / 32) * CELL
}

/// The first row of a band, if this warp has that band of `R` rows.
#[inline(always)]
pub fn band_top<const R: usize>(band: u32) -> Option<u32> {
    let first = band * band_distance();
    let top = if R == 1 { first } else { first + per_way(thread() / 32) * CELL };
    ((first < R as u32) & ((first + band_distance() <= R as u32) | (top < R as u32))).then_some(top)
}

/// Calls `visit` with the number and the first row of each band that this warp has of `R` rows.
#[inline(always)]
pub fn for_each_band<const R: usize>(mut visit: impl FnMut(u32, u32)) {
    let mut band = 0;
    while band * band_distance() < R as u32 {
        if let Some(top) = band_top::<R>(band) {
            visit(band, top);
        }
        band += 1;
    }
}

/// Calls `visit` for each element that this thread has of such a tile.
#[inline(always)]
pub fn for_each_place<const R: usize, const C: usize>(mut visit: impl FnMut(Place)) {
    for_each_band::<R>(|band, top| {
        let mut number = 0;
        while number < cells::<C>() * SLOTS {
            let (cell, slot) = (number / SLOTS, number % SLOTS);
            if slot & !slot_mask::<R, C>() == 0 {
                let (down, right) = in_cell(slot);
                visit(Place {
                    band,
                    cell,
                    slot,
                    row: if R == 1 { 0 } else { top + down },
                    column: if C == 1 { 0 } else { cell_column::<C>(cell) + right },
                    is_first_holder: (R > 1 || (down == 0) & (thread() < 32 * ways()))
                        & (C > 1 || (right == 0) & (way() == 0)),
                });
            }
            number += 1;
        }
    });
}

impl<T: Copy, const R: usize, const C: usize> Elements<T, R, C> {
    /// Each element must be set before it is read.
    #[inline(always)]
    pub fn unset() -> Self {
        Self(MaybeUninit::uninit())
    }

    #[inline(always)]
    fn index(band: u32, cell: u32, slot: u32) -> usize {
        let (band, cell) = (if R == 1 { 0 } else { band }, if C == 1 { 0 } else { cell });
        ((band * cells::<C>() + cell) * SLOTS + (slot & slot_mask::<R, C>())) as usize
    }

    /// The slot `slot` of a cell of this thread, which the later slots and cells of the band follow.
    #[inline(always)]
    pub fn slot(&self, band: u32, cell: u32, slot: u32) -> *const T {
        // SAFETY: `Tile::of` has checked that such a tile fits.
        unsafe { self.0.as_ptr().cast::<T>().add(Self::index(band, cell, slot)) }
    }

    /// As [`Self::slot`], to write.
    #[inline(always)]
    pub fn slot_mut(&mut self, band: u32, cell: u32, slot: u32) -> *mut T {
        // SAFETY: `Tile::of` has checked that such a tile fits.
        unsafe { self.0.as_mut_ptr().cast::<T>().add(Self::index(band, cell, slot)) }
    }

    /// A tile of one row or one column is repeated along that axis.
    #[inline(always)]
    pub fn at(&self, place: Place) -> T {
        // SAFETY: this thread has that element, and has set it.
        unsafe { self.slot(place.band, place.cell, place.slot).read() }
    }

    #[inline(always)]
    pub fn set(&mut self, place: Place, value: T) {
        // SAFETY: the slot lies in the array.
        unsafe { self.slot_mut(place.band, place.cell, place.slot).write(value) }
    }

    #[inline]
    pub fn build(element: impl Fn(Place) -> T) -> Self {
        let mut all = Self::unset();
        intrinsics::enter_closures();
        for_each_place::<R, C>(|place| all.set(place, element(place)));
        intrinsics::leave_closures();
        all
    }
}

impl<T: AnyBitPattern, const R: usize, const C: usize> Elements<T, R, C> {
    #[inline]
    pub fn load(region: &Region<T>) -> Self {
        Self::build(|at| region.get(at.row, at.column))
    }

    /// # Safety
    /// The region must be this block's to write.
    #[inline]
    pub unsafe fn store(&self, region: &Region<T>) {
        let is_whole = const { R > 1 && C > 1 } & region.covers(R as u32, C as u32);
        // SAFETY: the caller's promise, and one thread writes each element.
        unsafe {
            if const { matches!(size_of::<T>(), 1 | 2 | 4) }
                && is_whole & lies_in_pairs() & region.has_aligned_rows(2 * size_of::<T>())
            {
                return match const { size_of::<T>() } {
                    1 => self.store_pairs::<u16>(region),
                    2 => self.store_pairs::<u32>(region),
                    _ => self.store_pairs::<u64>(region),
                };
            }
            for_each_place::<R, C>(|at| {
                if at.is_first_holder {
                    region.set(at.row, at.column, self.at(at));
                }
            });
        }
    }

    /// # Safety
    /// As for [`Self::store`]. The whole tile must lie in the matrix and in pairs, with its rows aligned for a `Pair`.
    #[inline]
    unsafe fn store_pairs<Pair>(&self, region: &Region<T>) {
        for_each_place::<R, C>(|at| {
            if at.slot % 2 == 0 {
                // SAFETY: the caller's promise. The next slot has the next column.
                unsafe {
                    let pair = self
                        .slot(at.band, at.cell, at.slot)
                        .cast::<MaybeUninit<Pair>>()
                        .read_unaligned();
                    region
                        .pointer_in_row(at.row, at.column)
                        .cast::<MaybeUninit<Pair>>()
                        .cast_mut()
                        .write(pair);
                }
            }
        });
    }
}
