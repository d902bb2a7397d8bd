//! CUDA's memory. With unified addressing, the host and the device use the same addresses.

use super::api::{CU_MEM_ATTACH_GLOBAL, CU_MEMHOSTALLOC_DEVICEMAP};
use super::{Cuda, allocation_failure, failure};
use crate::Result;
use crate::engine::{Allocation, Bytes, MAIN_STREAM, Memory, Placement, StreamId, Streams};
use std::ptr::{null_mut, with_exposed_provenance_mut};

impl Memory for Cuda {
    fn allocate(&mut self, size: usize, placement: Placement) -> Result<Allocation> {
        let placement = match placement {
            Placement::Unified if !self.device.has_concurrent_managed_access => Placement::Pinned,
            other => other,
        };
        let (api, stream, mut address) = (self.api, self.stream(MAIN_STREAM)?, 0);
        // SAFETY: the memory is zeroed before anything can read it.
        unsafe {
            let allocated = match placement {
                Placement::Device => api.cuMemAlloc_v2(&mut address, size),
                Placement::Unified => {
                    api.cuMemAllocManaged(&mut address, size, CU_MEM_ATTACH_GLOBAL)
                }
                Placement::Pinned => {
                    let mut start = null_mut();
                    api.cuMemHostAlloc(&mut start, size, CU_MEMHOSTALLOC_DEVICEMAP)
                        .map(|()| address = start.expose_provenance() as u64)
                }
            };
            allocated.map_err(|error| allocation_failure(error, size))?;
            let host = with_exposed_provenance_mut::<u8>(address as usize);
            self.allocations.insert(address, placement);
            match placement {
                Placement::Device => {
                    api.cuMemsetD8Async(address, 0, size, stream).map_err(failure)?
                }
                _ => host.write_bytes(0, size),
            }
            Ok(Allocation { address, host })
        }
    }

    fn free(&mut self, address: u64, _: usize) {
        if let (Some(placement), Ok(())) = (self.allocations.remove(&address), self.bind()) {
            // SAFETY: each call frees what `allocate` made for that placement. A failure only leaks it.
            let _ = unsafe {
                match placement {
                    Placement::Pinned => {
                        self.api.cuMemFreeHost(with_exposed_provenance_mut(address as usize))
                    }
                    _ => self.api.cuMemFree_v2(address),
                }
            };
        }
    }

    unsafe fn write(&mut self, stream: StreamId, address: u64, from: &Bytes) -> Result<()> {
        let (start, handle) = (from.as_ptr().cast(), self.stream(stream)?);
        // SAFETY: the caller promises a valid range, and the wait keeps `from` borrowed until the
        // copy ends.
        unsafe { self.api.cuMemcpyHtoDAsync_v2(address, start, from.len(), handle) }
            .map_err(failure)?;
        self.wait(stream)
    }

    unsafe fn read(&mut self, stream: StreamId, address: u64, to: &mut Bytes) -> Result<()> {
        let (start, handle) = (to.as_mut_ptr().cast(), self.stream(stream)?);
        // SAFETY: the caller promises a valid range, and the wait keeps `to` borrowed until the copy
        // ends.
        unsafe { self.api.cuMemcpyDtoHAsync_v2(start, address, to.len(), handle) }
            .map_err(failure)?;
        self.wait(stream)
    }

    unsafe fn copy(&mut self, stream: StreamId, from: u64, to: u64, size: usize) -> Result<()> {
        // SAFETY: the caller promises valid ranges. The driver tells from an address where it lies.
        unsafe { self.api.cuMemcpyAsync(to, from, size, self.stream(stream)?) }.map_err(failure)
    }

    unsafe fn fill(
        &mut self,
        stream: StreamId,
        address: u64,
        words: usize,
        word: u32,
    ) -> Result<()> {
        // SAFETY: the caller promises a valid range that is aligned to a word.
        unsafe { self.api.cuMemsetD32Async(address, word, words, self.stream(stream)?) }
            .map_err(failure)
    }
}
