//! What a launch costs the host, through the runtime and through each bare driver.

use crate::{contender::shader, timing::median};
use anyhow::{Context, Result};
use ash::vk::{self, Handle};
use cudarc::driver::{CudaContext, result};
use gpu::runtime::Device;
use std::{ffi::CString, io::Cursor, time::Instant};

/// Few enough that no driver's queue fills up, which would make the host wait for the device.
const LAUNCHES: usize = 256;
const ROUNDS: usize = 201;
const THREADS: usize = 256;

/// The median seconds to queue one saxpy: with `raw`, which queues a batch, and through the runtime.
fn race(
    device: &Device,
    mut raw: impl FnMut() -> Result<()>,
    wait: impl Fn() -> Result<()>,
) -> Result<[f64; 2]> {
    let twins = gpu::Twins::load(device)?;
    let (a, mut c) = (device.zeros(THREADS)?, device.zeros(THREADS)?);
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        let start = Instant::now();
        raw()?;
        times[0].push(start.elapsed().as_secs_f64());
        wait()?;
        let start = Instant::now();
        (0..LAUNCHES).try_for_each(|_| twins.saxpy(THREADS, &a, &a, &mut c, THREADS))?;
        // Sends off what the runtime still holds, without waiting for it.
        let end = device.main_stream().record()?;
        end.is_reached()?;
        times[1].push(start.elapsed().as_secs_f64());
        device.synchronize()?;
    }
    Ok(times.map(|times| median(times) / LAUNCHES as f64))
}

pub fn on_cuda(device: &Device, ptx: &[u8]) -> Result<[f64; 2]> {
    let stream = CudaContext::new(0)?.new_stream()?;
    let buffer = device.zeros::<f32>(2 * THREADS)?;
    device.synchronize()?;
    let (a, c, n) = (buffer.address(), buffer.slice(THREADS..).address(), THREADS as u64);
    let mut fields = [&a, &a, &c, &n].map(|field| std::ptr::from_ref(field).cast_mut().cast());
    // SAFETY: nvcc made the module, whose saxpy takes these fields and stays within the buffer.
    unsafe {
        let module = result::module::load_data(CString::new(ptx)?.as_ptr().cast())?;
        let saxpy = result::module::get_function(module, c"saxpy".into())?;
        let (grid, block, queue) = ((1, 1, 1), (THREADS as u32, 1, 1), stream.cu_stream());
        let mut launch = |_| result::launch_kernel(saxpy, grid, block, 0, queue, &mut fields);
        race(device, || Ok((0..LAUNCHES).try_for_each(&mut launch)?), || Ok(stream.synchronize()?))
    }
}

/// The bare driver gets one command buffer for all launches, with a barrier before each.
pub fn on_vulkan(device: &Device) -> Result<[f64; 2]> {
    let handles = device.vulkan_handles().context("it is not a Vulkan device")?;
    let (point, stage) = (vk::PipelineBindPoint::COMPUTE, vk::ShaderStageFlags::COMPUTE);
    // SAFETY: the handles are the runtime's, and the shader touches no memory. What is made here lasts
    // until the process ends.
    unsafe {
        let entry = ash::Entry::load()?;
        let instance = ash::Instance::load(entry.static_fn(), Handle::from_raw(handles.instance));
        let raw = ash::Device::load(instance.fp_v1_0(), Handle::from_raw(handles.device));
        let code = ash::util::read_spv(&mut Cursor::new(shader("empty")?))?;
        let module =
            raw.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)?;
        let pushed = [0; 32];
        let ranges =
            [vk::PushConstantRange::default().stage_flags(stage).size(pushed.len() as u32)];
        let layout = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&ranges);
        let layout = raw.create_pipeline_layout(&layout, None)?;
        let main =
            vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main");
        let info = vk::ComputePipelineCreateInfo::default().stage(main).layout(layout);
        let pipelines = raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
        let pipeline = pipelines.map_err(|(_, error)| error)?[0];
        let pool = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(handles.queue_family);
        let request = vk::CommandBufferAllocateInfo::default()
            .command_pool(raw.create_command_pool(&pool, None)?)
            .command_buffer_count(1);
        let lists = raw.allocate_command_buffers(&request)?;
        let on_queue = |action: &dyn Fn(vk::Queue) -> ash::prelude::VkResult<()>| {
            let outcome = device.with_vulkan_queue(|queue| action(Handle::from_raw(queue)));
            Ok(outcome.context("it has a queue")??)
        };
        let order = [vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE)];
        let shaders = vk::PipelineStageFlags::COMPUTE_SHADER;
        let queue_all = || {
            raw.begin_command_buffer(lists[0], &Default::default())?;
            for _ in 0..LAUNCHES {
                raw.cmd_pipeline_barrier(
                    lists[0],
                    shaders,
                    shaders,
                    Default::default(),
                    &order,
                    &[],
                    &[],
                );
                raw.cmd_bind_pipeline(lists[0], point, pipeline);
                raw.cmd_push_constants(lists[0], layout, stage, 0, &pushed);
                raw.cmd_dispatch(lists[0], 1, 1, 1);
            }
            raw.end_command_buffer(lists[0])?;
            let work = [vk::SubmitInfo::default().command_buffers(&lists)];
            on_queue(&|queue| raw.queue_submit(queue, &work, vk::Fence::null()))
        };
        race(device, queue_all, || on_queue(&|queue| raw.queue_wait_idle(queue)))
    }
}
