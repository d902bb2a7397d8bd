use crate::{assert_same, for_lengths, random_bound, random_lines};
use gpu::runtime::{Backend, Device, Result};
use plans::{Line, compose};

const INITIAL: Line = Line { scale: 3, offset: 5 };

#[test]
fn a_reduction_and_a_scan_keep_the_order_and_use_the_initial_value_once() -> Result<()> {
    for_lengths(|device, plans, length, random| {
        let (lines, least) = (random_lines(length, random), random_bound(random));
        let (kept, buffer) =
            (lines.iter().copied().filter(|it| it.offset >= least), device.upload(&lines)?);
        assert_eq!(
            plans.composition(&buffer, least, INITIAL)?,
            kept.clone().fold(INITIAL, compose)
        );
        let before =
            kept.scan(INITIAL, |all, line| Some(std::mem::replace(all, compose(*all, line))));
        assert_same(plans.compositions(&buffer, least, INITIAL)?.to_vec()?, before);
        Ok(())
    })
}

#[test]
fn sums_of_floats_are_close_and_have_the_cpus_bits() -> Result<()> {
    let cpu = Device::new(Backend::Cpu)?;
    let on_cpu = gpu::Plans::load(&cpu)?;
    for_lengths(|device, plans, length, random| {
        let values = Vec::from_iter((0..length).map(|_| random.f32()));
        let results = |device: &Device, plans: &gpu::Plans| -> Result<_> {
            let buffer = device.upload(&values)?;
            Ok((plans.dot(&buffer, &buffer)?, plans.running_sums_f32(&buffer)?.to_vec()?))
        };
        let ((dot, sums), (cpu_dot, cpu_sums)) = (results(device, plans)?, results(&cpu, &on_cpu)?);
        let is_close = |got: f32, exact: f64| (f64::from(got) - exact).abs() <= 1e-5 * exact;
        assert!(is_close(dot, values.iter().map(|&it| f64::from(it * it)).sum()));
        let mut exact = 0.0;
        for (&sum, &value) in sums.iter().zip(&values) {
            exact += f64::from(value);
            assert!(is_close(sum, exact), "{sum} for {exact}");
        }
        assert_eq!((dot, sums.len()), (cpu_dot, length));
        assert_same(sums, cpu_sums);
        Ok(())
    })
}

#[test]
fn searches_find_what_an_iterator_does() -> Result<()> {
    for_lengths(|device, plans, length, random| {
        let mut words = Vec::from_iter(0..length as u32);
        let mut is_listed = vec![0; length + 1];
        for _ in 0..random.usize(..3).min(length) {
            words[random.usize(..length)] = 0;
            is_listed[random.usize(..length)] = 1;
        }
        let (buffer, lines) = (device.upload(&words)?, random_lines(length, random));
        assert_eq!(plans.first_descent(&buffer)?, words.windows(2).position(|it| it[0] > it[1]));
        let has_listed = words.iter().any(|&word| is_listed[word as usize] != 0);
        assert_eq!(plans.has_listed(&buffer, &device.upload(&is_listed)?)?, has_listed);
        assert_eq!(
            plans.steepest(&device.upload(&lines)?)?,
            lines.into_iter().max_by_key(|it| it.scale % 16)
        );
        Ok(())
    })
}

#[test]
fn items_are_collected_in_order_and_changed_in_place_once() -> Result<()> {
    for_lengths(|device, plans, length, random| {
        let (words, least) =
            (Vec::from_iter((0..length).map(|_| random.u32(..))), random_bound(random));
        let (buffer, mut sums) = (device.upload(&words)?, device.upload(&vec![6; length])?);
        assert_same(plans.thirds(&buffer)?.to_vec()?, words.chunks_exact(3).map(|chunk| chunk[0]));
        let list = Vec::from_iter(words.iter().map(|&word| u32::from(word > least)));
        let places = device.upload(&Vec::from_iter(0..length as u32))?;
        let got = plans.listed_places(&places, &device.upload(&list)?)?.to_vec()?;
        assert_same(got, (0..length).filter(|&index| words[index] > least));
        plans.add_odd(&mut sums, &buffer)?;
        assert_same(sums.to_vec()?, words.iter().map(|word| 6 ^ (word % 2 * word)));
        Ok(())
    })
}

#[test]
fn each_run_of_equal_keys_becomes_one_item() -> Result<()> {
    for_lengths(|device, plans, length, random| {
        let (mut lines, bits) = (random_lines(length, random), [1, 22, 30][random.usize(..3)]);
        lines.chunks_mut(5000).for_each(|part| part.sort_by_key(|line| line.scale));
        let got = plans.compose_runs(&device.upload(&lines)?, bits)?.to_vec()?;
        lines.retain(|line| line.offset % 8 != 0);
        let runs = lines.chunk_by(|a, b| a.scale >> bits == b.scale >> bits);
        assert_same(got, runs.filter_map(|run| run.iter().copied().reduce(compose)));
        Ok(())
    })
}

#[test]
fn a_sort_is_stable() -> Result<()> {
    for_lengths(|device, plans, length, random| {
        let (mut lines, least) = (random_lines(length, random), random_bound(random));
        let mask = [u32::MAX, 0xffff_0101][random.usize(..2)];
        lines.iter_mut().for_each(|line| line.offset &= mask);
        let got = plans.sorted(&device.upload(&lines)?, least)?.to_vec()?;
        lines.retain(|line| line.offset >= least);
        lines.sort_by_key(plans::order);
        assert_same(got, lines);
        Ok(())
    })
}

#[test]
fn a_histogram_counts_into_few_bins_or_many() -> Result<()> {
    for_lengths(|_, plans, length, random| {
        for bins in [1, 256, 4096, 4097] {
            let (step, mut counts) = (random.usize(..1000), vec![0; bins]);
            (0..length).for_each(|index| counts[index * step % bins] += 1);
            assert_same(plans.remainders(length, step, bins, bins)?.to_vec()?, counts);
        }
        Ok(())
    })
}
