//! A check may move, but it fails at its own line, after the stores before it and before the rest.

use crate::{panic_in, setup};
use gpu::runtime::{Panic, Result};

#[track_caller]
fn panic_at<T>(mark: &str, outcome: Result<T>) -> Panic {
    panic_in(["situations/src/moved_checks.rs", situations::moved_checks::SOURCE], mark, outcome)
}

fn past_the_end(length: usize, index: usize) -> String {
    format!("index out of bounds: the len is {length} but the index is {index}")
}

#[test]
fn a_loop_stores_up_to_the_round_that_fails() -> Result<()> {
    let (device, kernels) = setup()?;
    let from = device.upload(&Vec::from_iter(1..=31))?;
    let cases = [
        (10, 3, 11, None),
        (11, 3, 11, Some(("strided load", past_the_end(31, 33)))),
        (12, 2, 12, Some(("strided store", past_the_end(12, 12)))),
        (usize::MAX, 0, 12, Some(("strided store", past_the_end(12, 12)))),
        // The last index wraps to zero.
        (4, 1 << 62, 1, Some(("strided load", past_the_end(31, 1 << 62)))),
    ];
    for (count, stride, stored, failure) in cases {
        let mut to = device.zeros(12)?;
        kernels.strided_copy(1, count, stride, &from, &mut to)?;
        if let Some((mark, message)) = failure {
            assert_eq!(panic_at(mark, device.synchronize()).message(), message);
        }
        let expected = (0..12).map(|i| if i < stored { (i * stride) as u32 + 1 } else { 0 });
        assert_eq!(to.to_vec()?, Vec::from_iter(expected), "{count} steps of {stride}");
    }
    Ok(())
}

#[test]
fn a_run_of_checks_fails_at_the_first_that_must() -> Result<()> {
    let (device, kernels) = setup()?;
    let places = device.upload(&[0, 1, 2, 9, 3, 1])?;
    let cases = [
        (1, "third", past_the_end(4, 9), [0, 1, 2, 0]),
        (2, "second", past_the_end(4, 9), [0, 0, 1, 0]),
        (4, "third", past_the_end(6, 6), [0, 2, 0, 1]),
        (usize::MAX / 2, "first", past_the_end(6, usize::MAX / 2), [0; 4]),
    ];
    for (at, mark, message, expected) in cases {
        let mut to = device.zeros(4)?;
        kernels.scatter_three(1, at, &places, &mut to)?;
        assert_eq!(panic_at(mark, device.synchronize()).message(), message);
        assert_eq!(to.to_vec()?, expected);
    }
    Ok(())
}

#[test]
fn an_unrolled_loop_stores_up_to_the_round_that_fails() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut to = device.zeros(8)?;
    kernels.unrolled_local(1, &device.upload(&[1; 5])?, &mut to)?;
    assert_eq!(panic_at("unrolled", device.synchronize()).message(), past_the_end(5, 5));
    assert_eq!(to.to_vec()?, [1, 2, 3, 4, 5, 0, 0, 0]);
    Ok(())
}

#[test]
fn each_item_is_visited_once_and_a_panic_names_its_own() -> Result<()> {
    let (device, kernels) = setup()?;
    let table = device.upload(&[1, 2, 3])?;
    for count in [1, 255, 257, 1023, 1024, 1025, 2600] {
        let mut items = device.zeros(count)?;
        kernels.gather(count, &table, &mut items)?;
        assert_eq!(items.to_vec()?, vec![1; count]);

        let culprit = count * 2 / 3;
        let mut items =
            device.upload(&Vec::from_iter((0..count).map(|i| 7 * u32::from(i == culprit))))?;
        kernels.gather(count, &table, &mut items)?;
        assert_eq!(panic_at("gather", device.synchronize()).thread(), [culprit, 0, 0]);
        let expected = (0..count).map(|i| if i == culprit { 7 } else { 1 });
        assert_eq!(items.to_vec()?, Vec::from_iter(expected));
    }
    Ok(())
}

#[test]
fn each_item_sees_its_own_position() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut items = device.zeros(75 * 6)?;
    kernels.own_positions([75, 6], &mut items)?;
    let expected = (0..6).flat_map(|y| (0..75).map(move |x| [x, y * 1000 + x / 8]));
    assert_eq!(items.to_vec()?, Vec::from_iter(expected));
    Ok(())
}

#[test]
fn a_block_ends_once_all_its_threads_have_panicked() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut to = device.zeros(64)?;
    kernels.endless_rounds(64, &device.upload(&Vec::from_iter(0..100))?, &mut to)?;
    assert_eq!(panic_at("endless", device.synchronize()).message(), past_the_end(100, 100));
    assert_eq!(to.to_vec()?, [&[99][..], &[98; 63]].concat());
    Ok(())
}
