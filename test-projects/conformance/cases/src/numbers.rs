//! Integers and floats.

use crate::digest::*;

/// Saturating, wrapping and sign-extending arithmetic on 8- and 16-bit integers.
pub fn narrow_saturating_arithmetic(input: &[u32], seed: u32) -> u32 {
    (0..8).fold(0, |acc, k| {
        let w = word(input, seed, k);
        let (a, b) = (w as i8, (w >> 8) as i8);
        let (c, d) = (w as i16, (w >> 16) as i16);
        let results = [
            a.saturating_add(b) as u32,
            a.saturating_mul(b >> 4) as u32,
            (a | 1).wrapping_div(b | 1) as u32,
            (a & -64).saturating_abs() as u32,
            (a as u8).saturating_sub(b as u8).into(),
            c.saturating_sub(d) as u32,
            (c as u16).saturating_add(d as u16).into(),
            (c as u16).wrapping_mul(d as u16).into(),
            c.abs_diff(d).into(),
        ];
        mix_words(acc, &results)
    })
}

/// Checked and overflowing add, subtract and multiply on 32- and 64-bit integers.
pub fn overflow_flags(input: &[u32], seed: u32) -> u32 {
    let mut acc = 0;
    for k in 0..8 {
        let (a, b) = (word(input, seed, k), word(input, seed, k + 8));
        let (x, y) = (word64(input, seed, k), word64(input, seed, k + 8));
        let (sum, carry) = a.overflowing_add(b);
        let (difference, wrapped) = (a as i32).overflowing_sub(b as i32);
        let (product, spilled) = (x >> 31).overflowing_mul(y >> 32);
        let flags = u32::from(carry) | u32::from(wrapped) << 1 | u32::from(spilled) << 2;
        acc = mix64(mix_words(acc, &[sum, difference as u32, flags]), product);
        acc = mix(acc, (a >> 15).checked_mul(b >> 16).unwrap_or(1));
        let signed = (a as i32 >> 15).checked_mul(b as i32 >> 15);
        acc = mix(acc, signed.unwrap_or(2) as u32);
        let signed = (x as i64 >> 31).checked_mul(y as i64 >> 31);
        acc = mix64(acc, signed.unwrap_or(3) as u64);
    }
    acc
}

/// 128-bit multiplication, division, remainder, shifts and comparison.
pub fn wide_128_bit_arithmetic(input: &[u32], seed: u32) -> u32 {
    let product = u128::from(word64(input, seed, 0)) * u128::from(word64(input, seed, 1));
    let square = product.wrapping_mul(product);
    let divisor = (product >> (seed % 128)) | 1;
    let mut acc = mix128(mix128(0, product), square);
    acc = mix128(acc, square / divisor);
    acc = mix128(acc, square % 1_000_000_000_000_000_003);
    acc = mix128(acc, (square as i128 >> (seed % 127)) as u128);
    mix(acc, u32::from((square as i128) < product as i128))
}

/// Population count, leading and trailing zeros, and bit and byte reversal at every width.
pub fn bit_counts_at_every_width(input: &[u32], seed: u32) -> u32 {
    macro_rules! digest {
        ($acc:expr, $value:expr) => {{
            let v = $value;
            let acc = mix_words($acc, &[v.count_ones(), v.leading_zeros(), v.trailing_zeros()]);
            mix128(mix128(acc, v.reverse_bits().into()), v.swap_bytes().into())
        }};
    }
    (0..4).fold(0, |acc, k| {
        let shift = word(input, seed, k + 4);
        let x = word64(input, seed, k) >> (shift % 64) << ((shift >> 8) % 40);
        let acc = digest!(digest!(acc, x as u8), x as u16);
        let acc = digest!(digest!(acc, x as u32), x);
        digest!(acc, u128::from(x) << ((shift >> 16) % 128))
    })
}

/// Shifts and rotations by run-time amounts, including zero and more than the width.
pub fn shifts_and_rotations(input: &[u32], seed: u32) -> u32 {
    let (w, x) = (word(input, seed, 0), word64(input, seed, 1));
    let narrow = [
        (w as u8).rotate_left(seed).into(),
        (w as u16).rotate_right(seed).into(),
        (w as i8).wrapping_shr(seed) as u32,
        (w as u16).wrapping_shl(seed).into(),
        w.rotate_left(seed),
        w.wrapping_shl(seed),
        w.checked_shr(seed % 40).unwrap_or(7),
        (w as i32).unbounded_shr(seed % 48) as u32,
    ];
    let wide = [
        x.rotate_right(seed),
        x.rotate_left(11),
        x.wrapping_shl(seed),
        (x as i64).wrapping_shr(seed) as u64,
    ];
    wide.into_iter().fold(mix_words(0, &narrow), mix64)
}

/// Saturating float-to-integer casts of ordinary, huge, infinite and NaN values.
pub fn float_casts_saturate(input: &[u32], seed: u32) -> u32 {
    const EDGES: [f32; 6] =
        [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 2_147_483_648.0, 4_294_967_296.0, -0.75];
    (0..8).fold(0, |acc, k| {
        let w = word(input, seed, k);
        // Exponents 120..200 give magnitudes from 2^-7 to 2^73.
        let ordinary = f32::from_bits(w & 0x807f_ffff | (120 + (w >> 8) % 80) << 23);
        let x = *EDGES.get(w as usize % 16).unwrap_or(&ordinary);
        let narrow = [
            x as u32,
            x as i32 as u32,
            (x as u8).into(),
            x as i16 as u32,
            (w as f32).to_bits(),
            (w as i32 as f32).to_bits(),
        ];
        mix64(mix64(mix_words(acc, &narrow), x as u64), x as i64 as u64)
    })
}

/// A NaN becomes the limit that is applied first, whereas a GPU's saturation makes 0 of it.
pub fn nan_between_limits(input: &[u32], seed: u32) -> u32 {
    let [a, b, c] = words(input, seed).map(|w| [f32::NAN, 0.25, 3.0, -2.0][w as usize % 4]);
    #[expect(clippy::manual_clamp, reason = "`clamp` would keep a NaN")]
    let limited = [a.min(1.0).max(0.0), b.max(0.0).min(1.0)].map(f32::to_bits);
    mix_words(c.min(1.0) as u32, &limited)
}

/// Float comparisons, `partial_cmp`, `min`, `max` and `abs` when an operand may be NaN.
pub fn nan_comparisons(input: &[u32], seed: u32) -> u32 {
    // Never zero, because `min` and `max` may return either of two equal zeros.
    let value = |w: u32| match w % 8 {
        0 | 1 => f32::NAN,
        2 => f32::NEG_INFINITY,
        _ => ((w >> 8) % 6) as f32 - 2.5,
    };
    let canonical = |x: f32| if x.is_nan() { 1 } else { x.to_bits() };
    (0..10).fold(seed, |acc, k| {
        let (a, b) = (value(word(input, seed, k)), value(word(input, seed, k + 10)));
        let tests = [a == b, a != b, a < b, a <= b, a > b, a >= b, a.is_finite()];
        let results = [
            tests.iter().fold(0, |bits, &t| bits * 2 + u32::from(t)),
            a.partial_cmp(&b).map_or(9, |order| order as i32 as u32),
            canonical(a.min(b)),
            canonical(a.max(b)),
            canonical((a - b).abs()),
        ];
        mix_words(acc, &results)
    })
}
