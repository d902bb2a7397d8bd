//! What a tile kernel, the compiler and the runtime agree on.

/// Where the elements of a batch of matrices lie. Each array has the batch, the row and the column, in that order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct MatrixLayout {
    /// How many elements apart neighbours are along each axis.
    pub strides: [u64; 3],
    /// The length of each axis.
    pub sizes: [u32; 3],
    /// Zero.
    pub padding: u32,
}

/// The type that a module's parameter for a [`MatrixLayout`] has.
pub type LayoutWords = [u64; 5];

/// The end of that parameter's name.
pub const LAYOUT_NAME: &str = "<layout>";

/// The blocks of a launch go down so many rows of tiles before they go right, so that those which run together
/// share their inputs in the cache.
const ROWS_IN_GROUP: u32 = 8;

impl MatrixLayout {
    /// How many tiles of this many rows and columns cover the matrices, along each axis.
    #[inline]
    pub fn tile_counts(&self, [rows, columns]: [u32; 2]) -> [u32; 3] {
        [self.sizes[0], self.sizes[1].div_ceil(rows), self.sizes[2].div_ceil(columns)]
    }

    /// The batch, the row and the column of the tile that the block `index` has. There are under 2^32 tiles.
    #[inline]
    pub fn tile_position(&self, tile: [u32; 2], index: u32) -> [u32; 3] {
        let divide = |number: u32, by: u32| (number / by.max(1), number % by.max(1));
        let [_, rows, columns] = self.tile_counts(tile);
        let (batch, index) = divide(index, rows.wrapping_mul(columns));
        let (group, index) = divide(index, rows.min(ROWS_IN_GROUP).wrapping_mul(columns));
        let first = group.wrapping_mul(ROWS_IN_GROUP);
        let (column, row) = divide(index, rows.wrapping_sub(first).min(ROWS_IN_GROUP));
        [batch, first.wrapping_add(row), column]
    }

    /// The layout with rows and columns exchanged.
    #[inline]
    pub fn transposed(mut self) -> Self {
        self.sizes.swap(1, 2);
        self.strides.swap(1, 2);
        self
    }

    /// The layout of the positions `range` along `axis`, which must lie within it, and how many elements further
    /// on those begin. If there is no element, that offset means nothing.
    #[inline]
    pub fn part(mut self, axis: usize, range: core::ops::Range<usize>) -> (Self, usize) {
        self.sizes[axis] = range.len() as u32;
        (self, range.start.wrapping_mul(self.strides[axis] as usize))
    }
}

/// The type of the factors of a product of tiles.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Format {
    /// `f16`, with sums in `f32`.
    F16,
    /// `bf16`, with sums in `f32`.
    Bf16,
    /// `f32`.
    F32,
    /// `i8`, with sums in `i32`.
    I8,
}

impl Format {
    /// Every format, at the index of its discriminant.
    pub const ALL: [Self; 4] = [Self::F16, Self::Bf16, Self::F32, Self::I8];
}

/// The shared memory that the compiler gives to one place that stages tiles. Each thread has a copy.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Ring {
    /// The first stage. It is aligned to [`STAGE_ALIGN`].
    pub start: *mut u8,
    /// How many stages there are. It is zero if there was no room, and while the memory is in use.
    pub stages: u32,
}

/// The alignment of a staged tile: the period of the widest swizzle of NVIDIA's tensor cores.
pub const STAGE_ALIGN: usize = 1024;

/// What a device's cooperative matrices are like. Each is a specialisation constant, whose number is
/// [`MATRIX_CONSTANTS`](crate::launch::MATRIX_CONSTANTS) more than its discriminant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum MatrixSize {
    /// The rows of a matrix of sums: 8 or 16.
    Rows,
    /// Its columns: 8 or 16. Each lane of the subgroup has 8 of its elements.
    Columns,
    /// The columns of a left factor of `f16` or `bf16`: 8 or 16.
    HalfDepth,
    /// Those of one of `i8`: 8, 16 or 32.
    ByteDepth,
}

impl MatrixSize {
    /// Every size, at the index of its discriminant.
    pub const ALL: [Self; 4] = [Self::Rows, Self::Columns, Self::HalfDepth, Self::ByteDepth];

    /// The one that gives the columns of a left factor of this format.
    pub const fn depth_of(format: Format) -> Self {
        if let Format::I8 = format { Self::ByteDepth } else { Self::HalfDepth }
    }
}

#[test]
fn each_tile_has_one_block() {
    for [batches, rows, columns] in [[1, 1, 1], [2, 17, 3], [3, 8, 2], [1, 7, 5]] {
        let layout = MatrixLayout {
            strides: [0; 3],
            sizes: [batches, 4 * rows - 3, 2 * columns],
            padding: 0,
        };
        let mut seen = [[[0; 5]; 17]; 3];
        for index in 0..batches * rows * columns {
            let [batch, row, column] = layout.tile_position([4, 2], index);
            assert!(batch < batches && row < rows && column < columns);
            seen[batch as usize][row as usize][column as usize] += 1;
        }
        assert!(seen.as_flattened().as_flattened().iter().all(|&count| count <= 1));
    }
}
