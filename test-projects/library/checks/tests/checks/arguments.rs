use crate::{assert_refused, setup};
use gpu::runtime::{Launch, Result};
use probes::arguments::Metres;

#[test]
fn a_nested_struct_passes_with_and_without_its_optional_buffer() -> Result<()> {
    let (device, kernels) = setup()?;
    let (starts, columns) = (device.upload(&[0, 2, 2, 3])?, device.upload(&[0, 2, 1])?);
    let (values, bias) = (device.upload(&[1.0, 2.0, 3.0])?, device.upload(&[0.5, 0.25, 0.125])?);
    let (x, mut y) = (device.upload(&[1.0, 10.0, 100.0])?, device.zeros(3)?);
    let weights = gpu::Sparse { starts: &starts, columns: &columns, values: &values };
    kernels.apply(3, gpu::Layer { weights, bias: Some(&bias), gain: 2.0 }, &x, &mut y)?;
    assert_eq!(y.to_vec()?, [402.5, 0.25, 60.125]);
    kernels.apply(3, gpu::Layer { weights, bias: None, gain: 1.0 }, &x, &mut y)?;
    assert_eq!(y.to_vec()?, [201.0, 0.0, 30.0]);

    // An empty buffer is present, and too short.
    let empty = device.zeros(0)?;
    let outcome =
        kernels.apply(3, gpu::Layer { weights, bias: Some(&empty), gain: 1.0 }, &x, &mut y);
    assert_refused(outcome.and_then(|()| device.synchronize()), "the len is 0");
    Ok(())
}

#[test]
fn a_launch_can_count_blocks() -> Result<()> {
    let (device, kernels) = setup()?;
    let (mut pixels, mut count, offset) =
        (device.zeros(16 * 4)?, device.zeros(1)?, device.upload(&[5])?);
    let expected = |first: u32| Vec::from_iter((0..64).map(|index| first + index % 16 / 8));
    kernels.number_blocks(Launch::blocks([2, 1]), gpu::Canvas(&mut pixels, 16, 32), None, None)?;
    assert_eq!(pixels.to_vec()?, expected(0));
    let canvas = gpu::Canvas(&mut pixels, 16, 32);
    kernels.number_blocks(Launch::blocks(2), canvas, Some(&mut count), Some(&offset))?;
    assert_eq!((pixels.to_vec()?, count.to_vec()?), (expected(5), vec![64]));
    let canvas = gpu::Canvas(&mut pixels, 16, 32);
    assert_refused(kernels.number_blocks(Launch::blocks(-1), canvas, None, None), "negative");
    Ok(())
}

#[test]
fn another_crate_instantiates_a_kernel_for_its_own_types() -> Result<()> {
    let (device, kernels) = setup()?;
    let (values, mut totals) = (device.upload(&[1, 2, 3, 4].map(Metres))?, device.zeros(2)?);
    kernels.add_metres_twice(2, gpu::Strided { values: &values, stride: 2 }, &mut totals)?;
    assert_eq!(totals.to_vec()?, [Metres(2), Metres(6)]);
    let (values, mut totals) = (device.upload(&[0.5, 1.5])?, device.upload(&[1.0, 1.0])?);
    kernels.add_floats(2, gpu::Strided { values: &values, stride: 1 }, &mut totals)?;
    assert_eq!(totals.to_vec()?, [1.5, 2.5]);
    Ok(())
}
