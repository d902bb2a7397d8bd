//! The device library and the runtime, on whichever back end `cargo dcompute test` chooses.

mod accuracy;
mod arguments;
mod atomics;
mod bare_driver;
mod buffers;
#[cfg(feature = "slow")]
mod every_float;
mod images;
mod indices;
mod interop;
mod kernels;
mod printing;
mod streams;

use gpu::runtime::{Device, Result};

/// A device of this test's own, so that no other test's panic reaches it.
fn setup() -> Result<(Device, gpu::Probes)> {
    let device = Device::best()?;
    let kernels = gpu::Probes::load(&device)?;
    Ok((device, kernels))
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, words: &str) {
    let message = outcome.err().expect("it must be refused").to_string();
    assert!(message.contains(words), "`{words}` is not in: {message}");
}
