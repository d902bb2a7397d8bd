//! Keeps floats meaning what they mean in Rust, where Vulkan promises less.
//!
//! Vulkan's division may be off by 2.5 ULP, its `sqrt` is inexact and its `Fma` may round twice. Unless
//! the kernel has `float = "fast"`, each such operation gets two forms. A specialisation constant chooses
//! the short one on a driver that is known to fuse. The other is all software.

use crate::analysis::floats::is_never_subnormal;
use crate::intrinsic::Native;
use crate::ir::{Builder, FloatTest, Kind, Op, Value};
use crate::passes::libcalls;
use crate::spirv::calls::{FUSES, ROUNDING};
use crate::spirv::passes::exact_floats::{fused, software};
use crate::{error::Result, job::Job};
use dcompute_abi::record::FloatMode;

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Divide,
    SquareRoot,
    MultiplyAdd,
}

/// The operation that `instruction` must round correctly, if it is one that Vulkan need not.
fn inexact_operation(instruction: Value) -> Option<Operation> {
    let operation = match instruction.llvm_intrinsic().as_deref() {
        _ if instruction.is(Op::FDiv) => Operation::Divide,
        Some("sqrt") => Operation::SquareRoot,
        Some("fma") => Operation::MultiplyAdd,
        _ => return None,
    };
    (!instruction.may_approximate()).then_some(operation)
}

pub fn make_exact(job: &mut Job) -> Result<()> {
    let has_vectors =
        |it: Value| it.ty().kind() == Kind::Vector && it.ty().member(0).kind() != Kind::Int(1);
    if job.kernel().instructions().into_iter().any(has_vectors) {
        job.llvm("function(scalarizer)")?;
    }
    for instruction in job.kernel().instructions() {
        let (b, mode) = (&Builder::before(instruction), job.signature.float);
        let fused = || fused::multiply_add(b, [0, 1, 2].map(|index| instruction.operand(index)));
        match inexact_operation(instruction) {
            Some(Operation::MultiplyAdd) if mode == FloatMode::Fast => {
                instruction.replace_and_erase(fused())
            }
            Some(operation) => give_two_forms(instruction, operation, mode),
            None if instruction.is(Op::FDiv) => {
                let [dividend, divisor] = [0, 1].map(|side| instruction.operand(side));
                instruction.replace_and_erase(fused::divide_roughly(b, dividend, divisor));
            }
            None if instruction.is_call_of(Native::Fused) => instruction.replace_and_erase(fused()),
            None if instruction.is_call_of(Native::FastReciprocal) => {
                instruction.replace_and_erase(fused::reciprocal(b, instruction.operand(0)));
            }
            None if instruction.is_call_of(Native::Fuses) => {
                let is_kept = match instruction.operand(0) {
                    x if is_never_subnormal(x) => b.int(1).all_ones(),
                    x => fused::is_not_subnormal(b, x),
                };
                instruction.replace_and_erase(
                    b.resize(b.and(b.call_pure(FUSES, b.int(1), &[]), is_kept), 32),
                );
            }
            None => round_natively(instruction),
        }
    }
    // What is left is in `f64`.
    let builtin = |instruction| {
        Some(String::from(match inexact_operation(instruction)? {
            Operation::Divide => "__divdf3",
            Operation::SquareRoot => "sqrt",
            Operation::MultiplyAdd => "fma",
        }))
    };
    libcalls::replace(job, builtin)?;
    libcalls::inline_all(job)
}

