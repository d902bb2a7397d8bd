use crate::{assert_refused, setup};
use gpu::runtime::{Backend, Launch, Result};

#[test]
fn each_launch_chooses_its_block_in_three_dimensions() -> Result<()> {
    let (device, kernels) = setup()?;
    for (block, count) in [([3, 2, 2], [2, 3, 2]), ([1, 1, 1], [2, 1, 3]), ([32, 32, 1], [1, 2, 1])]
    {
        let size: [usize; 3] = std::array::from_fn(|axis| block[axis] * count[axis]);
        let mut out = device.zeros(size.iter().product())?;
        kernels.positions(Launch::threads(size).block(block), &mut out)?;
        let linear = |[x, y, z]: [usize; 3], size: [usize; 3]| (z * size[1] + y) * size[0] + x;
        let [a, b, c] = [block, count, size].map(|it| linear(it, [100; 3]));
        for (index, row) in out.to_vec()?.into_iter().enumerate() {
            let at = [index % size[0], index / size[0] % size[1], index / size[0] / size[1]];
            let local = linear(std::array::from_fn(|axis| at[axis] % block[axis]), block);
            let group = linear(std::array::from_fn(|axis| at[axis] / block[axis]), count);
            assert_eq!(row, [local, group, local, a, b, c], "{at:?} in blocks of {block:?}");
        }
    }
    Ok(())
}

#[test]
fn a_block_that_is_missing_wrong_or_too_large_is_refused() -> Result<()> {
    let (device, kernels) = setup()?;
    let (mut out, of) = (device.zeros(1)?, |block: [i32; 2]| Launch::threads(1).block(block));
    assert_refused(kernels.positions(1, &mut out), "needs a block size");
    assert_refused(kernels.positions(of([0, 1]), &mut out), "at least one thread");
    assert_refused(kernels.positions(of([64, 32]), &mut out), "past the limit");
    assert_refused(kernels.scale(of([32, 1]), 1, &mut device.zeros(64)?), "fixed at [64, 1, 1]");
    kernels.scale(of([64, 1]), 1, &mut device.zeros(64)?)
}

#[test]
fn an_axis_may_be_chosen_at_run_time() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut out = device.zeros(32)?;
    kernels.chosen_axis([8, 4], false, &mut out)?;
    assert_eq!(out.to_vec()?, [[0; 16], [1; 16]].concat());
    kernels.chosen_axis([8, 4], true, &mut out)?;
    assert_eq!(out.to_vec()?, [0, 0, 0, 0, 1, 1, 1, 1].repeat(4));
    Ok(())
}

#[test]
fn launch_sized_arrays_lie_beside_fixed_ones() -> Result<()> {
    let (device, kernels) = setup()?;
    for block in [5, 256] {
        let mut expected = Vec::from_iter((0..3 * block).map(|_| fastrand::u64(..)));
        let mut values = device.upload(&expected)?;
        kernels.through_shared(
            Launch::threads(3 * block).block(block),
            block,
            block,
            &mut values,
        )?;
        expected.chunks_mut(block).for_each(<[u64]>::reverse);
        assert_eq!(values.to_vec()?, expected);
    }
    let (mut values, launch) = (device.zeros(4)?, Launch::threads(4).block(4));
    assert_refused(
        kernels.through_shared(launch.clone(), 4, usize::MAX, &mut values),
        "of shared memory",
    );
    kernels.through_shared(launch, 4, 0, &mut values)?;
    assert_refused(device.synchronize(), "the len is 0");
    Ok(())
}

