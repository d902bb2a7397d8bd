//! Tests before a loop that its checks will pass in every round.
//!
//! If they will, the loop runs without them. If that cannot be shown, a copy runs that has them all.
//! Outer loops are tried first, so that one test serves a whole nest.
//!
//! Only a check that every round makes is hoisted. One under a condition often relies on that
//! condition to pass, and would always send the loop to the copy.
//!
//! A branch to a cold path leaves the loop in the same way, if no round changes its condition. The test
//! of the base in `x.powf(y)` is one, in a loop over `y`.

use super::{Check, intervals::Guard};
use crate::analysis::facts::Fact;
use crate::analysis::loops::{Loop, Loops};
use crate::ir::{Block, Builder, Copies, Test, Unrolling, Value};
use crate::{error::Result, job::Job, passes::loops::find};
use rustc_hash::FxHashSet;

/// In a longer loop the checks cost too little to be worth a copy.
const MAX_INSTRUCTIONS: usize = 400;
/// How many tests may stand around one block: its outer loop's, and then its inner loops'.
const MAX_LEVELS: usize = 3;

pub fn run(job: &mut Job) -> Result<()> {
    let mut slow = FxHashSet::default();
    for _ in 0..MAX_LEVELS {
        let Some(loops) = find(job, "loop-mssa(licm),loop-simplify,lcssa")? else { return Ok(()) };
        let mut changed = FxHashSet::<Block>::default();
        for this in &loops.all {
            if !slow.contains(&this.header)
                && !changed.contains(&this.header)
                && let Some(copies) = split(&loops, this)
            {
                changed.extend(&this.blocks);
                slow.extend(copies.blocks.into_values());
            }
        }
        // Only a loop within one that was split can have more to gain.
        let is_inner =
            |this: &Loop| loops.around(this.entry).any(|it| changed.contains(&it.header));
        if !loops.all.iter().any(is_inner) {
            break;
        }
    }
    Ok(())
}

fn split(loops: &Loops, this: &Loop) -> Option<Copies> {
    if this.instructions().nth(MAX_INSTRUCTIONS).is_some()
        || this.instructions().any(Value::is_convergent)
    {
        return None;
    }
    let builder = Builder::before(this.entry.terminator());
    let runs_always = |check: &Check| {
        let mut passed = check.block;
        let inner = loops.around(check.block).take_while(|inner| inner.header != this.header);
        inner.chain([this]).all(|around| {
            loops.dominates(std::mem::replace(&mut passed, around.header), around.latch)
        })
    };
    let checks = this.blocks.iter().filter_map(|&block| Check::of(block)).filter(runs_always);
    let guard = |check: Check| Some((check, Guard::prove(&builder, loops, this, check)?));
    let (mut checks, mut guards): (Vec<_>, Vec<_>) = checks.filter_map(guard).unzip();
    let other_blocks = this.blocks.iter().filter(|&&block| Check::of(block).is_none());
    for branch in other_blocks.filter_map(|&block| Check::of_cold_path(block)).filter(runs_always) {
        let Fact(condition, passes_if) = branch.fact();
        if loops.is_invariant(condition, this) {
            checks.push(branch);
            guards.push(builder.compare(Test::Eq, builder.freeze(condition), u64::from(passes_if)));
        }
    }
    if checks.is_empty() {
        return None;
    }
    let (all_pass, copies) = (builder.all(guards), Copies::of(&this.blocks));
    let all_pass = builder.llvm_intrinsic("expect", all_pass, 1);
    builder.branch(all_pass, this.header, copies.blocks[&this.header]);
    this.entry.terminator().erase();
    checks.iter().for_each(|check| check.decide(true));
    for inner in this.blocks.iter().filter_map(|&block| loops.around(block).next()) {
        copies.blocks[&inner.latch].set_unrolling(Unrolling::Never);
    }
    Some(copies)
}
