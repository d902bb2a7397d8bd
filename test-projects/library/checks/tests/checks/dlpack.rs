use crate::{assert_refused, setup};
use gpu::runtime::{Backend, Result};

#[test]
fn a_buffer_goes_through_dlpack_with_no_copy_on_cuda_and_the_cpu() -> Result<()> {
    let (device, kernels) = setup()?;
    let before = device.memory_usage().in_use;
    let buffer = device.upload(&[3u32; 64])?;
    let address = buffer.address();
    if !matches!(device.backend(), Backend::Cuda | Backend::Cpu) {
        assert_refused(buffer.into_dlpack(&[64]), "DLPack works on CUDA and the CPU");
        return Ok(());
    }
    assert_refused(
        device.zeros::<u8>(5)?.into_dlpack(&[2, 3]),
        "5 elements cannot have the shape [2, 3]",
    );
    let tensor = buffer.into_dlpack(&[4, 16])?;
    // SAFETY: the tensor is valid, has two axes, and is taken over only once.
    let mut buffer = unsafe {
        let strides = tensor.as_ref().dl_tensor.strides.cast::<[i64; 2]>();
        assert_refused(device.from_dlpack::<f32>(tensor), "and not `f32`");
        assert_eq!(strides.replace([1, 4]), [16, 1]);
        assert_refused(device.from_dlpack::<u32>(tensor), "make it contiguous");
        strides.write([16, 1]);
        device.from_dlpack::<u32>(tensor)?
    };
    kernels.scale(64, 2, &mut buffer)?;
    assert_eq!((buffer.address(), buffer.to_vec()?), (address, vec![6; 64]));
    drop(buffer);
    device.synchronize()?;
    assert_eq!(device.memory_usage().in_use, before, "the deleter has run");
    Ok(())
}
