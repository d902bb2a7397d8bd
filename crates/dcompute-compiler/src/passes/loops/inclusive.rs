//! Gives loops over `..=` a plain counter, so that LLVM can count their rounds.
//!
//! `core` steps only while `i < end`, lest `i` overflow, and goes on if it stepped and `next <= end`.
//! On the way round, then, the step is always one, and the second test follows from the first.

use crate::analysis::facts::{Comparison, Fact};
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
    let next = Some(counter.incoming_from(this.latch)).filter(|next| next.is(Op::Add))?;
    let step = next.operand(1 - next.operands().position(|input| input == counter)?);
    let is_flag = step.is(Op::ZExt) && step.operand(0).ty().bits() == 1;
    let [steps] = *Fact(is_flag.then(|| step.operand(0))?, true).parts() else { return None };
    let facts = Some(goes_on.parts()).filter(|facts| facts.contains(&steps))?;
    let branch = this.latch.terminator();
    let builder = Builder::before(branch);
    let latch = counter.incoming().iter().position(|&(_, from)| from == this.latch)?;
    counter.set_operand(latch, builder.add(counter, 1));

    let is_implied = |fact: &Fact| {
        let both = steps.comparison().zip(fact.comparison());
        both.is_some_and(|(first, second)| implies(first, second, counter, next))
    };
    let holds =
        |&Fact(condition, holds): &Fact| if holds { condition } else { builder.not(condition) };
    let rest = builder.all(facts.iter().filter(|fact| !is_implied(fact)).map(holds));
    branch.set_operand(0, holds(&Fact(rest, goes_on.1)));
    Some(())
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
