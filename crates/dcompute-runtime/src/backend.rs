//! The back ends, and what their devices can do.

use crate::{Error, Result};
use std::{fmt, str::FromStr};

/// A way to run kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// PTX, through NVIDIA's driver.
    Cuda,
    /// SPIR-V, through any driver of Vulkan 1.2.
    Vulkan,
    /// SPIR-V, through any driver of OpenCL 2.1 or later that takes it.
    OpenCl,
    /// The natively compiled kernels, on all cores.
    Cpu,
}

impl Backend {
    /// Every back end, the preferred ones first.
    pub const ALL: &[Self] = &[Self::Cuda, Self::Vulkan, Self::OpenCl, Self::Cpu];
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Cuda => "cuda",
            Self::Vulkan => "vulkan",
            Self::OpenCl => "opencl",
            Self::Cpu => "cpu",
        })
    }
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = Self::ALL.iter().find(|backend| backend.to_string() == name);
        known.copied().ok_or_else(|| Error::UnknownBackend { name: name.into() })
    }
}

/// What a device is, and its limits.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Properties {
    /// The back end that runs it.
    pub backend: Backend,
    /// Its position among those that the back end's driver lists.
    pub index: usize,
    /// Its name, as its driver gives it.
    pub name: String,
    /// Whether it runs on the host's processors.
    pub is_software: bool,
    /// The size of its memory. The CPU back end does not tell.
    pub memory_bytes: Option<u64>,
    /// The most threads in a block.
    pub max_threads: u32,
    /// The most threads along each axis of a block.
    pub max_block: [u32; 3],
    /// The most shared memory of a block.
    pub max_shared_bytes: usize,
    /// The most texels along an axis of an image of one, two and three dimensions.
    pub max_image_side: [usize; 3],
    /// The usual number of lanes in a subgroup. A Vulkan driver may choose another for a kernel.
    pub subgroup_size: u32,
    /// Whether its arithmetic keeps subnormal numbers.
    pub subnormals: Subnormals,
    /// How many multiprocessors, compute units or cores it has. Only NVIDIA's and AMD's Vulkan drivers tell.
    pub multiprocessors: Option<u32>,
    /// The types that tile kernels multiply on its tensor cores.
    pub matrix_hardware: MatrixHardware,
}

/// The types of factors for which a device has matrix instructions that tile kernels use. They multiply any other
/// type with ordinary arithmetic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MatrixHardware {
    /// For `f16`.
    pub f16: bool,
    /// For `bf16`.
    pub bf16: bool,
    /// For `f32`, in a kernel that has `float = "fast"`.
    pub tf32: bool,
    /// For `i8`.
    pub i8: bool,
}

/// The float types in which a device keeps subnormal numbers. In any other type, each operation may
/// take a subnormal input or result for zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Subnormals {
    /// Whether it keeps them in `f32`.
    pub are_kept_in_f32: bool,
    /// Whether it keeps them in `f64`.
    pub are_kept_in_f64: bool,
}

impl Subnormals {
    /// They are kept in every type, as on the host.
    pub const KEPT: Self = Self { are_kept_in_f32: true, are_kept_in_f64: true };
}
