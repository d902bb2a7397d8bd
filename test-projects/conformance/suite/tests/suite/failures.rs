use crate::{panic_in, setup};
use gpu::runtime::{Backend, Panic, Result};

#[track_caller]
fn panic_at<T>(mark: &str, outcome: Result<T>) -> Panic {
    panic_in(["situations/src/failures.rs", situations::failures::SOURCE], mark, outcome)
}

#[test]
fn an_unwrap_of_none_in_one_thread_is_reported() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut out = device.zeros(1000)?;
    kernels.unwrap_none(1000, 777, &mut out)?;
    let panic = panic_at("unwrap", out.to_vec());
    assert_eq!((panic.kernel(), panic.thread()), ("unwrap_none", [777, 0, 0]));
    assert_eq!(panic.message(), "called `Option::unwrap()` on a `None` value");
    assert_eq!(out.to_vec()?[776..779], [2, 1, 2], "the store before the panic stays");

    kernels.unwrap_none(1000, 5000, &mut out)?;
    assert_eq!(out.to_vec()?, [2; 1000]);
    Ok(())
}

#[test]
fn an_index_past_the_end_writes_nothing() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut out = device.zeros(64)?;
    kernels.store_past_the_end(64, 63, &mut out)?;
    let panic = panic_at("store", device.synchronize());
    assert_eq!(panic.message(), "index out of bounds: the len is 63 but the index is 63");
    assert_eq!(out.to_vec()?, [&[7; 63][..], &[0]].concat());
    Ok(())
}

#[test]
fn a_panic_is_reported_while_other_threads_wait_at_a_barrier() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut out = device.zeros(512)?;
    kernels.panic_before_a_barrier(512, 200, &mut out)?;
    let panic = panic_at("barrier", device.synchronize());
    assert_eq!((panic.message(), panic.thread()), ("gave up in round 1", [200, 0, 0]));
    assert_eq!(out.to_vec()?, Vec::from_iter((0..512).map(|t| if t == 200 { 1 } else { 3 })));

    let mut out = device.zeros(512)?;
    kernels.panic_before_a_barrier(512, 512, &mut out)?;
    assert_eq!(out.to_vec()?, [3; 512]);
    Ok(())
}

#[test]
fn the_first_panic_wins_and_later_launches_are_skipped() -> Result<()> {
    let (device, kernels) = setup()?;
    let (mut first, mut later) = (device.zeros(10)?, device.zeros(64)?);
    kernels.unwrap_none(10, 3, &mut first)?;
    kernels.store_past_the_end(64, 5, &mut later)?;
    kernels.increment(64, &mut later)?;
    panic_at("unwrap", later.to_vec());
    assert_eq!(later.to_vec()?, [0; 64]);
    Ok(())
}

#[test]
fn messages_are_those_of_native_rust() -> Result<()> {
    let (device, kernels) = setup()?;
    let expected = [
        "range start index 9 out of range for slice of length 3",
        "attempt to divide by zero",
        "a root",
        "-9 is not positive",
        "left 'é' -4.5 true",
        "internal error: entered unreachable code",
        "assertion `left == right` failed: at 6\n  left: -9\n right: 3",
    ];
    for (which, message) in (0..).zip(expected) {
        kernels.messages(1, which, -9, &device.upload(&[1, 2, 3])?, &mut device.zeros(1)?)?;
        assert_eq!(panic_at(&format!("message {which}"), device.synchronize()).message(), message);
    }
    Ok(())
}

#[test]
fn running_out_of_stack_is_reported() -> Result<()> {
    let (device, kernels) = setup()?;
    let descend = |depth| (1..=depth).fold(0, |below: u32, level| below.rotate_left(3) ^ level);
    let mut depths = device.upload(&[3, 2000])?;
    kernels.recurse(2, &mut depths)?;
    if device.backend() == Backend::Cpu {
        assert_eq!(depths.to_vec()?, [descend(3), descend(2000)], "it has the host's stack");
    } else {
        let panic = panic_at("recursion", device.synchronize());
        assert!(
            panic.message().starts_with("stack overflow: recursion needs more than 4096 bytes"),
            "{panic}"
        );
        assert_eq!(panic.thread(), [1, 0, 0]);
    }
    let mut depths = device.upload(&[200, 0])?;
    kernels.recurse(2, &mut depths)?;
    assert_eq!(depths.to_vec()?, [descend(200), 0]);
    Ok(())
}
