//! Allocating, filling and copying buffers.

use super::Vulkan;
use crate::Result;
use crate::engine::{Allocation, Bytes, MAIN_STREAM, Memory, Placement, StreamId};
use ash::vk;
use gpu_allocator::MemoryLocation;

/// Transfers go through a host-visible buffer of this size.
pub const STAGING_BYTES: usize = 16 << 20;

impl Memory for Vulkan {
    fn allocate(&mut self, size: usize, placement: Placement) -> Result<Allocation> {
        let location = match placement {
            Placement::Device => MemoryLocation::GpuOnly,
            Placement::Pinned => MemoryLocation::GpuToCpu,
            Placement::Unified => MemoryLocation::CpuToGpu,
        };
        let address = self.memory.allocate(size, location)?;
        // SAFETY: the buffer is new, and its size a multiple of four.
        unsafe { self.fill(MAIN_STREAM, address, size / 4, 0)? };
        Ok(Allocation { address, host: self.memory.host_address(address) })
    }

    fn free(&mut self, address: u64, _: usize) {
        self.memory.free(address);
    }

    unsafe fn write(&mut self, stream: StreamId, address: u64, from: &Bytes) -> Result<()> {
        for (chunk, to) in from.chunks(STAGING_BYTES).zip((address..).step_by(STAGING_BYTES)) {
            self.memory.mapped(self.staging)[..chunk.len()].copy_from_slice(chunk);
            // SAFETY: the caller's promise.
            unsafe { self.copy(stream, self.staging, to, chunk.len())? };
            self.commands.wait()?;
        }
        Ok(())
    }

    unsafe fn read(&mut self, stream: StreamId, address: u64, to: &mut Bytes) -> Result<()> {
        for (chunk, from) in to.chunks_mut(STAGING_BYTES).zip((address..).step_by(STAGING_BYTES)) {
            // SAFETY: the caller's promise.
            unsafe { self.copy(stream, from, self.staging, chunk.len())? };
            self.commands.wait()?;
            chunk.copy_from_slice(&self.memory.mapped(self.staging)[..chunk.len()]);
        }
        Ok(())
    }

    unsafe fn copy(&mut self, _: StreamId, from: u64, to: u64, size: usize) -> Result<()> {
        let [(source, src_offset), (target, dst_offset)] =
            [from, to].map(|address| self.memory.locate(address));
        let region = vk::BufferCopy { src_offset, dst_offset, size: size as u64 };
        // SAFETY: the caller's promise.
        self.commands.record(|device, list| unsafe {
            device.cmd_copy_buffer(list, source, target, &[region])
        })?;
        self.commands.submit_if_due()
    }

    unsafe fn fill(&mut self, _: StreamId, address: u64, words: usize, word: u32) -> Result<()> {
        let (buffer, offset) = self.memory.locate(address);
        // SAFETY: the caller's promise.
        self.commands.record(|device, list| unsafe {
            device.cmd_fill_buffer(list, buffer, offset, 4 * words as u64, word)
        })?;
        self.commands.submit_if_due()
    }
}
