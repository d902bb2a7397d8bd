//! Reductions of a tile's rows, in the order of [`combine_sixteen`].

use super::elements::{CELL, Elements, Place, for_each_place};
use super::{barrier, intrinsics, is_cuda, thread};
use crate::{block::Value, tiles::tile::combine_sixteen};

/// The shared memory through which the last 16 values of some rows pass.
const SCRATCH_BYTES: usize = 8192;

impl<T: Copy, const R: usize, const C: usize> Elements<T, R, C> {
    /// The tile must have whole cells.
    #[inline]
    pub fn reduce_rows<Kind>(&self, combine: impl Fn(T, T) -> T) -> Elements<T, R, 1>
    where
        T: Value<Kind>,
    {
        intrinsics::divide_ways(1);
        let folded = Elements::<T, R, 16>::build(|at| {
            (1..C as u32 / CELL)
                .fold(self.at(at), |earlier, cell| combine(earlier, self.at(Place { cell, ..at })))
        });
        if is_cuda() {
            by_shuffles(&folded, combine)
        } else {
            through_shared_memory(&folded, combine)
        }
    }
}

/// Four neighbouring lanes hold a row.
#[inline]
fn by_shuffles<T: Value<Kind>, Kind, const R: usize>(
    tile: &Elements<T, R, 16>,
    combine: impl Fn(T, T) -> T,
) -> Elements<T, R, 1> {
    Elements::build(|at| {
        let own = |step| tile.at(Place { slot: at.slot + step, ..at });
        let mut value = combine(combine(own(0), own(1)), combine(own(4), own(5)));
        for distance in 1..3 {
            let other = value.fetch((thread() % 32 ^ distance) as usize);
            let (lower, higher) =
                if thread() & distance == 0 { (value, other) } else { (other, value) };
            value = combine(lower, higher);
        }
        value
    })
}

/// This needs no subgroups, and works wherever the elements lie. One thread combines each row.
#[inline]
fn through_shared_memory<T: Copy, const R: usize>(
    tile: &Elements<T, R, 16>,
    combine: impl Fn(T, T) -> T,
) -> Elements<T, R, 1> {
    // How many rows pass at a time.
    let rows = const {
        let fit = SCRATCH_BYTES
            / 16
            / if size_of::<T>() > 4 { size_of::<T>().next_power_of_two() } else { 4 };
        (if R < fit { R } else { fit }) as u32
    };
    let scratch = intrinsics::tile_scratch(SCRATCH_BYTES).cast::<T>();
    let cell = |row: u32, column: u32| scratch.wrapping_add((column * rows + row) as usize);
    let (mut result, mut top) = (Elements::unset(), 0);
    while top < R as u32 {
        barrier();
        // SAFETY: each access lies in the scratch memory, and a barrier parts it from other threads' accesses.
        unsafe {
            for_each_place::<R, 16>(|at| {
                if at.is_first_holder & (at.row.wrapping_sub(top) < rows) {
                    cell(at.row - top, at.column).write(tile.at(at));
                }
            });
            barrier();
            intrinsics::enter_closures();
            if thread() < rows.min(R as u32 - top) {
                cell(thread(), 0)
                    .write(combine_sixteen(|column| cell(thread(), column).read(), &combine));
            }
            intrinsics::leave_closures();
            barrier();
            for_each_place::<R, 1>(|at| {
                if at.row.wrapping_sub(top) < rows {
                    result.set(at, cell(at.row - top, 0).read());
                }
            });
        }
        top += rows;
    }
    result
}
