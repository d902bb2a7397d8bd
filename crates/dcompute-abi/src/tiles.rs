//! What a tile kernel, the compiler and the runtime agree on.

/// Where the elements of a batch of matrices lie. Each array has the batch, the row and the column, in that order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct MatrixLayout {
    /// How many elements apart neighbours are along each axis.
    pub strides: [u64; 3],
    /// The length of each axis.
    pub sizes: [u32; 3],
    /// Which of the module's [`TensorMap`]s describes the matrices, counted from 1, or zero if none does.
    pub tensor_map: u32,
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
    /// If TMA fills it: the next use of a stage.
    pub turn: Turn,
    /// If TMA fills it: the first stage's signals, which those of the others follow.
    pub signals: *mut StageSignals,
}

/// One use of one of a [`Ring`]'s stages. The first is all zeros.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Turn {
    /// Which stage it is.
    pub index: u32,
    /// The number of that stage's earlier uses, modulo 2.
    pub parity: u32,
}

/// What orders the uses of one stage that TMA fills. TMA is the copy engine of `sm_90`, and an *mbarrier* is a word
/// of shared memory that completes one phase after another. A thread waits for a phase by naming its parity.
///
/// The compiler sets these up when the kernel begins.
#[repr(C)]
pub struct StageSignals {
    /// An mbarrier whose phase completes when thread 0 has arrived, and the bytes that it has announced.
    pub filled: u64,
    /// An mbarrier at which each warp arrives once it has finished reading the stage.
    pub emptied: u64,
    /// The parity of the last phase of `filled` at which thread 0 has arrived.
    pub last_parity: u32,
}

/// CUDA's `CUtensorMap`, which describes a batch of matrices to TMA. Its elements are bytes, and its axes are the
/// byte in a row, the row and the batch. A batch with a stride of zero is one matrix.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct TensorMap(pub [u64; 16]);

impl TensorMap {
    /// The bytes of each row that one instruction copies: the width of the widest swizzle.
    pub const BOX_BYTES: u32 = 128;
    /// The rows that one instruction copies. All maps have the same box, so one map serves each tile of its matrix.
    pub const BOX_ROWS: u32 = 64;
    /// The greatest length of an axis. Coordinates are `i32`, and must reach well past the end.
    pub const LONGEST: u32 = 1 << 29;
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
            tensor_map: 0,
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
