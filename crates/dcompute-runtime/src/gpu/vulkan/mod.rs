//! Vulkan 1.2.

mod adaptation;
mod cache;
mod commands;
mod context;
mod durations;
mod graphs;
mod heap;
mod images;
mod matrices;
mod physical;
mod pipelines;
mod signals;
mod streams;
#[cfg(test)]
mod tests;

use super::{Abilities, Discover, GpuDriver, Module};
use crate::command::{Command, Mailbox};
use crate::engine::{Allocation, Driver, ImageSpec, NativeImage, Placement, Queue, Role};
use crate::{Backend, Error, Properties, Result, interop::VulkanHandles, lock};
use ash::vk::{self, Handle};
use context::Context;
use dcompute_abi::launch::SCRATCH_BYTES;
use dcompute_manifest as manifest;
use heap::{Heap, OwnBuffer};
use std::sync::{Arc, Mutex};

pub struct Vulkan {
    context: &'static Context,
    heap: Arc<Heap>,
    /// Allocated when a kernel first needs it. All kernels share it, and take turns.
    scratch: Mutex<Option<OwnBuffer>>,
}

fn failure(result: vk::Result) -> Error {
    let (backend, code, reason) = (Backend::Vulkan, result.as_raw(), result.to_string());
    match result {
        vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost { backend, code, reason },
        vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
            Error::OutOfMemory { bytes: 0, code: Some(code) }
        }
        _ => Error::Driver { backend, code: Some(code), reason },
    }
}

/// A failure that has no `VkResult`.
fn complaint(reason: impl ToString) -> Error {
    Error::Driver { backend: Backend::Vulkan, code: None, reason: reason.to_string() }
}

impl Discover for Vulkan {
    fn list() -> Result<Vec<Properties>, String> {
        Ok(physical::Physical::all()?.into_iter().map(|physical| physical.properties).collect())
    }

    fn objections() -> Vec<String> {
        physical::Physical::survey().map(|(_, objections)| objections).unwrap_or_default()
    }

    fn open(index: usize) -> Result<Self, String> {
        let context = Context::open(index)?;
        let heap = Heap::new(context).map_err(|error| error.to_string())?;
        Ok(Self { context, heap, scratch: Mutex::default() })
    }
}

impl Vulkan {
    fn scratch(&self) -> Result<u64> {
        let mut scratch = lock(&self.scratch);
        let buffer =
            scratch.take().map_or_else(|| OwnBuffer::new(&self.heap, SCRATCH_BYTES), Ok)?;
        Ok(scratch.insert(buffer).address)
    }
}

impl Driver for Vulkan {
    fn allocate(&self, size: usize, placement: Placement) -> Result<Allocation> {
        self.heap.allocate(size, placement)
    }

    unsafe fn free(&self, allocation: Allocation) {
        self.heap.free(allocation.address)
    }

    fn create_image(&self, spec: &ImageSpec) -> Result<Arc<dyn NativeImage>> {
        Ok(Arc::new(images::Image::new(&self.heap, spec)?))
    }

    fn new_queue(&self, role: Role) -> Result<Box<dyn Queue>> {
        Ok(Box::new(streams::Stream::new(&self.heap, self.context.queue_for(role))?))
    }

    fn copies_any_host_memory(&self) -> bool {
        false
    }

    fn instantiate(&self, commands: &[Command], mailbox: &Arc<Mailbox>) -> Result<Option<Command>> {
        graphs::instantiate(&self.heap, commands, mailbox)
    }
}

impl GpuDriver for Vulkan {
    fn abilities(&self) -> &Abilities {
        &self.context.physical.abilities
    }

    fn load(
        &self,
        code: &[u8],
        entry: &str,
        description: Option<&manifest::Module>,
    ) -> Result<Arc<dyn Module>> {
        let scratch =
            description.filter(|it| it.scratch_bytes > 0).map(|_| self.scratch()).transpose()?;
        Ok(Arc::new(pipelines::Shader::new(self.context, code, entry, description, scratch)?))
    }

    fn vulkan_handles(&self) -> Option<(VulkanHandles, &'static Mutex<u64>)> {
        Some((self.context.handles(), self.context.queue_for(Role::Main)))
    }

    fn vulkan_buffer(&self, address: u64) -> Option<(u64, u64)> {
        let (buffer, offset) = self.heap.locate(address);
        Some((buffer.as_raw(), offset))
    }
}
