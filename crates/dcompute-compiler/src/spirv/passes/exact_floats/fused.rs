//! Short ways to a correctly rounded quotient or root, for a driver whose `Fma` rounds only once.
//!
//! Each refines the driver's estimate by one step of Newton's method. It then proves the result from its
//! exact remainder, so that nothing depends on how good the estimate was. The proof fails for zeros,
//! for numbers near the ends of the range, and very rarely for others.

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

fn rough_inverse(b: &Builder, divisor: Value) -> Value {
    let ty = divisor.ty();
    if ty.bits() == 64 || divisor.is_constant() {
        return b.binary(Op::FDiv, ty.float(1.0), divisor).allow_approximation();
    }
    // Where a module asks for IEEE behaviour, NVIDIA's division takes four times as many instructions as this.
    let root = b.call_intrinsic(Native::Rsqrt, &[magnitude(b, divisor)]);
    let square = b.bits_of(b.binary(Op::FMul, root, root));
    b.reinterpret(b.or(square, b.and(b.bits_of(divisor), 1 << 31)), ty)
}

pub fn divide(b: &Builder, dividend: Value, divisor: Value) -> Attempt {
    let inverse = rough_inverse(b, divisor);
    let rough = b.binary(Op::FMul, dividend, inverse);
    let quotient = multiply_add(b, [remainder(b, dividend, divisor, rough), inverse, rough]);
    (quotient, is_small(b, remainder(b, dividend, divisor, quotient), divisor, quotient, 0.5))
}

pub fn square_root(b: &Builder, square: Value) -> Attempt {
    let root = if square.ty().bits() == 32 {
        let inverse = b.call_intrinsic(Native::Rsqrt, &[square]);
        let [rough, half] =
            [square, square.ty().float(0.5)].map(|it| b.binary(Op::FMul, inverse, it));
        multiply_add(b, [remainder(b, square, rough, rough), half, rough])
    } else {
        b.call_named("llvm.sqrt.f64", square.ty(), &[square]).allow_approximation()
    };
    (root, is_small(b, remainder(b, square, root, root), root, root, 1.0))
}
