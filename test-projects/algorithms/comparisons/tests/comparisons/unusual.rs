use crate::{assert_refused, assert_same, for_lengths, random_lines, setup};
use gpu::runtime::{Backend, Device, Result};
use plans::unusual::{Record, multiply};
use std::array;

#[test]
fn large_elements_are_sorted_filtered_searched_and_scanned() -> Result<()> {
    for_lengths(|device, plans, length, random| {
        let (length, special) = (length % 30_000, [0.0, -0.0, f64::INFINITY, -f64::MAX, 1e-300]);
        let mut key = || special.get(random.usize(..20)).copied().unwrap_or(random.f64() - 0.5);
        let mut records =
            Vec::from_iter((0..length as u32).map(|it| Record { key: key(), payload: [it; 50] }));
        let buffer = device.upload(&records)?;
        assert_same(
            plans.positive_records(&buffer)?.to_vec()?,
            records.iter().copied().filter(|it| it.key > 0.0),
        );
        records.sort_by(|a, b| a.key.total_cmp(&b.key));
        assert_eq!(plans.least_record(&buffer)?.as_ref(), records.first());
        assert_same(plans.sorted_records(&buffer)?.to_vec()?, records);

        // Each is invertible, so that no product becomes zero.
        let mut matrix = || array::from_fn(|at| random.u64(..) << 1 | u64::from(at % 4 == 0));
        let mut matrices = Vec::from_iter((0..length).map(|_| matrix()));
        let got = plans.products(&device.upload(&matrices)?)?.to_vec()?;
        (1..length).for_each(|at| matrices[at] = multiply(matrices[at - 1], matrices[at]));
        assert_same(got, matrices);
        Ok(())
    })
}

#[test]
fn elements_of_three_bytes_are_sorted_and_scanned() -> Result<()> {
    for_lengths(|device, plans, length, random| {
        let mut pixels = Vec::from_iter((0..length).map(|_| [(); 3].map(|()| random.u8(..))));
        let (buffer, mut blue) = (device.upload(&pixels)?, 0);
        let blend = |pixel: &[u8; 3]| {
            blue ^= pixel[2];
            [pixels[0][0], pixel[1], blue]
        };
        assert_same(plans.blended_pixels(&buffer)?.to_vec()?, pixels.iter().map(blend));
        pixels.sort_by_key(|pixel| pixel[1]);
        assert_same(plans.sorted_pixels(&buffer)?.to_vec()?, pixels);
        Ok(())
    })
}

#[test]
fn all_holds_for_no_items_and_fails_for_one_among_many() -> Result<()> {
    for_lengths(|device, plans, length, random| {
        let mut words = vec![2; length];
        words.get_mut(random.usize(..2 * length + 1)).into_iter().for_each(|word| *word = 1);
        assert_eq!(plans.are_even(&device.upload(&words)?)?, !words.contains(&1));
        Ok(())
    })
}

/// With so many items, a reduction's shares differ in size, and a scan's tree has three levels.
#[test]
fn long_inputs_keep_their_order_and_the_cpus_bits() -> Result<()> {
    let ((device, plans), cpu, length) = (setup()?, Device::new(Backend::Cpu)?, 34_000_001);
    let lines = random_lines(length, &mut fastrand::Rng::with_seed(3));
    let (buffer, initial) = (device.upload(&lines)?, lines[0]);
    let kept = lines.iter().copied().filter(|line| line.offset >= 1 << 30);
    assert_eq!(
        plans.composition(&buffer, 1 << 30, initial)?,
        kept.clone().fold(initial, plans::compose)
    );
    let before =
        kept.scan(initial, |all, line| Some(std::mem::replace(all, plans::compose(*all, line))));
    assert_same(plans.compositions(&buffer, 1 << 30, initial)?.to_vec()?, before);
    let values = Vec::from_iter(lines.iter().map(|line| line.offset as f32));
    let results = |device: &Device| -> Result<_> {
        let (plans, values) = (gpu::Plans::load(device)?, device.upload(&values)?);
        Ok((plans.dot(&values, &values)?, plans.running_sums_f32(&values)?.to_vec()?))
    };
    let ((dot, sums), (cpu_dot, cpu_sums)) = (results(&device)?, results(&cpu)?);
    let exact: f64 = values.iter().map(|&value| f64::from(value * value)).sum();
    assert!(
        dot == cpu_dot && (f64::from(dot) / exact - 1.0).abs() < 1e-5,
        "{dot}, {cpu_dot}, {exact}"
    );
    assert_same(sums, cpu_sums);
    Ok(())
}

#[test]
fn a_plan_may_outgrow_its_first_parameter_if_the_call_waits() -> Result<()> {
    let ((device, plans), side, area) = (setup()?, 250, 62_500);
    assert_eq!(plans.sum_of_square(side)?, area as usize * (area as usize - 1) / 2);
    assert_same(plans.counts_in_square(side)?.to_vec()?, 1..=area);
    assert_same(plans.square_backwards(side)?.to_vec()?, (0..area).rev().map(|index| [index; 2]));
    plans.counts_in_square_into(side, &mut device.zeros(area as usize)?)?;
    assert_refused(
        device.synchronize(),
        "62500 indices, which is more than its first parameter gives",
    );
    Ok(())
}

#[test]
fn a_sort_writes_to_a_view_that_is_less_aligned_than_its_elements_are_wide() -> Result<()> {
    let ((device, plans), mut lines) =
        (setup()?, random_lines(7000, &mut fastrand::Rng::with_seed(4)));
    let mut words = device.zeros::<u32>(14_001)?;
    let mut view = words.slice_mut(1..).cast()?;
    plans.sorted_into(&device.upload(&lines)?, 0, &mut view)?;
    lines.sort_by_key(plans::order);
    assert_same(view.to_vec()?, lines);
    Ok(())
}

#[test]
#[ignore = "it takes minutes without a GPU or `--release`"]
fn more_than_two_to_the_32_items_are_counted_and_collected() -> Result<()> {
    let ((_device, plans), count) = (setup()?, (1 << 33) + 9);
    assert_eq!(plans.count_odd(count)?, count / 2);
    assert_same(plans.milestones(count)?.to_vec()?, (7..count).step_by(1 << 30));
    assert_eq!(plans.all_in_one_bin(count, 2)?.to_vec()?, [count, 0]);
    Ok(())
}
