//! How the host runs a `#[parallel]` function: as up to three kernels, its *phases*.
//!
//! Each takes the function's parameters, and then an output, an input, scratch memory, the number of blocks that
//! share the items, and a step. On the CPU a block has one thread, which does the work of all.

/// The threads of a block on a GPU, and the values of one digit of a sort.
pub const LANES: usize = 256;
/// The words at the start of scratch memory. The first is a length for the host to read.
pub const HEADER_WORDS: usize = 2;
/// The most blocks that share the items of a reduction.
pub const MOST_SHARES: usize = 4096;
/// The tiles in a block's share of a sort on a GPU.
pub const TILES_IN_SHARE: usize = 16;
/// The step of a [`Method::Compact`] whose output may be shorter or longer than the result.
pub const ANY_LENGTH: u32 = 1;

/// Which phases a plan has, and what each does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Method {
    /// In phase 1 one block notes the number of indices. In phase 2 each item is visited, or written at its own index.
    Map,
    /// In phase 0 each block folds its share into a *part*. In phase 1 one block folds the parts.
    Reduce,
    /// Phase 1 is that of a map. In phase 2 each block scans one tile, and writes an element for each index. Its
    /// scratch memory starts as zeros, and has room for the nodes of a tree: see [`nodes_below`].
    Scan,
    /// As a scan, but it may write fewer elements. Phase 2 notes their number.
    Compact,
    /// For each byte of the key: in phase 0 each block counts its share's digits, and the second word gets the number
    /// of indices. In phase 1 a block for each digit scans those counts, and notes the length. In phase 2 each block
    /// moves its share, or on a GPU one tile. Scratch memory has 64 bits for each share and digit, and then on a GPU 32
    /// for each tile and digit.
    Sort,
    /// In phase 2 each block adds its share to the output.
    Histogram,
}

impl Method {
    /// Every method, at the index of its discriminant.
    pub const ALL: [Self; 6] =
        [Self::Map, Self::Reduce, Self::Scan, Self::Compact, Self::Sort, Self::Histogram];
}

/// What the host must know of a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Recipe {
    /// Which phases it has.
    pub method: Method,
    /// The bytes of a reduction's part, of a scan's node, or of a sort's key.
    pub bytes: u32,
    /// How many indices are worth a block.
    pub tile: u32,
}

/// The children of a node in a scan's tree.
pub const FANOUT: usize = 32;
/// The levels of that tree, which are enough for any launch.
pub const LEVELS: u32 = (LANES / FANOUT) as u32;

/// Where the nodes of `level` begin, in a tree with so many `tiles` as its leaves. A level has
/// `tiles / FANOUT.pow(level)` nodes, and this closed form leaves room for nearly twice as many.
#[inline]
pub const fn nodes_below(level: u32, tiles: u32) -> u32 {
    match level {
        0 => 0,
        _ => tiles + 2 * (tiles / FANOUT as u32 - tiles.unbounded_shr(FANOUT.ilog2() * level)),
    }
}

/// What the host's method gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Output {
    /// `()`
    Nothing,
    /// `T`
    Value,
    /// `bool`, which the device stores as a `u32`.
    Flag,
    /// `Option<T>`
    Optional,
    /// `Buffer<T>`
    Buffer,
    /// `Buffer<usize>`, of a length that the caller gives.
    Counts,
}

impl Output {
    /// Every output, at the index of its discriminant.
    pub const ALL: [Self; 6] =
        [Self::Nothing, Self::Value, Self::Flag, Self::Optional, Self::Buffer, Self::Counts];
}

/// Marks a kernel as a phase. Its name is the function's, two underscores, and a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Phase {
    /// 0, 1 or 2.
    pub number: u32,
    /// What the function gives.
    pub output: Output,
    /// How it is run.
    pub recipe: Recipe,
}
