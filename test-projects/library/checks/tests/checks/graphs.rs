use crate::{assert_refused, on_another_thread, setup};
use gpu::runtime::{Device, Launch, Result};
use probes::memory::churned;

/// Vulkan makes its own form of a graph only once it has timed the launches.
const REPLAYS: u32 = 5;

#[test]
fn a_graph_runs_only_when_replayed_and_keeps_its_memory() -> Result<()> {
    let (device, kernels) = setup()?;
    let (ones, mut sums) = (device.upload(&[1; 300])?, device.zeros(300)?);
    let graph = device.record(|stream| {
        (0..10).try_for_each(|_| kernels.add(Launch::threads(300).stream(stream), &ones, &mut sums))
    })?;
    drop(ones);
    let fresh = device.zeros::<u32>(300)?;
    for replays in 0..REPLAYS {
        assert_eq!(sums.to_vec()?, [10 * replays; 300]);
        graph.run()?;
    }
    drop(graph);
    assert_eq!((sums.to_vec()?, fresh.to_vec()?), (vec![10 * REPLAYS; 300], vec![0; 300]));
    Ok(())
}

#[test]
fn a_graph_holds_copies_fills_writes_constants_images_and_other_graphs() -> Result<()> {
    let (device, kernels) = setup()?;
    let (mut scales, table) = (device.zeros::<u8>(3)?, device.upload(&[[1, 2], [3, 4]])?);
    let (mut values, mut image) = (device.zeros(4)?, device.surface_1d([4])?);
    let inner = device.record(|stream| stream.fill(&mut scales.slice_mut(1..), 2))?;
    let graph = device.record(|stream| {
        let (on, mut indices) = (Launch::threads(4).stream(stream), stream.zeros(4)?);
        inner.run_on(stream)?;
        stream.write(&mut indices.slice_mut(1..3), &[1, 1])?;
        kernels.look_up(on.clone(), &scales, &table, &mut indices)?;
        kernels.add(on, &device.upload(&[100; 4])?, &mut indices)?;
        image.copy_from_on(&indices, stream)?;
        image.copy_to_on(&mut values, stream)
    })?;
    for scale in 1..=REPLAYS {
        scales.write(&[scale as u8, 0, 0])?;
        graph.run()?;
        assert_eq!(values.to_vec()?, [3, 7, 7, 3].map(|sum| 100 + 4 * scale * sum));
    }
    Ok(())
}

#[test]
fn replays_are_ordered_against_other_streams_and_the_host() -> Result<()> {
    let (device, kernels) = setup()?;
    let (first, second) = (device.new_stream()?, device.new_stream()?);
    let (mut states, mut copied) = (device.zeros(64)?, device.pinned(64)?);
    let graph = device
        .record(|stream| kernels.churn(Launch::threads(64).stream(stream), 5000, &mut states))?;
    for seed in 0..REPLAYS {
        states.write(&[seed; 64])?;
        graph.run_on(&first)?;
        on_another_thread(|| graph.run_on(&second))?;
        first.copy(&states, &mut copied)?;
        graph.run()?;
        assert_eq!(copied.host()?, [churned(seed, 10_000); 64]);
        assert_eq!(states.to_vec()?, [churned(seed, 15_000); 64]);
    }
    Ok(())
}

#[test]
fn a_replay_takes_its_turn_between_two_launches_of_its_stream() -> Result<()> {
    let (device, kernels) = setup()?;
    let (mut states, mut expected) = (device.zeros(32)?, 0);
    let graph = device
        .record(|stream| kernels.churn(Launch::threads(32).stream(stream), 1000, &mut states))?;
    for _ in 0..4 * REPLAYS {
        kernels.churn(32, 1000, &mut states)?;
        graph.run()?;
        kernels.churn(32, 1000, &mut states)?;
        expected = churned(expected, 3000);
        assert_eq!(states.to_vec()?, [expected; 32]);
    }
    Ok(())
}

#[test]
fn each_replay_that_panics_says_so_and_skips_the_rest() -> Result<()> {
    let (device, kernels) = setup()?;
    let (scales, table, ones) =
        (device.upload(&[1])?, device.upload(&[[0, 0]])?, device.upload(&[1])?);
    let (mut index, mut count) = (device.zeros(1)?, device.zeros(1)?);
    let graph = device.record(|stream| {
        kernels.look_up(Launch::threads(1).stream(stream), &scales, &table, &mut index)?;
        kernels.add(Launch::threads(1).stream(stream), &ones, &mut count)
    })?;
    for round in 1..=REPLAYS {
        index.fill(0)?;
        (0..2).try_for_each(|_| graph.run())?;
        assert_eq!(count.to_vec()?, [2 * round]);
        index.fill(round)?;
        graph.run()?;
        assert_refused(count.to_vec(), &format!("the len is 1 but the index is {round}"));
        assert_eq!(count.to_vec()?, [2 * round]);
    }
    Ok(())
}

#[test]
fn what_cannot_be_recorded_is_refused_and_does_not_run() -> Result<()> {
    let (device, kernels) = setup()?;
    let (mut values, mut pinned) = (device.upload(&[1; 64])?, device.pinned(64)?);
    let (event, other) = (device.main_stream().record()?, device.new_stream()?);
    assert_refused(device.record(|_| kernels.scale(64, 2, &mut values)), "must name the stream");
    assert_refused(device.record(|_| other.fill(&mut values, 2)), "a fill cannot be recorded");
    assert_refused(device.record(|_| values.to_vec().map(drop)), "a read cannot be recorded");
    assert_refused(device.record(|stream| stream.synchronize()), "a wait cannot be recorded");
    assert_refused(
        device.record(|stream| stream.record().map(drop)),
        "an event cannot be recorded",
    );
    assert_refused(device.record(|stream| stream.wait_for(&event)), "cannot be recorded");
    assert_refused(
        device.record(|stream| stream.copy(&values, &mut pinned)),
        "a pinned or unified buffer",
    );
    assert_refused(device.record(|_| device.record(|_| Ok(())).map(drop)), "another recording");

    let mut kept = other;
    let empty = device.record(|stream| {
        kept = stream.clone();
        Ok(())
    })?;
    assert_refused(kept.fill(&mut values, 2), "a recording that has ended");
    assert_refused(empty.run_on(&Device::best()?.main_stream()), "belongs to another device");
    empty.run()?;
    assert_eq!(values.to_vec()?, [1; 64]);
    Ok(())
}
