//! Has cuBLAS multiply two matrices between two of our kernels, all in one stream and with no copy.

use cudarc::cublas::{CudaBlas, Gemm, GemmConfig, sys::cublasOperation_t::CUBLAS_OP_N};
use cudarc::driver::CudaContext;
use gpu::runtime::{Backend, Device, Launch};
use std::{error::Error, mem::ManuallyDrop};

const SIDE: usize = 512;

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::new(Backend::Cuda)?;
    let kernels = gpu::Probes::load(&device)?;
    let theirs = CudaContext::new(device.properties().index)?.new_stream()?;
    // SAFETY: the stream is of the primary context, and is dropped after ours.
    let ours = unsafe { device.borrow_cuda_stream(theirs.cu_stream().cast())? };
    let launch = || Launch::threads(SIDE * SIDE).stream(&ours);

    let (mut factor, mut product) =
        (ours.upload(&vec![1.0; SIDE * SIDE])?, ours.zeros(SIDE * SIDE)?);
    kernels.shift(launch(), 2.0, &mut factor)?;
    // SAFETY: the buffers have these elements. cudarc must not free them, so its slices are never dropped.
    let [lent_factor, mut lent_product] = [&factor, &product].map(|it| {
        ManuallyDrop::new(unsafe { theirs.upgrade_device_ptr::<f32>(it.address(), it.len()) })
    });
    let (n, transa, transb) = (SIDE as i32, CUBLAS_OP_N, CUBLAS_OP_N);
    let shape =
        GemmConfig { transa, transb, m: n, n, k: n, alpha: 1.0, lda: n, ldb: n, beta: 0.0, ldc: n };
    // SAFETY: all three matrices have that shape.
    unsafe {
        CudaBlas::new(theirs.clone())?.gemm(
            shape,
            &*lent_factor,
            &*lent_factor,
            &mut *lent_product,
        )?
    };
    kernels.shift(launch(), 0.5, &mut product)?;

    assert!(product.to_vec()?.iter().all(|&it| it == 9.0 * SIDE as f32 + 0.5));
    println!("cuBLAS and our kernels agree on {}", device.name());
    Ok(())
}
