//! `f16` and `bf16` give what the `half` crate gives on the host.

use crate::setup;
use fastrand::Rng;
use gpu::runtime::Result;
use half::{bf16, f16};

#[test]
fn conversions_give_the_crates_own_bits() -> Result<()> {
    let ((device, kernels), mut random) = (setup()?, Rng::with_seed(1));
    let halves = Vec::from_iter(0..=u16::MAX);
    let widen = |&bits: &u16| {
        [f16::from_bits(bits).to_f32(), bf16::from_bits(bits).to_f32()].map(f32::to_bits)
    };
    let (widened, mut floats) =
        (Vec::from_iter(halves.iter().map(widen)), device.zeros(halves.len())?);
    kernels.widen_halves(halves.len(), &device.upload(&halves)?, &mut floats)?;
    assert!(floats.cast::<[u32; 2]>()?.to_vec()? == widened);

    // Each value, the tie that follows it, their neighbours, and then any bits.
    let near = |bits: u32, tie: u32| [0, 1, tie - 1, tie, tie + 1].map(|step| bits + step);
    let ties = widened
        .iter()
        .flat_map(|&[small, wide]| [near(small, 0x1000), near(wide, 0x8000)])
        .flatten();
    let small_ties = (0..1024).map(|units| ((units as f32 + 0.5) * 2f32.powi(-24)).to_bits());
    let inputs = Vec::from_iter(
        ties.chain(small_ties).chain((0..100_000).map(|_| random.u32(..))).map(f32::from_bits),
    );
    let mut narrowed = device.zeros(inputs.len())?;
    kernels.narrow_to_halves(inputs.len(), &device.upload(&inputs)?, &mut narrowed)?;
    for (x, found) in inputs.into_iter().zip(narrowed.to_vec()?) {
        assert_eq!(
            found,
            [f16::from_f32(x).to_bits(), bf16::from_f32(x).to_bits()],
            "{:#x}",
            x.to_bits()
        );
    }
    Ok(())
}

/// The `f32` that is `x` if any is, and otherwise its neighbour whose last bit is odd.
fn rounded_to_odd(x: f64) -> f32 {
    let near = x as f32;
    match x.partial_cmp(&near.into()).filter(|_| near.to_bits() & 1 == 0 && near.is_finite()) {
        Some(std::cmp::Ordering::Greater) => near.next_up(),
        Some(std::cmp::Ordering::Less) => near.next_down(),
        _ => near,
    }
}

macro_rules! arithmetic {
    ($($test:ident: $H:ident, $kernel:ident, $tie:expr;)*) => {$(
        #[test]
        fn $test() -> Result<()> {
            let ((device, kernels), mut random) = (setup()?, Rng::with_seed(2));
            // Neither sums nor products of these are subnormal as an `f32`, or too far apart for an `f64`.
            let mut any = || $H::from_f32((random.f32() - 0.5) * 2f32.powi(random.i32(-14..12)));
            let special = [$H::NAN, $H::INFINITY, $H::NEG_ZERO, $H::MAX].map(|x| [x, $H::NEG_ONE, $H::ZERO]);
            let random = (0..20_000).map(|_| [any(), any(), any()]);
            let inputs = Vec::from_iter(random.chain(special).chain([$tie.map($H::from_f32)]));
            let mut results = device.zeros(inputs.len())?;
            kernels.$kernel(inputs.len(), &device.upload(&inputs)?, &mut results)?;
            for (&[x, y, z], found) in inputs.iter().zip(results.to_vec()?) {
                let fused = $H::from_f32(rounded_to_odd(x.to_f64().mul_add(y.to_f64(), z.to_f64())));
                let exact = [x + y, x - y, x * y, x / y, x * y + z, fused, $H::from_f32(x.to_f32().sqrt())];
                let bits = |it: &$H| (!it.is_nan()).then(|| it.to_bits());
                assert!(exact.iter().map(bits).eq(found[..7].iter().map(bits)), "{found:?} for {exact:?} of {x} {y} {z}");
                let power = $H::from_f32(x.to_f32().exp());
                let is_subnormal = x.to_f32().exp().is_subnormal();
                assert!(x.is_nan() || is_subnormal || found[7].to_bits().abs_diff(power.to_bits()) <= 1, "{} for exp({x})", found[7]);
            }
            Ok(())
        }
    )*};
}

// Each last product lies halfway between two values, and the addend is too small to show in an `f32`.
arithmetic! {
    f16_arithmetic_rounds_once: f16, half_arithmetic_f16, [3.0, 683.0, 2f32.powi(-24)];
    bf16_arithmetic_rounds_once: bf16, half_arithmetic_bf16, [7.0, 37.0, -(2f32.powi(-30))];
}

#[test]
fn packed_halves_keep_their_order() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut values = device.upload(&[std::array::from_fn(|index| f16::from(index as u8))])?;
    kernels.scale_halves(1, f16::from(3u8), &mut values)?;
    assert_eq!(values.to_vec()?[0], std::array::from_fn(|index| f16::from(3 * index as u8)));
    Ok(())
}

#[test]
fn atomics_and_block_sums_take_halves() -> Result<()> {
    let (device, kernels) = setup()?;
    let (mut small, mut wide) = (device.zeros(3)?, device.zeros(3)?);
    kernels.count_in_halves(192, &mut small, &mut wide)?;
    assert_eq!(small.to_vec()?, [258.0, 63.0, 63.0].map(f16::from_f32));
    assert_eq!(wide.to_vec()?, [66u8, 63, 63].map(bf16::from));
    Ok(())
}

#[test]
fn dot_products_of_bytes_wrap() -> Result<()> {
    let ((device, kernels), mut random) = (setup()?, Rng::with_seed(3));
    let edges = [[0x8080_8080; 3], [u32::MAX; 3], [0x7f7f_7f7f, 0x7f7f_7f7f, i32::MAX as u32]];
    let inputs = Vec::from_iter((0..1000).map(|_| [(); 3].map(|()| random.u32(..))).chain(edges));
    let mut results = device.zeros(inputs.len())?;
    kernels.dots(inputs.len(), &device.upload(&inputs)?, &mut results)?;
    for ([a, b, sum], found) in inputs.into_iter().zip(results.to_vec()?) {
        let dot = |widen: fn(u8) -> i64| {
            let products =
                a.to_le_bytes().into_iter().zip(b.to_le_bytes()).map(|(a, b)| widen(a) * widen(b));
            (products.sum::<i64>() + i64::from(sum)) as u32
        };
        assert_eq!(found, [dot(|byte| (byte as i8).into()), dot(i64::from)]);
    }
    Ok(())
}

#[test]
fn llvm_packs_neighbouring_products() {
    let ptx = include_str!("../../../gpu/modules/probes.scale_halves.sm_75.ptx");
    assert!(ptx.contains("mul.rn.f16x2"), "{ptx}");
}
