use crate::setup;
use gpu::runtime::{Backend, Device, Error, Result, Subnormals};
use situations::parameters::*;

#[test]
fn every_field_of_every_value_arrives() -> Result<()> {
    let (device, kernels) = setup()?;
    let large = Kibibyte(std::array::from_fn(|index| index as u32 * 0x0101_0101));
    let (rgb, padded, aligned) =
        (Rgb(11, 12, 13), Padded(14, u64::MAX - 15, 1600), Aligned(170_000, 18));
    let (floats, wide) = ([21.0, 22.0, 23.0, 24.0, 25.0], 19 | 20 << 64);
    let mut out = device.zeros(24 + 256)?;
    kernels.echo_values(
        1,
        1,
        rgb,
        2000,
        padded,
        3,
        floats,
        -4,
        aligned,
        5,
        wide,
        true,
        (),
        Mode::On,
        6000,
        large,
        7,
        &mut out,
    )?;
    let out = out.to_vec()?;
    assert_eq!(out[..7], [1, 2000, 3, -4i64 as u64, 5, 6000, 7]);
    assert_eq!(out[7..13], [11, 12, 13, 14, u64::MAX - 15, 1600]);
    assert_eq!(out[13..24], [170_000, 18, 19, 20, 1, 200, 21, 22, 23, 24, 25]);
    assert_eq!(out[24..], large.0.map(u64::from));

    let mut out = device.zeros(1)?;
    kernels.echo_small_values(1, 1, Rgb(2, 3, 4), 5, Rgb(6, 7, 8), 900, &mut out)?;
    assert_eq!(out.to_vec()?, [[1, 2, 3, 4, 5, 6, 7, 8, 900]]);
    Ok(())
}

#[test]
fn wrong_buffers_and_counts_are_named_before_any_launch() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut foreign = Device::new(Backend::Cpu)?.zeros(4)?;
    let mut own = device.zeros(4)?;
    let refusals = [
        (kernels.increment(4, &mut foreign), "the buffer for `value` belongs to another device"),
        (kernels.increment(5, &mut own), "`value` has 4 elements, but the launch has 5 threads"),
        (kernels.increment([-2, -2], &mut own), "the thread count along x is negative: -2"),
        (kernels.increment(usize::MAX, &mut own), "threads along x are more than the limit"),
    ];
    for (outcome, cause) in refusals {
        let report = outcome.unwrap_err().to_string();
        assert!(
            report.starts_with("cannot launch kernel `increment`") && report.contains(cause),
            "{report}"
        );
    }
    assert_eq!([own.to_vec()?, foreign.to_vec()?], [[0; 4]; 2]);
    Ok(())
}

#[test]
fn empty_launches_do_nothing() -> Result<()> {
    let (device, kernels) = setup()?;
    let (mut empty, mut none) = (device.upload(&[])?, device.zeros(0)?);
    kernels.increment(0, &mut empty)?;
    kernels.increment([3, 0], &mut empty)?;
    kernels.copy(300, &device.upload(&[])?, &mut none)?;
    assert_eq!((empty.to_vec()?, none.to_vec()?), (vec![], vec![]));

    let values = [Padded(1, 2, 3), Padded(4, 5, 6)];
    let (from, mut to) = (device.upload(&values)?, device.zeros(2)?);
    kernels.copy(0, &from, &mut to)?;
    assert_eq!(to.to_vec()?, [Padded(0, 0, 0); 2]);
    kernels.copy(2, &from, &mut to)?;
    assert_eq!(to.to_vec()?, values);
    Ok(())
}

#[test]
fn a_launch_may_have_more_than_65535_blocks_along_each_axis() -> Result<()> {
    let (device, kernels) = setup()?;
    for extent in [[140_001u32, 2, 1], [3, 70_000, 1], [1, 2, 140_001]] {
        let mut positions = device.zeros(extent.iter().product::<u32>() as usize)?;
        kernels.positions(extent, &mut positions)?;
        let [width, height, _] = extent;
        let expected = |index: u32| [index % width, index / width % height, index / width / height];
        assert!(
            (0..).zip(positions.to_vec()?).all(|(index, position)| position == expected(index))
        );
    }
    Ok(())
}

