use crate::{assert_refused, setup};
use cudarc::driver::CudaContext;
use gpu::runtime::interop::ForeignArgument as Argument;
use gpu::runtime::{Backend, Launch, Result};

#[test]
fn a_foreign_kernel_runs_between_ours() -> Result<()> {
    let (device, kernels) = setup()?;
    let module: &[u8] = match device.backend() {
        Backend::Cuda => include_bytes!("foreign.ptx"),
        Backend::OpenCl => include_bytes!(concat!(env!("OUT_DIR"), "/foreign-opencl.spv")),
        _ => include_bytes!(concat!(env!("OUT_DIR"), "/foreign.spv")),
    };
    // SAFETY: the modules are valid.
    let foreign = unsafe { device.load_foreign(module, "increase") };
    if device.backend() == Backend::Cpu {
        assert_refused(foreign, "the CPU back end cannot load");
        return Ok(());
    }
    let (foreign, mut values) = (foreign?, device.upload(&[1; 64])?);
    kernels.scale(64, 2, &mut values)?;
    let arguments = [Argument::value(&5u32), Argument::buffer_mut(&mut values).binding(3)];
    // SAFETY: it takes these, and each thread has an element.
    unsafe {
        assert_refused(foreign.launch(8, &arguments), "needs a block size");
        foreign.launch(Launch::threads(8).block(4), &arguments)?;
    }
    kernels.scale(64, 3, &mut values)?;
    assert_eq!(values.slice(7..9).to_vec()?, [21, 6]);
    Ok(())
}

#[test]
fn a_borrowed_stream_orders_our_work_with_cudarcs() -> Result<(), Box<dyn std::error::Error>> {
    let (device, kernels) = setup()?;
    if device.backend() != Backend::Cuda {
        // SAFETY: it is refused.
        assert_refused(
            unsafe { device.borrow_cuda_stream(std::ptr::null_mut()) },
            "cannot use CUDA's streams",
        );
        return Ok(());
    }
    let context = CudaContext::new(device.properties().index)?;
    for theirs in [context.new_stream()?, context.default_stream()] {
        // SAFETY: the stream is of the primary context, and outlives ours.
        let ours = unsafe { device.borrow_cuda_stream(theirs.cu_stream().cast())? };
        let mut states = ours.upload(&[5; 64])?;
        // SAFETY: the buffer has these elements, and the slice is leaked.
        let mut lent = unsafe { theirs.upgrade_device_ptr::<u32>(states.address(), 64) };
        kernels.churn(Launch::threads(64).stream(&ours), 1 << 20, &mut states)?;
        assert_eq!(theirs.clone_dtoh(&lent)?, [probes::memory::churned(5, 1 << 20); 64]);
        theirs.memset_zeros(&mut lent)?;
        lent.leak();
        drop(ours);
        assert_eq!(states.to_vec()?, [0; 64]);
    }
    Ok(())
}

#[test]
fn cudarc_shares_buffers_with_a_cuda_device_only() -> Result<(), Box<dyn std::error::Error>> {
    let (device, kernels) = setup()?;
    let Some(handles) = device.main_stream().cuda_handles() else {
        assert_ne!(device.backend(), Backend::Cuda);
        // SAFETY: it is refused.
        assert_refused(
            unsafe { device.borrow_cuda_memory::<u8>(256, 0) },
            "cannot use CUDA's memory",
        );
        return Ok(());
    };
    let context = CudaContext::new(handles.ordinal)?;
    assert_eq!(context.cu_ctx().cast(), handles.context);
    let (stream, ours) = (context.new_stream()?, device.upload(&[3u32; 64])?);
    let mut theirs = stream.alloc_zeros::<u32>(64)?;
    device.synchronize()?;
    // SAFETY: the buffer has these elements, and the slice is leaked.
    let lent = unsafe { stream.upgrade_device_ptr::<u32>(ours.address(), ours.len()) };
    stream.memcpy_dtod(&lent, &mut theirs)?;
    stream.synchronize()?;
    lent.leak();

    let address = theirs.leak();
    // SAFETY: the memory has these elements, and is handed back only after the buffer is dropped.
    let theirs = unsafe {
        kernels.scale(64, 7, &mut device.borrow_cuda_memory(address, 64)?)?;
        stream.upgrade_device_ptr::<u32>(address, 64)
    };
    assert_eq!(stream.clone_dtoh(&theirs)?, [21; 64]);
    Ok(())
}
