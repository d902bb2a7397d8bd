//! Divides 64-bit integers with 32-bit divisions and with products.
//!
//! NVIDIA's driver (580) calls a routine for each such division, and can take the result of one call
//! for that of another. It does so even for a constant divisor, where a product is much faster.

use crate::ir::{Builder, Kind, Op, Test, Value};
use crate::{error::Result, job::Job};

pub fn run(job: &mut Job) -> Result<()> {
    for division in job.kernel().instructions() {
        let (Some(op @ (Op::UDiv | Op::URem | Op::SDiv | Op::SRem)), Kind::Int(bits @ 33..=64)) =
            (division.op(), division.ty().kind())
        else {
            continue;
        };
        let (b, is_signed) = (Builder::before(division), matches!(op, Op::SDiv | Op::SRem));
        let widen = if is_signed { Builder::resize_signed } else { Builder::resize };
        let [dividend, divisor] = [0, 1].map(|side| widen(&b, division.operand(side), 64));
        // All ones or all zeros.
        let sign = |value| if is_signed { b.ashr(value, 63) } else { b.i64(0) };
        let with_sign = |value, sign| b.sub(b.xor(value, sign), sign);
        let [top, bottom] = [dividend, divisor].map(|value| with_sign(value, sign(value)));
        let quotient = match bottom.as_integer() {
            Some(constant @ 1..) => by_constant(&b, top, constant),
            _ => by_steps(division, top, bottom),
        };
        b.move_before(division);
        let result = match op {
            Op::UDiv | Op::SDiv => with_sign(quotient, b.xor(sign(dividend), sign(divisor))),
            _ => with_sign(b.sub(top, b.mul(quotient, bottom)), sign(dividend)),
        };
        division.replace_and_erase(b.resize(result, bits));
    }
    Ok(())
}

/// Granlund and Montgomery's method, whose factor has a 65th bit that the sum stands for.
fn by_constant(b: &Builder, dividend: Value, divisor: u64) -> Value {
    let log = u64::from(divisor.ilog2());
    if divisor.is_power_of_two() {
        return b.lshr(dividend, log);
    }
    let factor = (((2 << log) - u128::from(divisor)) << 64) / u128::from(divisor) + 1;
    let high = b.field(b.mul(b.resize(dividend, 128), factor as u64), 64, 64);
    b.lshr(b.add(b.lshr(b.sub(dividend, high), 1), high), log)
}

/// Takes off as many divisors as the leading bits show to fit, until none does. A step gains 15 bits
/// or more, and one is enough where both numbers have 32.
fn by_steps(division: Value, dividend: Value, divisor: Value) -> Value {
    let (before, done) = (division.split_before(), division.block());
    let (test, step, b) = (done.new_before(), done.new_before(), Builder::at_end(before));
    // How far `value` must be shifted to have at most `bits` bits.
    let excess = |value, bits: u64| {
        let zeros = b.call_named("llvm.ctlz.i64", b.int(64), &[value, b.int(1).zero()]);
        b.llvm_intrinsic("usub.sat", b.i32(64 - bits), b.resize(zeros, 32))
    };
    let shifted = |value, amount| b.resize(b.lshr(value, b.resize(amount, 64)), 32);
    let is_large = b.compare(Test::Ne, b.lshr(b.or(dividend, divisor), 32), 0);
    let cut = b.select(is_large, excess(divisor, 16), b.i32(0));
    // Rounding the divisor up keeps each estimate from being too large.
    let leading = b.add(shifted(divisor, cut), b.llvm_intrinsic("umin", cut, 1));
    b.jump(test);

    b.move_to_end(test);
    let [quotient, rest] = [b.i64(0), dividend].map(|first| b.phi(b.int(64), &[(first, before)]));
    b.branch(b.compare(Test::Ult, rest, divisor), done, step);

    b.move_to_end(step);
    let scale = excess(rest, 32);
    let estimate = b.resize(b.binary(Op::UDiv, shifted(rest, scale), leading), 64);
    let estimate = b.lshr(b.shl(estimate, b.resize(scale, 64)), b.resize(cut, 64));
    let estimate = b.llvm_intrinsic("umax", estimate, 1);
    quotient.add_incoming(b.add(quotient, estimate), step);
    rest.add_incoming(b.sub(rest, b.mul(estimate, divisor)), step);
    b.jump(test);
    quotient
}
