//! Control flow, closures, cells and text.

use crate::digest::*;
use core::cell::Cell;
use core::cell::RefCell;
use core::mem;
use core::mem::MaybeUninit;
use core::ops::Add;
use core::ops::Mul;

/// Three nested loops left through labelled `break`, `continue` and an early `return`.
pub fn labelled_loops(input: &[u32], seed: u32) -> u32 {
    let mut acc = seed;
    let mut plane = 0;
    let outcome = 'planes: loop {
        plane += 1;
        if plane > 5 {
            break 0;
        }
        'rows: for row in 0..5 {
            for column in 0..5 {
                let w = mix(acc, word(input, seed, plane * 25 + row * 5 + column));
                match w % 64 {
                    0 => return !acc,
                    1 => break 'planes w,
                    2..=4 => continue 'planes,
                    5..=7 => break 'rows,
                    8..=13 => continue 'rows,
                    14..=19 => break,
                    20..=29 => continue,
                    _ => acc = w,
                }
            }
            acc = mix(acc, row);
        }
        acc = mix(acc, plane);
    };
    mix(acc, outcome)
}

/// A large `match` on masked bits with ranges, or-patterns and guards, as a tiny interpreter.
pub fn big_match_interpreter(input: &[u32], seed: u32) -> u32 {
    let (mut a, mut b) = (seed, word(input, seed, 63));
    for k in 0..48 {
        let w = word(input, seed, k);
        match w & 31 {
            0 => a = a.wrapping_add(b),
            1 => a = a.wrapping_sub(w),
            2 => b ^= a >> 3,
            3 => (a, b) = (b, a),
            4 => a = a.wrapping_mul(b | 1),
            5 => b = !b,
            6 | 9 | 27 => a ^= w,
            7 if a > b => a -= b,
            7 => b -= a,
            8 => b = b.wrapping_add(a / (w >> 20 | 1)),
            10 => a = a.wrapping_neg(),
            11 => b = b.wrapping_add(a % 1_000),
            n @ 12..=17 => a ^= b << n,
            18 => continue,
            19 if w & 0x300 == 0 => break,
            20 => a = a.swap_bytes(),
            21 | 22 => b = mix(b, k),
            23..=26 => match (w >> 5) & 3 {
                0 => a ^= 0x55,
                1 => b ^= a,
                3 => a = mix(a, b),
                _ => {}
            },
            _ => b = b.wrapping_add(w),
        }
        a = a.wrapping_add(1);
    }
    mix(a, b)
}

/// Short-circuit operators with side effects, `if` as a value and mutable parameters.
pub fn short_circuit_and_if_values(input: &[u32], seed: u32) -> u32 {
    fn halve_twice(mut n: u32) -> u32 {
        n /= 2;
        n /= 2;
        n
    }
    let mut calls = 0;
    let mut probe = |w: u32| {
        calls += 1;
        w & 8 == 0
    };
    let mut acc = seed;
    for k in 0..12 {
        let w = word(input, seed, k);
        let i = w as usize % 80;
        let inside = i < input.len() && probe(input[i]);
        let either = i + 1 >= input.len() || probe(input[i + 1] ^ seed);
        let quarter = halve_twice(w);
        acc = mix(acc, if inside != either { quarter } else { w });
    }
    mix(acc, calls)
}

/// Closures that capture by reference, by mutable reference and by move, and return closures.
pub fn closure_captures(input: &[u32], seed: u32) -> u32 {
    fn compose(f: impl Fn(u32) -> u32, g: impl Fn(u32) -> u32) -> impl Fn(u32) -> u32 {
        move |x| g(f(x))
    }
    #[inline(never)]
    fn repeat(times: u32, mut body: impl FnMut(u32)) {
        (0..times).for_each(&mut body);
    }
    fn finish(last: impl FnOnce() -> u32) -> u32 {
        last()
    }
    let salts: [u32; 3] = words(input, seed);
    let lookup = |x: u32| input[x as usize % 64];
    let pipeline = compose(lookup, move |x| x ^ salts[x as usize % 3]);
    let mut history = [0; 4];
    let mut state = seed;
    repeat(3 + seed % 8, |i| {
        state = pipeline(state.wrapping_add(i));
        history[state as usize % 4] ^= state;
    });
    finish(move || mix_words(state, &history))
}

/// Const generics and operator traits with associated types, on exactly representable floats.
pub fn const_generic_operators(input: &[u32], seed: u32) -> u32 {
    #[derive(Clone, Copy)]
    struct Matrix<T, const R: usize, const C: usize>([[T; C]; R]);
    impl<T, const R: usize, const K: usize, const C: usize> Mul<Matrix<T, K, C>> for Matrix<T, R, K>
    where
        T: Copy + Default + Add<Output = T> + Mul<Output = T>,
    {
        type Output = Matrix<T, R, C>;
        fn mul(self, other: Matrix<T, K, C>) -> Self::Output {
            Matrix(self.0.map(|row| {
                core::array::from_fn(|c| {
                    (0..K).fold(T::default(), |sum, k| sum + row[k] * other.0[k][c])
                })
            }))
        }
    }
    // Entries are small integers, so every product and sum is exact.
    fn load<const R: usize, const C: usize>(input: &[u32], seed: u32) -> Matrix<f32, R, C> {
        Matrix(
            words::<R>(input, seed)
                .map(|w| core::array::from_fn(|c| f32::from((w >> (4 * c)) as i8 >> 3))),
        )
    }
    let product = load::<2, 3>(input, seed) * load::<3, 4>(input, !seed);
    let product = product * load::<4, 2>(input, seed ^ 21);
    let entries = product.0.as_flattened().iter();
    entries.fold(0, |acc, &x| mix(acc, x as i32 as u32))
}

