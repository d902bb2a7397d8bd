//! Shared virtual memory, which gives each buffer an address that a kernel may store and compare.

use super::{OpenCl, failure};
use crate::engine::{
    Allocation, Bytes, GRANULE, MAIN_STREAM, Memory, Placement, StreamId, Streams,
};
use crate::{Error, Result};
use opencl3::memory::{CL_MEM_READ_WRITE, CL_MEM_SVM_FINE_GRAIN_BUFFER, svm_alloc, svm_free};
use opencl3::types::{CL_BLOCKING, CL_NON_BLOCKING};
use std::ffi::c_void;

pub fn pointer(address: u64) -> *mut c_void {
    std::ptr::with_exposed_provenance_mut(address as usize)
}

impl Memory for OpenCl {
    fn allocate(&mut self, size: usize, placement: Placement) -> Result<Allocation> {
        let is_mapped = placement != Placement::Device;
        if is_mapped && !self.usable.is_fine_grained {
            return Err(Error::invalid(format!(
                "{} lacks fine-grained shared virtual memory, so the host cannot use its buffers \
                 in place; use `zeros` or `upload`",
                self.usable.properties.name
            )));
        }
        let no_room = Error::OutOfMemory { bytes: size as u128 };
        // An argument must point into an allocation, even for an empty view at the end.
        let size = size + GRANULE;
        if size as u64 > self.usable.max_allocation {
            return Err(no_room);
        }
        let flags = CL_MEM_READ_WRITE | if is_mapped { CL_MEM_SVM_FINE_GRAIN_BUFFER } else { 0 };
        // SAFETY: the memory is zeroed before anything can read it.
        unsafe {
            let start = svm_alloc(self.context.get(), flags, size, 0).map_err(|_| no_room)?;
            let (address, host) = (start.expose_provenance() as u64, start.cast::<u8>());
            self.allocations.insert(address, size);
            if is_mapped {
                host.write_bytes(0, size);
            } else if let Err(error) = self.fill(MAIN_STREAM, address, size / 4, 0) {
                self.free(address, size);
                return Err(error);
            }
            Ok(Allocation { address, host })
        }
    }

    fn free(&mut self, address: u64, _: usize) {
        if self.allocations.remove(&address).is_some() {
            // SAFETY: it was allocated so, and no queued work uses it. A failure only leaks it.
            let _ = unsafe { svm_free(self.context.get(), pointer(address)) };
        }
    }

    unsafe fn write(&mut self, stream: StreamId, address: u64, from: &Bytes) -> Result<()> {
        let (queue, start) = (&self.streams[stream], from.as_ptr().cast());
        // SAFETY: the caller's promise; the call returns once the copy has ended.
        unsafe { queue.enqueue_svm_mem_cpy(CL_BLOCKING, pointer(address), start, from.len(), &[]) }
            .map_err(failure)?;
        self.wait(stream)
    }

    unsafe fn read(&mut self, stream: StreamId, address: u64, to: &mut Bytes) -> Result<()> {
        let (queue, start) = (&self.streams[stream], to.as_mut_ptr().cast());
        // SAFETY: as in `write`.
        unsafe { queue.enqueue_svm_mem_cpy(CL_BLOCKING, start, pointer(address), to.len(), &[]) }
            .map_err(failure)?;
        self.wait(stream)
    }

    unsafe fn copy(&mut self, stream: StreamId, from: u64, to: u64, size: usize) -> Result<()> {
        let queue = &self.streams[stream];
        // SAFETY: the caller's promise.
        unsafe { queue.enqueue_svm_mem_cpy(CL_NON_BLOCKING, pointer(to), pointer(from), size, &[]) }
            .and_then(|_| queue.flush())
            .map_err(failure)
    }

    unsafe fn fill(
        &mut self,
        stream: StreamId,
        address: u64,
        words: usize,
        word: u32,
    ) -> Result<()> {
        let queue = &self.streams[stream];
        // SAFETY: the caller's promise. The driver copies the pattern before it returns.
        unsafe { queue.enqueue_svm_mem_fill(pointer(address), &[word], 4 * words, &[]) }
            .and_then(|_| queue.flush())
            .map_err(failure)
    }
}
