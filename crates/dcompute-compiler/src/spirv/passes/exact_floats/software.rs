//! Correctly rounded `f32` operations in integers, without branches or `f64`.
//!
//! The driver's own division or square root gives a result that may be a few units off. The remainder of
//! that estimate is small, so wrapping 32-bit arithmetic finds it exactly, and it tells the correction.

use crate::ir::{Builder, FloatTest, Op, Test, Value};

const SIGN: u64 = 1 << 31;
const INFINITY: u64 = 0xff << 23;
const ONE: u64 = 127 << 23;

/// An `f32`, whose magnitude is `mantissa * 2^(exponent - 150)`.
struct Parts {
    bits: Value,
    magnitude: Value,
    /// Its leading bit is bit 23, even for a subnormal number. It means nothing for zero.
    mantissa: Value,
    exponent: Value,
}

fn leading_zeros(b: &Builder, value: Value) -> Value {
    let name = format!("llvm.ctlz.{}", value.ty());
    b.resize(b.call_named(&name, value.ty(), &[value, b.int(1).zero()]), 32)
}

impl Parts {
    fn of(b: &Builder, float: Value) -> Self {
        let bits = b.bits_of(float);
        let magnitude = b.and(bits, SIGN - 1);
        let shift = b.llvm_intrinsic("usub.sat", leading_zeros(b, magnitude), 8);
        let normal = b.shl(magnitude, shift);
        let (mantissa, exponent) =
            (b.or(b.and(normal, 0x7f_ffff), 1 << 23), b.sub(b.lshr(normal, 23), shift));
        Self { bits, magnitude, mantissa, exponent }
    }

    /// Whether it is finite, and not zero.
    fn is_ordinary(&self, b: &Builder) -> Value {
        b.compare(Test::Ult, b.sub(self.magnitude, 1), INFINITY - 1)
    }

    /// 1 with its sign if it is ordinary, and otherwise `special` with its sign.
    fn stand_in(&self, b: &Builder, special: Value) -> Value {
        let magnitude = b.select(self.is_ordinary(b), b.i32(ONE), special);
        b.reinterpret(b.or(magnitude, b.and(self.bits, SIGN)), b.f32_type())
    }
}

/// Shifts right, and sets the lowest bit if any bit is lost.
fn shift_sticky(b: &Builder, value: Value, amount: Value) -> Value {
    let bits = value.ty().bits();
    let amount = b.resize(b.llvm_intrinsic("umin", amount, u64::from(bits - 1)), bits);
    let kept = b.lshr(value, amount);
    b.or(kept, b.resize(b.compare(Test::Ne, b.shl(kept, amount), value), bits))
}

/// The nearest float. `mantissa` has 24 bits, then a half, and then a bit that is set if any is left over.
fn round(b: &Builder, sign: Value, exponent: Value, mantissa: Value) -> Value {
    let stored = b.llvm_intrinsic("smax", exponent, 1);
    let mantissa = shift_sticky(b, mantissa, b.sub(stored, exponent));
    // Ties go to the even neighbour. A carry out of the mantissa raises the exponent.
    let rounded = b.lshr(b.add(b.add(mantissa, 1), b.field(b.and(mantissa, 4), 2, 32)), 2);
    let magnitude = b.add(b.shl(b.sub(stored, 1), 23), rounded);
    let magnitude = b.select(b.compare(Test::Sge, exponent, 255), b.i32(INFINITY), magnitude);
    b.reinterpret(b.or(magnitude, b.and(sign, SIGN)), b.f32_type())
}

fn to_float(b: &Builder, integer: Value) -> Value {
    b.cast(Op::SiToFp, integer, b.f32_type())
}

/// The quotient of two integers as a float. `divisor` must be positive.
fn estimate_quotient(b: &Builder, dividend: Value, divisor: Value) -> Value {
    b.binary(Op::FMul, to_float(b, dividend), super::estimate_inverse(b, to_float(b, divisor)))
}

fn scaled_to_integer(b: &Builder, float: Value, factor: f64) -> Value {
    b.cast(Op::FpToSi, b.binary(Op::FMul, float, float.ty().float(factor)), b.int(32))
}

/// An integer that is `rest / unit` rounded down, or 1 less. The quotient must lie from -64 to 64.
fn correction(b: &Builder, rest: Value, unit: Value) -> Value {
    let quotient = estimate_quotient(b, rest, unit);
    let positive = b.binary(Op::FAdd, quotient, b.f32_type().float(63.5));
    b.sub(b.cast(Op::FpToSi, positive, b.int(32)), 64)
}

/// Appends to `estimate` the bit that tells whether anything is left over. `rest` is its remainder, and
/// `unit` what 1 more would take off that.
fn finish(b: &Builder, estimate: Value, rest: Value, unit: Value) -> Value {
    let is_short = b.compare(Test::Sge, rest, unit);
    let is_inexact = b.compare(Test::Ne, rest, b.select(is_short, unit, b.i32(0)));
    b.or(b.shl(b.add(estimate, b.resize(is_short, 32)), 1), b.resize(is_inexact, 32))
}

