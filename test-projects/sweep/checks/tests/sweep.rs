//! Compares each kernel's results with the host's, on edge values, and on all values of 8 and 16 bits.

use gpu::runtime::{Buffer, Device, Result, Subnormals};
use operations::{Case, MAX_OPERATIONS, Number, results};
use std::collections::BTreeMap;

/// Powers of two, their neighbours, and the negations of those, cut to `bits` bits.
fn integer_edges(bits: u32) -> Vec<u128> {
    let exponents = [0, 1, 2, 3, 7, 8, 15, 16, 24, 31, 32, 53, 63, 64, 96, 127];
    let powers = exponents.into_iter().filter(|&exponent| exponent < bits).map(|it| 1u128 << it);
    let near =
        powers.flat_map(|power| [power - 1, power, power + 1]).chain([10, 100, u128::MAX / 3]);
    let mut edges = Vec::from_iter(
        near.flat_map(|it| [it, it.wrapping_neg()]).map(|it| it << (128 - bits) >> (128 - bits)),
    );
    edges.sort();
    edges.dedup();
    edges
}

/// The ends of each class of float, halves to round, and the limits of the integer types.
macro_rules! float_edges {
    ($Float:ident) => {{
        let tiny = $Float::MIN_POSITIVE;
        let limits =
            [7, 8, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64, 127].map(|it| (1u128 << it) as $Float);
        let singles = [f32::MAX, f32::MIN_POSITIVE, 1e-45].map(|it| it as $Float);
        let others =
            [0.0, tiny / 1e3, tiny, tiny * 3.0, 0.1, 0.5, 1.0, 1.5, 2.5, 3.0, 1e10, $Float::MAX];
        let centres = [&limits[..], &singles, &others].concat().into_iter();
        let near = centres.flat_map(|it| [it.next_down(), it, it.next_up()]).chain([$Float::NAN]);
        Vec::from_iter(near.flat_map(|it| [it, -it]))
    }};
}

fn all_pairs<T: Copy>(values: &[T]) -> impl Iterator<Item = [T; 2]> {
    values.iter().flat_map(|&a| values.iter().map(move |&b| [a, b]))
}

trait Swept: Number {
    fn pairs(random: &mut fastrand::Rng) -> Vec<[Self; 2]>;
}

macro_rules! integers {
    ($($Int:ident)*) => {$(
        impl Swept for $Int {
            fn pairs(random: &mut fastrand::Rng) -> Vec<[Self; 2]> {
                let edges = integer_edges($Int::BITS);
                let mut pairs = Vec::from_iter(all_pairs(&edges));
                let mut any = || random.u128(..) >> random.u32(128 - $Int::BITS..128) ^ (random.bool() as u128).wrapping_neg();
                for value in 0..if $Int::BITS <= 16 { 1 << 16 } else { 1 << 12 } {
                    let edge = edges[value as usize % edges.len()];
                    match $Int::BITS {
                        8 => pairs.push([value >> 8, value]),
                        16 => pairs.extend([[value, edge], [edge, value], [value, any()]]),
                        _ => pairs.extend([[any(), edge], [edge, any()], [any(), any()]]),
                    }
                }
                pairs.into_iter().map(|pair| pair.map(|it| it as Self)).collect()
            }
        }
    )*};
}
integers!(u8 i8 u16 i16 u32 i32 u64 i64 u128 i128);

macro_rules! floats {
    ($($Float:ident $Bits:ident)*) => {$(
        impl Swept for $Float {
            fn pairs(random: &mut fastrand::Rng) -> Vec<[Self; 2]> {
                // Rust leaves open what `min` does with a signalling NaN.
                let quiet = |it: Self| if it.is_nan() { Self::NAN } else { it };
                let mut any = || [(); 2].map(|()| quiet(Self::from_bits(random.$Bits(..))));
                all_pairs(&float_edges!($Float)).chain((0..1 << 13).map(|_| any())).collect()
            }
        }
    )*};
}
floats!(f32 u32 f64 u64);

