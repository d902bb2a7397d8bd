//! Short ways to a correctly rounded quotient or root, for a driver whose `Fma` rounds only once.
//!
//! Each refines the driver's estimate by one step of Newton's method. It then proves the result from its
//! exact remainder, so that nothing depends on how good the estimate was. The proof fails for zeros,
//! for numbers near the ends of the range, and very rarely for others.

use super::estimate_inverse;
use crate::intrinsic::Native;
use crate::ir::{Builder, FloatTest, Op, Test, Value};
use crate::spirv::calls::{FMA, MAGNITUDE};

/// A result, and whether it is proven.
pub type Attempt = (Value, Value);

pub fn multiply_add(b: &Builder, inputs: [Value; 3]) -> Value {
    b.call_pure(&format!("{FMA}{}", inputs[0].ty().bits()), inputs[0].ty(), &inputs)
}

fn magnitude(b: &Builder, value: Value) -> Value {
    b.call_pure(&format!("{MAGNITUDE}{}", value.ty().bits()), value.ty(), &[value])
}

pub fn is_not_subnormal(b: &Builder, single: Value) -> Value {
    // Without its sign and less 1, a zero becomes the greatest number.
    b.compare(Test::Ugt, b.sub(b.shl(b.bits_of(single), 1), 1), (1 << 24) - 2)
}

/// NVIDIA's `Fma` of `f32` flushes subnormal numbers, even where its other operations keep them.
pub fn multiply_add_unflushed(b: &Builder, inputs: [Value; 3]) -> Attempt {
    let result = multiply_add(b, inputs);
    let least = result.ty().float(f32::MIN_POSITIVE.into());
    let is_normal = b.compare_floats(FloatTest::Olt, least, magnitude(b, result));
    (
        result,
        inputs.into_iter().fold(is_normal, |all, input| b.and(all, is_not_subnormal(b, input))),
    )
}

/// `whole - one * other`
fn remainder(b: &Builder, whole: Value, one: Value, other: Value) -> Value {
    multiply_add(b, [b.negate_float(one), other, whole])
}

/// Whether `rest` is less than `share` of the product of `factor` with the gap below `result`.
fn is_small(b: &Builder, rest: Value, factor: Value, result: Value, share: f64) -> Value {
    let ty = result.ty();
    let (digits, least) =
        if ty.bits() == 32 { (23, 2f64.powi(-100)) } else { (52, 2f64.powi(-960)) };
    let exponent_mask = (1u64 << (ty.bits() - 1)) - (1 << digits);
    let power = b.reinterpret(b.and(b.sub(b.bits_of(result), 1), exponent_mask), ty);
    let limit = magnitude(b, b.binary(Op::FMul, factor, power));
    let rest = magnitude(b, b.binary(Op::FMul, rest, ty.float(2f64.powi(digits) / share)));
    // Below `least` the remainder could have underflowed. An infinite limit comes from a result of zero.
    let is_inside = [(ty.float(least), limit), (rest, limit), (limit, ty.float(f64::INFINITY))];
    let tests =
        is_inside.map(|(lesser, greater)| b.compare_floats(FloatTest::Olt, lesser, greater));
    b.and(b.and(tests[0], tests[1]), tests[2])
}

/// One step of Newton's method towards `1 / divisor`.
fn refine_inverse(b: &Builder, divisor: Value, inverse: Value) -> Value {
    multiply_add(b, [remainder(b, divisor.ty().float(1.0), divisor, inverse), inverse, inverse])
}

/// `1 / divisor`, to about 21 bits in `f32` and to nearly all in `f64`.
fn rough_inverse(b: &Builder, divisor: Value) -> Value {
    let (ty, bits) = (divisor.ty(), b.bits_of(divisor));
    if divisor.is_constant() {
        return b.binary(Op::FDiv, ty.float(1.0), divisor).allow_approximation();
    } else if ty.bits() == 32 {
        let inverse = b.bits_of(estimate_inverse(b, magnitude(b, divisor)));
        return b.reinterpret(b.or(inverse, b.and(bits, 1 << 31)), ty);
    }
    // The mantissa is inverted as an `f32`, and the exponent is negated.
    let top = b.resize(b.lshr(bits, 32), 32);
    let mantissa = b.or(b.shl(b.and(top, 0xf_ffff), 3), 1f32.to_bits() as u64);
    let inverse = b.cast(Op::FpExt, estimate_inverse(b, b.reinterpret(mantissa, b.f32_type())), ty);
    let power = b.shl(b.resize(b.sub(b.i32(2046 << 20), b.and(top, 0xfff0_0000)), 64), 32);
    let refine = |inverse| refine_inverse(b, divisor, inverse);
    refine(refine(b.binary(Op::FMul, inverse, b.reinterpret(power, ty))))
}

