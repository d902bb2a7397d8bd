//! Where a thread is in its launch, and waiting for the rest of its block.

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

/// Waits until every thread of the block has reached a barrier, returned or panicked.
///
/// What those threads wrote before, to shared or global memory, is visible afterwards.
#[inline]
pub fn barrier() {
    platform::barrier();
}
