//! NVIDIA's driver API.

mod api;
mod context;
mod devices;
mod graphs;
mod images;
mod modules;
mod streams;

use super::{Abilities, Discover, GpuDriver, Module, tensor_maps::Geometry};
use crate::command::{Command, Mailbox};
use crate::engine::{Allocation, Driver, ImageSpec, NativeImage, Placement, Queue, Role, pointer};
use crate::{Error, Properties, Result};
use api::*;
use context::Context;
use dcompute_abi::tiles::TensorMap;
use dcompute_manifest as manifest;
use modules::Function;
use std::{ffi::c_void, ptr::null_mut, sync::Arc};
use streams::Stream;

pub struct Cuda {
    context: Arc<Context>,
    /// The kernel in `fetch.ptx`.
    fetch: Arc<Function>,
}

impl Discover for Cuda {
    fn list() -> Result<Vec<Properties>, String> {
        let (usable, objections) = devices::survey()?;
        if usable.is_empty() {
            return Err(format!("{}; use a newer GPU", objections.join(", and ")));
        }
        Ok(usable)
    }

    fn objections() -> Vec<String> {
        devices::survey().map(|(_, objections)| objections).unwrap_or_default()
    }

    fn open(index: usize) -> Result<Self, String> {
        let context = Arc::new(Context::retain(Api::get()?, index).map_err(devices::with_remedy)?);
        let fetch = Function::load(&context, include_bytes!("fetch.ptx"), "fetch", None);
        Ok(Self { context, fetch: fetch.map_err(|error| error.to_string())? })
    }
}

impl Cuda {
    fn lies_on_host(&self, placement: Placement) -> bool {
        match placement {
            Placement::Device => false,
            Placement::Unified => !self.context.device.has_concurrent_managed_access,
            Placement::Pinned | Placement::Staging => true,
        }
    }
}

// With unified addressing, the host and the device use the same addresses.
impl Driver for Cuda {
    fn allocate(&self, size: usize, placement: Placement) -> Result<Allocation> {
        let (mut address, mut start) = (0, null_mut());
        // SAFETY: each pointer is to a local.
        self.context.with(|api| unsafe {
            match placement {
                _ if self.lies_on_host(placement) => api
                    .cuMemHostAlloc(&mut start, size, CU_MEMHOSTALLOC_DEVICEMAP)
                    .map(|()| address = start.expose_provenance() as u64),
                Placement::Unified => {
                    api.cuMemAllocManaged(&mut address, size, CU_MEM_ATTACH_GLOBAL)
                }
                _ => api.cuMemAlloc_v2(&mut address, size),
            }
        })?;
        Ok(Allocation { address, host: address, size, placement, is_zeroed: false })
    }

    unsafe fn free(&self, Allocation { address, placement, .. }: Allocation) {
        // SAFETY: each call frees what `allocate` made for that placement.
        self.context.destroy(|api| unsafe {
            match self.lies_on_host(placement) {
                true => api.cuMemFreeHost(pointer(address)),
                false => api.cuMemFree_v2(address),
            }
        })
    }

    fn create_image(&self, spec: &ImageSpec) -> Result<Arc<dyn NativeImage>> {
        Ok(Arc::new(images::Image::new(&self.context, spec)?))
    }

    fn new_queue(&self, _: Role) -> Result<Box<dyn Queue>> {
        Ok(Box::new(Stream::new(self)?))
    }

    /// The driver takes any memory, but then waits inside the call.
    fn copies_any_host_memory(&self) -> bool {
        false
    }

    fn instantiate(&self, commands: &[Command], mailbox: &Arc<Mailbox>) -> Result<Option<Command>> {
        let instance = Arc::new(graphs::Instance::new(&self.context, commands, mailbox)?);
        Ok(Some(Command::replay(instance, commands, None)))
    }
}

impl GpuDriver for Cuda {
    fn abilities(&self) -> &Abilities {
        &self.context.device.abilities
    }

    fn load(
        &self,
        code: &[u8],
        entry: &str,
        description: Option<&manifest::Module>,
    ) -> Result<Arc<dyn Module>> {
        Ok(Function::load(&self.context, code, entry, description)?)
    }

    fn is_too_new(&self, error: &Error) -> bool {
        let too_new = CUDA_ERROR_UNSUPPORTED_PTX_VERSION as i32;
        matches!(*error, Error::Driver { code, .. } if code == Some(too_new))
    }

    /// The fill called `NONE` is zeros.
    fn encode_tensor_map(&self, geometry: &Geometry) -> Option<TensorMap> {
        let mut map = TensorMap([0; _]);
        // SAFETY: each array has a number for each axis, except that the first has no stride.
        let encoded = self.context.with(|api| unsafe {
            api.cuTensorMapEncodeTiled(
                &mut map,
                CU_TENSOR_MAP_DATA_TYPE_UINT8,
                3,
                pointer(geometry.address),
                geometry.sizes.as_ptr(),
                geometry.strides.as_ptr(),
                [TensorMap::BOX_BYTES, TensorMap::BOX_ROWS, 1].as_ptr(),
                [1; 3].as_ptr(),
                CU_TENSOR_MAP_INTERLEAVE_NONE,
                CU_TENSOR_MAP_SWIZZLE_128B,
                CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
            )
        });
        encoded.ok().map(|()| map)
    }

    fn cuda_context(&self) -> Option<*mut c_void> {
        Some(self.context.handle.0)
    }

    fn borrow_cuda_stream(&self, stream: *mut c_void) -> Option<Box<dyn Queue>> {
        Some(Box::new(Stream::borrow(self, stream)))
    }
}
