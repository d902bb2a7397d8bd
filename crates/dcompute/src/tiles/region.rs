//! The part of a matrix that a tile covers.

use bytemuck::AnyBitPattern;
use dcompute_abi::tiles::MatrixLayout;

/// Rows and columns count from the tile's first element. Whoever holds a region borrows its matrix.
#[derive(Clone, Copy)]
pub struct Region<T> {
    origin: *const T,
    strides: [usize; 2],
    /// How many of the tile's rows, and how many of its columns, lie in the matrix.
    pub inside: [u32; 2],
}

impl<T: AnyBitPattern> Region<T> {
    /// The tile of `R` × `C` elements that has this position among all such tiles.
    ///
    /// # Safety
    /// The first matrix of `layout` must lie at `start`, or have no element.
    #[inline]
    pub unsafe fn of_tile<const R: usize, const C: usize>(
        start: *const T,
        layout: &MatrixLayout,
        row: usize,
        column: usize,
    ) -> Self {
        let strides = [layout.strides[1] as usize, layout.strides[2] as usize];
        // Of this, a pipeline's step repeats only the two comparisons.
        let inside = |size: u32, position: usize, side: usize| {
            let (position, side) = (position.min(u32::MAX as usize) as u32, side.max(1) as u32);
            let rest = if position == size / side { size % side } else { 0 };
            if position < size / side { side } else { rest }
        };
        let rows = if layout.sizes[0] == 0 { 0 } else { layout.sizes[1] };
        Self {
            origin: start
                .wrapping_add(row.wrapping_mul(R).wrapping_mul(strides[0]))
                .wrapping_add(column.wrapping_mul(C).wrapping_mul(strides[1])),
            strides,
            inside: [inside(rows, row, R), inside(layout.sizes[2], column, C)],
        }
    }

    #[inline]
    pub fn contains(&self, row: u32, column: u32) -> bool {
        (row < self.inside[0]) & (column < self.inside[1])
    }

    /// It is valid if the region contains that position.
    #[inline]
    pub fn pointer(&self, row: u32, column: u32) -> *const T {
        let in_row = self.origin.wrapping_add((row as usize).wrapping_mul(self.strides[0]));
        in_row.wrapping_add((column as usize).wrapping_mul(self.strides[1]))
    }

    /// Zero outside the matrix.
    #[inline]
    pub fn get(&self, row: u32, column: u32) -> T {
        if self.contains(row, column) {
            // SAFETY: the element lies in the matrix.
            unsafe { self.pointer(row, column).read() }
        } else {
            T::zeroed()
        }
    }

    /// # Safety
    /// The element must be this thread's to write.
    #[inline]
    pub unsafe fn set(&self, row: u32, column: u32, value: T) {
        if self.contains(row, column) {
            // SAFETY: the caller's promise, and the element lies in the matrix.
            unsafe { self.pointer(row, column).cast_mut().write(value) }
        }
    }
}

#[cfg(target_arch = "nvptx64")]
impl<T: AnyBitPattern> Region<T> {
    /// What is left of it from this position on.
    #[inline]
    pub fn from(&self, row: u32, column: u32) -> Self {
        let inside = [self.inside[0].saturating_sub(row), self.inside[1].saturating_sub(column)];
        Self { origin: self.pointer(row, column), inside, ..*self }
    }

    /// Whether so many rows and columns lie in the matrix.
    #[inline]
    pub fn covers(&self, rows: u32, columns: u32) -> bool {
        (rows <= self.inside[0]) & (columns <= self.inside[1])
    }

    /// Whether the elements of each row follow each other, and begin at a multiple of `bytes`.
    #[inline]
    pub fn has_aligned_rows(&self, bytes: usize) -> bool {
        (self.strides[1] == 1)
            & ((self.origin.addr() | self.strides[0].wrapping_mul(size_of::<T>())) % bytes == 0)
    }

    /// Of `if` on whole regions, LLVM would make a choice between their addresses, which keeps them in memory.
    #[inline(always)]
    pub fn choose(takes_first: bool, first: &Self, second: &Self) -> Self {
        use core::hint::select_unpredictable as select;
        let stride = |axis: usize| select(takes_first, first.strides[axis], second.strides[axis]);
        let inside = |axis: usize| select(takes_first, first.inside[axis], second.inside[axis]);
        Self {
            origin: select(takes_first, first.origin, second.origin),
            strides: [stride(0), stride(1)],
            inside: [inside(0), inside(1)],
        }
    }

    /// The element so many `rows` below that at `pointer`.
    #[inline]
    pub fn below(&self, pointer: *const T, rows: u32) -> *const T {
        pointer.wrapping_add((rows as usize).wrapping_mul(self.strides[0]))
    }

    /// [`Self::pointer`], if the elements of each row follow each other.
    #[inline]
    pub fn pointer_in_row(&self, row: u32, column: u32) -> *const T {
        self.pointer(row, 0).wrapping_add(column as usize)
    }
}
