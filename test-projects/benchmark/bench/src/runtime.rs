//! What allocating, reading, writing and replaying cost, beside the same in CUDA C++ and in bare Vulkan.

use crate::{bare_vulkan::BareVulkan, nvcc, timing::median};
use anyhow::Result;
use gpu::runtime::{Device, Launch};
use std::time::Instant;

/// 4 MiB and 256 MiB of floats.
const SMALL: usize = 1 << 20;
const LARGE: usize = 64 << 20;
const GRAPH_LAUNCHES: usize = 100;

/// The median seconds of one job, in batches that each end with a wait.
fn time(device: &Device, batch: usize, mut job: impl FnMut() -> Result<()>) -> Result<f64> {
    let round = |_| {
        let start = Instant::now();
        (0..batch).try_for_each(|_| job())?;
        device.synchronize()?;
        Ok(start.elapsed().as_secs_f64() / batch as f64)
    };
    Ok(median((0..15).map(round).collect::<Result<_>>()?))
}

/// The same jobs as `runtime.cu` has.
fn time_jobs(device: &Device) -> Result<[f64; 5]> {
    let twins = gpu::Twins::load(device)?;
    let (mut a, mut c, mut host) = (device.zeros(LARGE)?, device.zeros(256)?, vec![1.0; LARGE]);
    let allocation =
        time(device, 200, || Ok(twins.saxpy(SMALL, &a, &a, &mut device.zeros(SMALL)?, SMALL)?))?;
    let round_trip = time(device, 200, || {
        twins.saxpy(256, &a, &a, &mut c, 256)?;
        Ok(c.slice(..1).read(&mut [0.0])?)
    })?;
    let (write, read) =
        (time(device, 1, || Ok(a.write(&host)?))?, time(device, 1, || Ok(a.read(&mut host)?))?);
    let graph = device.record(|stream| {
        (0..GRAPH_LAUNCHES)
            .try_for_each(|_| twins.saxpy(Launch::threads(256).stream(stream), &a, &a, &mut c, 256))
    })?;
    Ok([allocation, round_trip, write, read, time(device, 50, || Ok(graph.run()?))?])
}

pub fn report([cuda, vulkan]: [&Device; 2]) -> Result<()> {
    let [zeroed, unzeroed, round_trip, write, read, replay] =
        nvcc::time_runtime([SMALL, LARGE, GRAPH_LAUNCHES])?;
    let ours = [time_jobs(cuda)?, time_jobs(vulkan)?];
    let rows = [
        ("Allocate, zero, launch and drop 4 MiB", zeroed, 0),
        ("The same, where C++ does not zero", unzeroed, 0),
        ("Launch and read 4 bytes", round_trip, 1),
        ("Write 256 MiB", write, 2),
        ("Read 256 MiB", read, 3),
        ("Replay 100 small launches", replay, 4),
    ];
    println!("| Job | CUDA C++ | CUDA | Vulkan |\n|{}", " --- |".repeat(4));
    for (job, baseline, index) in rows {
        let [on_cuda, on_vulkan] = ours.map(|times| times[index] / baseline);
        println!("| {job} | {:.1} µs | {on_cuda:.3} | {on_vulkan:.3} |", 1e6 * baseline);
    }
    let (bare, source, target) = (BareVulkan::empty(vulkan)?, vulkan.zeros(1)?, vulkan.pinned(1)?);
    vulkan.synchronize()?;
    for (what, copy) in [("a copy of 4 bytes", Some([&*source, &*target])), ("no copy", None)] {
        let raw = time(vulkan, 200, || bare.submit(1, copy).and_then(|()| bare.wait()))?;
        let [ours, raw] = [ours[1][1], raw].map(|seconds| 1e6 * seconds);
        println!(
            "launch and read on Vulkan: {ours:.1} µs, bare with {what} {raw:.1} µs, ratio {:.3}",
            ours / raw
        );
    }
    Ok(())
}
