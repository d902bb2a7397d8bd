//! What is the same on every GPU: choosing and loading a module, the parameter block, and the report.

mod call;
mod choice;
mod constants;
#[cfg(feature = "cuda")]
pub mod cuda;
mod loading;
#[cfg(feature = "opencl")]
pub mod opencl;
mod output;
pub mod report;
mod tensor_maps;
#[cfg(test)]
mod tests;
#[cfg(feature = "vulkan")]
pub mod vulkan;

use crate::engine::{Driver, Opaque, Queue};
use crate::{Properties, Result, interop::VulkanHandles};
pub use call::{Binding, Call, Code, Parameters};
#[cfg(any(feature = "cuda", feature = "vulkan", feature = "opencl"))]
pub use call::{Dispatch, Step, steps};
use dcompute_abi::tiles::TensorMap;
use dcompute_manifest::{self as manifest, Need, target::Target};
pub use loading::Gpu;
use std::ffi::c_void;
use std::sync::{Arc, Mutex};

/// Which modules and dispatches a device takes.
#[derive(Clone)]
pub struct Abilities {
    /// The newest target that it runs. It also runs older ones of the same kind.
    pub target: Target,
    pub lacks: Vec<Need>,
    /// The most blocks in one dispatch.
    pub max_grid: [u32; 3],
}

/// Finds and opens a driver's devices.
pub trait Discover: GpuDriver + Sized {
    /// At least one device, the preferred ones first, or why there is none.
    fn list() -> Result<Vec<Properties>, String>;
    /// Why each device that [`Self::list`] leaves out is unusable.
    fn objections() -> Vec<String>;
    /// Takes an index that [`Self::list`] gave.
    fn open(index: usize) -> Result<Self, String>;
}

pub trait GpuDriver: Driver {
    fn abilities(&self) -> &Abilities;
    /// Compiles a module. `description` is the manifest's, unless the module is foreign.
    fn load(
        &self,
        code: &[u8],
        entry: &str,
        description: Option<&manifest::Module>,
    ) -> Result<Arc<dyn Module>>;
    /// Whether `error`, from [`Self::load`], says that a module for an older target might do.
    fn is_too_new(&self, _error: &crate::Error) -> bool {
        false
    }
    /// None if the driver has no such maps, or refuses this one.
    fn encode_tensor_map(&self, _: &tensor_maps::Geometry) -> Option<TensorMap> {
        None
    }

    // What `interop` needs. Each driver has only its own.
    fn cuda_context(&self) -> Option<*mut c_void> {
        None
    }
    fn borrow_cuda_stream(&self, _stream: *mut c_void) -> Option<Box<dyn Queue>> {
        None
    }
    /// With the main stream's `VkQueue`, under the lock that submissions take.
    fn vulkan_handles(&self) -> Option<(VulkanHandles, &'static Mutex<u64>)> {
        None
    }
    /// The `VkBuffer` that holds `address`, and the offset in it.
    fn vulkan_buffer(&self, _address: u64) -> Option<(u64, u64)> {
        None
    }
}

/// A module that a driver has loaded. No queued work may use it when it is dropped.
pub trait Module: Send + Sync {
    /// What a queue needs to dispatch it so. This may compile.
    fn entry(self: Arc<Self>, variant: &Variant) -> Result<Arc<Opaque>>;
    /// The address of its variable in constant memory, if the driver has such memory.
    fn constant_bank(&self, _symbol: &str) -> Result<Option<u64>> {
        Ok(None)
    }
    /// The address of the device's scratch memory, if its threads keep locals there.
    fn scratch(&self) -> Option<u64> {
        None
    }
    /// Says why a block is too large for it, though that is within the device's limits.
    fn check_block(&self, _block: [u32; 3]) -> Result<(), String> {
        Ok(())
    }
}

/// What Vulkan compiles into a pipeline.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Variant {
    pub block: [u32; 3],
    /// The shared memory that the launch-sized arrays take.
    pub shared_bytes: usize,
    pub bindings: Vec<(u32, BindingKind)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum BindingKind {
    Texture,
    Surface,
    Buffer,
}

impl Variant {
    pub fn foreign(block: [u32; 3], buffers: &[(u32, Binding)]) -> Self {
        let bindings = buffers.iter().map(|&(number, _)| (number, BindingKind::Buffer)).collect();
        Self { block, shared_bytes: 0, bindings }
    }

    pub fn of(kernel: &manifest::Kernel, block: [u32; 3], shared_bytes: usize) -> Self {
        use dcompute_abi::record::ParameterKind::{Surface, Texture};
        let bindings = (0..).zip(&kernel.parameters).filter_map(|(index, it)| match it.kind {
            Texture => Some((index, BindingKind::Texture)),
            Surface => Some((index, BindingKind::Surface)),
            _ => None,
        });
        Self { block, shared_bytes, bindings: bindings.collect() }
    }
}
