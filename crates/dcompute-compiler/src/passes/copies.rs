//! Turns `memcpy`, `memmove` and `memset` into loads and stores, in the widest unit that divides
//! both the alignment and the length, up to a limit of the target.

use crate::ir::{Builder, Op, Test, Value};
use crate::{error::Result, job::Job};

/// The most units that are copied without a loop.
const MAX_UNROLLED: u64 = 32;

/// `widest` is the largest unit, in bytes.
pub fn expand_all(job: &mut Job, widest: u64) -> Result<()> {
    for call in job.kernel().instructions() {
        let Some(name) = call.llvm_intrinsic() else { continue };
        let name = name.trim_end_matches(".inline");
        if matches!(name, "memcpy" | "memmove" | "memset") {
            expand(call, name, widest);
            call.erase();
        }
    }
    Ok(())
}

/// A number whose trailing zeros `length` also has.
fn known_factor(length: Value) -> u64 {
    let constant = || length.operand(1).as_integer();
    let factor = match length.op() {
        Some(Op::Shl) => constant().and_then(|shift| 1u64.checked_shl(shift as u32)),
        Some(Op::Mul | Op::And) => constant(),
        _ => length.as_integer(),
    };
    factor.unwrap_or(1)
}

fn expand(call: Value, name: &str, widest: u64) {
    let builder = Builder::before(call);
    let (to, from, length) = (call.operand(0), call.operand(1), call.operand(2));
    let source_align = if name == "memset" { widest } else { call.argument_align(1) };
    let unit = 1
        << (widest | known_factor(length) | call.argument_align(0) | source_align).trailing_zeros();
    let ty = builder.int(8 * unit as u32);
    let count = builder.lshr(builder.resize(length, 64), u64::from(u64::ilog2(unit)));
    let fill = (name == "memset").then(|| {
        let word = builder.mul(builder.resize(from, 32), u64::MAX / 0xff);
        builder.join_words(vec![word; unit.div_ceil(4) as usize], ty.bits())
    });
    let read = |builder: &Builder, index| {
        let load =
            || builder.load(ty, builder.offset(from, builder.mul(index, unit))).with_align(unit);
        fill.unwrap_or_else(load)
    };
    let write = |builder: &Builder, index, value| {
        builder.store(value, builder.offset(to, builder.mul(index, unit))).with_align(unit);
    };
    if let Some(count @ ..=MAX_UNROLLED) = count.as_integer() {
        // Reading all first is right for overlapping ranges too.
        let values: Vec<_> = (0..count).map(|index| read(&builder, builder.i64(index))).collect();
        (0..).zip(values).for_each(|(index, value)| write(&builder, builder.i64(index), value));
        return;
    }
    let generic = |pointer| builder.reinterpret(pointer, builder.pointer(crate::ir::GENERIC));
    let backwards =
        (name == "memmove").then(|| builder.compare(Test::Ugt, generic(to), generic(from)));
    call.repeat_before(count, |builder, step| {
        let from_end =
            |backwards| builder.select(backwards, builder.add(count, builder.not(step)), step);
        let index = backwards.map_or(step, from_end);
        write(builder, index, read(builder, index));
    });
}
