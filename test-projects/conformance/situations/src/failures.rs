//! Panics. The tests find each one's line by the comment on it.

use dcompute::prelude::*;

pub const SOURCE: &str = include_str!("failures.rs");

#[kernel]
pub fn unwrap_none(culprit: usize, #[item] out: &mut u32) {
    *out = 1;
    *out += (global_id().x != culprit).then_some(1).unwrap(); // unwrap
}

#[kernel(block = 64)]
pub fn store_past_the_end(length: usize, out: Global<u32>) {
    out.slice(..length).store(global_id().x, 7); // store
}

#[kernel(block = 128)]
pub fn panic_before_a_barrier(culprit: usize, out: Global<u32>) {
    for round in 0..3 {
        barrier();
        assert!(global_id().x != culprit || round < 1, "gave up in round {round}"); // barrier
        out.update(global_id().x, |rounds| rounds + 1);
    }
}

#[track_caller]
fn positive(value: i64) -> i64 {
    if value <= 0 {
        panic!("{value} is not positive");
    }
    value
}

#[kernel(block = 1)]
pub fn messages(which: u32, number: i32, data: &[u8], #[item] out: &mut i64) {
    let name = if number < 0 { "left" } else { "right" };
    *out = match which {
        0 => data[number.unsigned_abs() as usize..].len() as i64, // message 0
        1 => (100 / (number + 9)).into(),                         // message 1
        2 => number.checked_isqrt().expect("a root").into(),      // message 2
        3 => positive(number.into()),                             // message 3
        4 => panic!("{name} {:?} {} {}", 'é', number as f32 / 2.0, number < 0), // message 4
        5 => unreachable!(),                                      // message 5
        _ => {
            assert_eq!(number, data.len() as i32, "at {which}"); // message 6
            0
        }
    };
}

#[kernel(block = 32)]
pub fn recurse(#[item] depth: &mut u32) {
    fn descend(depth: u32) -> u32 {
        if depth == 0 { 0 } else { descend(depth - 1).rotate_left(3) ^ depth } // recursion
    }
    *depth = descend(*depth);
}
