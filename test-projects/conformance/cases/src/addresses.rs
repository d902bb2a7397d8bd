//! Pointers that are treated as numbers.

use crate::digest::*;
use core::hint::black_box;
use core::sync::atomic::{AtomicPtr, Ordering::*};
use core::{mem, ptr};

static CONSTANTS: [u32; 4] = [5, 6, 7, 8];

/// A flag in the low bit of a pointer into any memory.
pub fn tagged_pointers(input: &[u32], seed: u32) -> u32 {
    let local: [u32; 4] = words(input, seed);
    let targets = [&local[seed as usize % 4], &input[seed as usize % 64], &CONSTANTS[2]];
    let tagged = targets.map(|to| ptr::from_ref(to).map_addr(|at| at | (*to & 1) as usize));
    black_box(tagged).into_iter().fold(seed, |acc, pointer| {
        // SAFETY: without its flag it is the reference that it was made from.
        mix(acc ^ (pointer.addr() as u32 & 3), unsafe { *pointer.map_addr(|at| at & !1) })
    })
}

/// Each node holds the exclusive or of its neighbours' addresses.
pub fn xor_linked_list(input: &[u32], seed: u32) -> u32 {
    let mut nodes = words::<5>(input, seed).map(|value| (value, 0usize));
    let first = nodes.as_mut_ptr();
    let address = |step: usize| match step {
        1..=5 => first.wrapping_add((step + seed as usize) % 5).expose_provenance(),
        _ => 0,
    };
    let node = ptr::with_exposed_provenance_mut::<(u32, usize)>;
    // SAFETY: every address but zero is that of a node.
    unsafe {
        (1..=5).for_each(|step| (*node(address(step))).1 = address(step - 1) ^ address(step + 1));
        let (mut previous, mut here, mut acc) = (0, black_box(address(1)), seed);
        while here != 0 {
            acc = mix(acc, (*node(here)).0);
            (previous, here) = (here, previous ^ (*node(here)).1);
        }
        acc
    }
}

/// Locals, frames of recursive calls, and statics lie where their types demand.
pub fn large_alignments(input: &[u32], seed: u32) -> u32 {
    #[repr(align(128))]
    struct Line(u32);
    #[repr(align(4096))]
    struct Page(u32);
    static PAGES: [Page; 2] = [Page(1), Page(2)];
    fn offset<T>(value: &T) -> u32 {
        (black_box(ptr::from_ref(value).addr()) % align_of::<T>()) as u32
    }
    fn descend(depth: u32, above: &Line) -> u32 {
        let (odd, line) = (black_box([depth as u8; 3]), Line(mix(above.0, offset(above))));
        if depth == 0 { line.0 } else { mix(descend(depth - 1, &line), black_box(&odd)[1].into()) }
    }
    let (local, page) = (Page(word(input, seed, 0)), &PAGES[seed as usize % 2]);
    mix_words(descend(seed % 5, &Line(local.0)), &[offset(&local), offset(page), page.0])
}

/// The order of pointers, their distance, and whether they lie in a slice.
pub fn pointer_comparisons(input: &[u32], seed: u32) -> u32 {
    let local: [u32; 8] = words(input, seed);
    let slices = black_box([&local[..], input, &CONSTANTS]);
    let home = slices[seed as usize % 3];
    let element = ptr::from_ref(&home[word(input, seed, 1) as usize % 4]);
    let found = slices.iter().position(|slice| slice.as_ptr_range().contains(&element));
    // SAFETY: both point into `home`.
    let distance = unsafe { black_box(element).offset_from(home.as_ptr()) };
    mix_words(seed, &[found.unwrap() as u32, distance as u32, ptr::eq(element, &local[0]).into()])
}

/// Pointers to code and data that pass through integers, bytes and an atomic.
pub fn pointers_in_disguise(input: &[u32], seed: u32) -> u32 {
    let functions: [fn(u32) -> u32; 3] = [u32::swap_bytes, u32::count_ones, |x| !x];
    let bytes = black_box((functions[seed as usize % 3] as usize).to_be_bytes());
    let code = ptr::with_exposed_provenance::<()>(usize::from_be_bytes(bytes));
    let [mut first, mut second] = words(input, seed);
    let slot = AtomicPtr::new(&raw mut first);
    let old = black_box(&slot).swap(&raw mut second, AcqRel);
    // SAFETY: each is what it was made from.
    unsafe {
        let function: fn(u32) -> u32 = mem::transmute(code);
        *slot.load(Acquire) ^= function(*old);
    }
    mix(first, second)
}

/// Steps from the middle of a slice, by narrow sums that wrap to negative numbers.
pub fn offsets_that_wrap(input: &[u32], seed: u32) -> u32 {
    let middle = input[..64].as_ptr().cast::<u8>().wrapping_add(128);
    let [small, medium] = words(input, seed);
    let (byte, half) = (small as i8, black_box((medium % 100) as i16 ^ i16::MAX));
    // SAFETY: both sums lie from -128 to 127, and so lead to one of the 256 bytes.
    let found = unsafe {
        [
            *middle.offset(byte.wrapping_add(100).into()),
            *middle.offset(half.wrapping_add(i16::MAX).into()),
        ]
    };
    mix_words(seed, &found.map(u32::from))
}
