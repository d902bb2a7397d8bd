//! Where a tile lies within the kernel's parameter that it is taken from. TMA names a tile so, and not by its address.

use super::region::Region;
use core::{num::NonZeroU32, ops::Range};
use dcompute_abi::tiles::{MatrixLayout, TensorMap};

/// Where a part of a parameter lies in the whole.
#[derive(Clone, Copy, Default)]
pub struct Placement {
    /// The batch, the row and the column of its first element. With narrower numbers, LLVM 23 keeps this in memory.
    first: [usize; 3],
    /// A bit for each axis along which the whole goes on past the part's end.
    cut_axes: u32,
}

/// The copy of one tile by TMA.
#[derive(Clone, Copy)]
pub struct TensorCopy {
    /// As in [`MatrixLayout::tensor_map`]. There is none if TMA cannot copy this tile.
    pub map: Option<NonZeroU32>,
    /// The coordinates of its first byte in the map.
    pub corner: [u32; 3],
    pub rows: u32,
    pub row_bytes: u32,
}

impl Placement {
    /// That of the positions `range` along `axis`. `layout` is the one that it has now.
    #[inline]
    pub fn part(mut self, layout: &MatrixLayout, axis: usize, range: &Range<usize>) -> Self {
        self.first[axis] = self.first[axis].wrapping_add(range.start);
        self.cut_axes |= u32::from(range.end < layout.sizes[axis] as usize) << axis;
        self
    }

    /// The copy of `region`, which is the tile of `R` × `C` elements at `row` and `column`, counted in tiles.
    #[inline]
    pub fn copy_of<T, const R: usize, const C: usize>(
        self,
        layout: &MatrixLayout,
        region: &Region<T>,
        [row, column]: [usize; 2],
    ) -> TensorCopy {
        let (rows, size) = (R as u32, size_of::<T>() as u32);
        let (row_bytes, first_byte) = (C as u32 * size, (self.first[2] as u32).wrapping_mul(size));
        // Any tile that lies wholly outside the map gives zeros, so the coordinate can stop there.
        let advance = |first: u32, tiles: usize, side: u32| {
            let most = TensorMap::LONGEST.div_ceil(side.max(1));
            first.wrapping_add((tiles.min(most as usize) as u32).wrapping_mul(side))
        };
        // Where the tile passes the end of a part, TMA would read the elements beyond, in place of zeros.
        let short_axes =
            u32::from(region.inside[0] < rows) << 1 | u32::from(region.inside[1] < C as u32) << 2;
        let fits = (short_axes & self.cut_axes == 0) & first_byte.is_multiple_of(16);
        TensorCopy {
            map: NonZeroU32::new(if fits { layout.tensor_map } else { 0 }),
            corner: [
                advance(first_byte, column, row_bytes),
                advance(self.first[1] as u32, row, rows),
                if layout.strides[0] == 0 { 0 } else { self.first[0] as u32 },
            ],
            rows,
            row_bytes,
        }
    }
}
