//! Write GPU kernels in ordinary stable Rust.
//!
//! A kernel is a function marked [`#[kernel]`](kernel) in a `no_std` crate. `cargo dcompute build`
//! compiles it for every target, and generates the host method that launches it.
//!
//! ```
//! use dcompute::prelude::*;
//!
//! /// Computes `y = a * x + y`.
//! #[kernel]
//! pub fn saxpy(a: f32, #[item] x: &f32, #[item] y: &mut f32) {
//!     *y += a * x;
//! }
//! ```
// Neither this crate nor a dependency of it may link `std`, whose float methods would hide ours.
#![no_std]

#[cfg(not(all(target_pointer_width = "64", target_endian = "little")))]
compile_error!("dcompute needs a 64-bit little-endian host, to lay types out as a GPU does");

mod atomic;
pub mod block;
mod cells;
mod constant;
pub mod hint;
mod image;
mod kernel;
pub mod math;
mod number;
pub mod parallel;
mod parameter;
#[cfg_attr(target_arch = "nvptx64", path = "platform/gpu/mod.rs")]
#[cfg_attr(not(target_arch = "nvptx64"), path = "platform/cpu/mod.rs")]
mod platform;
mod pointer;
mod print;
mod ptx;
mod racy;
mod shared;
pub mod space;
pub mod subgroup;
mod sync;
mod target;
mod testing;
mod texel;
mod thread;
pub mod tiles;

pub use atomic::AtomicF32;
pub use cells::{Cells, CellsIndex, Global, Shared};
pub use constant::Constant;
pub use dcompute_macros::{Argument, instantiate, kernel, test};
pub use image::{
    Surface, Surface1d, Surface2d, Surface3d, Texture, Texture1d, Texture2d, Texture3d,
};
pub use number::Number;
pub use pointer::Pointer;
pub use sync::{barrier, barrier_all, barrier_any, barrier_count, fence_block, fence_device};
pub use target::{Target, target, target_is_specific};
pub use texel::{Texel, Unorm8};
pub use thread::{Dim3, block_count, block_id, block_size, global_id, global_size, local_id};
pub use thread::{block_index, global_index, local_index};
#[cfg(feature = "half")]
pub use {atomic::AtomicBf16, atomic::AtomicF16, half::bf16, half::f16};

/// What most kernels need.
pub mod prelude {
    pub use crate::math::{self, Float};
    pub use crate::{Argument, AtomicF32, Constant, Global, Pointer, Shared, Unorm8};
    #[cfg(feature = "half")]
    pub use crate::{AtomicBf16, AtomicF16, math::HalfFloat};
    pub use crate::{Surface1d, Surface2d, Surface3d, Texture1d, Texture2d, Texture3d};
    pub use crate::{barrier, barrier_all, barrier_any, barrier_count, fence_block, fence_device};
    pub use crate::{block, kernel, shared, space, subgroup};
    pub use crate::{block_count, block_id, block_size, global_id, global_size, local_id};
    pub use crate::{block_index, global_index, local_index};
}

/// For the macros, the runtime and generated host crates.
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "half")]
    pub use halves::*;
    /// The types of the feature `half`, if it is on.
    pub mod halves {
        #[cfg(feature = "half")]
        pub use half::{bf16, f16};
    }

    pub use crate::cells::checked_range;
    pub use crate::kernel::{
        Kernel, Site, Valid, WithoutStd, block, is_from_std, record, tile_block,
    };
    pub use crate::parameter::*;
    pub use crate::platform::{for_each_thread, print, tiles::for_each_tile};
    #[cfg(not(target_arch = "nvptx64"))]
    pub use crate::platform::{freeze, image::HostImage, scheduler};
    pub use crate::ptx::{Inputs, Template, run as ptx};
    pub use crate::shared::{SharedArray, shared};
    pub use crate::testing::is_listed;
    pub use crate::texel::image_type;
    pub use dcompute_abi::{parallel::Phase, record::*};
    pub use dcompute_macros::{forbid_features, print_line};
}

mod sealed {
    pub trait Sealed {}
}
