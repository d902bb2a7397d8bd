//! Errors, streams and graphs.

use crate::{assert_refused, random_lines, setup};
use gpu::runtime::{Device, Error, Result};

#[test]
fn a_panic_in_a_closure_has_its_line_and_the_next_call_works() -> Result<()> {
    let (device, plans) = setup()?;
    let (mut words, list) = (device.zeros(120_000)?, device.upload(&[0, 1])?);
    words.slice_mut(5000..5001).write(&[2])?;
    // In the compaction, forty later blocks wait for the one that panics.
    for outcome in
        [plans.has_listed(&words, &list).map(drop), plans.listed_places(&words, &list).map(drop)]
    {
        let Err(Error::Panic(panic)) = outcome else { panic!("it must panic") };
        assert_eq!(
            (panic.file(), panic.line()),
            (Some("plans/src/lib.rs"), Some(plans::LOOKUP_LINE))
        );
        assert_eq!(panic.message(), "index out of bounds: the len is 2 but the index is 2");
    }
    assert!(!plans.has_listed(&words.slice(..5000), &list)?);
    Ok(())
}

#[test]
fn lengths_that_do_not_fit_are_named() -> Result<()> {
    let (device, plans) = setup()?;
    let (floats, lines) = (device.zeros(3)?, device.zeros(5)?);
    assert_refused(plans.dot(&floats, &floats.slice(..2)), "cannot zip 3 items with 2");
    assert_refused(plans.dot(&floats.slice(..0), &floats), "cannot zip 0 items with 3");
    assert_refused(
        plans.dot_into(&floats, &floats, &mut device.zeros(2)?),
        "its output has 2 elements",
    );
    assert_refused(plans.remainders(9, 1, 9, 8)?.to_vec(), "bin 8, but there are only 8");
    plans.running_sums_f32_into(&floats, &mut device.zeros(4)?)?;
    assert_refused(device.synchronize(), "the result has 3 elements, but the output has 4");
    plans.sorted_into(&lines, 0, &mut device.zeros(4)?)?;
    assert_refused(device.synchronize(), "the result has 5 elements, but the output has 4");
    let stranger = Device::best()?.zeros(3)?;
    assert_refused(
        plans.dot(&floats, &stranger),
        "`dot`: the buffer for `y` belongs to another device",
    );
    Ok(())
}

#[test]
fn results_stay_on_the_device_in_a_stream_or_a_graph() -> Result<()> {
    let (device, plans) = setup()?;
    let (mut values, mut sums, mut dot) =
        (device.zeros(2000)?, device.zeros(2000)?, device.zeros(1)?);
    let mut lines = random_lines(2000, &mut fastrand::Rng::with_seed(2));
    let (unsorted, mut sorted) = (device.upload(&lines)?, device.zeros(2000)?);
    lines.sort_by_key(plans::order);
    let graph = device.record(|stream| {
        let plans = plans.on(stream);
        plans.running_sums_f32_into(&values, &mut sums)?;
        plans.sorted_into(&unsorted, 0, &mut sorted)?;
        plans.dot_into(&values, &sums, &mut dot)
    })?;
    for value in [1.0, 2.0, -1.0, 0.5, 4.0] {
        values.fill(value)?;
        graph.run()?;
        assert_eq!(dot.to_vec()?, [value * value * 2_001_000.0]);
    }
    assert_eq!(sorted.to_vec()?, lines);
    assert_eq!(plans.on(&device.new_stream()?).dot(&values, &values)?, 32_000.0);
    let waiting = device.record(|stream| plans.on(stream).dot(&values, &values).map(drop));
    assert_refused(
        waiting,
        "`dot` waits for its result, so it cannot be recorded; call `dot_into`",
    );
    Ok(())
}

/// A kernel whose barriers cannot stay in place becomes a state machine around one, which is several times slower.
#[test]
fn the_vulkan_modules_keep_their_barriers_in_place() {
    /// The first word of an `OpControlBarrier`.
    const BARRIER: [u8; 4] = 0x0004_00e0_u32.to_le_bytes();
    macro_rules! check {
        ($($kernel:literal)*) => {$(
            let module = include_bytes!(concat!("../../../gpu/modules/plans.", $kernel, ".vulkan1.2.spv"));
            let count = module.chunks(4).filter(|&word| word == BARRIER).count();
            assert!(count > 3, "{} has {count} barriers", $kernel);
        )*};
    }
    check!("composition__parts" "compositions__items" "listed_places__items" "compose_runs__items" "sorted__items");
}
