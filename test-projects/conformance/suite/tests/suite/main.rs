//! One suite for all back ends: `cargo dcompute test` runs it on each.

mod cases;
mod cooperation;
mod failures;
mod launches;
mod narrow;

use gpu::runtime::{Device, Result};

/// A device of this test's own, so that no other test's panic reaches it.
fn setup() -> Result<(Device, gpu::Situations)> {
    let device = Device::best()?;
    let kernels = gpu::Situations::load(&device)?;
    Ok((device, kernels))
}
