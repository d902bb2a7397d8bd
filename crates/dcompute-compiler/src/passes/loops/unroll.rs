//! Unrolls the loops that index a small local array, so that its elements can lie in registers.
//!
//! That takes every index to become constant. So the loops are unrolled only if all addresses in the
//! array, and the loops' ends, follow from constants and from the counters of such loops.

use crate::analysis::loops::Loops;
use crate::ir::{Block, Op, Unrolling, Value};
use crate::{error::Result, job::Job};
use rustc_hash::FxHashSet;

/// A thread has at most 255 registers of four bytes.
const MAX_BYTES: u64 = 1024;
/// The most values that are looked at for one array.
const MAX_VALUES: usize = 2000;

pub fn for_locals(job: &mut Job) -> Result<()> {
    let is_small =
        |local: &Value| local.is(Op::Alloca) && job.module.extent_of(*local).0 <= MAX_BYTES;
    let locals = Vec::from_iter(job.kernel().instructions().into_iter().filter(is_small));
    if locals.is_empty() {
        return Ok(());
    }
    let Some(loops) = super::find(job, "loop-simplify")? else { return Ok(()) };
    let latches = locals.into_iter().filter_map(|local| latches_to_unroll(&loops, local));
    if latches.flatten().map(|latch| latch.set_unrolling(Unrolling::Full)).count() == 0 {
        return Ok(());
    }
    job.llvm("function(loop(loop-unroll-full),sroa,early-cse,instsimplify,simplifycfg)")?;
    // On a loop that proved too long, the wish would make LLVM unroll as much as it may.
    job.kernel().blocks().into_iter().for_each(|block| block.set_unrolling(Unrolling::Free));
    Ok(())
}

fn latches_to_unroll(loops: &Loops, local: Value) -> Option<Vec<Block>> {
    let (mut pointers, mut pending) = (FxHashSet::from_iter([local]), vec![local]);
    while let Some(pointer) = pending.pop() {
        let derives = |user: &Value| matches!(user.op(), Some(Op::Gep | Op::Phi | Op::Select));
        let derived = pointer.users().into_iter().filter(derives);
        pending.extend(derived.filter(|&user| pointers.insert(user)));
    }
    let mut unrolled = FxHashSet::default();
    let mut needed = counters(loops, pointers.into_iter().collect())?;
    while let Some(header) = needed.pop() {
        let this = loops.around(header).next()?;
        if unrolled.insert(this.latch) {
            let mut tests = loops.tests(this).into_iter().rev();
            needed.extend(tests.find_map(|(_, condition, _)| counters(loops, vec![condition]))?);
        }
    }
    Some(unrolled.into_iter().collect())
}

/// The headers of the loops whose counters `pending` depend on, if they depend on nothing else.
fn counters(loops: &Loops, mut pending: Vec<Value>) -> Option<Vec<Block>> {
    let (mut seen, mut headers) = (FxHashSet::from_iter(pending.iter().copied()), Vec::new());
    while let Some(value) = pending.pop() {
        if value.is_constant() || value.is(Op::Alloca) {
            continue;
        }
        let is_placeholder = value.is(Op::Call) && value.intrinsic().is_none();
        match loops.carrying(value) {
            _ if seen.len() > MAX_VALUES => return None,
            Some(around) => headers.push(around.header),
            None if value.is_speculatable() && !is_placeholder => {}
            None => return None,
        }
        pending.extend(value.operands().filter(|&input| seen.insert(input)));
    }
    Some(headers)
}
