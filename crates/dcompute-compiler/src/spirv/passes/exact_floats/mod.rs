//! Division, square roots and fused products that round correctly, for drivers that need not.

pub mod fused;
pub mod software;

use crate::intrinsic::Native;
use crate::ir::{Builder, Op, Value};

/// `1 / x` within 5 ULP, for a positive `f32` of moderate size.
///
/// No estimate here comes from `OpFDiv`, or from `Sqrt` of an `f64`. NVIDIA's driver (580) makes slow subroutines
/// of those, and has compiled about one random program in 80 wrongly when it had one, and none when it had not.
fn estimate_inverse(b: &Builder, x: Value) -> Value {
    let root = b.call_intrinsic(Native::Rsqrt, &[x]);
    b.binary(Op::FMul, root, root)
}
