use crate::setup;
use gpu::runtime::Result;

#[test]
fn a_thread_that_acquires_the_flag_sees_the_data() -> Result<()> {
    const PAIRS: usize = 20_000;
    let (device, kernels) = setup()?;
    let (mut flags, mut data, mut seen) =
        (device.zeros(PAIRS)?, device.zeros(PAIRS)?, device.zeros(PAIRS)?);
    seen.fill(u32::MAX)?;
    kernels.pass_message(2 * PAIRS, &mut flags, &mut data, &mut seen)?;
    let received =
        Vec::from_iter((1000..).zip(seen.to_vec()?).filter(|&(_, word)| word != u32::MAX));
    assert!(!received.is_empty(), "no block saw a flag");
    assert_eq!(received.iter().find(|(sent, word)| sent != word), None);
    Ok(())
}

#[test]
fn the_fences_are_in_the_modules() {
    let ptx = include_str!("../../../gpu/modules/probes.pass_message.sm_75.ptx");
    let (before, _) = ptx.split_once(".exch.").unwrap();
    let since_the_store = before.rsplit_once("st.global").unwrap().1;
    assert!(since_the_store.contains("fence.") && since_the_store.contains(".gpu"), "{ptx}");
    let (_, after) = ptx.split_once("ld.relaxed.gpu").unwrap();
    assert!(after.split_once("ld.global").unwrap().0.contains("fence."), "{ptx}");

    // Each instruction begins with its length and its opcode.
    let [load, store, memory_barrier, atomic_load, atomic_exchange] = [61, 62, 225, 227, 229];
    let spirv = include_bytes!("../../../gpu/modules/probes.pass_message.vulkan1.2.spv");
    let words: Vec<u32> = spirv.chunks(4).map(bytemuck::pod_read_unaligned).collect();
    let starts = std::iter::successors(Some(5), |&at| Some(at + (words.get(at)? >> 16) as usize));
    let mut opcodes = Vec::from_iter(starts.filter_map(|at| Some(words.get(at)? & 0xffff)));
    opcodes.retain(|it| [load, store, memory_barrier, atomic_load, atomic_exchange].contains(it));
    for pair in [[memory_barrier, atomic_exchange], [atomic_load, memory_barrier]] {
        assert!(opcodes.windows(2).any(|window| window == pair), "{opcodes:?}");
    }
}

#[test]
fn a_device_fence_publishes_to_the_last_block() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut total = device.zeros(1)?;
    kernels.last_block_sums(6400, &mut device.zeros(1)?, &mut device.zeros(200)?, &mut total)?;
    assert_eq!(total.to_vec()?, [6399 * 3200]);
    Ok(())
}

#[test]
fn float_atomics_lose_nothing() -> Result<()> {
    let (device, kernels) = setup()?;
    // Quarters add up exactly in any order.
    let values = Vec::from_iter((0..4096).map(|index| (index * 37 % 501 - 200) as f32 / 4.0));
    let mut results = device.zeros(3)?;
    kernels.float_statistics(4096, &device.upload(&values)?, &mut results)?;
    assert_eq!(results.to_vec()?, [values.iter().sum(), -50.0, 75.0]);
    Ok(())
}

#[test]
fn of_two_threads_that_store_and_then_load_in_sequence_one_sees_the_other() -> Result<()> {
    let (device, kernels) = setup()?;
    let (blocks, rounds) = (64, 2000);
    let (mut flags, mut seen) = (device.zeros(blocks * rounds)?, device.zeros(blocks * rounds)?);
    kernels.set_then_read(blocks, rounds, &mut flags, &mut seen)?;
    assert_eq!(seen.to_vec()?.chunks(2).position(|pair| pair == [0, 0]), None);
    Ok(())
}

#[test]
fn an_atomic_sum_keeps_subnormal_numbers() -> Result<()> {
    let (device, kernels) = setup()?;
    let values = device.upload(&[3, 0].map(f32::from_bits).repeat(500))?;
    let (mut total, mut earlier) = (device.zeros(1)?, device.zeros(1000)?);
    kernels.add_each(1000, &values, &mut total, &mut earlier)?;
    let total = total.to_vec()?[0].to_bits();
    let seen = Vec::from_iter(earlier.to_vec()?.into_iter().step_by(2).map(f32::to_bits));
    let is_flushed = !device.properties().subnormals.are_kept_in_f32 && total == 0;
    let sums = std::collections::BTreeSet::from_iter(seen);
    assert!(is_flushed || total == 1500 && sums.into_iter().eq((0..1500).step_by(3)), "{total}");
    Ok(())
}
