//! Finds lower bounds of floats, as in a sum of squares and a constant.

use crate::ir::{Op, Value};

/// How many instructions deep a sum is followed.
const MAX_DEPTH: u32 = 6;

/// Whether the `f32` `value` is a NaN, or at least the least normal number.
pub fn is_never_subnormal(value: Value) -> bool {
    least(value, MAX_DEPTH).is_some_and(|least| least >= f32::MIN_POSITIVE.into())
}

/// A number that is not negative, and that `value` reaches unless it is a NaN.
fn least(value: Value, depth: u32) -> Option<f64> {
    if let Some(constant) = value.as_float() {
        return (constant >= 0.0).then_some(constant);
    }
    let operand = |index| least(value.operand(index), depth.checked_sub(1)?);
    match value.op() {
        Some(Op::FAdd) => Some(operand(0)?.max(operand(1)?)),
        Some(Op::FMul) if value.operand(0) == value.operand(1) => Some(0.0),
        _ => value.llvm_intrinsic().filter(|name| name == "fabs").map(|_| 0.0),
    }
}
