//! Tries the `f32` functions of one argument on runs of consecutive floats.

use dcompute::prelude::*;

/// How many arguments one thread tries.
pub const RUN: u32 = 4096;

/// Counts floats up from negative to positive, with one number for both zeros.
fn rank(x: f32) -> i64 {
    if x.is_sign_negative() { -i64::from(x.abs().to_bits()) } else { x.to_bits().into() }
}

/// How many floats lie from one to the other. A NaN is far from any number, as is a zero from the other zero.
fn distance(found: f32, expected: f32) -> u32 {
    match (found.is_nan(), expected.is_nan()) {
        (true, true) => 0,
        (false, false) if found != expected || found.to_bits() == expected.to_bits() => {
            rank(found).abs_diff(rank(expected)).min(u32::MAX.into()) as u32
        }
        _ => u32::MAX,
    }
}

macro_rules! functions {
    ($($name:ident)*) => {
        pub const NAMES: &[&str] = &[$(stringify!($name)),*];

        fn apply<F: Float>(mut function: usize, x: F) -> F {
            $(
                if function == 0 {
                    return math::$name(x);
                }
                function -= 1;
            )*
            panic!("the list has no function {function} places past its end")
        }
    };
}

functions! {
    sqrt floor ceil round round_ties_even trunc rsqrt cbrt exp exp2 exp_m1 ln ln_1p log2 log10
    sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfc tgamma lgamma
}

fn arguments() -> impl Iterator<Item = f32> {
    (0..RUN).map(|step| f32::from_bits(global_index() as u32 * RUN + step))
}

/// The greatest error in ULP against the `f64` function, and an argument that has it.
fn worst(function: usize) -> [u32; 2] {
    // Near its negative zeros, `lgamma` has only an absolute bound. CUDA leaves the same range out.
    let is_exempt = |x: &f32| function == NAMES.len() - 1 && (-10.001..-2.264).contains(x);
    let error =
        |x: f32| [distance(apply(function, x), apply(function, f64::from(x)) as f32), x.to_bits()];
    arguments()
        .filter(|x| !is_exempt(x))
        .map(error)
        .fold([0; 2], |a, b| if b[0] > a[0] { b } else { a })
}

#[kernel]
pub fn strict_errors(function: usize, #[item] out: &mut [u32; 2]) {
    *out = worst(function);
}

#[kernel(float = "contract")]
pub fn contracted_errors(function: usize, #[item] out: &mut [u32; 2]) {
    *out = worst(function);
}

/// A hash of the results' bits, in which all NaNs are alike.
#[kernel]
pub fn checksums(function: usize, #[item] out: &mut u32) {
    let bits = arguments()
        .map(|x| apply(function, x))
        .map(|it| if it.is_nan() { 1 } else { it.to_bits() });
    *out = bits.fold(0, |hash: u32, bits| (hash.rotate_left(5) ^ bits).wrapping_mul(0x9e37_79b1));
}
