//! Memory on a device.

use crate::engine::{GRANULE, MAIN_STREAM, Placement, StreamId, bytes_of};
use crate::resource::{Owned, Resource, Use};
use crate::{Device, Error, Result};
use bytemuck::{AnyBitPattern, Pod};
use std::ops::{Deref, DerefMut};
use std::{fmt, marker::PhantomData, ptr, sync::Arc};

/// An array on a device. It dereferences to [`Slice`].
///
/// Dropping it waits for the launches that use it.
pub struct Buffer<T> {
    region: Region,
    length: usize,
    elements: PhantomData<fn() -> T>,
}

/// Where a slice begins.
struct Region {
    resource: Arc<Resource>,
    address: u64,
}

/// Elements on a device. Launches take buffers as `&Slice<T>` or `&mut Slice<T>`.
// Unsized, so that no one can swap a view with another and outlive its borrow.
#[repr(C)]
pub struct Slice<T> {
    region: Region,
    elements: [PhantomData<fn() -> T>],
}

impl<T> Buffer<T> {
    pub(crate) fn over(resource: Arc<Resource>, address: u64, length: usize) -> Self {
        Self { region: Region { resource, address }, length, elements: PhantomData }
    }

    /// Also gives the host's address of the elements, which is valid if the placement has one.
    pub(crate) fn allocate(
        device: &Device,
        length: usize,
        placement: Placement,
    ) -> Result<(Self, *mut T)> {
        let bytes = length as u128 * size_of::<T>() as u128;
        let slack = align_of::<T>().saturating_sub(GRANULE) as u128;
        let size = isize::try_from((bytes + slack).max(1).next_multiple_of(GRANULE as u128));
        let size = size.map_err(|_| Error::OutOfMemory { bytes })? as usize;
        let base =
            device.state().queue().allocate(size, placement).map_err(|error| match error {
                Error::OutOfMemory { .. } => Error::OutOfMemory { bytes },
                other => other,
            })?;
        let resource = Resource::new(device, Owned::Memory { address: base.address, size });
        let address = base.address.next_multiple_of(align_of::<T>() as u64);
        let host = base.host.wrapping_add((address - base.address) as usize);
        Ok((Self::over(resource.into(), address, length), host.cast()))
    }
}

impl<T> Deref for Buffer<T> {
    type Target = Slice<T>;

    fn deref(&self) -> &Slice<T> {
        // SAFETY: a `Slice` is a `Region` followed by elements of no size.
        unsafe { &*(ptr::slice_from_raw_parts(&self.region, self.length) as *const Slice<T>) }
    }
}

impl<T> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut Slice<T> {
        // SAFETY: as in `deref`.
        unsafe {
            &mut *(ptr::slice_from_raw_parts_mut(&mut self.region, self.length) as *mut Slice<T>)
        }
    }
}

impl<T> Slice<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.elements.len()
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.elements.is_empty()
    }

    /// The device that the elements lie on.
    pub fn device(&self) -> &Device {
        &self.resource().device
    }

    /// The first element's address on the device: a `CUdeviceptr`, a `VkDeviceAddress`, or on the CPU
    /// a pointer. See [`interop`](crate::interop).
    pub fn address(&self) -> u64 {
        self.region.address
    }

    pub(crate) fn resource(&self) -> &Arc<Resource> {
        &self.region.resource
    }

    pub(crate) fn bytes(&self) -> usize {
        self.len() * size_of::<T>()
    }

    fn check_length(&self, other: usize) -> Result<()> {
        match self.len() {
            own if own == other => Ok(()),
            own => Err(Error::invalid(format!("cannot copy between {own} elements and {other}"))),
        }
    }
}

