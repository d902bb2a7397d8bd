//! Makes a launch do nothing if an earlier one has panicked, so that no kernel works on
//! half-written data.
//!
//! The record is read first, but tested only before the thread has an effect, loops, or lets loaded
//! data choose an address or a branch. So its first loads do not wait for the record.

use super::report::{is_in_record, leads_to_claim, record};
use crate::analysis::graph::{Graph, predecessors};
use crate::ir::{Block, Builder, Op, Ordering, SHARED, Slot, Test, Value};
use crate::passes::{entry::reads_parameter, suspend::hoist_locals};
use crate::{error::Result, job::Job};
use dcompute_abi::report::PanicRecord;
use rustc_hash::FxHashSet;
use std::mem::offset_of;

/// The most loads that go ahead of the test. Each holds a register until after it.
const MAX_EARLY_LOADS: usize = 16;

pub fn run(job: &mut Job) -> Result<()> {
    let kernel = job.kernel();
    hoist_locals(kernel, kernel);
    let places = places_to_test(kernel);
    let builder = Builder::before(kernel.entry_block().after_locals());
    let (record, serial) = record(&builder);
    // This races only with this launch's own claim, and either value lets the thread go on.
    let address = builder.offset(record, offset_of!(PanicRecord, serial) as u64);
    let found = builder.load(builder.int(32), address);

    let leave = kernel.append_block();
    Builder::at_end(leave).ret(None);
    for place in places {
        let builder = Builder::at_end(place.split_before());
        let [is_clear, is_ours] =
            [builder.i32(0), serial].map(|x| builder.compare(Test::Eq, found, x));
        builder.branch(builder.or(is_clear, is_ours), place.block(), leave);
    }
    Ok(())
}

/// The load that tells `kernel` whether to skip.
pub fn verdict(kernel: Value) -> Option<Value> {
    let is_verdict = |it: &Value| it.is(Op::Load) && is_in_record(it.operand(0));
    kernel.entry_block().instructions().into_iter().find(is_verdict)
}

/// Makes all threads of a block go by the verdict of one, after a `barrier`. Gives the load of that verdict.
pub fn share_verdict(job: &Job, barrier: impl FnOnce(&Builder)) -> Option<Value> {
    let own = verdict(job.kernel())?;
    let (b, users) = (Builder::after(own), own.users());
    let variable = job.module.add_variable(own.ty(), SHARED).with_align(4);
    b.store(own, variable).with_ordering(Ordering::LLVMAtomicOrderingMonotonic);
    barrier(&b);
    let shared = b.load(own.ty(), variable);
    users.into_iter().for_each(|user| user.replace_operand(own, shared));
    Some(shared)
}

fn has_effect(instruction: Value) -> bool {
    match instruction.op() {
        Some(Op::Load) => instruction.is_volatile() || instruction.is_atomic(),
        Some(Op::Store | Op::AtomicRmw | Op::CmpXchg | Op::Fence) => true,
        Some(Op::Call) => !instruction.callee().has_attribute(Slot::Function, "speculatable"),
        _ => false,
    }
}

fn places_to_test(kernel: Value) -> Vec<Value> {
    let graph = Graph::of(kernel);
    let ways_in = predecessors(&graph.successors);
    let (mut places, mut data, mut loads) = (Vec::new(), FxHashSet::default(), 0);
    let mut pending = vec![kernel.entry_block()];
    while let Some(block) = pending.pop() {
        let must_wait = |instruction: &Value| {
            let is_load = instruction.is(Op::Load) && !reads_parameter(*instruction);
            let uses_data = instruction.operands().any(|input| data.contains(&input));
            data.extend((is_load || uses_data).then_some(*instruction));
            loads += usize::from(is_load);
            has_effect(*instruction)
                || is_load && loads > MAX_EARLY_LOADS
                || uses_data && (is_load || *instruction == block.terminator())
        };
        let first = block.instructions().into_iter().find(must_wait);
        let ends = |next: &Block| next.first_instruction().is(Op::Return) || leads_to_claim(*next);
        let next = Vec::from_iter(block.successors().into_iter().filter(|next| !ends(next)));
        let joins = next.iter().any(|next| ways_in[graph.numbers[next]].len() > 1);
        match first.or(joins.then(|| block.terminator())) {
            Some(place) => places.push(if place.is(Op::Phi) { block.body_start() } else { place }),
            None => pending.extend(next),
        }
    }
    places
}