/// Drop order of locals, fields, moved values and overwritten values, with drop flags.
pub fn drop_order(input: &[u32], seed: u32) -> u32 {
    struct Guard<'a>(&'a Cell<u32>, u32);
    impl Drop for Guard<'_> {
        fn drop(&mut self) {
            self.0.set(mix(self.0.get(), self.1));
        }
    }
    fn scope(log: &Cell<u32>, w: u32) {
        let first = Guard(log, w);
        let _pair = (Guard(log, 2), Guard(log, 3));
        let mut slot = (w & 1 == 0).then(|| Guard(log, 4));
        if w & 2 == 0 {
            drop(first);
        }
        if w & 4 == 0 {
            return;
        }
        if w & 8 == 0 {
            slot = Some(Guard(log, 5));
        }
        let _row = [Guard(log, 6), Guard(log, 7)];
        if w & 16 == 0 {
            mem::forget(slot);
        }
    }
    let log = Cell::new(seed);
    (0..4).for_each(|k| scope(&log, word(input, seed, k)));
    log.get()
}

/// `Cell` aliases and `RefCell` borrows that succeed or fail at run time.
pub fn cell_and_refcell(input: &[u32], seed: u32) -> u32 {
    let counters = [Cell::new(seed), Cell::new(1), Cell::new(2)];
    let shared = RefCell::new([0u32; 4]);
    for k in 0..10 {
        let w = word(input, seed, k);
        let (x, y) = (&counters[w as usize % 3], &counters[(w >> 4) as usize % 3]);
        x.set(mix(x.get(), w));
        y.set(y.get().wrapping_add(x.get() >> 1));
        let reader = (w & 0x100 == 0).then(|| shared.borrow());
        match shared.try_borrow_mut() {
            Ok(mut slots) => slots[(w >> 12) as usize % 4] ^= x.get(),
            Err(_) => y.set(y.get() ^ reader.as_ref().map_or(0, |slots| slots[1])),
        }
    }
    mix_words(mix_words(0, &counters.map(Cell::into_inner)), &shared.into_inner())
}

/// A partly initialised `MaybeUninit` array used as a stack.
pub fn maybe_uninit_stack(input: &[u32], seed: u32) -> u32 {
    let mut slots = [MaybeUninit::<(u8, u32)>::uninit(); 16];
    let mut len = 0;
    let mut acc = seed;
    for k in 0..32 {
        let w = word(input, seed, k);
        if !w.is_multiple_of(3) && len < slots.len() {
            slots[len].write((k as u8, w));
            len += 1;
        } else if len > 0 {
            len -= 1;
            // SAFETY: every slot below the old length has been written.
            let (position, value) = unsafe { slots[len].assume_init() };
            acc = mix(acc, value ^ u32::from(position));
        }
    }
    // SAFETY: the first `len` slots have been written.
    let live: &[(u8, u32)] = unsafe { core::slice::from_raw_parts(slots.as_ptr().cast(), len) };
    live.iter().fold(acc, |acc, entry| mix(acc, entry.1))
}

/// UTF-8 validation, `split`, `trim` and integer parsing of text built on the stack.
pub fn str_split_and_parse(input: &[u32], seed: u32) -> u32 {
    const ALPHABET: &[u8; 16] = b"0123456789,,,- x";
    let mut text = words::<24>(input, seed).map(|w| ALPHABET[(w >> 9) as usize % 16]);
    if seed % 16 == 5 {
        text[word(input, seed, 30) as usize % 24] = 0xc3;
    }
    let text = match core::str::from_utf8(&text) {
        Ok(text) => text,
        Err(error) => return mix(seed, error.valid_up_to() as u32),
    };
    text.split(',').fold(seed, |acc, field| match field.trim().parse::<i16>() {
        Ok(number) => mix(acc, number as u32),
        Err(_) => mix(acc, field.len() as u32 + u32::from(field.starts_with("-"))),
    })
}

/// A small block hash with a byte buffer, fed through the `Hasher` and derived `Hash` traits.
pub fn small_block_hash(input: &[u32], seed: u32) -> u32 {
    use core::hash::{Hash, Hasher};
    struct Sponge {
        lanes: [u64; 2],
        pending: [u8; 8],
        used: usize,
    }
    impl Hasher for Sponge {
        fn write(&mut self, bytes: &[u8]) {
            for &byte in bytes {
                self.pending[self.used] = byte;
                self.used = (self.used + 1) % 8;
                if self.used == 0 {
                    let [a, b] = self.lanes;
                    let a =
                        (a ^ u64::from_le_bytes(self.pending)).wrapping_mul(0x2545_f491_4f6c_dd1d);
                    self.lanes = [b.wrapping_add(a).rotate_left(23), a ^ (b >> 29)];
                }
            }
        }
        fn finish(&self) -> u64 {
            self.lanes[0] ^ self.lanes[1] ^ u64::from_le_bytes(self.pending)
        }
    }
    #[derive(Hash)]
    struct Key(u8, u32, i16, u64);
    let mut sponge =
        Sponge { lanes: [seed.into(), 0x1357_9bdf_0246_8ace], pending: [0; 8], used: 0 };
    for k in 0..1 + seed % 6 {
        let w = word(input, seed, k);
        Key(k as u8, w, (w >> 7) as i16, word64(input, seed, k)).hash(&mut sponge);
    }
    mix64(0, sponge.finish())
}
