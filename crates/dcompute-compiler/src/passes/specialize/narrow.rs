//! Computes indices in 32 bits. A GPU takes two instructions for a 64-bit sum or comparison, four for a
//! product, and about a hundred for a quotient.
//!
//! An instruction is narrowed if the guard shows that it and its operands fit an `i32`. It becomes the
//! same operation on truncated operands, whose result is extended; LLVM then cancels the pairs.

use super::bounds::{Bounds, Scope};
use super::reciprocals::is_division;
use crate::analysis::graph::Graph;
use crate::ir::{Builder, Kind, Op, Value};
use rustc_hash::FxHashSet;

const SIGNED: [i64; 2] = [i32::MIN as i64, i32::MAX as i64];
const NATURAL: [i64; 2] = [0, i32::MAX as i64];
const UNSIGNED: [i64; 2] = [0, u32::MAX as i64];

fn is_wide(value: Value) -> bool {
    value.ty().kind() == Kind::Int(64)
}

fn is_extreme(call: Value) -> bool {
    call.llvm_intrinsic()
        .is_some_and(|name| matches!(&*name, "umin" | "umax" | "smin" | "smax" | "usub.sat"))
}

/// The operands of `instruction` that narrowing truncates, unless it has no 32-bit form.
fn inputs(instruction: Value) -> Option<Vec<Value>> {
    use Op::*;
    let is_shift = || instruction.operand(1).as_integer().is_some_and(|amount| amount < 32);
    let inputs = match instruction.op()? {
        Add | Sub | Mul | And | Or | Xor | UDiv | URem | SDiv | SRem | ICmp | UiToFp | SiToFp
        | Phi => instruction.operands().collect(),
        Shl | LShr | AShr if is_shift() => instruction.operands().collect(),
        Select => instruction.operands().skip(1).collect(),
        Call if is_extreme(instruction) => instruction.arguments(),
        _ => return None,
    };
    Some(inputs).filter(|inputs: &Vec<_>| inputs.iter().all(|&it| is_wide(it)))
}

/// The instructions that compute addresses, or decide branches. Other 64-bit integers are the user's data.
pub fn index_arithmetic(graph: &Graph) -> FxHashSet<Value> {
    let is_root =
        |it: &Value| matches!(it.op(), Some(Op::Gep | Op::ICmp | Op::UiToFp | Op::SiToFp));
    let mut pending = Vec::from_iter(graph.instructions().into_iter().filter(is_root));
    let mut found = FxHashSet::from_iter(pending.iter().copied());
    while let Some(value) = pending.pop() {
        let operands = if value.is(Op::Gep) {
            value.operands().collect()
        } else {
            inputs(value).unwrap_or_default()
        };
        pending.extend(
            operands
                .into_iter()
                .filter(|&it| it.is_instruction() && is_wide(it) && found.insert(it)),
        );
    }
    found
}

/// Makes the demands under which `instruction` may be narrowed, if they seem likely to hold. Gives
/// about how many instructions that saves.
pub fn admit(bounds: &mut Bounds, instruction: Value, scope: Scope) -> Option<usize> {
    let inputs = inputs(instruction)?;
    // Sign extension keeps both the signed and the unsigned order, but not these operations.
    let is_unsigned = matches!(instruction.op(), Some(Op::UDiv | Op::URem | Op::LShr | Op::UiToFp))
        || instruction.llvm_intrinsic().is_some_and(|name| name == "usub.sat");
    let is_unsigned_test = instruction.is(Op::ICmp) && !instruction.test().is_signed();
    let ranges: &[_] = match () {
        _ if is_unsigned => &[NATURAL],
        _ if is_unsigned_test => &[SIGNED, UNSIGNED],
        _ => &[SIGNED],
    };
    // A phi's inputs are those of its own values, and their scopes are not all known yet.
    let operands = inputs.into_iter().filter(|_| !instruction.is(Op::Phi));
    let values = operands.chain(is_wide(instruction).then_some(instruction));
    let ids = Vec::from_iter(values.map(|value| bounds.of(value, scope)));
    let program = &mut bounds.program;
    let fits =
        |&&[least, most]: &&[i64; 2]| ids.iter().all(|&id| program.seems_within(id, least, most));
    let &[least, most] = ranges.iter().find(fits)?;
    ids.iter().for_each(|&id| program.demand(id, least, most));
    let saving = if is_division(instruction) { 20 } else { 1 };
    Some(if ids.iter().any(|&id| program.traits(id).has_input) { saving } else { 0 })
}

pub fn rewrite(instruction: Value) {
    let b = Builder::before(instruction);
    let low = |index| b.resize(instruction.operand(index), 32);
    let narrow = match instruction.op().expect("it was admitted") {
        Op::ICmp => b.compare(instruction.test(), low(0), low(1)),
        Op::UiToFp | Op::SiToFp => b.cast(Op::SiToFp, low(0), instruction.ty()),
        Op::Select => b.select(instruction.operand(0), low(1), low(2)),
        Op::Call => b.llvm_intrinsic(
            &instruction.llvm_intrinsic().expect("it was admitted"),
            low(0),
            low(1),
        ),
        Op::Phi => {
            // A switch can lead here twice from one block, and both inputs must then be one value.
            let mut inputs = Vec::<(Value, _)>::new();
            for (input, from) in instruction.incoming() {
                let known = inputs.iter().find(|known| known.1 == from).map(|known| known.0);
                inputs.push((
                    known.unwrap_or_else(|| Builder::before(from.terminator()).resize(input, 32)),
                    from,
                ));
            }
            let phi = b.phi(b.int(32), &inputs);
            b.move_before(instruction.block().body_start());
            phi
        }
        op => {
            let (op, left, right) =
                (if instruction.is_sum() { Op::Add } else { op }, low(0), low(1));
            let result = b.binary(op, left, right);
            if matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Shl)
                && result.is(op)
                && ![left, right].contains(&result)
            {
                result.promise_no_signed_wrap();
            }
            result
        }
    };
    instruction.replace_and_erase(if is_wide(instruction) {
        b.resize_signed(narrow, 64)
    } else {
        narrow
    });
}