impl<T: AnyBitPattern> Slice<T> {
    /// Waits for all launches, and copies the elements to the host.
    ///
    /// If one of those launches panicked, this returns that error instead.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut values = Vec::<T>::new();
        let no_room = |_| Error::OutOfMemory { bytes: self.bytes() as u128 };
        values.try_reserve_exact(self.len()).map_err(no_room)?;
        // SAFETY: there is room for `len` elements, and any bits are a valid `T`.
        unsafe {
            self.download(values.as_mut_ptr())?;
            values.set_len(self.len());
        }
        Ok(values)
    }

    /// As [`Self::to_vec`], but into `values`, which must be as long.
    pub fn read(&self, values: &mut [T]) -> Result<()> {
        self.check_length(values.len())?;
        // SAFETY: as in `to_vec`.
        unsafe { self.download(values.as_mut_ptr()) }
    }

    unsafe fn download(&self, to: *mut T) -> Result<()> {
        let mut state = self.device().state();
        state.settle_all()?;
        // SAFETY: the caller passes room for the elements.
        unsafe {
            match std::slice::from_raw_parts_mut(to.cast(), self.bytes()) {
                [] => Ok(()),
                bytes => state.queue().read(MAIN_STREAM, self.address(), bytes),
            }
        }
    }

    /// Overwrites the elements with `values`, which must be as many. It waits for earlier launches.
    pub fn write(&mut self, values: &[T]) -> Result<()> {
        self.check_length(values.len())?;
        let mut state = self.device().state();
        self.resource().enlist(state.queue(), MAIN_STREAM, Use::Write)?;
        match bytes_of(values) {
            [] => Ok(()),
            // SAFETY: the lengths are equal.
            bytes => unsafe { state.queue().write(MAIN_STREAM, self.address(), bytes) },
        }
    }

    /// Queues a copy of `source`, which must be as long and lie on the same device.
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        self.copy_on(MAIN_STREAM, source)
    }

    pub(crate) fn copy_on(&mut self, stream: StreamId, source: &Self) -> Result<()> {
        self.check_length(source.len())?;
        self.device()
            .check_owns("the source of the copy", source.device())
            .map_err(Error::invalid)?;
        let mut state = self.device().state();
        source.resource().enlist(state.queue(), stream, Use::Read)?;
        self.resource().enlist(state.queue(), stream, Use::Write)?;
        match self.bytes() {
            0 => Ok(()),
            // SAFETY: the lengths are equal, and the borrows keep the ranges apart.
            size => unsafe { state.queue().copy(stream, source.address(), self.address(), size) },
        }
    }
}

impl<T: Pod> Slice<T> {
    /// Sets every element to `value`, after earlier launches.
    pub fn fill(&mut self, value: T) -> Result<()> {
        self.fill_on(MAIN_STREAM, value)
    }

    pub(crate) fn fill_on(&mut self, stream: StreamId, value: T) -> Result<()> {
        let (pattern, start, size) = (bytemuck::bytes_of(&value), self.address(), self.bytes());
        if size == 0 {
            return Ok(());
        }
        let mut state = self.device().state();
        let queue = state.queue();
        self.resource().enlist(queue, stream, Use::Write)?;
        let byte = |at: usize| pattern[at % pattern.len()];
        let repeats_one_word = (0..pattern.len()).all(|at| byte(at) == byte(at + 4));
        // SAFETY: all ranges lie within the slice, and each copy's two are apart.
        unsafe {
            if repeats_one_word && (start | size as u64).is_multiple_of(4) {
                return queue.fill(
                    stream,
                    start,
                    size / 4,
                    u32::from_le_bytes([0, 1, 2, 3].map(byte)),
                );
            }
            queue.write(stream, start, bytes_of(pattern))?;
            let mut done = pattern.len();
            while done < size {
                let step = done.min(size - done);
                queue.copy(stream, start, start + done as u64, step)?;
                done += step;
            }
        }
        Ok(())
    }
}

impl<T> fmt::Debug for Slice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}; {}] on {}", std::any::type_name::<T>(), self.len(), self.device().backend())
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
