//! Operations that a target lacks, or would get subtly wrong.

use crate::digest::*;
use core::hint::black_box;
use core::sync::atomic::{AtomicBool, AtomicI8, AtomicU16, AtomicU32, AtomicU64, Ordering::*};

/// Random bits, often shortened or inverted so that carries and edge values occur.
fn operand(input: &[u32], seed: u32, k: u32) -> u128 {
    let bits = u128::from(word64(input, seed, k)) << 64 | u128::from(word64(input, seed, k + 7));
    let choice = word(input, seed, k + 13);
    match choice >> 8 & 7 {
        0 => 1 << (choice % 128),
        1 => !(bits >> (choice % 128)),
        2 | 3 => bits >> (choice % 128),
        4 => (u128::from(choice) % 3).wrapping_sub(1),
        _ => bits,
    }
}

pub fn every_operation_at_every_width(input: &[u32], seed: u32) -> u32 {
    let (a, b, count) = (operand(input, seed, 0), operand(input, seed, 1), word(input, seed, 2));
    let mut acc = seed;
    macro_rules! widths {
        ($($int:ty)*) => {$(
            let (x, y) = (a as $int, b as $int);
            let results = [
                x.saturating_add(y), x.saturating_sub(y), x.saturating_mul(y),
                x.checked_div(y).unwrap_or(1), x.checked_rem(y).unwrap_or(2),
                x.checked_rem_euclid(y).unwrap_or(3), x.wrapping_mul(y), x.wrapping_neg(),
                x.wrapping_shl(count), x.wrapping_shr(count), x.rotate_left(count),
                x.rotate_right(count), x.swap_bytes(), x.reverse_bits(), x.min(y), x.midpoint(y),
                x.abs_diff(y) as $int, x.cmp(&y) as $int, x.leading_zeros() as $int,
                x.trailing_zeros() as $int, x.count_ones() as $int, x.wrapping_pow(count % 5),
            ];
            acc = results.iter().fold(acc, |acc, &result| mix128(acc, result as u128));
        )*};
    }
    widths!(u8 i8 u16 i16 u32 i32 u64 i64 u128 i128);
    acc
}

/// What a driver has been seen to recognise, and then to compile wrongly.
pub fn idioms(input: &[u32], seed: u32) -> u32 {
    let (a, b) = (operand(input, seed, 0), operand(input, seed, 1));
    let mut acc = seed;
    macro_rules! widths {
        ($($int:ty)*) => {$(
            let (x, y) = (a as $int, b as $int);
            let results = [
                x.saturating_add(7), x.saturating_sub(1), <$int>::saturating_sub(7, x),
                x.wrapping_sub(x.min(y)), x.max(y).wrapping_sub(y), x.min(!y).wrapping_add(y),
                <$int>::from(x > y).wrapping_sub((x < y).into()), x.cmp(&5) as $int,
                <$int>::rotate_left(77, y as u32), x.clamp(3, 100),
                (x.wrapping_neg() >> 5).wrapping_add(y), x.overflowing_mul(y).1.into(),
            ];
            acc = results.iter().fold(acc, |acc, &result| mix128(acc, result as u128));
        )*};
    }
    widths!(u8 i16 u32 i32 u64 i64);
    let signs = [(a as i32).wrapping_abs().signum(), (a as i64).wrapping_abs().signum() as i32];
    acc = mix_words(acc, &signs.map(|sign| sign as u32));
    let (signed, rows) = (i64::from(a as i32), black_box([[1u8, 2, 3], [4, 5, 6]]));
    let products = [signed << 31, signed * 0xc000_0001, (i32::from(a as i16) << 15).into()];
    acc = products.iter().fold(acc, |acc, &product| mix64(acc, product as u64));
    mix(acc, rows[a as usize & 1][b as usize % 3].into())
}

pub fn double_precision(input: &[u32], seed: u32) -> u32 {
    let number = |k| word64(input, seed, k) as i64 as f64 / f64::from(word(input, seed, k + 3) | 1);
    let (x, y, z) = (number(0), number(1), number(2));
    let results = [x * y + z, x / y, x % y, -x, x.abs().min(y), x.copysign(z), f64::from(x as f32)];
    results.iter().fold(x as i32 as u32, |acc, result| mix64(acc, result.to_bits()))
}

/// It also shows that `%` is exact, and `a * b + c` rounds twice.
pub fn single_precision(input: &[u32], seed: u32) -> u32 {
    let number = |k| word(input, seed, k) as i32 as f32 / 4099.0;
    let (x, y, z) = (number(0), number(1), number(2));
    let results =
        [x * y + z, x * y - x * z, x / y, x % y, x * 1e6 % 3.0, x.recip(), x.max(y), (x + y) - x];
    mix_words(seed, &results.map(f32::to_bits))
}

