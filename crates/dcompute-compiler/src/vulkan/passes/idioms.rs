//! Keeps a driver from recognising idioms that it then compiles wrongly.
//!
//! NVIDIA's driver (580) has an optimiser that makes what its back end gets wrong:
//!
//! | It makes | From | And then |
//! | --- | --- | --- |
//! | A three-way comparison | A choice of constants | Fails to compile |
//! | 64-bit saturating arithmetic | The same, or a minimum or maximum | Has a wrong upper half |
//! | A 16-bit byte swap | Two pieces of one value | Loses the bytes |
//! | A 16-bit negation | `0 - x`, cut to 16 bits | Takes `-i16::MIN` as positive |
//! | An 8- or 16-bit product with an overflow flag | A product, cut to that width and compared | Fails to compile |
//! | A truncation to one bit | `(x & 1) * y` | Takes the bit as set |
//! | A loop that leaves its buffer or never ends | A 64-bit counter that is compared with a constant near `i64::MAX` | Loses the device |
//! | A widening signed product | `x as i64 << 31` | Takes the factor as negative |
//!
//! `ptxas`, which shares several of these faults, also makes a saturation of `x.min(1.0).max(0.0)`, and so
//! takes a NaN to 0. That idiom is hidden as a precaution.
//!
//! Mesa turns two conversions, from a 64-bit integer to `f64` and on to `f32`, into one that rounds only once.
//!
//! So one operand of each gets mixed with a zero that no driver can know.

use crate::analysis::graph::Graph;
use crate::ir::{Builder, Kind, Op, Value};
use crate::spirv::calls::{MAX, MIN};
use crate::spirv::passes::parameters::read;
use crate::{error::Result, job::Job};
use dcompute_abi::launch::LaunchHeader;
use rustc_hash::{FxHashMap, FxHashSet};
use std::mem::offset_of;

pub fn hide(job: &mut Job) -> Result<()> {
    let (graph, start) = (Graph::of(job.kernel()), Builder::at_start(job.kernel()));
    let instructions = graph.instructions();
    // The address is aligned. Its low bit alone would tell the driver that the other bits are zero.
    let address = read(job, &start, offset_of!(LaunchHeader, report) as u64, 1);
    let zero = start.mul(start.and(address, 3), address);
    let hidden = |b: &Builder, value: Value| b.xor(b.resize_signed(zero, value.ty().bits()), value);
    let joins = joins_of_one_value(&instructions);
    for instruction in instructions {
        let (b, ty) = (&Builder::before(instruction), instruction.ty());
        if matches!(
            instruction.op(),
            Some(Op::Add | Op::Sub | Op::Xor | Op::ICmp | Op::And | Op::Or)
        ) {
            for side in (0..2).filter(|&side| is_near_a_limit(instruction.operand(side))) {
                instruction.set_operand(side, hidden(b, instruction.operand(side)));
            }
        }
        match (instruction.op(), ty.kind()) {
            (Some(Op::ZExt), _) if instruction.operand(0).ty().bits() == 1 => {
                let [one, none] = [1, 0].map(|number| hidden(b, ty.constant(number)));
                instruction.replace_and_erase(b.select(instruction.operand(0), one, none));
            }
            (Some(Op::Select), Kind::Int(32 | 64)) => {
                for arm in [1, 2] {
                    let value = instruction.operand(arm);
                    if value.is_constant() || (arm == 2 && is_wide_extreme(instruction)) {
                        instruction.set_operand(arm, hidden(b, value));
                    }
                }
            }
            (Some(Op::Sub), Kind::Int(32)) if may_be_narrow_negation(instruction) => {
                instruction.set_operand(0, hidden(b, instruction.operand(0)));
            }
            (Some(Op::FpTrunc), _) if may_be_wide_integer(instruction.operand(0)) => {
                let double = instruction.operand(0);
                instruction
                    .set_operand(0, b.reinterpret(hidden(b, b.bits_of(double)), double.ty()));
            }
            (Some(Op::Call), _) if may_be_saturation(instruction) => {
                let one = hidden(b, b.i32(1f32.to_bits().into()));
                instruction.set_operand(1, b.reinterpret(one, ty));
            }
            (Some(Op::Or), _) if joins.contains(&instruction) => {
                instruction.set_operand(0, hidden(b, instruction.operand(0)));
            }
            (Some(Op::And | Op::Shl | Op::Mul), Kind::Int(32 | 64)) => {
                if let Some(side) = (0..2).find(|&side| is_troublesome_constant(instruction, side))
                {
                    instruction.set_operand(side, hidden(b, instruction.operand(side)));
                }
            }
            // The driver may turn it into a select. A loop's counter stays plain, to be unrolled.
            (Some(Op::Phi), Kind::Int(32 | 64)) if !starts_loop(&graph, instruction) => {
                for (index, (value, _)) in instruction.incoming().into_iter().enumerate() {
                    if matches!(value.as_signed(), Some(-1 | 0)) {
                        instruction.set_operand(index, hidden(&start, value));
                    }
                }
            }
            _ => {}
        }
    }
    job.llvm("function(early-cse,dce)")
}

