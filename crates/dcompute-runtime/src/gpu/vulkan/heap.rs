//! Device memory, and the buffers in it, which are known by their device addresses.

use super::{Context, complaint, failure};
use crate::engine::{self, GRANULE, Placement};
use crate::{Error, Result, lock};
use ash::vk::{self, BufferUsageFlags as Usage};
use gpu_allocator::vulkan::{
    Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc,
};
use gpu_allocator::{AllocationError, MemoryLocation};
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

/// Lets a warp's accesses fall in as few cache lines as they would under CUDA.
const ALIGNMENT: u64 = 16 * GRANULE as u64;

pub struct Heap {
    // These have a lock each, so that recording a copy never waits for the driver to allocate.
    allocator: Mutex<Allocator>,
    buffers: Mutex<BTreeMap<u64, (vk::Buffer, Allocation)>>,
    pub context: &'static Context,
}

impl Heap {
    pub fn new(context: &'static Context) -> Result<Arc<Self>> {
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: context.physical.instance.clone(),
            device: context.device.clone(),
            physical_device: context.physical.handle,
            debug_settings: Default::default(),
            buffer_device_address: true,
            allocation_sizes: Default::default(),
        });
        Ok(Arc::new(Self {
            allocator: allocator.map_err(complaint)?.into(),
            buffers: Mutex::default(),
            context,
        }))
    }

    /// Memory for a buffer, which is `linear`, or for an image.
    pub fn reserve(
        &self,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Allocation> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let request =
            AllocationCreateDesc { name: "", requirements, location, linear, allocation_scheme };
        lock(&self.allocator).allocate(&request).map_err(|error| match error {
            AllocationError::OutOfMemory => failure(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY),
            other => complaint(other),
        })
    }

    pub fn release(&self, allocation: Allocation) {
        // A failure only leaks it.
        let _ = lock(&self.allocator).free(allocation);
    }

    pub fn allocate(&self, size: usize, placement: Placement) -> Result<engine::Allocation> {
        let device = &self.context.device;
        if size as u64 > self.context.physical.max_allocation {
            return Err(Error::no_room(size));
        }
        let location = match placement {
            Placement::Device => MemoryLocation::GpuOnly,
            Placement::Pinned | Placement::Staging => MemoryLocation::GpuToCpu,
            Placement::Unified => MemoryLocation::CpuToGpu,
        };
        let usage = Usage::STORAGE_BUFFER
            | Usage::SHADER_DEVICE_ADDRESS
            | Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST;
        // SAFETY: the buffer is bound to memory that meets its requirements, or else destroyed.
        unsafe {
            let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
            let buffer = device.create_buffer(&info, None).map_err(failure)?;
            let mut requirements = device.get_buffer_memory_requirements(buffer);
            requirements.alignment = requirements.alignment.max(ALIGNMENT);
            let allocation = self
                .reserve(requirements, location, true)
                .inspect_err(|_| device.destroy_buffer(buffer, None))?;
            if let Err(error) =
                device.bind_buffer_memory(buffer, allocation.memory(), allocation.offset())
            {
                device.destroy_buffer(buffer, None);
                self.release(allocation);
                return Err(failure(error));
            }
            let address = device
                .get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(buffer));
            let host = allocation
                .mapped_ptr()
                .map_or(0, |start| start.as_ptr().expose_provenance() as u64);
            lock(&self.buffers).insert(address, (buffer, allocation));
            Ok(engine::Allocation { address, host, size, placement, is_zeroed: false })
        }
    }

    /// No queued work may use the buffer.
    pub fn free(&self, address: u64) {
        let (buffer, allocation) =
            lock(&self.buffers).remove(&address).expect("each buffer is freed once");
        // SAFETY: nothing uses it.
        unsafe { self.context.device.destroy_buffer(buffer, None) };
        self.release(allocation);
    }

    /// The buffer that holds `address`, and the offset in it.
    pub fn locate(&self, address: u64) -> (vk::Buffer, u64) {
        let buffers = lock(&self.buffers);
        let (start, (buffer, _)) = buffers.range(..=address).next_back().expect("it was allocated");
        (*buffer, address - start)
    }
}

/// A buffer on the device that the back end has for itself. No queued work may use it when it is dropped.
pub struct OwnBuffer {
    pub address: u64,
    pub heap: Arc<Heap>,
}

impl OwnBuffer {
    pub fn new(heap: &Arc<Heap>, size: usize) -> Result<Self> {
        let made =
            heap.allocate(size, Placement::Device).map_err(|error| error.wanting(size as u128))?;
        Ok(Self { address: made.address, heap: heap.clone() })
    }
}

impl Drop for OwnBuffer {
    fn drop(&mut self) {
        self.heap.free(self.address);
    }
}
