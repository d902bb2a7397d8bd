//! `println!`.

use dcompute::{prelude::*, println};

fn print_values(number: i16, float: f64, text: &str) {
    println!();
    println!(
        "{{{number}}} {0:#06x} {float:+.3e} {small:?} {1:*^7}|{1:?}",
        number,
        text,
        small = float as f32
    );
    println!("{} {} {:5}|{}", u128::MAX / number.unsigned_abs() as u128, 'é', number < 0, 7);
    println!(
        "{} {:+.2?}",
        dcompute::f16::from_f32(float as f32),
        dcompute::bf16::from_f32(number.into())
    );
}

#[kernel(block = 1)]
pub fn print_primitives(number: i16, float: f64) {
    print_values(number, float, if number < 0 { "a\"b" } else { "" });
}

#[kernel(block = 1)]
pub fn print_formatted(number: u8) {
    println!("{:?} {number}", number.checked_sub(1));
}

#[kernel]
pub fn print_position(#[item] must_pass: &u8) {
    println!("thread {:06} reporting", global_id().x);
    assert!(*must_pass == 0);
}
