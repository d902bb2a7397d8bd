//! Corners of `core` that lean on tables, or on functions of the C library.

use crate::digest::*;
use core::cell::{LazyCell, OnceCell};
use core::ffi::CStr;
use core::hint::{self, black_box};
use core::sync::atomic::{Ordering::SeqCst, compiler_fence};
use core::{net::Ipv4Addr, panic::Location, time::Duration};

/// Unicode's tables, and searches in text.
pub fn unicode_text(input: &[u32], seed: u32) -> u32 {
    const TEXT: &str = "Größe ǅ 大きさ ΣΊΣΥΦΟΣ ½ 🦀 needle in a haystack";
    let letter = char::from_u32(word(input, seed, 0) % 0x2000).unwrap();
    let needle = ["needle", "大", "stacks", "ΣΥ"][seed as usize % 4];
    let found = [TEXT.find(needle), TEXT.rfind(' '), TEXT.find(letter)].map(|at| at.unwrap_or(99));
    let acc = letter.to_uppercase().chain(letter.to_lowercase()).map(u32::from).fold(seed, mix);
    let acc = mix_words(acc, &[letter.is_alphabetic().into(), letter.is_numeric().into()]);
    let units = TEXT.encode_utf16().skip(seed as usize % 30).map(u32::from);
    units.chain(found.map(|at| at as u32)).fold(acc, mix)
}

/// `strlen`, `memchr` and `bcmp`, on private and constant memory.
pub fn c_strings(input: &[u32], seed: u32) -> u32 {
    let mut bytes = words::<24>(input, seed).map(|word| word as u8 % 16);
    bytes[23] = 0;
    let start = [bytes.as_ptr().cast(), c"constant".as_ptr()][seed as usize % 2];
    // SAFETY: both end in a zero.
    let measured = unsafe { CStr::from_ptr(black_box(start)) };
    let searched = CStr::from_bytes_until_nul(&bytes).unwrap();
    mix_bytes((measured == searched).into(), measured.to_bytes())
}

/// Roots, logarithms, powers and parsing of integers, and `Duration`.
pub fn integer_functions(input: &[u32], seed: u32) -> u32 {
    let (x, wide) = (word(input, seed, 0) | 1, word64(input, seed, 1) | 1);
    let time = Duration::from_nanos(wide) / (x % 1000) + Duration::from_secs_f32(seed as f32 / 7.0);
    let digits = ["-7fffffffffffffffffff", "zz", "12.0.0.1", "10.20.30.40"][seed as usize % 4];
    let address = digits.parse().map_or(0, Ipv4Addr::to_bits);
    let acc = mix_words(address, &[x.isqrt(), wide.ilog10(), x.ilog(7), x.wrapping_pow(seed)]);
    let acc = mix128(acc, i128::from_str_radix(digits, 16).unwrap_or(1) as u128);
    mix128(mix64(acc, wide.isqrt()), time.as_micros())
}

/// Selection, which recurses, on floats in their total order.
pub fn median_of_floats(input: &[u32], seed: u32) -> u32 {
    let mut values = words::<24>(input, seed).map(f32::from_bits);
    values.select_nth_unstable_by(seed as usize % 24, f32::total_cmp).1.to_bits()
}

/// Hints, lazy values, and what the compiler knows of a caller.
pub fn hints_and_lazy_values(input: &[u32], seed: u32) -> u32 {
    #[track_caller]
    fn line() -> u32 {
        Location::caller().line()
    }
    extern "C" fn by_value(parts: Parts) -> Parts {
        Parts(parts.2 as u8, !parts.1, parts.0.into())
    }
    #[repr(C)]
    struct Parts(u8, u64, u16);
    let (lazy, once) = (LazyCell::new(|| word(input, seed, 0)), OnceCell::new());
    hint::spin_loop();
    compiler_fence(SeqCst);
    let chosen = hint::select_unpredictable(*lazy % 2 == 0, (seed, line()), (line(), *lazy));
    let function: extern "C" fn(Parts) -> Parts = black_box(by_value);
    let parts = function(Parts(seed as u8, chosen.0.into(), *once.get_or_init(|| chosen.1 as u16)));
    mix64(mix(parts.0.into(), parts.2.into()), parts.1)
}
