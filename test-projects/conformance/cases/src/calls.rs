//! Calls that cannot be inlined.

use crate::digest::*;
use core::fmt;
use core::fmt::Write;
use core::mem;

/// Trait objects of different sizes, chosen at run time and called through their vtables.
pub fn hard_trait_objects(input: &[u32], seed: u32) -> u32 {
    trait Stage {
        fn feed(&mut self, value: u32) -> u32;
        fn weight(&self) -> u32 {
            1
        }
    }
    struct Invert;
    struct Total(u64);
    struct Delay([u32; 3]);
    impl Stage for Invert {
        fn feed(&mut self, value: u32) -> u32 {
            !value
        }
    }
    impl Stage for Total {
        fn feed(&mut self, value: u32) -> u32 {
            self.0 += u64::from(value);
            (self.0 >> 3) as u32
        }
        fn weight(&self) -> u32 {
            self.0 as u32
        }
    }
    impl Stage for Delay {
        fn feed(&mut self, value: u32) -> u32 {
            let [oldest, a, b] = self.0;
            self.0 = [a, b, value];
            oldest
        }
    }
    let (mut total, mut delay) = (Total(seed.into()), Delay(words(input, seed)));
    let stages: [&mut dyn Stage; 3] = [&mut Invert, &mut total, &mut delay];
    (0..12).fold(seed, |acc, k| {
        let w = word(input, seed, k);
        let stage = &mut *stages[w as usize % 3];
        let output = stage.feed(acc ^ w);
        mix_words(acc, &[output, stage.weight(), mem::size_of_val(stage) as u32])
    })
}

/// A constant table of function pointers, including coerced closures, indexed at run time.
pub fn hard_fn_pointer_table(input: &[u32], seed: u32) -> u32 {
    fn average(a: u32, b: u32) -> u32 {
        (a & b) + ((a ^ b) >> 1)
    }
    const OPERATIONS: [fn(u32, u32) -> u32; 5] =
        [mix, average, u32::wrapping_sub, u32::rotate_left, |a, b| a ^ (b >> 7)];
    (0..16).fold(seed, |acc, k| {
        let w = word(input, seed, k);
        OPERATIONS[(w >> 3) as usize % 5](acc, w)
    })
}

/// Bounded recursion with two calls per level over an unevenly split slice.
pub fn hard_tree_recursion(input: &[u32], seed: u32) -> u32 {
    fn reduce(items: &[u32], salt: u32, depth: u32) -> u32 {
        if items.len() < 2 || depth == 0 {
            return mix_words(salt, items);
        }
        let (left, right) = items.split_at(1 + (items[0] ^ salt) as usize % (items.len() - 1));
        let first = reduce(left, salt.wrapping_add(depth), depth - 1);
        mix(reduce(right, first, depth - 1), first)
    }
    reduce(&input[seed as usize % 16..], seed, 3 + seed % 4)
}

/// `core::fmt::Write` into a stack buffer with padding, signs, hex and a buffer that can fill.
pub fn hard_format_to_stack(input: &[u32], seed: u32) -> u32 {
    struct Buffer {
        bytes: [u8; 36],
        len: usize,
    }
    impl Write for Buffer {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            let end = self.len + text.len();
            let room = self.bytes.get_mut(self.len..end).ok_or(fmt::Error)?;
            room.copy_from_slice(text.as_bytes());
            self.len = end;
            Ok(())
        }
    }
    let mut buffer = Buffer { bytes: [0; 36], len: 0 };
    let w = word(input, seed, 0);
    let (signed, name) = (w as i16, ["red", "amber", "green"][w as usize % 3]);
    let (short, width) = (w >> (seed % 32), seed as usize % 12);
    if write!(buffer, "{short}:{signed:+}:{w:#010x}:{name:>width$}").is_err() {
        return !w;
    }
    mix_bytes(0, &buffer.bytes[..buffer.len])
}

/// Eighty functions that each call the next, which is more than LLVM may merge at once.
pub fn deep_call_chain(input: &[u32], seed: u32) -> u32 {
    trait Link {
        fn follow(input: &[u32], value: u32) -> u32;
    }
    impl Link for () {
        fn follow(_: &[u32], value: u32) -> u32 {
            value
        }
    }
    impl<Next: Link> Link for [Next; 1] {
        #[inline(never)]
        fn follow(input: &[u32], value: u32) -> u32 {
            let value = mix(value, input[value as usize % 64]);
            if value % 97 == 7 { value } else { Next::follow(input, value).rotate_left(1) }
        }
    }
    type Five<T> = [[[[[T; 1]; 1]; 1]; 1]; 1];
    type Twenty<T> = Five<Five<Five<Five<T>>>>;
    Twenty::<Twenty<Twenty<Twenty<()>>>>::follow(input, seed)
}
