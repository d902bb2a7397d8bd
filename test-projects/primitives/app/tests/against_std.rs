use gpu::runtime::{Buffer, Device, Result};
use sort::Primitives;

/// Calls `check` with random values in numbers that end a block early, exactly and late.
fn with_sizes(
    largest: usize,
    check: impl Fn(&Primitives, Vec<u32>, Buffer<u32>) -> Result<()>,
) -> Result<()> {
    let (device, mut random) = (Device::best()?, fastrand::Rng::with_seed(1));
    let primitives = Primitives::new(&device)?;
    [0, 1, 255, 256, 257, largest].into_iter().try_for_each(|count| {
        let values = Vec::from_iter((0..count).map(|_| random.u32(..) >> random.u32(..32)));
        check(&primitives, values.clone(), device.upload(&values)?)
    })
}

#[test]
fn sums() -> Result<()> {
    with_sizes(50_000, |primitives, values, buffer| {
        assert_eq!(primitives.sum(&buffer)?, values.into_iter().map(u64::from).sum::<u64>());
        Ok(())
    })
}

#[test]
fn histograms() -> Result<()> {
    with_sizes(50_000, |primitives, values, buffer| {
        let (bytes, mut expected) = (Vec::from_iter(values.iter().map(|&it| it as u8)), [0; 256]);
        bytes.iter().for_each(|&byte| expected[usize::from(byte)] += 1);
        assert_eq!(primitives.histogram(&buffer.device().upload(&bytes)?)?, expected);
        Ok(())
    })
}

#[test]
fn scans_of_up_to_three_levels() -> Result<()> {
    with_sizes(66_000, |primitives, values, mut buffer| {
        primitives.scan(&mut buffer)?;
        let step = |sum: &mut u32, value| Some(std::mem::replace(sum, sum.wrapping_add(value)));
        assert!(buffer.to_vec()?.into_iter().eq(values.into_iter().scan(0, step)));
        Ok(())
    })
}

#[test]
fn sorts() -> Result<()> {
    with_sizes(5000, |primitives, mut values, mut buffer| {
        primitives.sort(&mut buffer)?;
        values.sort();
        assert!(buffer.to_vec()? == values);
        Ok(())
    })
}
