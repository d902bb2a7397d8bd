//! Memory that both the host and a device can reach.

use crate::engine::{Placement, pointer};
use crate::scheduler::{Goal, Mode, blocking};
use crate::{Buffer, Device, Error, Result, Slice, timeline::Access};
use bytemuck::AnyBitPattern;
use std::ops::{Deref, DerefMut};
use std::ptr;

/// A buffer that the host can also access in place. It dereferences to [`Slice`].
#[derive(Debug)]
pub struct HostBuffer<T> {
    buffer: Buffer<T>,
    /// The host's address of the elements.
    start: usize,
}

impl Device {
    /// A zeroed buffer in the host's memory, locked there.
    ///
    /// Copies to and from it run at the bus's full speed, and beside other streams' work. A kernel can
    /// use it too, but then each access crosses the bus.
    pub fn pinned<T: AnyBitPattern>(&self, length: usize) -> Result<HostBuffer<T>> {
        HostBuffer::new(self, length, Placement::Pinned)
    }

    /// A zeroed buffer that both sides use in place.
    ///
    /// CUDA moves its pages to whoever touches them. Vulkan takes device memory that the host can map,
    /// where there is any; the host may read that slowly. It is pinned memory on OpenCL, and on CUDA
    /// where the driver cannot move pages while kernels run, as on Windows.
    pub fn unified<T: AnyBitPattern>(&self, length: usize) -> Result<HostBuffer<T>> {
        HostBuffer::new(self, length, Placement::Unified)
    }
}

impl<T: AnyBitPattern> HostBuffer<T> {
    fn new(device: &Device, length: usize, placement: Placement) -> Result<Self> {
        let (buffer, block) = Buffer::<T>::allocate(device, length, placement, None)?;
        let start = pointer::<T>(block.host + (buffer.address() - block.address));
        if !start.is_aligned() {
            let (name, align) = (device.name(), align_of::<T>());
            return Err(Error::invalid(format!(
                "{name} cannot map memory that is aligned to {align} bytes"
            )));
        }
        if !block.is_zeroed {
            // SAFETY: the block has room for the elements, and no queued work uses it.
            unsafe { start.write_bytes(0, length) };
        }
        Ok(Self { buffer, start: start.expose_provenance() })
    }

    fn settle(&self, access: Access) -> Result<()> {
        let (device, goal) = (self.device(), Goal::Resource(self.resource().usage, access));
        device.check_not_recording("an access of the host")?;
        blocking(device.scheduler().settle(goal, Mode::Blocking))
    }

    fn elements(&self) -> *mut [T] {
        ptr::slice_from_raw_parts_mut(ptr::with_exposed_provenance_mut(self.start), self.len())
    }

    /// Waits for the work that writes it, and gives the elements, or else a kernel's panic.
    pub fn host(&self) -> Result<&[T]> {
        self.settle(Access::Read)?;
        // SAFETY: no queued work writes them, and more would need a mutable borrow.
        Ok(unsafe { &*self.elements() })
    }

    /// Waits for all work that uses it, and gives the elements, or else a kernel's panic.
    pub fn host_mut(&mut self) -> Result<&mut [T]> {
        self.settle(Access::Write)?;
        // SAFETY: no queued work uses them, and more would need a borrow.
        Ok(unsafe { &mut *self.elements() })
    }
}

impl<T> Deref for HostBuffer<T> {
    type Target = Slice<T>;

    fn deref(&self) -> &Slice<T> {
        &self.buffer
    }
}

impl<T> DerefMut for HostBuffer<T> {
    fn deref_mut(&mut self) -> &mut Slice<T> {
        &mut self.buffer
    }
}
