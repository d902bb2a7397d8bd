//! A launch gives one result, and one panic, whichever of a kernel's modules it takes.

use crate::setup;
use gpu::runtime::{Error, Result};

#[test]
fn these_kernels_have_specialised_modules() {
    let manifest = include_str!("../../../gpu/modules/probes.json");
    for kernel in
        ["windows", "rows_and_columns", "reverse_quads", "column_sums", "buckets", "ranks"]
    {
        assert!(manifest.contains(&format!("probes.{kernel}.specialized.sm_75.ptx")), "{kernel}");
    }
}

#[test]
fn an_index_just_past_the_end_still_panics() -> Result<()> {
    let (device, kernels) = setup()?;
    let values = Vec::from_iter(0..100u32);
    let (on_device, mut sums) = (device.upload(&values)?, device.zeros(40)?);
    let strides = [0, 1, 2, 3, 1 << 31, 1 << 32, (1 << 32) + 1, 1 << 63, usize::MAX];
    for (count, stride) in
        [1, 33, 34, 40, 41].into_iter().flat_map(|count| strides.map(|it| (count, it)))
    {
        for reach in [0, 1, 2, 4, 5] {
            let window = |i: usize| {
                (0..reach).map(|k| values.get(i.wrapping_mul(stride).wrapping_add(k))).sum()
            };
            let expected: Option<Vec<u32>> = (0..count).map(window).collect();
            kernels.windows(count, &on_device, &mut sums, count, stride, reach)?;
            match (device.synchronize(), expected.filter(|_| count <= 40)) {
                (Ok(()), Some(expected)) => assert_eq!(sums.to_vec()?[..count], expected),
                (Err(Error::Panic(panic)), None) => {
                    assert!(panic.to_string().contains("out of bounds"))
                }
                (found, expected) => {
                    panic!("{count}, {stride} and {reach} gave {found:?}, not {expected:?}")
                }
            }
        }
    }
    Ok(())
}

#[test]
fn indices_past_32_bits_stay_right_in_any_shape_of_launch() -> Result<()> {
    let (device, kernels) = setup()?;
    let (table, mut out) = (device.upload(&[10, 11, 12, 13, 14, 15, 16])?, device.zeros(64)?);
    for first in [0, (1 << 31) - 64, (1 << 31) - 63, (1 << 32) - 9, 1 << 40] {
        for (width, shape) in
            [(5, [64, 1]), (5, [32, 2]), (1 << 31, [64, 1]), ((1 << 32) + 3, [64, 1])]
        {
            kernels.rows_and_columns(shape, first, width, &table, &mut out)?;
            let expected =
                (first as u64..).take(64).map(|i| [i / width as u64, 10 + i % width as u64 % 7]);
            assert_eq!(out.to_vec()?, Vec::from_iter(expected), "{first} and {width}");
        }
    }
    Ok(())
}

#[test]
fn a_view_may_be_less_aligned_than_its_accesses_are_wide() -> Result<()> {
    let (device, kernels) = setup()?;
    let (from, mut to) = (device.upload(&Vec::from_iter(0..200))?, device.zeros(40)?);
    for start in 0..5 {
        kernels.reverse_quads(40, &from.slice(start as usize..start as usize + 160), &mut to)?;
        let expected = (0..40).map(|quad| [3, 2, 1, 0].map(|at| start + 4 * quad + at));
        assert_eq!(to.to_vec()?, Vec::from_iter(expected));
    }
    Ok(())
}

#[test]
fn an_unrolled_loop_over_chunks_makes_every_round() -> Result<()> {
    let (device, kernels) = setup()?;
    for length in [0, 4, 5, 14, 15, 20, 39] {
        let (table, mut sums) = (device.upload(&Vec::from_iter(0..length))?, device.zeros(5)?);
        kernels.column_sums(5, &table, 5, &mut sums)?;
        let expected =
            (0..5).map(|column| (0..length / 5).map(|row| 5 * row + column).sum::<u32>());
        assert_eq!(sums.to_vec()?, Vec::from_iter(expected));
    }
    Ok(())
}

#[test]
fn a_division_by_an_argument_is_exact_for_every_size_of_divisor() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut out = device.zeros(6)?;
    for count in [1, 2, 3, 7, 641, 1 << 16, (1 << 31) - 1, 1 << 31, (1 << 31) + 1, u32::MAX] {
        let last = u32::MAX / count * count;
        let hashes = [0, count - 1, count, last - 1, last, u32::MAX];
        kernels.buckets(6, count, &device.upload(&hashes)?, &mut out)?;
        assert_eq!(out.to_vec()?, hashes.map(|hash| [hash / count, hash % count]));
    }
    kernels.buckets(6, 0, &device.zeros(6)?, &mut out)?;
    assert!(device.synchronize().unwrap_err().to_string().contains("divide by zero"));
    Ok(())
}

#[test]
fn a_binary_search_finds_each_place_and_panics_past_the_end() -> Result<()> {
    let (device, kernels) = setup()?;
    let (keys, mut out) = (device.upload(&Vec::from_iter(0..50))?, device.zeros(50)?);
    for length in [0, 1, 2, 7, 20] {
        let sorted = device.upload(&Vec::from_iter((0..length as u32).map(|it| 2 * it)))?;
        kernels.ranks(50, &sorted, length, &keys, &mut out)?;
        let expected = (0..50u64).map(|key| [key.div_ceil(2).min(length as u64); 2]);
        assert_eq!(out.to_vec()?, Vec::from_iter(expected));
        kernels.ranks(50, &sorted, length + 1, &keys, &mut out)?;
        assert!(device.synchronize().unwrap_err().to_string().contains("out of bounds"));
    }
    Ok(())
}
