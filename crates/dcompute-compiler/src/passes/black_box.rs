//! Makes `black_box` opaque to drivers too.
//!
//! rustc stores the value in memory, and passes the address to empty inline assembly. That stops
//! LLVM's optimiser, but no driver would see the assembly, and it would fold a test's constant inputs
//! instead of computing with them. So [`run`] mixes the stored value with a call of [`OPAQUE_ZERO`].
//! After optimisation, [`lower`] computes each such zero from a kernel parameter.

use super::launch_header::opaque_zero;
use crate::ir::{Builder, Kind, Op, Slot, Value};
use crate::{error::Result, job::Job};

/// `() -> i64`
const OPAQUE_ZERO: &str = "__dcompute_opaque_zero";

pub fn run(job: &mut Job) -> Result<()> {
    let is_black_box = |call: &Value| {
        call.is(Op::Call)
            && call.callee().is_inline_assembly()
            && !call.runs_assembly()
            && matches!(call.arguments()[..], [address] if address.ty().is_pointer())
    };
    let mut writes = Vec::new();
    for block in job.module.functions().into_iter().flat_map(Value::blocks) {
        let instructions = block.instructions();
        for (index, call) in instructions.iter().enumerate().filter(|(_, it)| is_black_box(it)) {
            writes.extend(writes_to(call.operand(0), &instructions[..index]));
        }
    }
    for write in writes {
        if write.is(Op::Store) { hide_stored_value(write) } else { hide_copy(write) }
    }
    Ok(())
}

/// What fills `slot` at the end of `instructions`: a copy, a store, or two stores for a pair.
fn writes_to(slot: Value, instructions: &[Value]) -> Vec<Value> {
    let is_in_slot =
        |pointer: Value| pointer == slot || pointer.is(Op::Gep) && pointer.operand(0) == slot;
    let mut writes = Vec::new();
    for &instruction in instructions.iter().rev() {
        match instruction.op() {
            Some(Op::Store) if is_in_slot(instruction.operand(1)) => writes.push(instruction),
            Some(Op::Gep | Op::ZExt) => {}
            _ => {
                let fills =
                    matches!(instruction.llvm_intrinsic().as_deref(), Some("memcpy" | "memset"));
                writes.extend((fills && instruction.operand(0) == slot).then_some(instruction));
                break;
            }
        }
    }
    writes
}

fn zero(builder: &Builder) -> Value {
    let call = builder.call_named(OPAQUE_ZERO, builder.int(64), &[]);
    call.callee().add_attributes(Slot::Function, &["nounwind", "willreturn", "nosync"]);
    call
}

fn hidden(builder: &Builder, value: Value, zero: Value) -> Value {
    match value.ty().kind() {
        Kind::Pointer => builder.offset(value, zero),
        Kind::Int(bits) | Kind::Float(bits) => {
            let zero = builder.join_words([zero].repeat(bits.div_ceil(64) as usize), bits.max(64));
            builder.reinterpret(
                builder.xor(builder.bits_of(value), builder.resize(zero, bits)),
                value.ty(),
            )
        }
        _ => value,
    }
}

fn hide_stored_value(store: Value) {
    let builder = Builder::before(store);
    store.set_operand(0, hidden(&builder, store.operand(0), zero(&builder)));
}

/// Adds a loop over the copied memory.
fn hide_copy(copy: Value) {
    let Some(length) = copy.operand(2).as_integer() else { return };
    let unit = 1 << (8 | length | copy.argument_align(0)).trailing_zeros();
    let (next, builder) = (copy.next_instruction(), Builder::after(copy));
    let (count, zero) = (builder.i64(length / unit), zero(&builder));
    next.repeat_before(count, |builder, index| {
        let place = builder.offset(copy.operand(0), builder.mul(index, unit));
        let word = builder.load(builder.int(8 * unit as u32), place).with_align(unit);
        // With one zero for all words, a driver could still tell whether two are equal.
        let zero = builder.mul(zero, builder.add(builder.mul(index, 2), 1));
        builder.store(hidden(builder, word, zero), place).with_align(unit);
    });
}

pub fn lower(job: &mut Job) -> Result<()> {
    let mut calls = job.kernel().instructions();
    calls.retain(|call| call.called_name().is_some_and(|name| name == OPAQUE_ZERO));
    for (number, call) in (0..).zip(calls) {
        call.replace_and_erase(opaque_zero(&Builder::before(call), number));
    }
    Ok(())
}
