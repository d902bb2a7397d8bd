//! Statics whose contents are more than numbers.

use crate::digest::*;
use core::hint::black_box;
use core::mem::MaybeUninit;

static WORDS: [u32; 6] = [3, 1, 4, 1, 5, 9];

/// References and function pointers at odd offsets.
pub fn packed_static_with_references(input: &[u32], seed: u32) -> u32 {
    #[derive(Clone, Copy)]
    #[repr(C, packed)]
    struct Entry(u8, &'static [u32], u16, fn(u32) -> u32, Option<&'static u32>);
    static ENTRIES: [Entry; 3] = [
        Entry(1, WORDS.split_at(2).1, 500, u32::reverse_bits, None),
        Entry(2, &[], 600, |x| x / 3, Some(&WORDS[5])),
        Entry(3, &WORDS, 700, u32::isqrt, Some(&77)),
    ];
    let Entry(tag, words, number, function, extra) = ENTRIES[seed as usize % 3];
    let acc = mix_words(function(word(input, seed, 0)), words);
    mix_words(acc, &[tag.into(), number.into(), extra.copied().unwrap_or(0)])
}

/// An interpreter whose operations are found in a static, and look themselves up there again.
pub fn static_table_of_recursive_operations(input: &[u32], seed: u32) -> u32 {
    trait Operation: Sync {
        fn apply(&self, code: u32, value: u32) -> u32;
    }
    impl Operation for u16 {
        fn apply(&self, code: u32, value: u32) -> u32 {
            mix(run(code, value), (*self).into())
        }
    }
    impl Operation for &str {
        fn apply(&self, code: u32, value: u32) -> u32 {
            mix_bytes(run(code, !value), self.as_bytes())
        }
    }
    static OPERATIONS: [&dyn Operation; 4] = [&7u16, &"left", &900u16, &""];
    fn run(code: u32, value: u32) -> u32 {
        if code == 0 { value } else { OPERATIONS[code as usize % 4].apply(code / 4, value) }
    }
    run(word(input, seed, 0) >> 20, seed)
}

/// Statics that are empty, partly unset, named for the linker, or point past another's end.
pub fn unusual_statics(input: &[u32], seed: u32) -> u32 {
    struct End(*const u32);
    // SAFETY: what it points to never changes.
    unsafe impl Sync for End {}
    static END: End = End(WORDS.as_ptr_range().end);
    static EMPTY: [u64; 0] = [];
    static PARTLY: [MaybeUninit<(u8, f64)>; 2] =
        [MaybeUninit::new((4, -0.5)), MaybeUninit::uninit()];
    #[used]
    #[unsafe(export_name = "cases.größe")]
    #[unsafe(link_section = ".rodata.cases")]
    static NAMED: [u16; 2] = [11, 13];
    // SAFETY: both are inside their arrays, and set.
    let (last, (small, float)) = unsafe {
        (*black_box(&END).0.sub(1 + seed as usize % 6), black_box(&PARTLY)[0].assume_init())
    };
    let acc = black_box(&EMPTY[..]).iter().fold(word(input, seed, 0), |acc, &x| mix64(acc, x));
    mix64(mix_words(acc, &[last, small.into(), NAMED[seed as usize % 2].into()]), float.to_bits())
}
