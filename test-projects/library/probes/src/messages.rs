//! What only a debug build has: overflow checks, debug assertions and whole messages.

use core::hint::black_box;

#[derive(Debug, PartialEq)]
struct Point {
    x: i32,
    y: Option<u8>,
}

#[dcompute::test]
#[should_panic(expected = "left: Point { x: -1, y: Some(2) }\n right: Point { x: 3, y: None }")]
fn a_failed_comparison_shows_both_sides() {
    assert_eq!(black_box(Point { x: -1, y: Some(2) }), Point { x: 3, y: None });
}

#[dcompute::test]
#[should_panic(expected = "0x00ff|  7|1 2 3 4 5")]
fn a_message_keeps_its_options_and_all_its_values() {
    let [a, b, c, d, e] = black_box([1, 2, 3, 4, 5]);
    panic!("{:#06x}|{:3}|{a} {b} {c} {d} {e}", black_box(255), black_box(7));
}

#[dcompute::test]
#[should_panic(expected = "attempt to multiply with overflow")]
fn overflow_is_checked() {
    black_box(black_box(1i64 << 40) * (1 << 23));
}

#[dcompute::test]
#[should_panic(expected = "odd: 3")]
fn debug_assertions_hold() {
    let number = black_box(3);
    debug_assert!(number % 2 == 0, "odd: {number}");
}
