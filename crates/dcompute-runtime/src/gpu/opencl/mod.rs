//! OpenCL 2.1 and later, with modules in SPIR-V.

mod devices;
mod images;
mod kernels;
mod memory;
mod stack;
mod streams;

use super::{Abilities, Discover, GpuDriver, Module};
use crate::engine::{Allocation, Driver, ImageSpec, NativeImage, Placement, Queue, Role};
use crate::{Backend, Error, Properties, Result};
use dcompute_manifest as manifest;
use devices::Usable;
use opencl3::context::Context;
use opencl3::error_codes::*;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

pub struct OpenCl(Arc<Opened>);

/// What a device's queues share with it.
struct Opened {
    usable: &'static Usable,
    /// The size of each allocation of shared virtual memory, by its address.
    allocations: Mutex<BTreeMap<u64, usize>>,
    context: Context,
}

fn failure(error: impl Into<ClError>) -> Error {
    let error @ ClError(code) = error.into();
    let (backend, reason) = (Backend::OpenCl, error.to_string());
    match code {
        CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_HOST_MEMORY => {
            Error::OutOfMemory { bytes: 0, code: Some(code) }
        }
        CL_DEVICE_NOT_AVAILABLE => Error::DeviceLost { backend, code, reason },
        DLOPEN_FUNCTION_NOT_AVAILABLE => Error::Unavailable {
            backend,
            reason: "its loader lacks functions of OpenCL 2.1; update it".into(),
        },
        _ => Error::Driver { backend, code: Some(code), reason },
    }
}

impl Discover for OpenCl {
    fn list() -> Result<Vec<Properties>, String> {
        Ok(devices::all()?.iter().map(|usable| usable.properties.clone()).collect())
    }

    fn objections() -> Vec<String> {
        devices::survey().map(|survey| survey.objections.clone()).unwrap_or_default()
    }

    fn open(index: usize) -> Result<Self, String> {
        let usable = devices::all()?.iter().find(|usable| usable.properties.index == index);
        let usable = usable.expect("the list never changes");
        let context = Context::from_device(&usable.device)?;
        Ok(Self(Arc::new(Opened { usable, allocations: Mutex::default(), context })))
    }
}

impl Driver for OpenCl {
    fn allocate(&self, size: usize, placement: Placement) -> Result<Allocation> {
        self.0.allocate(size, placement)
    }

    unsafe fn free(&self, allocation: Allocation) {
        // SAFETY: the caller's promise.
        unsafe { self.0.free(allocation) }
    }

    fn create_image(&self, spec: &ImageSpec) -> Result<Arc<dyn NativeImage>> {
        Ok(Arc::new(images::Image::new(&self.0.context, spec)?))
    }

    fn new_queue(&self, _: Role) -> Result<Box<dyn Queue>> {
        Ok(Box::new(streams::Stream::new(&self.0)?))
    }

    fn copies_any_host_memory(&self) -> bool {
        true
    }
}

impl GpuDriver for OpenCl {
    fn abilities(&self) -> &Abilities {
        &self.0.usable.abilities
    }

    fn load(
        &self,
        code: &[u8],
        entry: &str,
        description: Option<&manifest::Module>,
    ) -> Result<Arc<dyn Module>> {
        let private_bytes = description.map_or(0, |module| module.private_bytes);
        Ok(Arc::new(kernels::Entry::load(&self.0, code, entry, private_bytes)?))
    }
}
