//! A failure follows the data that it may have spoiled.

use crate::{assert_refused, on_another_thread, setup};
use gpu::runtime::{Launch, Result};

#[test]
fn a_skipped_launch_is_an_error_on_a_thread_that_only_reads() -> Result<()> {
    let (device, kernels) = setup()?;
    let (mut short, mut values) = (device.zeros(1)?, device.upload(&[1; 64])?);
    kernels.scale(64, 2, &mut short)?;
    on_another_thread(|| kernels.scale(64, 2, &mut values))?;
    assert_refused(short.to_vec(), "the len is 1");
    on_another_thread(|| {
        assert_refused(values.to_vec(), "the len is 1");
        assert_eq!(values.to_vec().unwrap(), [1; 64], "this reader has been given the error");
    });
    Ok(())
}

#[test]
fn copies_launches_and_images_pass_a_failure_on_until_all_is_overwritten() -> Result<()> {
    let (device, kernels) = setup()?;
    let (stream, mut spoiled) = (device.new_stream()?, device.zeros(63)?);
    on_another_thread(|| {
        kernels.scale(64, 2, &mut spoiled).unwrap();
        assert_refused(device.synchronize(), "the len is 63");
    });
    let (mut copied, mut added, mut image) =
        (device.pinned(63)?, device.zeros(63)?, device.surface_1d([63])?);
    stream.copy(&spoiled, &mut copied)?;
    kernels.add(Launch::threads(63).stream(&stream), &copied, &mut added)?;
    image.copy_from(&added)?;
    assert_refused(on_another_thread(|| copied.host().map(drop)), "the len is 63");
    assert_refused(on_another_thread(|| image.to_vec()), "the len is 63");
    added.slice_mut(1..).fill(5)?;
    assert_refused(on_another_thread(|| added.to_vec()), "the len is 63");
    added.fill(5)?;
    assert_eq!(on_another_thread(|| added.to_vec())?, [5; 63]);
    Ok(())
}

#[test]
fn what_came_before_a_panic_in_its_stream_is_sound() -> Result<()> {
    let (device, kernels) = setup()?;
    let (mut short, mut values) = (device.zeros(1)?, device.upload(&[1; 64])?);
    kernels.scale(64, 2, &mut values)?;
    kernels.scale(64, 2, &mut short)?;
    assert_refused(device.synchronize(), "the len is 1");
    assert_eq!(on_another_thread(|| values.to_vec())?, [2; 64]);
    Ok(())
}