#[test]
fn each_launch_sees_its_own_constants() -> Result<()> {
    let (device, kernels) = setup()?;
    let table = device.upload(&Vec::from_iter((0..4096).map(|index| [index, 1])))?;
    let (scales, streams) =
        (device.upload(&[2, 3, 5])?, [device.new_stream()?, device.new_stream()?]);
    let mut all = Vec::new();
    for count in 0..4 {
        let (mut values, launch) =
            (device.upload(&[0, 4095])?, Launch::threads(2).stream(&streams[count % 2]));
        kernels.look_up(launch, &scales.slice(3 - count..), &table, &mut values)?;
        all.push(values);
    }
    for (values, product) in all.iter().zip([1, 5, 15, 30]) {
        assert_eq!(values.to_vec()?, [product, 4096 * product]);
    }
    let too_many = kernels.look_up(2, &scales, &device.zeros(4097)?, &mut all[0]);
    assert_refused(too_many, "the constants for `table` take 32776 bytes, and the limit is 32768");
    Ok(())
}

#[test]
fn pointers_reach_all_five_spaces() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut global = device.upload(&[4000])?;
    // SAFETY: neither buffer is empty.
    unsafe { kernels.five_spaces(1, &mut global, &device.upload(&[300])?)? };
    assert_eq!(global.to_vec()?, [4321]);
    Ok(())
}

#[test]
fn a_generic_kernel_has_a_method_for_each_instance() -> Result<()> {
    let (device, kernels) = setup()?;
    let (mut floats, mut integers) = (device.upload(&[1.5])?, device.upload(&[1 << 20])?);
    kernels.raise_f32_2(Launch::threads(1).block(64), &mut floats)?;
    kernels.raise_wide(Launch::threads(1).block(96), &mut integers)?;
    assert_eq!((floats.to_vec()?, integers.to_vec()?), (vec![2.25], vec![1 << 60]));
    Ok(())
}

#[test]
fn a_kernel_knows_its_target_and_runs_ptx_only_there() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut out = device.zeros(5)?;
    kernels.reflect(1, 3 << 30, 7, &mut out)?;
    let [family, version] = match device.backend() {
        Backend::Cuda => [1, 75],
        Backend::Vulkan => [2, 2],
        Backend::OpenCl => [4, 21],
        _ => [3, 0],
    };
    assert_eq!(out.to_vec()?, [family, version, 1 << 30, 5, 3_221_225_472f32.to_bits()]);
    assert!(include_str!("../../../gpu/modules/probes.reflect.sm_75.ptx").contains("mul.hi.u32"));
    Ok(())
}

#[test]
fn a_range_out_of_bounds_is_a_panic_at_the_kernels_line() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut values = device.upload(&[1; 4])?;
    kernels.clear_through(1, 2, &mut values)?;
    assert_eq!(values.to_vec()?, [1, 0, 0, 1]);
    for last in [4, usize::MAX] {
        kernels.clear_through(1, last, &mut values)?;
        assert_refused(
            device.synchronize(),
            &format!("probes/src/memory.rs:{}:", probes::memory::SLICING_LINE),
        );
    }
    Ok(())
}

#[test]
fn inline_ptx_takes_many_operands_and_arrays_and_changes_what_it_borrows() -> Result<()> {
    let (device, kernels) = setup()?;
    let (mut values, mut sums) = (device.upload(&[[100; 12]])?, device.zeros(1)?);
    kernels.many_operands(1, 2, &mut values, &mut sums)?;
    assert_eq!(values.to_vec()?, [std::array::from_fn(|index| 102 + 2 * index as u32)]);
    assert_eq!(sums.to_vec()?, [[29, 2]]);
    Ok(())
}

#[test]
fn a_block_has_all_the_shared_memory_of_its_device() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut values = device.upload(&Vec::from_iter(0..32))?;
    let mut launch = |length| kernels.through_much_shared(32, length, &mut values);
    // A barrier takes a few words. PoCL's limit is the size of a cache, and it keeps the arrays on a stack.
    match device.properties().max_shared_bytes.min(227 << 10).checked_sub((60 << 10) + 64) {
        None => assert_refused(launch(64), "bytes of shared memory"),
        Some(rest) => {
            launch(rest / 4)?;
            assert!(values.to_vec()?.into_iter().eq((100..132).rev()));
        }
    }
    Ok(())
}