/// Each `or` whose sides both hold moved bits of one value, but for rotations of a whole word.
fn joins_of_one_value(instructions: &[Value]) -> FxHashSet<Value> {
    let (mut sources, mut joins) =
        (FxHashMap::<Value, Vec<Value>>::default(), FxHashSet::default());
    for &instruction in instructions.iter().filter(|each| each.ty().kind() != Kind::Int(1)) {
        let of = |side| {
            let value = instruction.operand(side);
            sources
                .get(&value)
                .cloned()
                .unwrap_or_else(|| Vec::from_iter(Some(value).filter(|value| !value.is_constant())))
        };
        let found = match instruction.op() {
            Some(Op::Shl | Op::LShr | Op::AShr | Op::ZExt | Op::SExt | Op::Trunc) => of(0),
            Some(Op::And) if instruction.operand(1).is_constant() => of(0),
            Some(Op::Call)
                if instruction.llvm_intrinsic().is_some_and(|name| name == "bitreverse") =>
            {
                of(0)
            }
            Some(Op::Or) => {
                let (left, right) = (of(0), of(1));
                if left.iter().any(|source| right.contains(source)) && !is_rotation(instruction) {
                    joins.insert(instruction);
                }
                [left, right].concat()
            }
            _ => continue,
        };
        // A word has no more bytes, and the limit keeps this linear.
        sources.insert(instruction, found.into_iter().rev().take(8).collect());
    }
    joins
}

/// Whether `join` is as `intrinsics` writes a rotation of 32 or 64 bits. Narrower ones have masks.
fn is_rotation(join: Value) -> bool {
    let unshifted = |side, op| {
        let shifts = |value: &Value| value.is(op).then(|| value.operand(0));
        std::iter::successors(shifts(&join.operand(side)), shifts).take(2).collect::<Vec<_>>()
    };
    unshifted(0, Op::Shl).iter().any(|whole| unshifted(1, Op::LShr).contains(whole))
}

/// Whether an operand is the mask of one bit or of a narrow product, or a factor that fits half the width only if unsigned.
fn is_troublesome_constant(instruction: Value, side: usize) -> bool {
    let half = instruction.ty().bits() / 2;
    instruction.operand(side).as_integer().is_some_and(|number| match instruction.op() {
        Some(Op::And) => {
            number == 1
                || matches!(number, 0xff | 0xffff) && instruction.operand(1 - side).is(Op::Mul)
        }
        Some(Op::Mul) => number >> (half - 1) == 1,
        _ => {
            let only_rotates =
                instruction.users().into_iter().all(|user| user.is(Op::Or) && is_rotation(user));
            side == 1 && number + 1 == u64::from(half) && !only_rotates
        }
    })
}

/// Whether `value` is a constant in the outer half of the range of `i64`.
fn is_near_a_limit(value: Value) -> bool {
    value.ty().kind() == Kind::Int(64)
        && value.as_signed().is_some_and(|number| number.unsigned_abs() > 1 << 62)
}

/// Whether a driver could find that `float` is a converted 64-bit integer.
fn may_be_wide_integer(float: Value) -> bool {
    match float.op() {
        Some(Op::UiToFp | Op::SiToFp) => float.operand(0).ty().bits() == 64,
        op => matches!(op, Some(Op::Phi | Op::Select | Op::BitCast)),
    }
}

/// Whether `call` is `x.min(1.0)`, and its result is compared again.
fn may_be_saturation(call: Value) -> bool {
    let calls = |it: Value, name: &str| it.called_name().is_some_and(|callee| callee == name);
    calls(call, MIN)
        && call.operand(1).as_float() == Some(1.0)
        && call.users().into_iter().any(|user| calls(user, MAX) || user.is(Op::FCmp))
}

/// Whether `difference` is `0 - x`, and is more than the count of a shift or a rotation.
fn may_be_narrow_negation(difference: Value) -> bool {
    let keeps_few_bits = |user: Value| {
        user.is(Op::And) && user.operand(1).as_integer().is_some_and(|mask| mask < 0xff)
    };
    difference.operand(0).as_integer() == Some(0)
        && !difference.users().into_iter().all(keeps_few_bits)
}

/// Whether `select` takes the minimum or maximum of two 64-bit values.
fn is_wide_extreme(select: Value) -> bool {
    let test = select.operand(0);
    let is_compared = |arm| test.operands().any(|side| side == select.operand(arm));
    select.ty().bits() == 64 && test.is(Op::ICmp) && is_compared(1) && is_compared(2)
}

fn starts_loop(graph: &Graph, phi: Value) -> bool {
    let here = graph.numbers[&phi.block()];
    phi.incoming().iter().any(|(_, from)| graph.numbers[from] >= here)
}
