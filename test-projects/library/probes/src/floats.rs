//! Evaluates the float functions, for the host to measure.

use dcompute::prelude::*;

/// Defines a kernel that applies the function at an index, and a list of their names.
macro_rules! family {
    ($kernel:ident, $NAMES:ident, ($($options:tt)*), $($name:ident($($argument:tt)*))*) => {
        pub const $NAMES: &[&str] = &[$(stringify!($name)),*];

        #[kernel($($options)*)]
        pub fn $kernel<F: Float>(mut function: usize, #[item] inputs: &[F; 3], #[item] out: &mut F) {
            $(
                if function == 0 {
                    *out = math::$name(inputs[0], $(family!(@argument inputs $argument)),*);
                }
                function = function.wrapping_sub(1);
            )*
            assert!(function > $NAMES.len(), "no such function");
        }
    };
    (@argument $inputs:ident y) => { $inputs[1] };
    (@argument $inputs:ident z) => { $inputs[2] };
    (@argument $inputs:ident $constant:literal) => { core::hint::black_box(-$constant) };
}

family! {
    exact, EXACT, (instances(f32, f64)),
    sqrt() floor() ceil() round() round_ties_even() trunc() fract() mul_add(y z) rem_euclid(y) div_euclid(y)
}
family! {
    powers, POWERS, (instances(f32, f64)),
    rsqrt() cbrt() hypot(y) exp() exp2() exp_m1() ln() ln_1p() log2() log10() log(y) powf(y) powi(5)
}
family! {
    angles, ANGLES, (instances(f32, f64)),
    sin() cos() tan() asin() acos() atan() atan2(y)
}
family! {
    hyperbolic, HYPERBOLIC, (instances(f32, f64)),
    sinh() cosh() tanh() asinh() acosh() atanh()
}
family! {
    special, SPECIAL, (instances(f32, f64)),
    erf() erfc() tgamma() lgamma()
}
family! {
    fast, FAST, (instances(f32), float = "fast"),
    sqrt() exp() exp2() ln() log2() log10() powf(y) sin() cos() tan() tanh() erf()
}
family! {
    contracted, CONTRACTED, (instances(f32), float = "contract"),
    rsqrt() exp() exp2() ln() powf(y) sin() tanh() erf()
}

#[kernel]
pub fn roundings(#[item] inputs: &[f32; 3], #[item] out: &mut [f32; 3]) {
    *out = [inputs[0] / inputs[1], inputs[0].sqrt(), inputs[0].mul_add(inputs[1], inputs[2])];
}

/// On the CPU, these would be the methods of `std` if anything here linked that.
#[dcompute::test]
fn methods_are_the_librarys_own() {
    let x = core::hint::black_box(1.000_001f32);
    assert!(x.acosh() == math::acosh(x) && (1.0 / x).atanh() == math::atanh(1.0 / x));
    assert!((x.acosh() / 1.381_067_9e-3 - 1.0).abs() < 3e-7);
}

#[dcompute::test(float = "contract")]
fn a_contracted_exp_has_the_right_extremes() {
    let exp = |x: f32| core::hint::black_box(x).exp();
    assert!(exp(0.0) == 1.0 && exp(f32::NAN).is_nan());
    assert!(exp(f32::NEG_INFINITY) == 0.0 && exp(-1e30) == 0.0 && exp(-110.0) == 0.0);
    assert!(exp(f32::INFINITY).is_infinite() && exp(1e30).is_infinite() && exp(88.8).is_infinite());
    assert!((exp(88.7) / 3.325_977e38 - 1.0).abs() < 1e-5);
}

#[dcompute::test(float = "fast")]
fn a_fast_power_keeps_signs_and_zeros() {
    let power = |x: f32, y: f32| core::hint::black_box(x).powf(core::hint::black_box(y));
    assert!((power(-2.0, 3.0) + 8.0).abs() < 1e-4 && (power(-2.0, 2.0) - 4.0).abs() < 1e-4);
    assert!(power(0.0, 0.0) == 1.0 && power(0.0, 2.0) == 0.0 && power(-2.0, 0.5).is_nan());
    let (sine, cosine) = math::sin_cos(core::hint::black_box(0.5f32));
    assert!((sine / cosine - 0.546_302_5).abs() < 1e-3);
}

#[dcompute::test(float = "fast")]
fn a_fast_quotient_is_within_two_ulp_and_keeps_zeros_and_infinities() {
    let divide = |x: f32, y: f32| core::hint::black_box(x) / core::hint::black_box(y);
    for step in 1..2000 {
        let (x, y) = (1e-3 * (step * 7919 % 2003) as f32, -0.37 * (step * step) as f32);
        let exact = (f64::from(x) / f64::from(y)) as f32;
        assert!(divide(x, y).to_bits().abs_diff(exact.to_bits()) <= 2, "{x} / {y}");
    }
    assert!(divide(3.0, 0.0) == f32::INFINITY && divide(3.0, -0.0) == f32::NEG_INFINITY);
    assert_eq!(divide(3.0, f32::NEG_INFINITY).to_bits(), (-0f32).to_bits());
    assert!(divide(0.0, 0.0).is_nan() && divide(1.0, f32::NAN).is_nan() && divide(3.0, 2.0) == 1.5);
}
