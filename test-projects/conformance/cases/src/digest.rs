//! Inputs for the cases, and digests of their results.

pub fn mix(acc: u32, value: u32) -> u32 {
    let x = (acc ^ value).wrapping_mul(0x9e37_79b1).wrapping_add(1);
    x ^ (x >> 15)
}

pub fn mix64(acc: u32, value: u64) -> u32 {
    mix(mix(acc, value as u32), (value >> 32) as u32)
}

pub fn mix128(acc: u32, value: u128) -> u32 {
    mix64(mix64(acc, value as u64), (value >> 64) as u64)
}

pub fn mix_words(acc: u32, words: &[u32]) -> u32 {
    words.iter().fold(acc, |acc, &w| mix(acc, w))
}

pub fn mix_bytes(acc: u32, bytes: &[u8]) -> u32 {
    bytes.iter().fold(acc, |acc, &b| mix(acc, b.into()))
}

/// The `k`th word of this seed's stream.
pub fn word(input: &[u32], seed: u32, k: u32) -> u32 {
    input[(seed.wrapping_add(k) & 63) as usize] ^ seed.wrapping_mul(0x0101_0101)
}

pub fn word64(input: &[u32], seed: u32, k: u32) -> u64 {
    (u64::from(word(input, seed, k)) << 32) | u64::from(word(input, seed, k + 29))
}

pub fn words<const N: usize>(input: &[u32], seed: u32) -> [u32; N] {
    core::array::from_fn(|i| word(input, seed, i as u32))
}
