//! Slices, iterators, pointers and constants.

use crate::digest::*;
use core::mem;

/// `copy_from_slice` and `fill` with lengths known only at run time, including zero.
pub fn dynamic_copy_and_fill(input: &[u32], seed: u32) -> u32 {
    let mut wide = [0u32; 32];
    let mut narrow = [0xabu8; 37];
    for k in 0..4 {
        let w = word(input, seed, k) as usize;
        let (len, to, from) = (w % 17, (w >> 8) % 16, (w >> 16) % 48);
        wide[to..to + len].copy_from_slice(&input[from..from + len]);
        wide[from / 2..][..len / 2].fill(0);
        narrow[to..to + len].fill(from as u8);
    }
    mix_bytes(mix_words(seed, &wide), &narrow)
}

/// `mem::swap`, `mem::replace`, `mem::take` and `Option::take` on aggregates.
pub fn swap_replace_take(input: &[u32], seed: u32) -> u32 {
    #[derive(Default)]
    struct Bag {
        items: [u32; 9],
        label: Option<u16>,
    }
    let mut front = Bag { items: words(input, seed), label: Some(seed as u16) };
    let mut back = Bag::default();
    let mut acc = 0;
    for k in 0..10 {
        let w = word(input, seed, 16 + k);
        let i = (w >> 8) as usize % 9;
        match w % 5 {
            0 | 1 => mem::swap(&mut front, &mut back),
            2 => mem::swap(&mut front.items[i], &mut back.items[8 - i]),
            3 => acc ^= mem::replace(&mut front.items[i], w),
            _ => back.label = front.label.take().or(Some(w as u16)),
        }
    }
    let taken = mem::take(&mut back);
    [front, taken, back]
        .iter()
        .fold(acc, |acc, bag| mix_words(mix(acc, bag.label.map_or(1, u32::from)), &bag.items))
}

/// Slice `rotate_left`, `reverse` and overlapping `copy_within` on a local array.
pub fn rotate_reverse_copy_within(input: &[u32], seed: u32) -> u32 {
    let mut data: [u32; 20] = words(input, seed);
    for k in 0..3 {
        let w = word(input, seed, 30 + k) as usize;
        data.rotate_left(w % 21);
        data[(w >> 5) % 10..].reverse();
        let from = (w >> 10) % 12;
        data.copy_within(from..from + (w >> 15) % 9, (w >> 20) % 12);
    }
    mix_words(0, &data)
}

/// Slice iterators: `zip`, `windows`, `chunks_exact` with its remainder, and `enumerate`.
pub fn zip_windows_chunks(input: &[u32], seed: u32) -> u32 {
    let tail = &input[seed as usize % 23..];
    let dot = tail.iter().zip(input).fold(seed, |acc, (a, b)| acc.wrapping_add(a.wrapping_mul(*b)));
    let peaks = tail.windows(3).filter(|w| w[0] < w[1] && w[1] > w[2]).count();
    let chunks = tail.chunks_exact(2 + seed as usize % 5);
    let rest = mix_words(dot, chunks.remainder());
    chunks.enumerate().fold(rest ^ peaks as u32, |acc, (i, c)| mix(acc, c[i % c.len()]))
}

/// Ranges and slices with `step_by` and `rev`, inclusive ranges, and arrays iterated by value.
pub fn step_by_rev_by_value(input: &[u32], seed: u32) -> u32 {
    let stride = 1 + word(input, seed, 0) as usize % 7;
    let mut acc = seed;
    for i in (seed as usize % 9..64).step_by(stride).rev() {
        acc = mix(acc, input[i]);
    }
    let some = &input[..word(input, seed, 1) as usize % 64];
    acc = some.iter().skip(stride).step_by(3).fold(acc, |acc, &w| mix(acc, w));
    for byte in (seed as u8 | 0xe0)..=u8::MAX {
        acc = mix(acc, byte.into());
    }
    for w in words::<6>(input, seed).into_iter().rev().skip(stride / 2) {
        acc = mix(acc, w);
    }
    acc
}

/// Stateful iterator adapters: `flat_map`, `scan` and `peekable` with `next_if`.
pub fn flat_map_scan_peekable(input: &[u32], seed: u32) -> u32 {
    let mut levels = input[seed as usize % 40..][..12]
        .iter()
        .flat_map(|&w| (0..(w ^ seed) % 4).map(move |i| (w >> (8 * i)) & 3))
        .scan(0, |total, step| {
            *total += step;
            (*total < 30).then_some(*total / 4)
        })
        .peekable();
    let mut acc = seed;
    while let Some(level) = levels.next() {
        let mut run = 1;
        while levels.next_if(|&next| next == level).is_some() {
            run += 1;
        }
        acc = mix(acc, level * 100 + run);
    }
    acc
}