fn give_two_forms(instruction: Value, operation: Operation, mode: FloatMode) {
    let (b, input) = (&Builder::before(instruction), |index| instruction.operand(index));
    let fuses = b.call_pure(FUSES, b.int(1), &[]);
    let is_checked = mode == FloatMode::Strict && instruction.ty().bits() == 32;
    let (short, is_right) = match operation {
        Operation::Divide => fused::divide(b, input(0), input(1)),
        Operation::SquareRoot => fused::square_root(b, input(0)),
        Operation::MultiplyAdd if is_checked => {
            fused::multiply_add_unflushed(b, [0, 1, 2].map(input))
        }
        Operation::MultiplyAdd => (fused::multiply_add(b, [0, 1, 2].map(input)), fuses),
    };
    let rest = take_if(instruction, (short, b.and(fuses, is_right)));

    // Zeros are common in data, and the proofs of the short forms fail for them.
    let (b, input) = (&Builder::before(rest), |index| rest.operand(index));
    let for_zero = match operation {
        Operation::Divide => Some(fused::divide_zero(b, input(0), input(1))),
        Operation::SquareRoot => Some((input(0), fused::is_zero(b, input(0)))),
        Operation::MultiplyAdd => {
            is_checked.then(|| fused::add_to_zero_product(b, [0, 1, 2].map(input)))
        }
    };
    let rest =
        for_zero.map_or(rest, |(result, is_right)| take_if(rest, (result, b.and(fuses, is_right))));

    let b = &Builder::before(rest);
    let inputs = Vec::from_iter(
        rest.operands().filter(|it| it.ty() == rest.ty()).map(|it| flush_as_the_device_does(b, it)),
    );
    if rest.ty().bits() == 64 {
        return inputs.into_iter().enumerate().for_each(|(index, it)| rest.set_operand(index, it));
    }
    rest.replace_and_erase(match operation {
        Operation::Divide => software::divide(b, inputs[0], inputs[1]),
        Operation::SquareRoot => software::square_root(b, inputs[0]),
        Operation::MultiplyAdd => software::multiply_add(b, [0, 1, 2].map(|index| inputs[index])),
    });
}

/// Replaces `instruction` by the attempt's result where that is right. Gives the copy that runs elsewhere.
fn take_if(instruction: Value, (result, is_right): fused::Attempt) -> Value {
    let mut copy = None;
    let chosen = instruction.choose_before(&[is_right], |b, arm| {
        Some(if arm == 0 { result } else { *copy.insert(b.copy(instruction)) })
    });
    instruction.replace_and_erase(chosen.expect("both arms have a value"));
    copy.expect("the second arm has made it")
}

/// The software forms test bits. On a device that takes subnormal numbers for zero, they would disagree
/// with its comparisons. So an operand that compares equal to zero becomes zero.
fn flush_as_the_device_does(b: &Builder, operand: Value) -> Value {
    if operand.is_constant() {
        return operand;
    }
    let (ty, bits) = (operand.ty(), b.bits_of(operand));
    let is_zero = b.compare_floats(FloatTest::Oeq, operand, ty.float(0.0));
    b.reinterpret(b.select(is_zero, b.and(bits, 1 << (ty.bits() - 1)), bits), ty)
}

/// Vulkan's roundings are exact, but need not keep the sign of a zero, and its `Round` takes halves either way.
fn round_natively(call: Value) {
    let name = match call.llvm_intrinsic().as_deref() {
        Some("floor") => "floor",
        Some("ceil") => "ceil",
        Some("trunc" | "round") => "trunc",
        Some("rint" | "nearbyint" | "roundeven") => "even",
        _ => return,
    };
    let (b, x, ty) = (Builder::before(call), call.operand(0), call.ty());
    let with_sign =
        |magnitude| b.call_named(&format!("llvm.copysign.f{}", ty.bits()), ty, &[magnitude, x]);
    let under_half = if ty.bits() == 32 { 0.5f32.next_down().into() } else { 0.5f64.next_down() };
    if name == "even" && ty.bits() == 64 {
        // lavapipe (26) takes 1.5 to 1. From 2^52 on every `f64` is an integer, so a sum with that rounds.
        let (magnitude, whole) = (b.call_named("llvm.fabs.f64", ty, &[x]), ty.float(2f64.powi(52)));
        let rounded = with_sign(b.binary(Op::FSub, b.binary(Op::FAdd, magnitude, whole), whole));
        return call.replace_and_erase(b.select(
            b.compare_floats(FloatTest::Olt, magnitude, whole),
            rounded,
            x,
        ));
    }
    let is_round = call.llvm_intrinsic().is_some_and(|name| name == "round");
    let input = if is_round { b.binary(Op::FAdd, x, with_sign(ty.float(under_half))) } else { x };
    // lavapipe (26) leaves an `f64` above 2^24 as it is, where it should truncate.
    let (name, input) = match name {
        "trunc" if ty.bits() == 64 => ("floor", b.call_named("llvm.fabs.f64", ty, &[input])),
        _ => (name, input),
    };
    call.replace_and_erase(with_sign(b.call_pure(
        &format!("{ROUNDING}{name}.{}", ty.bits()),
        ty,
        &[input],
    )));
}
