//! The CPU's memory, images and streams. All work is done at once.

use crate::engine::*;
use crate::{Error, Result, Sampler};
use dcompute::__private::HostImage;
use std::alloc::{self, Layout};
use std::collections::HashMap;
use std::{ptr, time::Duration, time::Instant};

pub struct Immediate {
    /// An event is the nanoseconds since this.
    start: Instant,
    /// The address and size of each image's texels. Its handle is the address of a `HostImage`.
    images: HashMap<u64, (u64, usize)>,
}

impl Immediate {
    pub fn new() -> Self {
        Self { start: Instant::now(), images: HashMap::new() }
    }
}

fn layout(size: usize) -> Layout {
    Layout::from_size_align(size, GRANULE).expect("a buffer's size is checked")
}

pub fn pointer<T>(address: u64) -> *mut T {
    ptr::with_exposed_provenance_mut(address as usize)
}

impl Memory for Immediate {
    fn allocate(&mut self, size: usize, _: Placement) -> Result<Allocation> {
        // SAFETY: the size is at least a granule.
        let host = unsafe { alloc::alloc_zeroed(layout(size)) };
        match host.expose_provenance() {
            0 => Err(Error::OutOfMemory { bytes: size as u128 }),
            address => Ok(Allocation { address: address as u64, host }),
        }
    }

    fn free(&mut self, address: u64, size: usize) {
        // SAFETY: a buffer passes what `allocate` gave it, once.
        unsafe { alloc::dealloc(pointer(address), layout(size)) }
    }

    unsafe fn write(&mut self, _: StreamId, address: u64, from: &Bytes) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { from.as_ptr().copy_to_nonoverlapping(pointer(address), from.len()) };
        Ok(())
    }

    unsafe fn read(&mut self, _: StreamId, address: u64, to: &mut Bytes) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { to.as_mut_ptr().copy_from_nonoverlapping(pointer(address), to.len()) };
        Ok(())
    }

    unsafe fn copy(&mut self, _: StreamId, from: u64, to: u64, size: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { pointer::<u8>(from).copy_to_nonoverlapping(pointer(to), size) };
        Ok(())
    }

    unsafe fn fill(&mut self, _: StreamId, address: u64, words: usize, word: u32) -> Result<()> {
        // SAFETY: the caller's promise.
        (0..words).for_each(|index| unsafe { pointer::<u32>(address).add(index).write(word) });
        Ok(())
    }
}

impl Streams for Immediate {
    fn add_stream(&mut self) -> Result<()> {
        Ok(())
    }

    fn wait(&mut self, _: StreamId) -> Result<()> {
        Ok(())
    }

    fn record(&mut self, _: StreamId) -> Result<u64> {
        Ok(self.start.elapsed().as_nanos() as u64)
    }

    fn hold_until(&mut self, _: StreamId, _: u64) -> Result<()> {
        Ok(())
    }

    fn is_reached(&mut self, _: u64) -> Result<bool> {
        Ok(true)
    }

    fn time_between(&mut self, start: u64, end: u64) -> Result<Duration> {
        Ok(Duration::from_nanos(end.saturating_sub(start)))
    }

    fn forget(&mut self, _: u64) {}
}

impl Images for Immediate {
    fn create_image(&mut self, spec: &ImageSpec) -> Result<u64> {
        let texels = self.allocate(spec.bytes(), Placement::Device)?;
        let sampler = spec.sampler.unwrap_or(Sampler::nearest());
        let image = Box::new(HostImage { texels: texels.host, size: spec.size, sampler });
        let handle = Box::into_raw(image).expose_provenance() as u64;
        self.images.insert(handle, (texels.address, spec.bytes()));
        Ok(handle)
    }

    fn destroy_image(&mut self, image: u64) {
        let (texels, size) = self.images.remove(&image).expect("each image is destroyed once");
        self.free(texels, size);
        // SAFETY: `create_image` made the box.
        drop(unsafe { Box::from_raw(pointer::<HostImage>(image)) });
    }

    unsafe fn copy_image(
        &mut self,
        stream: StreamId,
        image: u64,
        address: u64,
        direction: Direction,
    ) -> Result<()> {
        let (texels, size) = self.images[&image];
        let [from, to] =
            if direction == Direction::ToImage { [address, texels] } else { [texels, address] };
        // SAFETY: the caller's promise.
        unsafe { self.copy(stream, from, to, size) }
    }
}