pub fn wide_conversions(input: &[u32], seed: u32) -> u32 {
    let wide = operand(input, seed, 0);
    let (single, double) = (f32::from_bits(word(input, seed, 1)), wide as i128 as f64 * 1.75);
    let integers = [single as u128, single as i128 as u128, double as u128, double as i128 as u128];
    let acc = integers.into_iter().fold(seed, mix128);
    let singles = [
        wide as f32,
        wide as i128 as f32,
        wide as u64 as f32,
        wide as i64 as f32,
        wide as u32 as f32,
    ];
    let acc =
        mix64(mix64(acc, double as u64 ^ single as i64 as u64), (wide as u64 as f64).to_bits());
    mix_words(acc, &singles.map(f32::to_bits))
}

pub fn float_classes(input: &[u32], seed: u32) -> u32 {
    const EDGES: [u32; 8] =
        [0, 1, 0x7f_ffff, 0x80_0000, 0x7f7f_ffff, 0x7f80_0000, 0x7f80_0001, 0x7fc0_0000];
    let x = f32::from_bits(EDGES[seed as usize % 8] | word(input, seed, 0) & 1 << 31);
    let tests = [
        x.is_nan(),
        x.is_finite(),
        x.is_infinite(),
        x.is_normal(),
        x.is_subnormal(),
        x.is_sign_negative(),
    ];
    mix_words(
        mix_words(x.classify() as u32, &tests.map(u32::from)),
        &[(-x).to_bits(), x.abs().to_bits()],
    )
}

pub fn atomics_on_locals(input: &[u32], seed: u32) -> u32 {
    let w = word(input, seed, 0);
    let bytes = [1, -2, 3].map(AtomicI8::new);
    let (flag, half) = (AtomicBool::new(w & 1 == 0), AtomicU16::new(w as u16));
    let (word, long) = (AtomicU32::new(!w), AtomicU64::new(w.into()));
    let (bytes, flag, half, word, long) = black_box((&bytes, &flag, &half, &word, &long));
    let found = [
        bytes[w as usize % 3].fetch_min((w >> 8) as i8, SeqCst) as u32,
        flag.fetch_xor(true, AcqRel).into(),
        half.compare_exchange(w as u16 & 0xfffe, 9, Acquire, Relaxed).unwrap_or(4).into(),
        word.fetch_nand(seed, Release),
        long.fetch_sub(1 << 33, Relaxed) as u32,
    ];
    half.store(half.load(Acquire) ^ 3, Release);
    let left = [flag.load(Relaxed).into(), half.load(Relaxed).into(), word.load(SeqCst)];
    let acc = bytes.iter().fold(mix_words(mix_words(0, &found), &left), |acc, byte| {
        mix(acc, byte.load(Relaxed) as u32)
    });
    mix64(acc, long.load(Relaxed))
}

/// More constant data than a GPU's constant bank holds.
pub fn large_statics(input: &[u32], seed: u32) -> u32 {
    const fn table<const N: usize>(step: u32) -> [u32; N] {
        let (mut table, mut index) = ([0; N], 0);
        while index < N {
            table[index] = (index as u32).wrapping_mul(step).rotate_left(7);
            index += 1;
        }
        table
    }
    static LARGE: [u32; 32 << 10] = table(0x9e37_79b1);
    static FIRST: [u32; 7680] = table(3);
    static SECOND: [u32; 7680] = table(0x0101_0107);
    static THIRD: [u32; 7680] = table(0xdead_beef);
    let at = |k| word(input, seed, k) as usize;
    let chosen = [&FIRST, &SECOND, &THIRD][at(0) % 3];
    mix_words(
        LARGE[at(1) % LARGE.len()],
        &[chosen[at(2) % 7680], THIRD[at(3) % 7680], LARGE[LARGE.len() - 1]],
    )
}

/// An exact `%` and an unfused `a * b + c`, on values that the optimiser cannot see.
pub fn opaque_values(_: &[u32], seed: u32) -> u32 {
    let (a, b, c) = black_box((1.0 + f32::EPSILON, 1.0 - f32::EPSILON, -1.0f32));
    let floats = [black_box(1e10f32) % black_box(3.0), a * b + c];
    let integers = [
        black_box(-7) % black_box(2),
        black_box(-3.5e30f32) as i128,
        (black_box(-7i32) % black_box(2)).into(),
    ];
    integers
        .iter()
        .fold(mix_words(seed, &floats.map(f32::to_bits)), |acc, &n| mix128(acc, n as u128))
}