/// `sort_unstable` on a short local array, then `binary_search` and `partition_point`.
pub fn sort_then_binary_search(input: &[u32], seed: u32) -> u32 {
    // The low bits make the keys distinct, so a successful search has one possible answer.
    let mut keys: [u32; 12] = core::array::from_fn(|i| word(input, seed, i as u32) << 4 | i as u32);
    let present = keys[seed as usize % 12];
    keys.sort_unstable();
    let mut acc = mix_words(0, &keys);
    for probe in [present, word(input, seed, 40)] {
        acc = match keys.binary_search(&probe) {
            Ok(at) => mix(acc, at as u32),
            Err(at) => mix(acc, 100 + at as u32),
        };
    }
    mix(acc, keys.partition_point(|&k| k < 1 << 31) as u32)
}

/// An array of slices, slice literals, sub-slicing and slice patterns.
pub fn slices_of_slices(input: &[u32], seed: u32) -> u32 {
    #[inline(never)]
    fn summarise(rows: &[&[u32]]) -> u32 {
        rows.iter().fold(0, |acc, row| match row {
            [] => mix(acc, 1),
            [only] => mix(acc, *only),
            [first, middle @ .., last] => mix_words(acc ^ first.wrapping_sub(*last), middle),
        })
    }
    let w = word(input, seed, 0) as usize;
    let (head, tail) = input.split_at(w % 6);
    let mut rows: [&[u32]; 5] = [head, &tail[..(w >> 4) % 5], &[], &[8, 13, 21], &tail[50..]];
    rows.swap((w >> 8) % 5, (w >> 12) % 5);
    summarise(&rows[seed as usize % 3..])
}

/// One pointer that selects between a local array, the input and a constant table.
pub fn pointer_selects_memory(input: &[u32], seed: u32) -> u32 {
    const PRIMES: [u32; 8] = [101, 103, 107, 109, 113, 127, 131, 137];
    let mut local: [u32; 8] = words(input, seed);
    let mut acc = seed;
    for k in 0..10 {
        let w = word(input, seed, 8 + k);
        let source: &[u32] = match w % 3 {
            0 => &local,
            1 => &input[(w >> 4) as usize % 50..],
            _ => &PRIMES,
        };
        acc = mix_words(acc, &source[..1 + (w >> 12) as usize % 8]);
        local[(w >> 20) as usize % 8] = acc;
    }
    acc
}

/// Linked nodes on the stack that refer to each other and to input elements.
pub fn stack_linked_nodes(input: &[u32], seed: u32) -> u32 {
    struct Node<'a> {
        value: &'a u32,
        next: Option<&'a Node<'a>>,
    }
    fn link<'a>(value: &'a u32, next: &'a Node<'a>) -> Node<'a> {
        let next = Some(next);
        Node { value, next }
    }
    let w = word(input, seed, 0);
    let last = Node { value: &w, next: None };
    let a = link(&input[w as usize % 64], &last);
    let b = link(&seed, if w & 64 == 0 { &a } else { &last });
    let c = link(&input[(w >> 8) as usize % 64], [&a, &b][(w >> 7) as usize % 2]);
    let d = link(&input[1], [&a, &b, &c][(w >> 16) as usize % 3]);
    let mut cursor = Some(&d);
    let mut acc = 0;
    while let Some(node) = cursor {
        acc = mix(acc, *node.value);
        cursor = node.next;
    }
    acc
}

/// Constant tables of padded structs and of nested arrays, indexed at run time.
pub fn const_tables(input: &[u32], seed: u32) -> u32 {
    #[derive(Clone, Copy)]
    struct Unit(i8, u64, u16);
    const UNITS: [Unit; 4] = [
        Unit(-3, 1_000_000_000_007, 60),
        Unit(12, 0xfeed_0000_0000_beef, 3_600),
        Unit(-128, 1, 65_535),
        Unit(127, 1 << 40, 24),
    ];
    const STENCIL: [[i16; 3]; 3] = [[-1, 2, -300], [4, -5, 6], [700, -8, 9]];
    #[inline(never)]
    fn absorb(acc: u32, unit: Unit) -> u32 {
        mix64(mix(acc ^ unit.0 as u32, unit.2.into()), unit.1)
    }
    (0..6).fold(absorb(seed, UNITS[1]), |acc, k| {
        let w = word(input, seed, k) as usize;
        let weight = STENCIL[(w >> 4) % 3][(w >> 12) % 3];
        absorb(acc ^ weight as u32, UNITS[w % 4])
    })
}

/// Constants that hold references: to strings, to slices and into the middle of a static.
pub fn references_in_consts(input: &[u32], seed: u32) -> u32 {
    static SQUARES: [u16; 6] = [0, 1, 4, 9, 16, 25];
    struct Entry {
        name: &'static str,
        data: &'static [u16],
        favourite: Option<&'static u16>,
    }
    const ENTRIES: &[Entry] = &[
        Entry { name: "squares", data: &SQUARES, favourite: Some(&SQUARES[4]) },
        Entry { name: "", data: SQUARES.split_at(3).1, favourite: None },
        Entry { name: "loose", data: &[500, 60_000], favourite: Some(&31) },
    ];
    (0..5).fold(seed, |acc, k| {
        let w = word(input, seed, k) as usize;
        let entry = &ENTRIES[w % ENTRIES.len()];
        let item = entry.data[(w >> 8) % entry.data.len()];
        let total = item + entry.favourite.copied().unwrap_or(2);
        mix_bytes(mix(acc, total.into()), entry.name.as_bytes())
    })
}