/// Whether `found` comes of taking some subnormal inputs and results for zero.
fn is_right_if_flushed<T: Number, const USER: usize>(
    case: Case<T>,
    operation: usize,
    found: u64,
) -> bool {
    let either = |value: T| [value, value.flushed()];
    let ([a, b], mut candidates) = (*case.pair, Vec::new());
    let flushed = Case { single: case.single.flushed(), double: case.double.flushed(), ..case };
    for pair in either(a).into_iter().flat_map(|a| either(b).map(|b| [a, b])) {
        for case in [case, flushed] {
            T::operate(Case { pair: &pair, ..case }, |index, result| {
                candidates
                    .extend((index == operation).then(|| either(result)).into_iter().flatten());
            });
        }
    }
    // Two flushed inputs compare equal, so a choice between them may take either.
    if [a, b].iter().all(|it| it.flushed() == T::zeroed()) {
        candidates.extend([a, b]);
    }
    let outputs =
        candidates.into_iter().flat_map(|result| either(b).map(|b| result.apply::<USER>(b)));
    let as_single = |bits: u64| {
        u32::try_from(bits).map_or(bits, |bits| f32::from_bits(bits).flushed().to_bits().into())
    };
    let as_double = |bits| f64::from_bits(bits).flushed().to_bits();
    outputs.flat_map(|bits| [bits, as_single(bits), as_double(bits)]).any(|bits| bits == found)
}

type Results = [u64; MAX_OPERATIONS];
type Launch<T> = fn(
    &gpu::Operations,
    usize,
    &Buffer<[T; 2]>,
    &Buffer<f32>,
    &Buffer<f64>,
    &Buffer<u128>,
    &mut Buffer<Results>,
) -> Result<()>;

fn check<T: Swept + Send + Sync, const USER: usize>(
    is_float: bool,
    launch: Launch<T>,
) -> Result<()> {
    let (device, mut random) = (Device::best()?, fastrand::Rng::with_seed(USER as u64));
    let pairs = T::pairs(&mut random);
    let singles = Vec::from_iter(float_edges!(f32).into_iter().cycle().take(pairs.len()));
    let doubles = Vec::from_iter(float_edges!(f64).into_iter().cycle().take(pairs.len()));
    // A sum of three edges is often just beside the middle of two floats.
    let edges = integer_edges(128);
    let mut edge = || edges[random.usize(..edges.len())];
    let integers = Vec::from_iter(
        pairs.iter().map(|_| edge().wrapping_add(edge() << 7).wrapping_add(edge() & 1)),
    );

    let (on_device, mut out) = (device.upload(&pairs)?, device.zeros(pairs.len())?);
    let others = (device.upload(&singles)?, device.upload(&doubles)?, device.upload(&integers)?);
    launch(
        &gpu::Operations::load(&device)?,
        pairs.len(),
        &on_device,
        &others.0,
        &others.1,
        &others.2,
        &mut out,
    )?;

    let may_flush = is_float && device.properties().subnormals != Subnormals::KEPT;
    // The first wrong result of each operation.
    let (mut wrong, mut expected) = (BTreeMap::new(), [0; MAX_OPERATIONS]);
    for (at, found) in out.to_vec()?.into_iter().enumerate() {
        let case = Case {
            pair: &pairs[at],
            single: singles[at],
            double: doubles[at],
            integer: integers[at],
        };
        results::<T, USER>(case, &mut expected);
        for index in (0..T::OPERATIONS.len()).filter(|&index| found[index] != expected[index]) {
            if !(may_flush && is_right_if_flushed::<T, USER>(case, index, found[index])) {
                wrong.entry(index).or_insert_with(|| {
                    format!(
                        "`{}` gave {:#x}, not {:#x}, for {case:?}",
                        T::OPERATIONS[index],
                        found[index],
                        expected[index]
                    )
                });
            }
        }
    }
    assert!(wrong.is_empty(), "{}", Vec::from_iter(wrong.into_values()).join("\n"));
    Ok(())
}

macro_rules! tests {
    ($ty:ident: $($user:ident $index:literal),*) => {
        pastey::paste! {$(
            #[test]
            fn [<$ty _ $user>]() -> Result<()> {
                check::<$ty, $index>(stringify!($ty).starts_with('f'), |kernels, count, pairs, singles, doubles, integers, out| {
                    kernels.[<$ty _ $user>](count, pairs, singles, doubles, integers, out)
                })
            }
        )*}
    };
}
operations::with_all_kernels!(tests);
