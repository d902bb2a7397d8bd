//! Launches a shader through the bare driver, on the runtime's device and main queue.

use crate::contender::shader;
use anyhow::{Context, Result};
use ash::vk::{self, AccessFlags as Access, Handle, PipelineStageFlags as Stage};
use gpu::runtime::{Device, Slice};
use std::{ffi::CStr, io::Cursor};

/// What it makes lasts until the process ends.
pub struct BareVulkan<'a> {
    device: &'a Device,
    raw: ash::Device,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
    list: vk::CommandBuffer,
    fence: vk::Fence,
    pushed: Vec<u8>,
}

impl<'a> BareVulkan<'a> {
    /// With a shader that does nothing, and 32 bytes of arguments.
    pub fn empty(device: &'a Device) -> Result<Self> {
        // SAFETY: the shader touches no memory.
        unsafe { Self::new(device, shader("empty")?, c"main", vec![0; 32]) }
    }

    /// # Safety
    /// One block of the module must be valid with these push constants, for as long as the result is used.
    pub unsafe fn new(
        device: &'a Device,
        module: &[u8],
        entry: &CStr,
        pushed: Vec<u8>,
    ) -> Result<Self> {
        let handles = device.vulkan_handles().context("it is not a Vulkan device")?;
        let stage = vk::ShaderStageFlags::COMPUTE;
        // SAFETY: the handles are the runtime's, which keeps the loader loaded.
        unsafe {
            let loader = ash::Entry::load()?;
            let instance =
                ash::Instance::load(loader.static_fn(), Handle::from_raw(handles.instance));
            let raw = ash::Device::load(instance.fp_v1_0(), Handle::from_raw(handles.device));
            let code = ash::util::read_spv(&mut Cursor::new(module))?;
            let module =
                raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)?;
            let ranges = [vk::PushConstantRange::default().stage_flags(stage).size(128)];
            let layout = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&ranges);
            let layout = raw.create_pipeline_layout(&layout, None)?;
            let main = vk::PipelineShaderStageCreateInfo::default()
                .stage(stage)
                .module(module)
                .name(entry);
            let info = vk::ComputePipelineCreateInfo::default().stage(main).layout(layout);
            let pipelines = raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
            let pipeline = pipelines.map_err(|(_, error)| error)?[0];
            let pool = vk::CommandPoolCreateInfo::default()
                .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
                .queue_family_index(handles.queue_family);
            let request = vk::CommandBufferAllocateInfo::default()
                .command_pool(raw.create_command_pool(&pool, None)?)
                .command_buffer_count(1);
            let (list, fence) = (
                raw.allocate_command_buffers(&request)?[0],
                raw.create_fence(&Default::default(), None)?,
            );
            Ok(Self { device, raw, layout, pipeline, list, fence, pushed })
        }
    }

    /// Submits one command buffer, with a barrier before each launch, and then perhaps a copy for the host to
    /// read. [`Self::wait`] must follow before the next call.
    pub fn submit(&self, launches: usize, copy: Option<[&Slice<f32>; 2]>) -> Result<()> {
        let Self { device, ref raw, layout, pipeline, list, fence, ref pushed } = *self;
        // SAFETY: the promise of `new`'s caller, and the buffers each have an element.
        unsafe {
            let barrier = |after, before| {
                let (writes, all) =
                    (Access::MEMORY_WRITE, Access::MEMORY_READ | Access::MEMORY_WRITE);
                let order =
                    [vk::MemoryBarrier::default().src_access_mask(writes).dst_access_mask(all)];
                raw.cmd_pipeline_barrier(list, after, before, Default::default(), &order, &[], &[])
            };
            raw.begin_command_buffer(list, &Default::default())?;
            for _ in 0..launches {
                barrier(Stage::COMPUTE_SHADER, Stage::COMPUTE_SHADER);
                raw.cmd_bind_pipeline(list, vk::PipelineBindPoint::COMPUTE, pipeline);
                raw.cmd_push_constants(list, layout, vk::ShaderStageFlags::COMPUTE, 0, pushed);
                raw.cmd_dispatch(list, 1, 1, 1);
            }
            if let Some([Some((from, src_offset)), Some((to, dst_offset))]) =
                copy.map(|it| it.map(Slice::vulkan_buffer))
            {
                let [from, to] = [from, to].map(vk::Buffer::from_raw);
                barrier(Stage::COMPUTE_SHADER, Stage::TRANSFER);
                raw.cmd_copy_buffer(
                    list,
                    from,
                    to,
                    &[vk::BufferCopy { src_offset, dst_offset, size: 4 }],
                );
                barrier(Stage::TRANSFER, Stage::HOST);
            }
            raw.end_command_buffer(list)?;
            let work = [vk::SubmitInfo::default().command_buffers(std::slice::from_ref(&list))];
            let outcome = device
                .with_vulkan_queue(|queue| raw.queue_submit(Handle::from_raw(queue), &work, fence));
            Ok(outcome.context("it has a queue")??)
        }
    }

    pub fn wait(&self) -> Result<()> {
        // SAFETY: the fence was submitted.
        unsafe {
            self.raw.wait_for_fences(&[self.fence], true, u64::MAX)?;
            Ok(self.raw.reset_fences(&[self.fence])?)
        }
    }
}
