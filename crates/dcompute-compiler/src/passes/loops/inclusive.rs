//! Gives loops over `..=` a plain counter, so that LLVM can count their rounds.
//!
//! `core` steps only while `i < end`, lest `i` overflow, and goes on if it stepped and `next <= end`.
//! On the way round, then, the step is always one, and the second test mostly follows from the first.

use crate::analysis::facts::{Comparison, Fact, plus_constant};
use crate::analysis::loops::Loop;
use crate::ir::{Builder, Op, Test, Value};
use crate::{error::Result, job::Job};

pub fn run(job: &mut Job) -> Result<()> {
    let Some(loops) = super::find(job, "loop-simplify")? else { return Ok(()) };
    for this in &loops.all {
        let branch = this.latch.terminator();
        let Some(condition) = branch.is(Op::Branch).then(|| branch.branch_condition()).flatten()
        else {
            continue;
        };
        let goes_on = Fact(condition, this.latch.successors()[0] == this.header);
        this.header.phis().any(|phi| straighten(this, phi, goes_on).is_some());
    }
    Ok(())
}

fn straighten(this: &Loop, counter: Value, goes_on: Fact) -> Option<()> {
    let (next, facts) = (counter.incoming_from(this.latch), goes_on.parts());
    let steps = condition_of_step(counter, next).filter(|steps| facts.contains(steps))?;
    let branch = this.latch.terminator();
    let builder = Builder::before(branch);
    let latch = counter.incoming().iter().position(|&(_, from)| from == this.latch)?;
    let stepped = builder.add(counter, 1);
    counter.set_operand(latch, stepped);

    let is_needed = |fact: &Fact| {
        let both = steps.comparison().zip(fact.comparison());
        *fact != steps && !both.is_some_and(|(first, second)| implies(first, second, counter, next))
    };
    let holds =
        |Fact(condition, holds): Fact| if holds { condition } else { builder.not(condition) };
    let after_step = |fact: Fact| match fact.comparison().filter(|test| test.left == next) {
        Some(Comparison { test, right, .. }) => builder.compare(test, stepped, right),
        None => holds(fact),
    };
    let others = facts.into_iter().filter(is_needed).map(after_step);
    let all = builder.all([holds(steps)].into_iter().chain(others));
    branch.set_operand(0, holds(Fact(all, goes_on.1)));
    Some(())
}

/// When `next` is `counter + 1`, if it is not always.
fn condition_of_step(counter: Value, next: Value) -> Option<Fact> {
    let condition = if next.is(Op::Select) {
        let arm =
            [1, 2].into_iter().find(|&arm| plus_constant(next.operand(arm)) == (counter, 1))?;
        Fact(next.operand(0), arm == 1)
    } else {
        let side =
            next.is(Op::Add).then(|| next.operands().position(|input| input == counter))??;
        let step = next.operand(1 - side);
        let is_flag = step.is(Op::ZExt) && step.operand(0).ty().bits() == 1;
        Fact(is_flag.then(|| step.operand(0))?, true)
    };
    <[Fact; 1]>::try_from(condition.parts()).ok().map(|[only]| only)
}

/// Whether they are `counter < end` and `next <= end`. LLVM writes the second with `<` if it can.
fn implies(first: Comparison, second: Comparison, counter: Value, next: Value) -> bool {
    let number = |value: Value| match first.test.is_signed() {
        true => value.as_signed().map(i128::from),
        false => value.as_integer().map(i128::from),
    };
    let follows = match (first.test, second.test) {
        (Test::Ult, Test::Ule) | (Test::Slt, Test::Sle) => first.right == second.right,
        (Test::Ult, Test::Ult) | (Test::Slt, Test::Slt) => {
            number(first.right).zip(number(second.right)).is_some_and(|(end, past)| end < past)
        }
        _ => false,
    };
    follows && first.left == counter && second.left == next
}
