//! Products through Vulkan's cooperative matrices.
//!
//! A device's matrices may be smaller than a cell, if its subgroups are smaller than a warp by as much. Each
//! subgroup then has its own part of each cell of its warp. So one module serves matrices of 16 × 16 in 32 lanes,
//! of 8 × 16 in 16, and of 8 × 8 in 8.

use super::elements::{CELL, Elements, SLOTS, band_distance, band_top, cell_column, cells};
use super::intrinsics::{self, matrix_size};
use super::panel::Panel;
use super::product::Product;
use super::{Team, barrier, thread};
use crate::tiles::{Factor, Operand};
use dcompute_abi::tiles::{Format, MatrixSize};

/// The first row and column of this subgroup's part of a cell.
#[inline(always)]
fn own_part() -> (u32, u32) {
    let (rows, columns) = (matrix_size(MatrixSize::Rows), matrix_size(MatrixSize::Columns));
    let first_column = (thread() % 32).checked_div(rows * columns / SLOTS).unwrap_or(0) * columns;
    (first_column / CELL * rows % CELL, first_column % CELL)
}

/// Vulkan does not say which elements of a matrix a lane has. This loads a matrix of their indices to find out.
#[inline]
pub fn find_places() -> u64 {
    assert!(
        intrinsics::matrix_length() == SLOTS,
        "the device spreads a cooperative matrix unevenly over its lanes"
    );
    let (indices, (row, column)) =
        (intrinsics::tile_scratch(const { 4 * (CELL * CELL) as usize }).cast::<f32>(), own_part());
    // SAFETY: each access lies in the scratch memory, which any later user waits for.
    unsafe {
        Team::block().share_out(CELL * CELL, |first| {
            indices.add((first + thread()) as usize).write((first + thread()) as f32)
        });
        barrier();
        intrinsics::load_sums(
            Format::F16,
            true,
            CELL,
            indices.add((row * CELL + column) as usize).cast(),
        );
    }
    let index = |slot| u64::from(f32::from_bits(intrinsics::sum(Format::F16, slot)) as u8);
    (0..SLOTS).fold(0, |places, slot| places | index(slot) << (8 * slot))
}

#[inline(always)]
fn start<F>(panel: Panel, is_depth_major: bool, across: u32, deep: u32) -> *mut u8 {
    let (row, column) = if is_depth_major { (across, deep) } else { (deep, across) };
    panel.pointer(row, column * size_of::<F>() as u32)
}

/// Multiplies two panels of this `depth`.
#[inline]
pub fn multiply<
    F: Factor,
    A: Operand<F, R, K>,
    B: Operand<F, K, C>,
    const R: usize,
    const C: usize,
    const K: usize,
>(
    sums: &mut Elements<F::Sum, R, C>,
    _: &Product<F, A, B, R, C, K>,
    [left, right]: [Panel; 2],
    depth: u32,
) {
    let (is_depth_major, (row, column)) = (Product::<F, A, B, R, C, K>::IS_DEPTH_MAJOR, own_part());
    // The intrinsics take a left factor's number as a literal.
    macro_rules! for_each_of_four {
        ($first:expr, |$which:ident, $band:pat_param, $top:pat_param| $body:expr) => {
            for_each_of_four!($first, $which, $band, $top, $body, 0 1 2 3)
        };
        ($first:expr, $which:ident, $band:pat, $top:pat, $body:expr, $($number:literal)*) => {$(
            if let ($band, Some($top)) = ($first + $number, band_top::<R>($first + $number)) {
                const $which: u32 = $number;
                $body
            }
        )*};
    }
    // Each right factor that is loaded serves up to four bands.
    let mut first_band = 0;
    while first_band * band_distance() < R as u32 {
        let mut deep = if band_top::<R>(first_band).is_some() { 0 } else { depth };
        while deep < depth {
            crate::hint::unroll::<1>();
            // SAFETY: the whole subgroup makes these calls, which read only the panels. A sum has one word.
            unsafe {
                for_each_of_four!(first_band, |WHICH, _, top| intrinsics::load_left(
                    const { F::FORMAT },
                    const { Product::<F, A, B, R, C, K>::IS_DEPTH_MAJOR[0] },
                    left.pitch() / 4,
                    WHICH,
                    start::<F>(left, is_depth_major[0], top + row, deep),
                ));
                for cell in 0..cells::<C>() {
                    intrinsics::load_right(
                        const { F::FORMAT },
                        const { !Product::<F, A, B, R, C, K>::IS_DEPTH_MAJOR[1] },
                        right.pitch() / 4,
                        start::<F>(right, is_depth_major[1], cell_column::<C>(cell) + column, deep),
                    );
                    for_each_of_four!(first_band, |WHICH, band, _| {
                        add_to_cell::<F, WHICH>(sums.slot_mut(band, cell, 0).cast())
                    });
                }
            }
            deep += matrix_size(const { MatrixSize::depth_of(F::FORMAT) });
        }
        first_band += 4;
    }
}

/// Adds the product of the left factor `WHICH` and the right one to this thread's `slots` of a cell.
///
/// # Safety
/// The whole subgroup must make this call, after it has loaded both factors.
#[inline(always)]
unsafe fn add_to_cell<F: Factor, const WHICH: u32>(slots: *mut u32) {
    // SAFETY: the caller's promise.
    unsafe {
        for slot in 0..SLOTS {
            intrinsics::set_sum(const { F::FORMAT }, slot, slots.add(slot as usize).read());
        }
        intrinsics::multiply(const { F::FORMAT }, WHICH);
        for slot in 0..SLOTS {
            slots.add(slot as usize).write(intrinsics::sum(const { F::FORMAT }, slot));
        }
    }
}
