//! Launches `scale` as docs/interop.md says, with no help from the runtime's launches.

use ash::vk::{self, Handle};
use cudarc::driver::{CudaContext, result};
use gpu::runtime::{Backend, Device};
use std::ffi::CString;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

const THREADS: usize = 128;
const REPORT_BYTES: usize = 2 << 20;

/// The header, the factor and its padding, and the buffer's address and length.
fn parameter_block(report: u64, values: u64, length: usize) -> [u64; 10] {
    let (constants, extent, first_block, serial, kernel) =
        (0, [THREADS as u64, 1 | 1 << 32], 0, 1, 0);
    [
        report,
        constants,
        extent[0],
        extent[1],
        first_block,
        serial << 32,
        kernel,
        3,
        values,
        length as u64,
    ]
}

fn launch_ptx(ordinal: usize, mut block: [u64; 10]) -> Outcome {
    let ptx = CString::new(include_str!("../../../gpu/modules/probes.scale.sm_75.ptx"))?;
    let context = CudaContext::new(ordinal)?;
    let start = block.as_mut_ptr();
    let mut fields = [0, 7, 8, 9].map(|word| start.wrapping_add(word).cast());
    // SAFETY: these are the entry point's four parameters.
    unsafe {
        let module = result::module::load_data(ptx.as_ptr().cast())?;
        let function = result::module::get_function(module, c"scale".into())?;
        result::launch_kernel(
            function,
            (2, 1, 1),
            (64, 1, 1),
            0,
            std::ptr::null_mut(),
            &mut fields,
        )?;
        context.synchronize()?;
        Ok(result::module::unload(module)?)
    }
}

fn launch_spirv(ours: &Device, block: [u64; 10]) -> Outcome {
    let spirv = include_bytes!("../../../gpu/modules/probes.scale.vulkan1.2.spv");
    let (words, handles) =
        (ash::util::read_spv(&mut std::io::Cursor::new(spirv))?, ours.vulkan_handles().unwrap());
    let stage = vk::ShaderStageFlags::COMPUTE;
    // SAFETY: the handles are valid, and all that is made here is destroyed after its use.
    unsafe {
        let entry = ash::Entry::load()?;
        let instance =
            ash::Instance::load(entry.static_fn(), vk::Instance::from_raw(handles.instance));
        let device = ash::Device::load(instance.fp_v1_0(), vk::Device::from_raw(handles.device));
        let module = device
            .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)?;
        let range = [vk::PushConstantRange::default().stage_flags(stage).size(128)];
        let layout = device.create_pipeline_layout(
            &vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&range),
            None,
        )?;
        let shader =
            vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"scale");
        let info = vk::ComputePipelineCreateInfo::default().stage(shader).layout(layout);
        let pipeline = device
            .create_compute_pipelines(Default::default(), &[info], None)
            .map_err(|it| it.1)?[0];
        let pool = device.create_command_pool(
            &vk::CommandPoolCreateInfo::default().queue_family_index(handles.queue_family),
            None,
        )?;
        let lists = device.allocate_command_buffers(
            &vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1),
        )?;

        device.begin_command_buffer(lists[0], &Default::default())?;
        device.cmd_bind_pipeline(lists[0], vk::PipelineBindPoint::COMPUTE, pipeline);
        device.cmd_push_constants(
            lists[0],
            layout,
            stage,
            0,
            bytemuck::cast_slice(&[&block[..], &[0; 6]].concat()),
        );
        device.cmd_dispatch(lists[0], 2, 1, 1);
        device.end_command_buffer(lists[0])?;
        let run = |queue| {
            let (queue, work) =
                (vk::Queue::from_raw(queue), vk::SubmitInfo::default().command_buffers(&lists));
            device
                .queue_submit(queue, &[work], vk::Fence::null())
                .and_then(|()| device.queue_wait_idle(queue))
        };
        ours.with_vulkan_queue(run).unwrap()?;

        device.destroy_command_pool(pool, None);
        device.destroy_pipeline(pipeline, None);
        device.destroy_pipeline_layout(layout, None);
        device.destroy_shader_module(module, None);
    }
    Ok(())
}

