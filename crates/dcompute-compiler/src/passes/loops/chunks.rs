//! Gives a plain counter to a loop that goes through a slice in steps, so that LLVM can count and unroll it.
//!
//! A loop over `chunks_exact(size)` takes `size` off a length, and goes on while `size` is left. One over
//! `iter().step_by(step)` moves a pointer, and goes on while the end is far enough.

use crate::analysis::facts::{Comparison, Fact};
use crate::analysis::loops::{Loop, Loops};
use crate::ir::{Builder, Op, Test, Value};
use crate::passes::checks::byte_offset;
use crate::{error::Result, job::Job};

pub fn run(job: &mut Job) -> Result<()> {
    if let Some(loops) = super::find(job, "loop-simplify")? {
        loops.all.iter().for_each(|this| _ = count_down(&loops, this));
    }
    Ok(())
}

fn count_down(loops: &Loops, this: &Loop) -> Option<()> {
    let (_, condition, stays) = loops.tests(this).into_iter().find(|test| test.0 == this.latch)?;
    let goes_on = Fact(condition, stays).comparison()?;
    let rest = goes_on.right;
    (rest.is(Op::Sub) && rest.has_no_unsigned_wrap() && rest.ty().bits() == 64).then_some(())?;
    let b = Builder::before(this.entry.terminator());
    let rounds = chunks(&b, loops, this, goes_on).or_else(|| steps(&b, loops, this, goes_on))?;

    let counter =
        Builder::before(this.header.first_instruction()).phi(rounds.ty(), &[(rounds, this.entry)]);
    b.move_before(this.latch.terminator());
    let next = b.sub(counter, 1);
    counter.add_incoming(next, this.latch);
    this.latch
        .terminator()
        .set_operand(0, b.compare(if stays { Test::Ne } else { Test::Eq }, next, 0));
    Some(())
}

fn is_carried(value: Value, this: &Loop) -> bool {
    this.header.phis().any(|phi| phi == value)
}

/// The rounds of a loop that goes on while `size <= length - size`. LLVM finds them for a constant size.
fn chunks(b: &Builder, loops: &Loops, this: &Loop, goes_on: Comparison) -> Option<Value> {
    let Comparison { left: size, test, right: rest } = goes_on;
    let length = rest.operand(0);
    let is_chunked = test == Test::Ule && rest.operand(1) == size && is_carried(length, this);
    let is_variable = !size.is_constant() && loops.is_invariant(size, this);
    (is_chunked && is_variable && length.incoming_from(this.latch) == rest).then_some(())?;

    // A size of zero never ends the loop, and nor does a count that wraps from zero.
    let [whole, size] = [length.incoming_from(this.entry), size].map(|it| b.freeze(it));
    let whole = b.select(b.compare(Test::Eq, size, 0), b.i64(0), whole);
    Some(b.binary(Op::UDiv, whole, b.llvm_intrinsic("umax", size, 1)))
}

/// The rounds of a loop that goes on while `margin < end - (pointer + lead)`, which cannot wrap.
fn steps(b: &Builder, loops: &Loops, this: &Loop, goes_on: Comparison) -> Option<Value> {
    let Comparison { left: margin, test, right: rest } = goes_on;
    let (margin, end, address) = (margin.as_integer()?, rest.operand(0), rest.operand(1));
    (test == Test::Ult && loops.is_invariant(end, this) && address.is(Op::PtrToInt))
        .then_some(())?;
    let lead = byte_offset(address.operand(0)).filter(|it| it.ty().bits() == 64)?.as_integer()?;
    let pointer = Some(address.operand(0).operand(0)).filter(|&it| is_carried(it, this))?;
    let next = pointer.incoming_from(this.latch);
    let step = byte_offset(next)
        .filter(|_| next.operand(0) == pointer)?
        .as_signed()
        .filter(|&it| it > 1)?;

    let start = b.cast(Op::PtrToInt, pointer.incoming_from(this.entry), rest.ty());
    let first_rest = b.freeze(b.sub(end, b.add(start, lead)));
    let repeats = b.binary(Op::UDiv, b.sub(first_rest, margin.checked_add(1)?), step as u64);
    Some(b.select(b.compare(Test::Ugt, first_rest, margin), b.add(repeats, 2), b.i64(1)))
}
