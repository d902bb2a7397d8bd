//! Work on more than a word at once, which LLVM turns into vectors and very wide integers.

use crate::digest::*;
use core::hint::black_box;

/// Products of 256 bits, and carries.
pub fn carrying_arithmetic(input: &[u32], seed: u32) -> u32 {
    let [a, b, c, d] = [0, 1, 2, 3].map(|k| word64(input, seed, k));
    let (x, y) = (u128::from(a) << 64 | u128::from(b), u128::from(c) << 64 | u128::from(d));
    let (low, high) = x.carrying_mul_add(y, !x, y >> 3);
    let ((sum, carry), (rest, borrow)) = (x.carrying_add(y, a < b), a.borrowing_sub(c, b < d));
    let acc = [low, high, sum, x.unbounded_shr(seed), y.isqrt()].into_iter().fold(seed, mix128);
    mix_words(mix64(acc, rest ^ a.carrying_mul(b, c).1), &[carry.into(), borrow.into()])
}

/// Comparisons and swaps of arrays with every awkward length.
pub fn arrays_of_odd_lengths(input: &[u32], seed: u32) -> u32 {
    fn compare<const N: usize>(input: &[u32], seed: u32) -> u32 {
        let mut left = words::<N>(input, seed).map(|word| word as u8);
        let mut right = left;
        right[seed as usize % N] ^= (seed / 64 % 2) as u8;
        let acc = mix((black_box(left) == right).into(), left.cmp(&right) as u32);
        right.reverse();
        core::mem::swap(black_box(&mut left), &mut right);
        mix_bytes(acc, &left)
    }
    let all = [compare::<3>, compare::<7>, compare::<11>, compare::<16>, compare::<33>];
    all.iter().fold(seed, |acc, compare| mix(acc, compare(input, seed)))
}

/// The same operation on each of several narrow lanes, then a reduction.
pub fn lanes(input: &[u32], seed: u32) -> u32 {
    use core::array::from_fn;
    let [a, b] = black_box([0, 9].map(|k| words::<8>(input, seed + k).map(|word| word as i16)));
    let [c, d] = black_box([a, b].map(|lanes| lanes.map(|lane| lane as u8)));
    let sums: [i16; 8] = black_box(from_fn(|i| a[i].saturating_add(b[i]).max(b[i] >> 3)));
    let signs: [i16; 8] = black_box(from_fn(|i| a[i].wrapping_abs().wrapping_mul(b[7 - i])));
    let means: [u8; 8] = black_box(from_fn(|i| c[i].midpoint(d[i]).abs_diff(d[i] / 3)));
    let floats: [f32; 8] = black_box(from_fn(|i| f32::from(a[i]) * 0.3 - f32::from(c[i])));
    let dot: i32 = (0..8).map(|i| i32::from(c[i]) * i32::from(d[i] as i8)).sum();
    let mask = (0..8).fold(0, |mask, i| mask | u32::from(a[i] < b[i]) << i);
    let extremes = [sums.into_iter().min(), signs.into_iter().reduce(|x, y| x ^ y)];
    let acc = mix_words(mix_bytes(mask, &means), &extremes.map(|it| it.unwrap() as u32));
    mix_words(acc ^ dot as u32, &floats.map(f32::to_bits))
}

/// The loops of `core` that read text a word at a time.
pub fn text_by_the_word(input: &[u32], seed: u32) -> u32 {
    let mut bytes = words::<70>(input, seed).map(|word| word as u8 & 0x7f);
    bytes[seed as usize % 69..][..2].copy_from_slice(["é", "ab"][seed as usize % 2].as_bytes());
    let part = &bytes[seed as usize % 7..];
    let mut upper = bytes;
    upper.make_ascii_uppercase();
    let count = str::from_utf8(part).map_or_else(|e| e.valid_up_to(), |text| text.chars().count());
    let tests = [part.is_ascii(), part.contains(&b'x'), upper.eq_ignore_ascii_case(&bytes)];
    mix_words(count as u32, &tests.map(u32::from))
}

/// Volatile accesses to values of every shape.
pub fn volatile_accesses(input: &[u32], seed: u32) -> u32 {
    fn through<T: Copy + Default>(value: T, seed: u32) -> T {
        let mut slots = [T::default(); 2];
        let slot = &raw mut slots[seed as usize % 2];
        // SAFETY: it points into the array.
        unsafe {
            slot.write_volatile(value);
            slot.read_volatile()
        }
    }
    let (x, wide) = (word(input, seed, 0), u128::from(word64(input, seed, 1)) << 33);
    let (flag, (small, float)) = (through(x < 1 << 31, seed), through((x as u8, x as f64), seed));
    let acc = mix_bytes(flag.into(), &through([small, 2, (x >> 9) as u8], seed));
    let acc = mix_words(mix128(acc, through(wide, seed)), &through(words::<9>(input, seed), seed));
    mix64(mix(acc, through(Some(x as u16), seed).unwrap().into()), float.to_bits())
}