/// Gives the values and the report's first word. It has a context of its own, as the runtime lends none.
fn launch_opencl(ours: &Device, length: usize) -> Outcome<([u32; THREADS], u32)> {
    use opencl3::{command_queue::CommandQueue, context::Context, device, kernel, memory, program};
    let module = include_bytes!("../../../gpu/modules/probes.scale.opencl2.1.spv");
    let mut all =
        device::get_all_devices(device::CL_DEVICE_TYPE_ALL)?.into_iter().map(device::Device::new);
    let device = all.find(|each| each.name().is_ok_and(|name| name == ours.name())).unwrap();
    let context = Context::from_device(&device)?;
    let queue = CommandQueue::create_default_with_properties(&context, 0, 0)?;
    let mut program = program::Program::create_from_il(&context, module)?;
    program.build(&[device.id()], "")?;
    let kernel = kernel::Kernel::create(&program, "dcompute_scale")?;
    let (mut found, mut first_word) = ([5u32; THREADS], [0]);
    // SAFETY: these are the entry point's arguments, and each copy fits its buffer.
    unsafe {
        let upload = |words: &mut [u32]| {
            let (flags, start) = (memory::CL_MEM_COPY_HOST_PTR, words.as_mut_ptr().cast());
            memory::Buffer::<u32>::create(&context, flags, words.len(), start)
        };
        let (report, values) = (upload(&mut vec![0; REPORT_BYTES / 4])?, upload(&mut found)?);
        // No constants are a null pointer, which is the word 0.
        let block = parameter_block(0, 0, length);
        for (position, word) in (0..).zip(&block) {
            match position {
                0 => kernel.set_arg(position, &memory::ClMem::get(&report))?,
                8 => kernel.set_arg(position, &memory::ClMem::get(&values))?,
                _ => kernel.set_arg(position, word)?,
            }
        }
        kernel.set_arg_local_buffer(block.len() as u32, 8)?;
        let (origin, threads, block) = (std::ptr::null(), [THREADS, 1, 1], [64, 1, 1]);
        queue.enqueue_nd_range_kernel(
            kernel.get(),
            3,
            origin,
            threads.as_ptr(),
            block.as_ptr(),
            &[],
        )?;
        queue.enqueue_read_buffer(&values, opencl3::types::CL_BLOCKING, 0, &mut found, &[])?;
        queue.enqueue_read_buffer(&report, opencl3::types::CL_BLOCKING, 0, &mut first_word, &[])?;
    }
    Ok((found, first_word[0]))
}

#[test]
fn a_gpu_runs_our_module_through_its_own_api_and_the_cpu_has_none() -> Outcome {
    let device = Device::best()?;
    let (report, values) =
        (device.zeros::<u32>(REPORT_BYTES / 4)?, device.upload(&[5u32; THREADS])?);
    let (cuda, vulkan) = (device.main_stream().cuda_handles(), values.slice(2..).vulkan_buffer());
    assert_eq!(
        vulkan.map(|(_, offset)| offset),
        (device.backend() == Backend::Vulkan).then_some(8)
    );
    let launch = |length| {
        let block = parameter_block(report.address(), values.address(), length);
        device.synchronize()?;
        cuda.map_or_else(
            || launch_spirv(&device, block),
            |handles| launch_ptx(handles.ordinal, block),
        )
    };
    if device.backend() == Backend::Cpu {
        assert!(cuda.is_none() && device.vulkan_handles().is_none());
        return Ok(());
    }
    if device.backend() == Backend::OpenCl {
        assert_eq!(launch_opencl(&device, THREADS)?, ([15; THREADS], 0));
        assert_eq!(launch_opencl(&device, THREADS - 1)?.1, 1);
        return Ok(());
    }
    launch(THREADS)?;
    assert_eq!((values.to_vec()?, report.slice(..1).to_vec()?), (vec![15; THREADS], vec![0]));
    launch(THREADS - 1)?;
    assert_eq!(report.slice(..1).to_vec()?, [1], "a panic leaves the serial number");
    Ok(())
}
