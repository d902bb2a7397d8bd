//! Calls that go through the explicit stack, or are too large to copy.

use crate::digest::*;

/// Two functions that call each other, and lend each other their local arrays.
pub fn mutual_recursion_with_locals(input: &[u32], seed: u32) -> u32 {
    fn even(depth: u32, above: &mut [u16; 5]) -> (u64, bool) {
        let mut own = above.map(|half| half.rotate_left(depth) as u8);
        above[depth as usize % 5] ^= 0x55;
        let below = if depth == 0 { 7 } else { odd(depth - 1, &mut own) };
        (u64::from(mix_bytes(below, &own)) << 9, below & 1 == 0)
    }
    fn odd(depth: u32, above: &mut [u8; 5]) -> u32 {
        let mut own = above.map(|byte| u16::from(byte) * 3);
        let mut acc = depth;
        for _ in 0..depth.min(1) + u32::from(above[0] & 1 == 0 && depth > 3) {
            let (wide, flag) = even(depth - 1, &mut own);
            above[usize::from(flag)] ^= own[2] as u8;
            acc = mix64(acc, wide);
        }
        acc
    }
    let mut first = words::<5>(input, seed).map(|w| w as u16);
    mix64(first[1].into(), even(seed % 9, &mut first).0)
}

/// An expression tree of references, evaluated through its vtables.
pub fn recursion_through_a_trait_object(input: &[u32], seed: u32) -> u32 {
    trait Expression {
        fn value(&self, x: u32) -> u32;
    }
    struct Sum<'a>(&'a [&'a dyn Expression]);
    struct Mapped<'a>(fn(u32) -> u32, &'a dyn Expression);
    impl Expression for u32 {
        fn value(&self, x: u32) -> u32 {
            self ^ x
        }
    }
    impl Expression for Sum<'_> {
        fn value(&self, x: u32) -> u32 {
            self.0.iter().fold(x, |acc, term| mix(acc, term.value(acc)))
        }
    }
    impl Expression for Mapped<'_> {
        fn value(&self, x: u32) -> u32 {
            self.0(self.1.value(x + 1))
        }
    }
    let local = word(input, seed, 1);
    let leaves: [&dyn Expression; 3] = [&local, &input[seed as usize % 64], &77];
    let sum = Sum(&leaves[..1 + seed as usize % 3]);
    let mapped = Mapped(if local & 1 == 0 { u32::reverse_bits } else { u32::isqrt }, &sum);
    let terms: [&dyn Expression; 3] = [&mapped, leaves[local as usize % 3], &sum];
    core::hint::black_box(&Sum(&terms[seed as usize % 2..]) as &dyn Expression).value(seed)
}

/// Calls that would come to 4^7 copies of the innermost function if all were inlined.
pub fn large_function_called_often(input: &[u32], seed: u32) -> u32 {
    macro_rules! levels {
        ($last:ident) => {
            fn $last(input: &[u32], x: u32) -> u32 {
                mix(x, word(input, x, 3))
            }
        };
        ($level:ident $inner:ident $($rest:ident)*) => {
            fn $level(input: &[u32], x: u32) -> u32 {
                let first = $inner(input, x);
                let second = if first & 1 == 0 { $inner(input, first >> 1) } else { x };
                let third = if second & 2 == 0 { $inner(input, !second) } else { 3 };
                first ^ if third & 4 == 0 { $inner(input, third ^ x) } else { second }
            }
            levels!($inner $($rest)*);
        };
    }
    levels!(a b c d e f g h);
    a(input, seed)
}
