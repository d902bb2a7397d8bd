//! Memory on a device.

use crate::{Device, Error, Result, engine::GRANULE};
use bytemuck::AnyBitPattern;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{fmt, marker::PhantomData, ptr};

/// An array on a device. It dereferences to [`Slice`].
///
/// Dropping it waits for the launches that use it.
pub struct Buffer<T> {
    region: Region,
    length: usize,
    /// The allocation, which begins before the region if `T` is aligned to more than a granule.
    base: u64,
    size: usize,
    elements: PhantomData<fn() -> T>,
}

/// Where a slice begins.
struct Region {
    device: Device,
    address: u64,
    was_launched: AtomicBool,
}

/// Elements on a device. Launches take buffers as `&Slice<T>` or `&mut Slice<T>`.
// Unsized, so that no one can swap a view with another and outlive its borrow.
#[repr(C)]
pub struct Slice<T> {
    region: Region,
    elements: [PhantomData<fn() -> T>],
}

impl<T> Buffer<T> {
    pub(crate) fn allocate(device: &Device, length: usize) -> Result<Self> {
        let bytes = length as u128 * size_of::<T>() as u128;
        let slack = align_of::<T>().saturating_sub(GRANULE) as u128;
        let size = isize::try_from((bytes + slack).max(1).next_multiple_of(GRANULE as u128));
        let size = size.map_err(|_| Error::OutOfMemory { bytes })? as usize;
        let base = device.engine().queue().allocate(size).map_err(|error| match error {
            Error::OutOfMemory { .. } => Error::OutOfMemory { bytes },
            other => other,
        })?;
        let address = base.next_multiple_of(align_of::<T>() as u64);
        let region = Region { device: device.clone(), address, was_launched: false.into() };
        Ok(Self { region, length, base, size, elements: PhantomData })
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        let mut engine = self.region.device.engine();
        // If the wait fails the device is lost, and its memory with it.
        if !self.region.was_launched.load(Relaxed) || engine.queue().wait().is_ok() {
            engine.queue().free(self.base, self.size);
        }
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

    pub(crate) fn address(&self) -> u64 {
        self.region.address
    }

    /// Notes that a launch uses this, and returns the device that it lies on.
    pub(crate) fn enlist(&self) -> &Device {
        self.region.was_launched.store(true, Relaxed);
        &self.region.device
    }
}

impl<T: AnyBitPattern> Slice<T> {
    /// Waits for all launches, and copies the elements to the host.
    ///
    /// If one of those launches panicked, this returns that error instead.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut engine = self.region.device.settled()?;
        let mut values = Vec::<T>::with_capacity(self.len());
        // SAFETY: both ranges hold `len` elements, and any bits are a valid `T`.
        unsafe {
            let bytes = std::slice::from_raw_parts_mut(
                values.as_mut_ptr().cast(),
                self.len() * size_of::<T>(),
            );
            if !bytes.is_empty() {
                engine.queue().read(self.address(), bytes)?;
            }
            values.set_len(self.len());
        }
        Ok(values)
    }
}

impl<T> fmt::Debug for Slice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "[{}; {}] on {}",
            std::any::type_name::<T>(),
            self.len(),
            self.region.device.backend()
        )
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}
