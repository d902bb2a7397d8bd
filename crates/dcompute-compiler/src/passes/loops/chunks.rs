//! Gives a loop over `chunks_exact(size)` a plain counter, so that LLVM can count and unroll it.
//!
//! Such a loop takes `size` off a length, and goes on while `size` is left. That is `length / size`
//! rounds, which LLVM finds only for a constant size.

use crate::analysis::facts::{Comparison, Fact};
use crate::analysis::loops::{Loop, Loops};
use crate::ir::{Builder, Op, Test};
use crate::{error::Result, job::Job};

pub fn run(job: &mut Job) -> Result<()> {
    if let Some(loops) = super::find(job, "loop-simplify")? {
        loops.all.iter().for_each(|this| _ = count_down(&loops, this));
    }
    Ok(())
}

fn count_down(loops: &Loops, this: &Loop) -> Option<()> {
    let (_, condition, stays) = loops.tests(this).into_iter().find(|test| test.0 == this.latch)?;
    let Comparison { left: size, test, right: rest } = Fact(condition, stays).comparison()?;
    let is_chunked = test == Test::Ule
        && rest.is(Op::Sub)
        && rest.has_no_unsigned_wrap()
        && rest.operand(1) == size;
    let length = is_chunked
        .then(|| rest.operand(0))
        .filter(|&it| this.header.phis().any(|phi| phi == it))?;
    let is_variable =
        !size.is_constant() && size.ty().bits() == 64 && loops.is_invariant(size, this);
    (is_variable && length.incoming_from(this.latch) == rest).then_some(())?;

    // A size of zero never ends the loop, and nor does a count that wraps from zero.
    let b = Builder::before(this.entry.terminator());
    let [whole, size] = [length.incoming_from(this.entry), size].map(|it| b.freeze(it));
    let whole = b.select(b.compare(Test::Eq, size, 0), b.i64(0), whole);
    let rounds = b.binary(Op::UDiv, whole, b.llvm_intrinsic("umax", size, 1));
    let counter = Builder::before(length).phi(rounds.ty(), &[(rounds, this.entry)]);
    b.move_before(this.latch.terminator());
    let next = b.sub(counter, 1);
    counter.add_incoming(next, this.latch);
    this.latch
        .terminator()
        .set_operand(0, b.compare(if stays { Test::Ne } else { Test::Eq }, next, 0));
    Some(())
}
