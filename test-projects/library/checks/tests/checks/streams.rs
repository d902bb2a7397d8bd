use crate::{assert_refused, setup};
use gpu::runtime::{Device, Launch, Result};
use probes::memory::churned;
use std::{sync::Barrier, thread, time::Duration};

#[test]
fn streams_that_share_a_buffer_take_turns() -> Result<()> {
    let (device, kernels) = setup()?;
    let [first, second, third] = [device.new_stream()?, device.new_stream()?, device.main_stream()];
    let on = |stream| Launch::threads(256).stream(stream);
    let (mut states, mut sums) = (device.zeros(256)?, device.zeros(256)?);
    let mut result = device.pinned(256)?;
    first.fill(&mut states, 9)?;
    kernels.churn(on(&first), 20_000, &mut states)?;
    kernels.add(on(&second), &states, &mut sums)?;
    // It must wait for the launch that still reads the old values.
    third.fill(&mut states, 0)?;
    first.copy(&sums, &mut result)?;
    assert_eq!(result.host()?, [churned(9, 20_000); 256]);
    assert_eq!(states.to_vec()?, [0; 256]);
    Ok(())
}

#[test]
fn events_order_streams_and_tell_the_time() -> Result<()> {
    let (device, kernels) = setup()?;
    let (first, second, mut states) =
        (device.new_stream()?, device.new_stream()?, device.zeros(256)?);
    let start = first.record()?;
    kernels.churn(Launch::threads(256).stream(&first), 20_000, &mut states)?;
    let end = first.record()?;
    second.wait_for(&end)?;
    second.record()?.synchronize()?;
    assert!(start.is_reached()? && end.is_reached()?);
    assert!(end.elapsed_since(&start)? > Duration::ZERO);
    assert_eq!(start.elapsed_since(&end)?, Duration::ZERO);

    let other = Device::best()?.main_stream();
    assert_refused(other.wait_for(&end), "the event belongs to another device");
    let astray = kernels.churn(Launch::threads(256).stream(&other), 1, &mut states);
    assert_refused(astray, "the stream belongs to another device");
    Ok(())
}

#[test]
fn a_panic_in_one_stream_reaches_its_waits_once() -> Result<()> {
    let (device, kernels) = setup()?;
    let (stream, mut values) = (device.new_stream()?, device.zeros(63)?);
    kernels.scale(Launch::threads(64).stream(&stream), 2, &mut values)?;
    assert_refused(stream.synchronize(), "the len is 63 but the index is 63");
    stream.synchronize()?;
    kernels.scale(Launch::threads(64).stream(&stream), 2, &mut values)?;
    assert_refused(stream.record()?.synchronize(), "the len is 63");
    device.synchronize()
}

#[test]
fn host_threads_share_a_device() -> Result<()> {
    let (device, kernels) = setup()?;
    let ones = device.upload(&[1; 300])?;
    let work = |number: u32| {
        let (stream, mut sums) = (device.new_stream()?, device.upload(&[number; 300])?);
        for _ in 0..50 {
            kernels.add(Launch::threads(300).stream(&stream), &ones, &mut sums)?;
        }
        sums.to_vec().map(|sums| assert_eq!(sums, [number + 50; 300]))
    };
    thread::scope(|scope| {
        let threads = [0, 100, 200, 300].map(|number| scope.spawn(move || work(number)));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })
}

#[test]
fn a_thread_whose_launch_was_skipped_learns_of_the_other_threads_panic() -> Result<()> {
    let ((device, kernels), step) = (setup()?, Barrier::new(2));
    let (mut short, mut values) = (device.zeros(1)?, device.upload(&[1; 64])?);
    kernels.scale(64, 2, &mut short)?;
    thread::scope(|scope| {
        scope.spawn(|| {
            let launched = kernels.scale(64, 2, &mut values);
            step.wait();
            step.wait();
            assert_refused(launched.and(values.to_vec()), "the len is 1");
            assert_eq!(values.to_vec().unwrap(), [1; 64]);
        });
        step.wait();
        let outcome = device.synchronize();
        step.wait();
        assert_refused(outcome, "the len is 1");
    });
    Ok(())
}