#[test]
fn a_buffer_over_4_gib_works_or_is_refused() -> Result<()> {
    let (device, kernels) = setup()?;
    let stride = (1 << 29) + 1;
    let mut bytes = match device.zeros(9 * stride + 1) {
        // These drivers limit one allocation, most of them to 4 GiB or less.
        Err(Error::OutOfMemory { bytes, .. })
            if matches!(device.backend(), Backend::Vulkan | Backend::OpenCl) =>
        {
            eprintln!("note: {} has no room for {bytes} bytes in one buffer", device.name());
            assert_eq!(bytes, 9 * stride as u128 + 1);
            return Ok(());
        }
        outcome => outcome?,
    };
    let mut found = device.zeros(10)?;
    kernels.scatter(10, 10, stride, &mut bytes)?;
    kernels.sample(10, stride, &bytes, &mut found)?;
    assert_eq!(found.to_vec()?, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
    // An address cut to 32 bits would have put the ninth and tenth bytes near the start.
    kernels.sample(10, 1, &bytes, &mut found)?;
    assert_eq!(found.to_vec()?, [1, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    Ok(())
}

#[test]
fn too_large_a_buffer_is_an_error() -> Result<()> {
    let (device, _) = setup()?;
    for length in [1 << 50, usize::MAX] {
        assert!(matches!(device.zeros::<u64>(length), Err(Error::OutOfMemory { .. })));
    }
    assert_eq!(device.zeros::<u8>(3)?.to_vec()?, [0; 3]);
    Ok(())
}

#[test]
fn launches_run_in_order_and_outlive_their_buffers() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut counts = device.upload(&vec![5; 1000])?;
    for _ in 0..700 {
        kernels.increment(1000, &mut counts)?;
    }
    kernels.increment(1 << 16, &mut device.zeros(1 << 16)?)?;
    assert_eq!(counts.to_vec()?, [705; 1000]);
    Ok(())
}

#[test]
fn a_long_transfer_arrives_whole() -> Result<()> {
    let values: Vec<u32> = (0..9_000_001).collect();
    assert!(setup()?.0.upload(&values)?.to_vec()? == values);
    Ok(())
}

#[test]
fn buffers_have_their_elements_alignment() -> Result<()> {
    let (device, kernels) = setup()?;
    let (_offset, mut remainder) = (device.zeros::<u8>(1)?, device.zeros(1)?);
    kernels.misalignment(1, &device.upload(&[Page(1), Page(1024)])?, &mut remainder)?;
    assert_eq!(remainder.to_vec()?, [1024]);
    Ok(())
}

#[test]
fn names_may_be_keywords_or_not_ascii() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut out = device.zeros(2)?;
    kernels.größe(2, 9, &mut out)?;
    assert_eq!(out.to_vec()?, [9, 9]);
    Ok(())
}

#[test]
fn names_may_be_those_of_a_drivers_own_library() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut out = device.zeros(2)?;
    kernels.printf(2, &mut out)?;
    assert_eq!(out.to_vec()?, [1, 2]);
    kernels._local_id_x(2, &mut out)?;
    assert_eq!(out.to_vec()?, [2, 3]);
    Ok(())
}

#[test]
fn rsqrt_and_contraction_stay_close() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut results = device.zeros(2)?;
    kernels.inverse_length(2, &device.upload(&[[3.0, 4.0], [0.05, 0.12]])?, &mut results)?;
    for (result, length) in results.to_vec()?.into_iter().zip([5.0, 0.13]) {
        assert!((result * length - 1.0f32).abs() <= 4.0 * f32::EPSILON, "{result}");
    }
    Ok(())
}

#[test]
fn subnormal_floats_are_kept_where_the_device_says_so() -> Result<()> {
    let (device, kernels) = setup()?;
    let (singles, doubles) = ([f32::MIN_POSITIVE, 1e-40], [f64::MIN_POSITIVE, 1e-310]);
    let (mut single, mut double) = (device.upload(&singles)?, device.upload(&doubles)?);
    kernels.tiny_floats(2, 0.25, &mut single, &mut double)?;
    let found = single.to_vec()?.into_iter().map(f64::from).chain(double.to_vec()?);
    let exact = singles.map(|x| f64::from(x * 0.25)).into_iter().chain(doubles.map(|x| x * 0.25));
    for (found, exact) in found.zip(exact) {
        let is_flushed = device.properties().subnormals != Subnormals::KEPT && found == 0.0;
        assert!(found == exact || is_flushed, "{found:e} is not {exact:e}");
    }
    Ok(())
}

#[test]
fn a_subnormal_number_is_kept_or_is_zero_in_every_operation() -> Result<()> {
    let (device, kernels) = setup()?;
    let (x, mut results) = (1e-40f32, device.zeros(1)?);
    kernels.uses_of_a_tiny_float(1, x, &mut results)?;
    let (found, kept) = (results.to_vec()?[0], [x * 0.5, 1.0, x.sqrt(), 1.0, x / 0.001]);
    let is_flushed = !device.properties().subnormals.are_kept_in_f32 && found == [0.0; 5];
    assert!(found == kept || is_flushed, "{found:?}");
    Ok(())
}
