//! Where a thread is in its launch.

use crate::platform;

/// A position or size in three dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dim3 {
    /// The axis along which neighbouring threads lie.
    pub x: usize,
    /// The second axis.
    pub y: usize,
    /// The third axis.
    pub z: usize,
}

impl Dim3 {
    #[inline]
    fn new([x, y, z]: [usize; 3]) -> Self {
        Self { x, y, z }
    }

    /// The number of positions in a box of this size.
    #[inline]
    pub fn volume(self) -> usize {
        self.x * self.y * self.z
    }

    #[inline]
    fn index_in(self, size: Self) -> usize {
        (self.z * size.y + self.y) * size.x + self.x
    }
}

/// This thread's position in the launch.
///
/// Launches are rounded up to whole blocks, so it may lie past the count that was asked for.
#[inline]
pub fn global_id() -> Dim3 {
    Dim3::new(platform::global_id())
}

/// This thread's position in its block.
#[inline]
pub fn local_id() -> Dim3 {
    Dim3::new(platform::local_id())
}

/// The position of this thread's block in the launch.
#[inline]
pub fn block_id() -> Dim3 {
    Dim3::new(platform::block_id())
}

/// The number of threads in a block.
#[inline]
pub fn block_size() -> Dim3 {
    Dim3::new(platform::block_size())
}

/// The number of blocks in the launch.
#[inline]
pub fn block_count() -> Dim3 {
    let ([x, y, z], block) = (platform::extent(), block_size());
    Dim3::new([x.div_ceil(block.x), y.div_ceil(block.y), z.div_ceil(block.z)])
}

/// The number of threads in the launch, in whole blocks. It is the stride of a loop over more items.
#[inline]
pub fn global_size() -> Dim3 {
    let (count, size) = (block_count(), block_size());
    Dim3::new([count.x * size.x, count.y * size.y, count.z * size.z])
}

/// [`global_id`] as one number, with x varying fastest within [`global_size`].
#[inline]
pub fn global_index() -> usize {
    global_id().index_in(global_size())
}

/// [`local_id`] as one number, with x varying fastest.
#[inline]
pub fn local_index() -> usize {
    local_id().index_in(block_size())
}

/// [`block_id`] as one number, with x varying fastest.
#[inline]
pub fn block_index() -> usize {
    block_id().index_in(block_count())
}
