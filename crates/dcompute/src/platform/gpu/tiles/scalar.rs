//! Products without matrix hardware. Each sum takes its products in order, as on the CPU.

use super::elements::{Elements, for_each_place};
use super::{Team, barrier, intrinsics, is_cuda};
use super::{feed::slice_of, product::Product};
use crate::tiles::{Factor, Operand, region::Region, staged::Parts};

/// Words after each row of a slice, so that threads which write a column reach different banks.
const PADDING: usize = 4;

/// The greatest depth of a slice that fits `room` bytes, and its size.
const fn slice(rows: usize, columns: usize, room: usize) -> (u32, usize) {
    let (row_bytes, mut depth) = (4 * (rows + columns + 2 * PADDING), 16);
    while depth * row_bytes > room {
        depth /= 2;
    }
    (depth as u32, depth * row_bytes)
}

/// A slice of a factor in shared memory, widened to the type of the sums. Each position along the depth has a row.
#[derive(Clone, Copy)]
struct Slice<Sum, const SIDE: usize>(*mut Sum);

impl<Sum, const SIDE: usize> Slice<Sum, SIDE> {
    #[inline(always)]
    fn at(&self, across: u32, deep: u32) -> *mut Sum {
        // SAFETY: callers name only elements of the slice, and its end.
        unsafe { self.0.add((deep * (SIDE + PADDING) as u32 + across) as usize) }
    }

    /// # Safety
    /// No thread may be reading it.
    #[inline]
    unsafe fn fill<F: Factor<Sum = Sum>>(
        &self,
        region: &Region<F>,
        is_depth_major: bool,
        depth: u32,
    ) {
        let (rows, columns) =
            if is_depth_major { (SIDE as u32, depth) } else { (depth, SIDE as u32) };
        let put = |row, column, value: F| {
            // SAFETY: the caller's promise.
            unsafe {
                if is_depth_major { self.at(row, column) } else { self.at(column, row) }
                    .write(value.widen())
            }
        };
        if region.covers(rows, columns) {
            return Team::block().share_out(rows * columns, |first| {
                let (row, column) = Team::block().position(first, columns);
                // SAFETY: the element lies in the matrix.
                put(row, column, unsafe { region.pointer(row, column).read() });
            });
        }
        let mut number = super::thread();
        while number < rows * columns {
            let (row, column) = (number / columns.max(1), number % columns.max(1));
            put(row, column, region.get(row, column));
            number += super::threads();
        }
    }
}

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
    product: &Product<F, A, B, R, C, K>,
) {
    // Vulkan promises only 16 KiB, of which barriers take a few words.
    let (depth, scratch) = match is_cuda() {
        true => (
            const { slice(R, C, 40 << 10).0 },
            intrinsics::tile_scratch(const { slice(R, C, 40 << 10).1 }),
        ),
        false => (
            const { slice(R, C, 16_000).0 },
            intrinsics::tile_scratch(const { slice(R, C, 16_000).1 }),
        ),
    };
    let left = Slice::<F::Sum, R>(scratch.cast());
    let right = Slice::<F::Sum, C>(left.at(0, depth));
    let ([is_left_depth_major, is_right_depth_major], mut first) =
        (Product::<F, A, B, R, C, K>::IS_DEPTH_MAJOR, 0);
    while first < K as u32 {
        crate::hint::unroll::<1>();
        barrier();
        // SAFETY: barriers part the writes from the reads.
        unsafe {
            match product.left {
                Parts::InMemory(source) => left.fill(
                    &slice_of(&source.region, is_left_depth_major, first),
                    is_left_depth_major,
                    depth,
                ),
                Parts::InRegisters(tile)
                    if const { Product::<F, A, B, R, C, K>::IS_LEFT_IN_REGISTERS } =>
                {
                    for_each_place::<R, K>(|at| {
                        if at.column.wrapping_sub(first) < depth {
                            left.at(at.row, at.column - first).write(tile.at(at).widen());
                        }
                    })
                }
                Parts::InRegisters(_) => {}
            }
            if let Parts::InMemory(source) = product.right {
                right.fill(
                    &slice_of(&source.region, is_right_depth_major, first),
                    is_right_depth_major,
                    depth,
                );
            }
            barrier();
            for deep in 0..depth {
                crate::hint::unroll::<1>();
                for_each_place::<R, C>(|at| {
                    sums.set(
                        at,
                        F::add_product(
                            sums.at(at),
                            left.at(at.row, deep).read(),
                            right.at(at.column, deep).read(),
                        ),
                    );
                });
            }
        }
        first += depth;
    }
}
