//! One suite for all back ends: `cargo dcompute test` runs it on each.

mod cases;
mod constants;
mod cooperation;
mod failures;
mod launches;
mod locals;
mod locks;
mod macros;
mod moved_checks;
mod names;
mod narrow;

use gpu::runtime::{Device, Error, Panic, Result};

/// A device of this test's own, so that no other test's panic reaches it.
fn setup() -> Result<(Device, gpu::Situations)> {
    let device = Device::best()?;
    let kernels = gpu::Situations::load(&device)?;
    Ok((device, kernels))
}

/// The panic in `outcome`, which must be at the line of a file that ends in the comment `mark`.
#[track_caller]
fn panic_in<T>([file, source]: [&str; 2], mark: &str, outcome: Result<T>) -> Panic {
    let Err(Error::Panic(panic)) = outcome else { panic!("no panic, but {:?}", outcome.err()) };
    let line = source.lines().position(|line| line.ends_with(&format!("// {mark}")));
    let expected = (Some(file), line.map(|index| index as u32 + 1));
    assert_eq!((panic.file(), panic.line()), expected, "{panic}");
    *panic
}