pub fn divide(b: &Builder, dividend: Value, divisor: Value) -> Attempt {
    let inverse = rough_inverse(b, divisor);
    let rough = b.binary(Op::FMul, dividend, inverse);
    let quotient = multiply_add(b, [remainder(b, dividend, divisor, rough), inverse, rough]);
    (quotient, is_small(b, remainder(b, dividend, divisor, quotient), divisor, quotient, 0.5))
}

pub fn is_zero(b: &Builder, value: Value) -> Value {
    b.compare(Test::Eq, b.shl(b.bits_of(value), 1), 0)
}

/// A zero over any number but a zero or a NaN is a zero, with the sign of the product.
pub fn divide_zero(b: &Builder, dividend: Value, divisor: Value) -> Attempt {
    let ty = divisor.ty();
    let sign = b.and(b.xor(b.bits_of(dividend), b.bits_of(divisor)), 1 << (ty.bits() - 1));
    let is_number = b.compare_floats(FloatTest::Olt, ty.float(0.0), magnitude(b, divisor));
    (b.reinterpret(sign, ty), b.and(is_zero(b, dividend), is_number))
}

/// A product with a zero is exact, so it makes no difference whether the sum is fused with it.
pub fn add_to_zero_product(b: &Builder, [one, other, addend]: [Value; 3]) -> Attempt {
    (
        b.binary(Op::FAdd, b.binary(Op::FMul, one, other), addend),
        b.or(is_zero(b, one), is_zero(b, other)),
    )
}

/// An `f32` quotient within 2 ULP, as `float = "fast"` allows.
pub fn divide_roughly(b: &Builder, dividend: Value, divisor: Value) -> Value {
    let (ty, rough) = (divisor.ty(), rough_inverse(b, divisor));
    if divisor.is_constant() {
        return b.binary(Op::FMul, dividend, rough);
    }
    // For an estimate of zero or infinity the error is not finite. Any small number then keeps the estimate.
    let error = remainder(b, ty.float(1.0), divisor, rough);
    let error = b.call_named("llvm.minnum.f32", ty, &[error, ty.float(0.5)]);
    let error = b.call_named("llvm.maxnum.f32", ty, &[error, ty.float(-0.5)]);
    b.binary(Op::FMul, dividend, multiply_add(b, [error, rough, rough]))
}

/// `1 / x` within about 1 ULP, for an `f32` of moderate size.
pub fn reciprocal(b: &Builder, x: Value) -> Value {
    refine_inverse(b, x, rough_inverse(b, x))
}

/// `1 / sqrt(square)`, to about 21 bits in `f32` and 41 in `f64`.
fn rough_inverse_root(b: &Builder, square: Value) -> Value {
    let ty = square.ty();
    if ty.bits() == 32 {
        return b.call_intrinsic(Native::Rsqrt, &[square]);
    }
    // A factor from 1 to 4 goes through `f32`, and the rest of the exponent is halved and negated.
    let top = b.resize(b.lshr(b.bits_of(square), 32), 32);
    let factor = b.add(b.shl(b.xor(b.and(top, 0x1f_ffff), 0x10_0000), 3), 1f32.to_bits() as u64);
    let inverse = b.call_intrinsic(Native::Rsqrt, &[b.reinterpret(factor, b.f32_type())]);
    let exponent = b.sub(b.i32(1535), b.lshr(b.add(b.lshr(top, 20), 1), 1));
    let power = b.reinterpret(b.shl(b.resize(exponent, 64), 52), ty);
    let rough = b.binary(Op::FMul, b.cast(Op::FpExt, inverse, ty), power);
    let [root, half] = [square, ty.float(0.5)].map(|it| b.binary(Op::FMul, rough, it));
    multiply_add(b, [remainder(b, ty.float(0.5), root, half), rough, rough])
}

pub fn square_root(b: &Builder, square: Value) -> Attempt {
    let inverse = rough_inverse_root(b, square);
    let [rough, half] = [square, square.ty().float(0.5)].map(|it| b.binary(Op::FMul, inverse, it));
    let root = multiply_add(b, [remainder(b, square, rough, rough), half, rough]);
    (root, is_small(b, remainder(b, square, root, root), root, root, 1.0))
}
