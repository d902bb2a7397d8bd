//! CUDA's memory. With unified addressing, the host and the device use the same addresses.

use super::{Cuda, allocation_failure, failure};
use crate::Result;
use crate::engine::{Allocation, Bytes, MAIN_STREAM, Memory, Placement, StreamId, Streams};
use cudarc::driver::{result, sys};
use std::ptr::with_exposed_provenance_mut;

impl Memory for Cuda {
    fn allocate(&mut self, size: usize, placement: Placement) -> Result<Allocation> {
        let stream = self.stream(MAIN_STREAM)?;
        // SAFETY: the memory is zeroed before anything can read it.
        unsafe {
            let address = match placement {
                Placement::Device => result::malloc_sync(size),
                Placement::Unified => {
                    result::malloc_managed(size, sys::CUmemAttach_flags::CU_MEM_ATTACH_GLOBAL)
                }
                Placement::Pinned => result::malloc_host(size, sys::CU_MEMHOSTALLOC_DEVICEMAP)
                    .map(|start| start.expose_provenance() as u64),
            };
            let address = address.map_err(|error| allocation_failure(error, size))?;
            let host = with_exposed_provenance_mut::<u8>(address as usize);
            self.allocations.insert(address, placement);
            match placement {
                Placement::Device => {
                    result::memset_d8_async(address, 0, size, stream).map_err(failure)?
                }
                _ => host.write_bytes(0, size),
            }
            Ok(Allocation { address, host })
        }
    }

    fn free(&mut self, address: u64, _: usize) {
        if let (Some(placement), Ok(())) = (self.allocations.remove(&address), self.bind()) {
            // SAFETY: it was allocated so. A failure only leaks it.
            let _ = unsafe {
                match placement {
                    Placement::Pinned => {
                        result::free_host(with_exposed_provenance_mut(address as usize))
                    }
                    _ => result::free_sync(address),
                }
            };
        }
    }

    unsafe fn write(&mut self, stream: StreamId, address: u64, from: &Bytes) -> Result<()> {
        // SAFETY: the caller's promise; the wait keeps `from` borrowed until the copy ends.
        unsafe { result::memcpy_htod_async(address, from, self.stream(stream)?).map_err(failure)? };
        self.wait(stream)
    }

    unsafe fn read(&mut self, stream: StreamId, address: u64, to: &mut Bytes) -> Result<()> {
        // SAFETY: as in `write`.
        unsafe { result::memcpy_dtoh_async(to, address, self.stream(stream)?).map_err(failure)? };
        self.wait(stream)
    }

    unsafe fn copy(&mut self, stream: StreamId, from: u64, to: u64, size: usize) -> Result<()> {
        // SAFETY: the caller's promise. The driver tells from an address where it lies.
        unsafe { sys::cuMemcpyAsync(to, from, size, self.stream(stream)?) }
            .result()
            .map_err(failure)
    }

    unsafe fn fill(
        &mut self,
        stream: StreamId,
        address: u64,
        words: usize,
        word: u32,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { sys::cuMemsetD32Async(address, word, words, self.stream(stream)?) }
            .result()
            .map_err(failure)
    }
}
