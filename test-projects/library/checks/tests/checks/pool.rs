use crate::{assert_refused, setup};
use gpu::runtime::{Device, Launch, Result};
use probes::memory::churned;

#[test]
fn memory_that_is_used_again_is_zero_and_goes_back_on_request() -> Result<()> {
    let device = Device::best()?;
    let before = device.memory_usage();
    for length in [1, 1000, 3 << 20] {
        let (dirty, mut pinned) =
            (device.upload(&vec![9u8; length])?, device.pinned::<u8>(length)?);
        pinned.host_mut()?.fill(9);
        let address = dirty.address();
        drop((dirty, pinned));
        let (clean, pinned) = (device.zeros::<u8>(length)?, device.pinned::<u8>(length)?);
        assert_eq!(clean.address(), address);
        assert!(clean.to_vec()? == vec![0; length] && pinned.host()? == vec![0; length]);
    }
    assert!(device.memory_usage().idle >= 3 << 20);
    device.trim_memory()?;
    assert_eq!(device.memory_usage(), before);
    Ok(())
}

#[test]
fn another_stream_never_gets_memory_that_is_still_in_use() -> Result<()> {
    let (device, kernels) = setup()?;
    let (busy, other, mut result) = (device.new_stream()?, device.new_stream()?, device.zeros(64)?);
    for seed in 0..4 {
        let mut states = busy.upload(&[seed; 64])?;
        kernels.churn(Launch::threads(64).stream(&busy), 20_000, &mut states)?;
        busy.copy(&states, &mut result)?;
        drop(states);
        let fresh = other.upload(&[77u32; 64])?;
        assert_eq!(
            (result.to_vec()?, fresh.to_vec()?),
            (vec![churned(seed, 20_000); 64], vec![77; 64])
        );
    }
    Ok(())
}

#[test]
fn a_loop_that_never_waits_reuses_one_block() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut sums = device.zeros(1024)?;
    let before = device.memory_usage().in_use;
    (0..2000).try_for_each(|_| kernels.add(1024, &device.upload(&[1; 1024])?, &mut sums))?;
    assert_eq!(sums.to_vec()?, [2000; 1024]);
    assert_eq!((device.memory_usage().in_use, device.memory_usage().idle), (before, 4096));
    Ok(())
}

#[test]
fn reads_and_writes_of_any_size_and_offset_are_whole() -> Result<()> {
    let (device, mut random) = (Device::best()?, fastrand::Rng::with_seed(1));
    let mut pattern = vec![0u8; 10_007];
    random.fill(&mut pattern);
    let pattern = pattern.repeat(3500);
    let mut buffer = device.zeros::<u8>(pattern.len() + 16)?;
    for size in [1, 143, 144, 145, 16 << 10, (16 << 10) + 1, 1 << 20, (1 << 20) + 1, pattern.len()]
    {
        let offset = random.usize(1..16);
        buffer.fill(0)?;
        buffer.slice_mut(offset..offset + size).write(&pattern[..size])?;
        assert!(buffer.slice(offset..offset + size).to_vec()? == pattern[..size], "{size}");
        assert_eq!(buffer.slice(offset + size - 1..).slice(..2).to_vec()?, [pattern[size - 1], 0]);
    }
    Ok(())
}

#[test]
fn an_arena_is_carved_into_views_of_other_types() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut arena = device.upload(&[1u8; 32])?;
    let (first, rest) = arena.slice_mut(..).split_at(16);
    let (from, mut to) = (first.cast::<u32>()?, rest.cast::<u32>()?);
    kernels.add(4, &from, &mut to)?;
    assert_eq!(arena.to_vec()?, [[1; 16], [2; 16]].concat());
    assert_refused(arena.slice(..6).cast::<u32>(), "6 bytes are no whole number of `u32`");
    assert_refused(arena.slice(2..6).cast::<u32>(), "`u32` is aligned to 4 bytes");
    Ok(())
}
