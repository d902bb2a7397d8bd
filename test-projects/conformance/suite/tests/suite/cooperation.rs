use crate::setup;
use gpu::runtime::Result;

#[test]
fn all_threads_meet_at_both_barriers() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut out = device.zeros(64)?;
    kernels.same_test_twice(64, &mut out)?;
    assert_eq!(out.to_vec()?, [7; 64]);
    Ok(())
}

#[test]
fn the_ptx_has_two_barriers_that_no_branch_skips() {
    let ptx = include_str!("../../../gpu/modules/situations.same_test_twice.sm_75.ptx");
    let parts: Vec<_> = ptx.split("barrier.sync").collect();
    assert_eq!(parts.len(), 3, "{ptx}");
    let after_the_test = &ptx[ptx.find("%tid.x").unwrap()..ptx.rfind("barrier.sync").unwrap()];
    for stretch in after_the_test.split("barrier.sync") {
        let jumps = stretch.lines().filter(|line| line.contains("bra"));
        for label in jumps.map(|jump| jump.split_whitespace().last().unwrap().replace(';', ":")) {
            assert!(stretch.contains(&label), "a branch to {label} skips a barrier in {ptx}");
        }
    }
}

#[test]
fn a_load_after_a_barrier_sees_the_neighbours_store() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut out = device.zeros(64)?;
    kernels.neighbour_overwrites(64, &mut device.zeros(64)?, &mut out)?;
    assert_eq!(out.to_vec()?, Vec::from_iter((0..64).map(|t| 100 + (t + 63) % 64)));
    Ok(())
}

#[test]
fn stores_to_parts_of_a_shared_word_do_not_race() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut expected: Vec<_> = (0..256 * 300).map(|index| (index % 251) as u8).collect();
    let mut bytes = device.upload(&expected)?;
    kernels.reverse_bytes(bytes.len(), &mut bytes)?;
    expected.chunks_mut(256).for_each(<[u8]>::reverse);
    assert!(bytes.to_vec()? == expected);
    Ok(())
}

#[test]
fn threads_that_returned_do_not_hold_a_barrier_up() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut out = device.zeros(64)?;
    kernels.leave_early(64, &mut out)?;
    assert_eq!(out.to_vec()?, Vec::from_iter((0..64).map(|t| (1..=t / 8).sum::<u32>())));
    Ok(())
}

#[test]
fn one_reference_reaches_every_address_space() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut out = device.zeros(64)?;
    kernels.any_space(64, &mut device.upload(&[500])?, &mut out)?;
    assert_eq!(out.to_vec()?, Vec::from_iter((0..64).map(|t| [1001, 21, 521][t % 3])));
    Ok(())
}

#[test]
fn wide_and_ordered_atomics_lose_nothing() -> Result<()> {
    let (device, kernels) = setup()?;
    let (mut totals, mut least) = (device.zeros(2)?, device.zeros(1)?);
    kernels.wide_atomics(512, &mut totals, &mut least)?;
    assert_eq!((totals.to_vec()?, least.to_vec()?), (vec![(511 * 256) << 30, 3 * 512], vec![-511]));
    Ok(())
}

#[test]
fn a_recursive_function_may_wait_at_barriers() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut values = device.upload(&Vec::from_iter(0..64))?;
    kernels.recursive_sum(64, &mut values)?;
    assert_eq!(values.to_vec()?, [[496; 32], [1520; 32]].concat());
    Ok(())
}

#[test]
fn barriers_in_nested_loops_keep_a_sort_in_step() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut values = device.upload(&Vec::from_iter((0..64).map(|at| (at * 37 + 11) % 64)))?;
    kernels.sort(64, 6, &mut values)?;
    assert_eq!(values.to_vec()?, Vec::from_iter(0..64));
    Ok(())
}
