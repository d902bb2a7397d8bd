use crate::setup;
use gpu::runtime::Result;

#[test]
fn kernels_may_have_names_that_ptx_reserves() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut digits = device.zeros(1)?;
    kernels.A7(1, &mut digits)?;
    kernels.A7_kernel(1, &mut digits)?;
    kernels.WARP_SZ(1, &mut digits)?;
    kernels.__cuda_dummy_entry__(1, &mut digits)?;
    assert_eq!(digits.to_vec()?, [1234]);
    Ok(())
}
