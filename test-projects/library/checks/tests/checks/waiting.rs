//! What must not wait, and futures.

use crate::{assert_refused, block_on, setup};
use gpu::runtime::{Backend, Buffer, Device, Event, Launch, Result};
use probes::memory::churned;
use std::task::{Context, Waker};
use std::{pin::pin, thread, time::Duration};

/// Calls `action` while a kernel runs in the main stream, with the event after that kernel, and its buffer.
/// The kernel gets longer until the action is seen to end before it, so a slow machine cannot fail the test. The longest
/// is repeated, since the action may wait for the driver while another test loads a module.
fn assert_outruns_a_kernel(
    action: impl Fn(&Device, &gpu::Probes, &Event, Buffer<u32>) -> Result<()>,
) -> Result<()> {
    let (device, kernels) = setup()?;
    for steps in (14..26).step_by(2).chain([26; 20]).map(|bits| 1 << bits) {
        let mut states = device.zeros(32)?;
        kernels.churn(32, steps, &mut states)?;
        let end = device.main_stream().record()?;
        action(&device, &kernels, &end, states)?;
        if !end.is_reached()? {
            return Ok(());
        }
    }
    panic!("it waited for the kernel");
}

#[test]
fn a_drop_does_not_wait_even_for_its_own_launch() -> Result<()> {
    assert_outruns_a_kernel(|device, _, _, states| {
        drop((states, device.zeros::<f32>(4)?, device.new_stream()?));
        // lavapipe holds a lock of its own while it runs a kernel, and needs that to make or destroy an image.
        if !(device.backend() == Backend::Vulkan && device.properties().is_software) {
            drop(device.surface_1d::<u32>([4])?);
        }
        Ok(())
    })
}

#[test]
fn one_threads_wait_holds_up_no_other() -> Result<()> {
    // A waiter that outlived the test could call the driver while the process unloads that.
    thread::scope(|scope| {
        assert_outruns_a_kernel(|device, kernels, end, mut states| {
            let waiter = device.clone();
            scope.spawn(move || waiter.synchronize().unwrap());
            thread::sleep(Duration::from_millis(5));
            end.is_reached()?;
            kernels.add(32, &device.upload(&[1; 32])?, &mut states)?;
            device.main_stream().write(&mut states, &[2; 32])
        })
    })
}

#[test]
fn polling_a_future_does_not_wait() -> Result<()> {
    assert_outruns_a_kernel(|_, _, end, states| {
        let context = &mut Context::from_waker(Waker::noop());
        let _ = pin!(states.to_vec_async()).poll(context);
        let _ = pin!(end.into_future()).poll(context);
        Ok(())
    })
}

#[test]
fn a_read_waits_for_no_other_streams_kernel() -> Result<()> {
    // lavapipe has one queue, NVIDIA's Vulkan runs its queues in turn, and PoCL runs a kernel on all of its few threads.
    let device = Device::best()?;
    let has_queues = matches!(device.backend(), Backend::Cuda | Backend::Cpu);
    let read = |device: &Device| {
        let values = device.new_stream()?.upload(&[7u32; 100])?;
        block_on(values.to_vec_async()).map(|values| assert_eq!(values, [7; 100]))
    };
    if has_queues { assert_outruns_a_kernel(|device, _, _, _| read(device)) } else { read(&device) }
}

#[test]
fn futures_give_results_and_panics() -> Result<()> {
    let (device, kernels) = setup()?;
    let (stream, mut states) = (device.new_stream()?, device.zeros(700_000)?);
    block_on(async {
        kernels.churn(
            Launch::threads(256).stream(&stream),
            20_000,
            &mut states.slice_mut(..256),
        )?;
        let event = stream.record()?;
        (&event).await?;
        assert!(event.is_reached()?);
        let mut last = [0; 2];
        states.slice(255..257).read_async(&mut last).await?;
        assert_eq!(last, [churned(0, 20_000), 0]);
        assert_eq!(states.to_vec_async().await?[255..257], last);

        kernels.scale(64, 2, &mut states.slice_mut(..63))?;
        assert_refused(states.to_vec_async().await, "the len is 63");
        kernels.scale(64, 2, &mut states.slice_mut(..62))?;
        assert_refused(device.main_stream().record()?.await, "the len is 62");
        Ok(())
    })
}

#[test]
fn a_launch_runs_though_no_one_asks_for_it() -> Result<()> {
    let (device, kernels) = setup()?;
    let (ones, mut sum) = (device.upload(&[1])?, device.pinned::<u32>(1)?);
    let watched = sum.host_mut()?.as_mut_ptr();
    for count in 1..5 {
        kernels.add(1, &ones, &mut sum)?;
        // SAFETY: the buffer is alive, and no reference into it.
        while unsafe { watched.read_volatile() } != count {
            thread::sleep(Duration::from_millis(1));
        }
    }
    assert_eq!(sum.host()?, [4]);
    Ok(())
}
