//! Vulkan 1.2.

mod commands;
mod context;
mod memory;

use super::{Dispatch, Driver, Properties};
use crate::engine::{Bytes, Queue};
use crate::{Backend, Error, Result};
use ash::vk;
use commands::Commands;
use context::Context;
use dcompute_abi::launch::{MAX_PARAMETER_BYTES, PUSH_CONSTANT_BYTES};
use gpu_allocator::MemoryLocation;
use memory::Memory;
use std::{ffi::CString, io::Cursor};

/// Transfers go through host-visible buffers of this size.
const STAGING_BYTES: usize = 16 << 20;

// The fields drop in this order, and `commands` waits for the device.
pub struct Vulkan {
    commands: Commands,
    memory: Memory,
    context: &'static Context,
    layout: vk::PipelineLayout,
    pipelines: Vec<vk::Pipeline>,
    staging: u64,
    /// Holds a parameter block that is too long to push.
    long_parameters: u64,
}

fn failure(error: impl std::fmt::Display) -> Error {
    Error::Driver { backend: Backend::Vulkan, reason: error.to_string() }
}

impl Vulkan {
    pub fn open(accepts_software: bool) -> Result<Self, String> {
        Self::with_context(Context::open(accepts_software)?).map_err(|error| error.to_string())
    }

    fn with_context(context: &'static Context) -> Result<Self> {
        let (commands, mut memory) = (Commands::new(context)?, Memory::new(context)?);
        let staging = memory.allocate(STAGING_BYTES, MemoryLocation::GpuToCpu)?;
        let long_parameters = memory.allocate(MAX_PARAMETER_BYTES, MemoryLocation::GpuOnly)?;
        let range = [vk::PushConstantRange::default()
            .stage_flags(vk::ShaderStageFlags::COMPUTE)
            .size(PUSH_CONSTANT_BYTES as u32)];
        let info = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&range);
        // SAFETY: every device has this many bytes of push constants.
        let layout =
            unsafe { context.device.create_pipeline_layout(&info, None) }.map_err(failure)?;
        Ok(Self {
            commands,
            memory,
            context,
            layout,
            pipelines: Vec::new(),
            staging,
            long_parameters,
        })
    }

    /// Copies between two ranges of device addresses, and waits.
    fn copy(&mut self, from: u64, to: u64, size: usize) -> Result<()> {
        let [(source, src_offset), (target, dst_offset)] =
            [from, to].map(|address| self.memory.locate(address));
        let region = vk::BufferCopy { src_offset, dst_offset, size: size as u64 };
        // SAFETY: the callers keep both ranges inside their buffers.
        self.commands.record(|device, list| unsafe {
            device.cmd_copy_buffer(list, source, target, &[region])
        })?;
        self.commands.wait()
    }
}

impl Drop for Vulkan {
    fn drop(&mut self) {
        let _ = self.commands.wait();
        // SAFETY: the device is idle or lost.
        unsafe {
            self.pipelines
                .iter()
                .for_each(|&pipeline| self.context.device.destroy_pipeline(pipeline, None));
            self.context.device.destroy_pipeline_layout(self.layout, None);
        }
    }
}

impl Queue for Vulkan {
    fn allocate(&mut self, size: usize) -> Result<u64> {
        let address = self.memory.allocate(size, MemoryLocation::GpuOnly)?;
        let (buffer, _) = self.memory.locate(address);
        // SAFETY: the buffer is new, and its size a multiple of four.
        self.commands.record(|device, list| unsafe {
            device.cmd_fill_buffer(list, buffer, 0, vk::WHOLE_SIZE, 0)
        })?;
        Ok(address)
    }

    fn free(&mut self, address: u64, _: usize) {
        // Its zeroing may still be queued.
        if self.commands.wait().is_ok() {
            self.memory.free(address);
        }
    }

    unsafe fn write(&mut self, address: u64, from: &Bytes) -> Result<()> {
        for (chunk, to) in from.chunks(STAGING_BYTES).zip((address..).step_by(STAGING_BYTES)) {
            self.memory.mapped(self.staging)[..chunk.len()].copy_from_slice(chunk);
            self.copy(self.staging, to, chunk.len())?;
        }
        Ok(())
    }

    unsafe fn read(&mut self, address: u64, to: &mut Bytes) -> Result<()> {
        for (chunk, from) in to.chunks_mut(STAGING_BYTES).zip((address..).step_by(STAGING_BYTES)) {
            self.copy(from, self.staging, chunk.len())?;
            chunk.copy_from_slice(&self.memory.mapped(self.staging)[..chunk.len()]);
        }
        Ok(())
    }

    fn wait(&mut self) -> Result<()> {
        self.commands.wait()
    }
}

impl Driver for Vulkan {
    fn properties(&self) -> &Properties {
        &self.context.properties
    }

    fn load(&mut self, code: &[u8], entry: &str) -> Result<usize> {
        let damaged = || Error::Outdated { reason: format!("the SPIR-V of `{entry}` is damaged") };
        let words = ash::util::read_spv(&mut Cursor::new(code)).map_err(|_| damaged())?;
        let (name, device) = (CString::new(entry).map_err(|_| damaged())?, &self.context.device);
        // SAFETY: our compiler made the module, and the caller has checked what it needs.
        let pipelines = unsafe {
            let module = device
                .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)
                .map_err(failure)?;
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(vk::ShaderStageFlags::COMPUTE)
                .module(module)
                .name(&name);
            let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(self.layout);
            let pipelines =
                device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            device.destroy_shader_module(module, None);
            pipelines
        };
        self.pipelines.extend(
            pipelines
                .map_err(|(_, error)| failure(format!("it cannot compile `{entry}`: {error}")))?,
        );
        Ok(self.pipelines.len() - 1)
    }

    unsafe fn dispatch(&mut self, handle: usize, dispatch: Dispatch) -> Result<()> {
        let (Dispatch { grid: [x, y, z], parameters, .. }, layout) = (dispatch, self.layout);
        let mut pushed = [std::mem::MaybeUninit::new(0); PUSH_CONSTANT_BYTES];
        if parameters.len() <= PUSH_CONSTANT_BYTES {
            pushed[..parameters.len()].copy_from_slice(parameters);
        } else {
            pushed[..8].copy_from_slice(crate::engine::bytes_of(&[self.long_parameters]));
            let (buffer, _) = self.memory.locate(self.long_parameters);
            // SAFETY: the compiler keeps a block within the buffer. ash's wrapper takes no padding bytes.
            self.commands.record(|device, list| unsafe {
                (device.fp_v1_0().cmd_update_buffer)(
                    list,
                    buffer,
                    0,
                    parameters.len() as u64,
                    parameters.as_ptr().cast(),
                );
            })?;
        }
        let pipeline = self.pipelines[handle];
        // SAFETY: the caller's promise.
        self.commands.record(|device, list| unsafe {
            device.cmd_bind_pipeline(list, vk::PipelineBindPoint::COMPUTE, pipeline);
            (device.fp_v1_0().cmd_push_constants)(
                list,
                layout,
                vk::ShaderStageFlags::COMPUTE,
                0,
                pushed.len() as u32,
                pushed.as_ptr().cast(),
            );
            device.cmd_dispatch(list, x, y, z);
        })?;
        self.commands.submit_if_due()
    }
}