pub fn divide(b: &Builder, dividend: Value, divisor: Value) -> Value {
    let [x, y] = [dividend, divisor].map(|it| Parts::of(b, it));
    let is_less = b.resize(b.compare(Test::Ult, x.mantissa, y.mantissa), 32);
    let top = b.shl(x.mantissa, is_less);
    let rough = estimate_quotient(b, top, y.mantissa);
    let rest = |quotient| b.sub(b.shl(top, 24), b.mul(quotient, y.mantissa));
    let rough = scaled_to_integer(b, rough, f64::from(1 << 24));
    let quotient = b.add(rough, correction(b, rest(rough), y.mantissa));
    let exponent = b.sub(b.add(b.sub(x.exponent, y.exponent), 127), is_less);
    let ordinary =
        round(b, b.xor(x.bits, y.bits), exponent, finish(b, quotient, rest(quotient), y.mantissa));
    // Zero and infinity are each other's reciprocals.
    let is_nan = b.compare(Test::Ugt, y.magnitude, INFINITY);
    let inverse = b.select(is_nan, y.magnitude, b.xor(y.magnitude, INFINITY));
    let special = b.binary(Op::FMul, x.stand_in(b, x.magnitude), y.stand_in(b, inverse));
    b.select(b.and(x.is_ordinary(b), y.is_ordinary(b)), ordinary, special)
}

pub fn square_root(b: &Builder, radicand: Value) -> Value {
    let x = Parts::of(b, radicand);
    // The root of `square * 2^25` has 25 bits, and the power of two that is left over is even.
    let square = b.shl(x.mantissa, b.xor(b.and(x.exponent, 1), 1));
    let rough = b.call_named("llvm.sqrt.f32", b.f32_type(), &[to_float(b, square)]);
    rough.allow_approximation();
    let rest = |root| b.sub(b.shl(square, 25), b.mul(root, root));
    let rough = scaled_to_integer(b, rough, f64::from(1 << 25).sqrt());
    let root = b.add(rough, correction(b, rest(rough), b.shl(rough, 1)));
    let mantissa = finish(b, root, rest(root), b.add(b.shl(root, 1), 1));
    let ordinary = round(b, b.i32(0), b.ashr(b.add(x.exponent, 127), 1), mantissa);
    let special =
        b.select(b.compare(Test::Ugt, x.bits, SIGN), b.f32_type().float(f64::NAN), radicand);
    b.select(b.compare(Test::Ult, b.sub(x.bits, 1), INFINITY - 1), ordinary, special)
}

pub fn multiply_add(b: &Builder, inputs @ [_, _, addend]: [Value; 3]) -> Value {
    let [x, y, z] = inputs.map(|it| Parts::of(b, it));
    let is_zero = b.compare(Test::Eq, z.magnitude, 0);
    // Each term is a number below 2^62, in units of 2^(exponent - 188).
    let product = b.shl(b.mul(b.resize(x.mantissa, 64), b.resize(y.mantissa, 64)), 14);
    let product_exponent = b.sub(b.add(x.exponent, y.exponent), 126);
    let other = b.select(is_zero, b.i64(0), b.shl(b.resize(z.mantissa, 64), 38));
    let other_exponent = b.select(is_zero, product_exponent, z.exponent);
    let exponent = b.llvm_intrinsic("smax", product_exponent, other_exponent);
    let [product, other] = [(product, product_exponent), (other, other_exponent)]
        .map(|(term, own)| shift_sticky(b, term, b.sub(exponent, own)));

    let sign = b.xor(x.bits, y.bits);
    let (subtracts, is_less) =
        (b.compare(Test::Slt, b.xor(sign, z.bits), 0), b.compare(Test::Ult, product, other));
    let difference = b.select(is_less, b.sub(other, product), b.sub(product, other));
    let sum = b.select(subtracts, difference, b.add(product, other));
    let zeros = leading_zeros(b, b.or(sum, 1));
    let mantissa = b.resize(shift_sticky(b, b.shl(sum, b.resize(zeros, 64)), b.i32(38)), 32);
    let rounded =
        round(b, b.select(is_less, z.bits, sign), b.sub(b.add(exponent, 2), zeros), mantissa);
    let ordinary = b.select(b.compare(Test::Eq, sum, 0), b.f32_type().float(0.0), rounded);

    // With a factor that is zero or not finite, or an addend that is not finite, nothing is rounded.
    let exact = b.binary(Op::FMul, x.stand_in(b, x.magnitude), y.stand_in(b, y.magnitude));
    let keeps_addend =
        b.and(b.compare_floats(FloatTest::Oeq, exact, exact.ty().float(0.0)), b.not(is_zero));
    let special = b.select(keeps_addend, addend, b.binary(Op::FAdd, exact, addend));
    let is_finite = b.compare(Test::Ult, z.magnitude, INFINITY);
    b.select(b.and(b.and(x.is_ordinary(b), y.is_ordinary(b)), is_finite), ordinary, special)
}
