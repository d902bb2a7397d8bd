//! Computes a variable that lags one round behind a loop's counter from that counter.
//!
//! A rotated loop over an iterator often carries both this element's index and the next one's. LLVM
//! does not take the first for a counter, and nor would the passes here.

use crate::analysis::{facts::plus_constant, loops::Loop, loops::Loops};
use crate::ir::{Builder, Op, Value};
use crate::passes::checks::byte_offset;
use crate::{error::Result, job::Job};

pub fn run(job: &mut Job) -> Result<()> {
    let Some(loops) = super::find(job, "loop-simplify")? else { return Ok(()) };
    for this in &loops.all {
        Vec::from_iter(this.header.phis())
            .into_iter()
            .for_each(|phi| _ = catch_up(&loops, this, phi));
    }
    Ok(())
}

/// Makes `lagging` the counter, and the old counter its sum with the step.
fn catch_up(loops: &Loops, this: &Loop, lagging: Value) -> Option<()> {
    let counter = lagging.incoming_from(this.latch);
    (counter.is(Op::Phi) && counter != lagging && counter.block() == this.header).then_some(())?;
    let next = counter.incoming_from(this.latch);
    if counter.ty().is_pointer() {
        return catch_up_pointer(loops, this, lagging, counter);
    }
    let step = other_term(next, counter).filter(|step| !is_inside(this, *step))?;
    let [first, second] = [lagging, counter].map(|phi| phi.incoming_from(this.entry));
    let number = |value: Value| value.as_signed().map(|it| (value.ty().zero(), it));
    let [(one, from), (other, to)] =
        [first, second].map(|it| number(it).unwrap_or(plus_constant(it)));
    let is_one_step =
        one == other && step.as_signed() == to.checked_sub(from) && step.is_constant();
    (is_one_step || other_term(second, first).map(|it| on_entry(loops, this, it)) == Some(step))
        .then_some(())?;
    let ahead = Builder::after(lagging).add(lagging, step);
    counter.replace_uses(ahead);
    Some(())
}

/// A slice's iterator steps its pointer only if that is not at the end, which holds whenever the loop repeats.
fn catch_up_pointer(loops: &Loops, this: &Loop, lagging: Value, counter: Value) -> Option<()> {
    let step = |moved: Value, from: Value| {
        let bytes =
            byte_offset(moved).filter(|_| moved.operand(0) == from && moved.is_in_bounds())?;
        let branch = this.latch.terminator();
        let is_decided = bytes.is(Op::Select)
            && branch.is(Op::Branch)
            && branch.branch_condition() == Some(bytes.operand(0));
        let arm = if this.latch.successors()[0] == this.header { 1 } else { 2 };
        if is_decided && from == counter {
            bytes.operand(arm)
        } else {
            on_entry(loops, this, bytes)
        }
        .as_signed()
    };
    let [first, second] = [lagging, counter].map(|phi| phi.incoming_from(this.entry));
    let bytes = step(counter.incoming_from(this.latch), counter)
        .filter(|&it| it != 0 && step(second, first) == Some(it))?;
    counter.replace_uses(Builder::after(lagging).offset(lagging, bytes as u64));
    Some(())
}

/// An iterator takes its first step only if it is not empty. Where LLVM has moved that choice out of an outer
/// loop, `step` no longer shows that this loop is entered only after a step.
fn on_entry(loops: &Loops, this: &Loop, step: Value) -> Value {
    let is_choice = matches!(step.op(), Some(Op::ZExt | Op::Select));
    match is_choice.then(|| loops.decided(step.operand(0), this.entry)).flatten() {
        Some(holds) if step.is(Op::ZExt) => step.ty().constant(holds.into()),
        Some(holds) => step.operand(if holds { 1 } else { 2 }),
        None => step,
    }
}

fn other_term(sum: Value, term: Value) -> Option<Value> {
    let side = sum.is_sum().then(|| sum.operands().position(|input| input == term))??;
    Some(sum.operand(1 - side))
}

fn is_inside(this: &Loop, value: Value) -> bool {
    value.is_instruction() && this.blocks.contains(&value.block())
}
