//! Device memory, and the buffers in it, which are known by their device addresses.

use super::{Context, failure};
use crate::engine::{Bytes, GRANULE};
use crate::{Error, Result};
use ash::vk::{self, BufferUsageFlags as Usage};
use gpu_allocator::vulkan::{
    Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc,
};
use gpu_allocator::{AllocationError, MemoryLocation};
use std::collections::BTreeMap;

/// Lets a warp's accesses fall in as few cache lines as they would under CUDA.
const ALIGNMENT: u64 = 16 * GRANULE as u64;

pub struct Heap {
    allocator: Allocator,
    buffers: BTreeMap<u64, (vk::Buffer, Allocation)>,
    context: &'static Context,
}

impl Heap {
    pub fn new(context: &'static Context) -> Result<Self> {
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: context.physical.instance.clone(),
            device: context.device.clone(),
            physical_device: context.physical.handle,
            debug_settings: Default::default(),
            buffer_device_address: true,
            allocation_sizes: Default::default(),
        });
        Ok(Self { allocator: allocator.map_err(failure)?, buffers: BTreeMap::new(), context })
    }

    /// Memory for a buffer, which is `linear`, or for an image.
    pub fn reserve(
        &mut self,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Allocation> {
        let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
        let request =
            AllocationCreateDesc { name: "", requirements, location, linear, allocation_scheme };
        self.allocator.allocate(&request).map_err(|error| match error {
            AllocationError::OutOfMemory => Error::OutOfMemory { bytes: requirements.size.into() },
            other => failure(other),
        })
    }

    pub fn release(&mut self, allocation: Allocation) {
        // A failure only leaks it.
        let _ = self.allocator.free(allocation);
    }

    pub fn allocate(&mut self, size: usize, location: MemoryLocation) -> Result<u64> {
        let (context, no_room) = (self.context, Error::OutOfMemory { bytes: size as u128 });
        let device = &context.device;
        if size as u64 > self.context.physical.max_allocation {
            return Err(no_room);
        }
        let usage = Usage::STORAGE_BUFFER
            | Usage::SHADER_DEVICE_ADDRESS
            | Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST;
        // SAFETY: the buffer is bound to memory that meets its requirements, or else destroyed.
        unsafe {
            let Ok(buffer) = device.create_buffer(
                &vk::BufferCreateInfo::default().size(size as u64).usage(usage),
                None,
            ) else {
                return Err(no_room);
            };
            let mut requirements = device.get_buffer_memory_requirements(buffer);
            requirements.alignment = requirements.alignment.max(ALIGNMENT);
            let allocation = self
                .reserve(requirements, location, true)
                .inspect_err(|_| device.destroy_buffer(buffer, None))?;
            device
                .bind_buffer_memory(buffer, allocation.memory(), allocation.offset())
                .map_err(failure)?;
            let address = device
                .get_buffer_device_address(&vk::BufferDeviceAddressInfo::default().buffer(buffer));
            self.buffers.insert(address, (buffer, allocation));
            Ok(address)
        }
    }

    /// No queued work may use the buffer.
    pub fn free(&mut self, address: u64) {
        let (buffer, allocation) =
            self.buffers.remove(&address).expect("each buffer is freed once");
        // SAFETY: nothing uses it.
        unsafe { self.context.device.destroy_buffer(buffer, None) };
        self.release(allocation);
    }

    /// The buffer that holds `address`, and the offset in it.
    pub fn locate(&self, address: u64) -> (vk::Buffer, u64) {
        let (start, (buffer, _)) =
            self.buffers.range(..=address).next_back().expect("it was allocated");
        (*buffer, address - start)
    }

    /// Where the host sees a buffer; null unless it is host-visible.
    pub fn host_address(&self, address: u64) -> *mut u8 {
        self.buffers[&address]
            .1
            .mapped_ptr()
            .map_or(std::ptr::null_mut(), |start| start.as_ptr().cast())
    }

    /// The bytes of a host-visible buffer that no queued work uses.
    pub fn mapped(&mut self, address: u64) -> &mut Bytes {
        let (_, allocation) = &self.buffers[&address];
        let start = allocation.mapped_ptr().expect("it is host-visible").as_ptr();
        // SAFETY: the mapping is this long, and lasts as long as the allocation.
        unsafe { std::slice::from_raw_parts_mut(start.cast(), allocation.size() as usize) }
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        while let Some((&address, _)) = self.buffers.first_key_value() {
            self.free(address);
        }
    }
}
