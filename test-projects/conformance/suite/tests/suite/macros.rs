use crate::setup;
use gpu::runtime::Result;

#[test]
fn a_kernel_keeps_the_grouping_of_a_macros_expression() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut results = device.zeros(6)?;
    kernels.doubles_of_four(1, [0; 4], &mut results)?;
    assert_eq!(results.to_vec()?, [4; 6]);
    Ok(())
}
