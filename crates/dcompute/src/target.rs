//! What the code is being compiled for.

/// A target, with the oldest version that the code will run on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// PTX for CUDA.
    Nvptx {
        /// The compute capability: 75 for `sm_75`.
        capability: u32,
    },
    /// SPIR-V for Vulkan.
    Vulkan {
        /// The minor version: 2 for Vulkan 1.2.
        minor: u32,
    },
    /// SPIR-V for OpenCL.
    OpenCl {
        /// The version: 21 for OpenCL 2.1.
        version: u32,
    },
    /// The host's own code.
    Cpu,
}

/// The target that this code is compiled for.
///
/// It is settled at compile time, and a branch for another target is removed. rustc runs once for
/// all GPU targets, so `cfg` cannot tell them apart. See [`ptx!`](crate::ptx) for an example.
#[inline]
pub fn target() -> Target {
    crate::platform::target()
}

/// Whether the target is one such as `sm_90a`, which runs on a single compute capability, and has
/// instructions that later GPUs lack. Like [`target`], it is settled at compile time.
#[inline]
pub fn target_is_specific() -> bool {
    crate::platform::target_is_specific()
}
