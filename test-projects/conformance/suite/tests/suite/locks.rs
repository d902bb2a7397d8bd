use crate::setup;
use gpu::runtime::Result;

/// Enough for a software driver whose other thread holds the lock while it is descheduled.
const PATIENCE: u32 = 1 << 22;

#[test]
fn a_lock_that_is_released_within_an_iteration_lets_every_thread_in() -> Result<()> {
    let (device, kernels) = setup()?;
    let (mut lock, mut count) = (device.zeros(1)?, device.zeros(1)?);
    kernels.lock_within_an_iteration(128, PATIENCE, &mut lock, &mut count)?;
    assert_eq!(count.to_vec()?, [128]);
    Ok(())
}

#[test]
fn a_lock_that_is_released_after_its_loop_lets_every_thread_in() -> Result<()> {
    let (device, kernels) = setup()?;
    let (mut locks, mut counts) = (device.zeros(2)?, device.zeros(2 + 128)?);
    kernels.lock_before_the_work(128, PATIENCE, &mut locks, &mut counts)?;
    let mut counts = counts.to_vec()?;
    let last_seen = counts.split_off(2);
    assert_eq!(counts, [192, 192]);
    let distinct = std::collections::BTreeSet::from_iter((0..2).cycle().zip(last_seen));
    assert!(distinct.len() == 128 && distinct.iter().all(|(_, seen)| (3..=192).contains(seen)));
    Ok(())
}

#[test]
fn a_ticket_lock_serves_every_thread() -> Result<()> {
    let (device, kernels) = setup()?;
    let (mut tickets, mut count) = (device.zeros(2)?, device.zeros(1)?);
    kernels.ticket_lock(64, PATIENCE, &mut tickets, &mut count)?;
    assert_eq!(count.to_vec()?, [64]);
    Ok(())
}
