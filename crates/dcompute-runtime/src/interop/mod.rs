//! Working beside other libraries: the drivers' own handles, and kernels from other compilers.
//!
//! The runtime cannot see what is done through a raw handle. Call [`Device::synchronize`] before
//! another library uses a buffer, and let that library finish before the runtime uses it again; on
//! CUDA it is enough to queue both in one stream. The handles stay the runtime's to destroy.
//!
//! CUDA devices use the primary context, as cudarc, cuBLAS and NCCL do. So [`Slice::address`] is valid
//! there, and `CudaStream::upgrade_device_ptr` makes it a `CudaSlice`, which must be leaked afterwards.

pub mod dlpack;
mod foreign;

use crate::gpu::GpuDriver;
use crate::resource::{Owned, Resource};
use crate::stream::{Kind, Target};
use crate::{Backend, Buffer, Device, Error, Result, Slice, Stream, engine::pointer, lock};
use bytemuck::AnyBitPattern;
pub use foreign::{ForeignArgument, ForeignKernel};
use std::{ffi::c_void, sync::Mutex};

/// The handles of CUDA's driver API.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CudaHandles {
    /// The device's ordinal, which cudarc's `CudaContext::new` takes.
    pub ordinal: usize,
    /// The `CUcontext`.
    pub context: *mut c_void,
    /// The `CUstream`.
    pub stream: *mut c_void,
}

/// Vulkan's handles, as ash's `Handle::from_raw` takes them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct VulkanHandles {
    /// The `VkInstance`.
    pub instance: u64,
    /// The `VkPhysicalDevice`.
    pub physical_device: u64,
    /// The `VkDevice`.
    pub device: u64,
    /// The family of the queue that [`Device::with_vulkan_queue`] lends.
    pub queue_family: u32,
}

impl Device {
    fn gpu_driver(&self) -> Option<&dyn GpuDriver> {
        Some(&*self.scheduler().engine.gpu()?.driver)
    }

    /// The handles, if this is a Vulkan device.
    pub fn vulkan_handles(&self) -> Option<VulkanHandles> {
        Some(self.gpu_driver()?.vulkan_handles()?.0)
    }

    /// Calls `action` with the `VkQueue` of the main stream, if this is a Vulkan device. No Vulkan device of
    /// this runtime may be used meanwhile on the same thread, as the queue is locked.
    pub fn with_vulkan_queue<R>(&self, action: impl FnOnce(u64) -> R) -> Option<R> {
        let queue = lock(self.gpu_driver()?.vulkan_handles()?.1);
        Some(action(*queue))
    }

    /// A buffer over memory that another library has allocated on this CUDA device. Dropping it waits
    /// for its launches, and frees nothing.
    ///
    /// # Safety
    /// The `length` elements at `address` must be aligned, and stay allocated until the buffer is
    /// dropped, and any graph that has recorded it. No other buffer may cover them.
    pub unsafe fn borrow_cuda_memory<T: AnyBitPattern>(
        &self,
        address: u64,
        length: usize,
    ) -> Result<Buffer<T>> {
        match self.backend() {
            Backend::Cuda => {
                let resource = Resource::new(self, Owned::Nothing, length * size_of::<T>(), &[]);
                Ok(Buffer::over(resource, address, length))
            }
            other => Err(Error::invalid(format!("a device on {other} cannot use CUDA's memory"))),
        }
    }

    /// A stream whose work goes into another library's `CUstream`, in order with that library's own.
    /// Null is CUDA's default stream. Dropping the result does not wait, and destroys nothing.
    ///
    /// # Safety
    /// `stream` must belong to this device's primary context, and last until the result and its clones are
    /// dropped. It must not be capturing a CUDA graph meanwhile.
    pub unsafe fn borrow_cuda_stream(&self, stream: *mut c_void) -> Result<Stream> {
        let refusal =
            || Error::invalid(format!("a device on {} cannot use CUDA's streams", self.backend()));
        let mut queue =
            self.gpu_driver().and_then(|it| it.borrow_cuda_stream(stream)).ok_or_else(refusal)?;
        let id = self.scheduler().take_stream()?;
        let outcome = self.scheduler().swap_queue(id, &mut queue);
        let borrowed = Stream::new(self, Kind::Borrowed(id, Mutex::new(queue)));
        outcome.map(|()| borrowed)
    }
}

impl Stream {
    /// The handles, if this is a stream of a CUDA device, and is not being recorded.
    ///
    /// From now on each read of a buffer also waits for this stream, and so does the reuse of dropped memory.
    pub fn cuda_handles(&self) -> Option<CudaHandles> {
        let (device, Target::Stream(id)) = (self.device(), self.own_target()) else { return None };
        let context = device.gpu_driver()?.cuda_context()?;
        let own = &mut device.scheduler().lock().timeline.streams[id];
        own.is_lent = true;
        Some(CudaHandles {
            ordinal: device.properties().index,
            context,
            stream: pointer(own.queue.raw()),
        })
    }
}

impl<T> Slice<T> {
    /// The `VkBuffer` that holds the elements and their offset in it, if they lie on a Vulkan device.
    /// It can be a storage buffer, and either side of a transfer.
    pub fn vulkan_buffer(&self) -> Option<(u64, u64)> {
        self.device().gpu_driver()?.vulkan_buffer(self.address())
    }
}
