//! What a launch costs the host, through the runtime and through each bare driver.

use crate::{bare_vulkan::BareVulkan, timing::median};
use anyhow::Result;
use cudarc::driver::{CudaContext, result};
use gpu::runtime::Device;
use std::{ffi::CString, time::Instant};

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

/// The bare driver launches the same module as the runtime does, with the same arguments.
pub fn on_vulkan(device: &Device) -> Result<[f64; 2]> {
    let (report, buffer) = (device.zeros::<u8>(2 << 20)?, device.zeros::<f32>(2 * THREADS)?);
    device.synchronize()?;
    let (a, c, n) = (buffer.address(), buffer.slice(THREADS..).address(), THREADS as u64);
    // The header's last words are the extent along y and z, the first block, the serial number and a tag.
    let block = [report.address(), 0, n, 1 << 32 | 1, 0, 1 << 32, 0, a, n, a, n, c, n, n];
    let module = include_bytes!("../../gpu/modules/twins.saxpy.specialized.vulkan1.2.spv");
    // SAFETY: that is saxpy's parameter block, which its guard admits, and the buffers outlive the launches.
    let bare =
        unsafe { BareVulkan::new(device, module, c"saxpy", bytemuck::cast_slice(&block).into())? };
    race(device, || bare.submit(LAUNCHES, None), || bare.wait())
}

pub fn on_vulkan_beside_an_empty_shader(device: &Device) -> Result<[f64; 2]> {
    let bare = BareVulkan::empty(device)?;
    race(device, || bare.submit(LAUNCHES, None), || bare.wait())
}
