//! Tests a run of checks at once, so that the code between them becomes one block whose memory
//! accesses can overlap.
//!
//! If the joint test fails, a copy of the run goes through the checks one by one. So each access
//! before the failing check still happens, and the panic is the one that it would have been. That
//! copy always ends in a panic, and so never rejoins.

use super::{entry::reads_parameter, panics::report, suspend::demote};
use crate::analysis::graph::{Graph, predecessors};
use crate::ir::{Block, Builder, Op, Slot, Value};
use crate::{error::Result, job::Job};
use rustc_hash::{FxHashMap, FxHashSet};

/// More checks than this would keep too many addresses in registers.
const MAX_RUN: usize = 32;
/// The most instructions that are moved up for one condition.
const MAX_HOISTED: usize = 24;

/// A block that ends in a branch to a panic.
#[derive(Clone, Copy)]
struct Check {
    block: Block,
    /// The value of the condition that passes.
    passes_if: bool,
}

impl Check {
    fn of(block: Block) -> Option<Self> {
        let [first, second] = block.successors()[..] else { return None };
        let is_branch = block.terminator().is(Op::Branch);
        let panics = [first, second].map(report::leads_to_claim);
        (is_branch && panics[0] != panics[1]).then_some(Self { block, passes_if: panics[1] })
    }

    fn condition(self) -> Value {
        self.block.terminator().branch_condition().expect("it has two successors")
    }

    /// Where it goes if it passes, and if it fails.
    fn targets(self) -> [Block; 2] {
        let successors = self.block.successors();
        [!self.passes_if, self.passes_if].map(|index| successors[usize::from(index)])
    }

    fn assume_it_passes(self) {
        let verdict = self.condition().ty().constant(self.passes_if.into());
        self.block.terminator().set_operand(0, verdict);
    }
}

pub fn run(job: &mut Job) -> Result<()> {
    let graph = Graph::of(job.kernel());
    let ways_in = predecessors(&graph.successors);
    let (mut taken, mut runs) = (FxHashSet::default(), Vec::new());
    for &block in &graph.blocks {
        let Some(first) = Check::of(block).filter(|_| !taken.contains(&block)) else { continue };
        let mut run = vec![first];
        while let Some(next) = Check::of(run[run.len() - 1].targets()[0])
            && run.len() < MAX_RUN
            && ways_in[graph.numbers[&next.block]].len() == 1
            && next.block.instructions().into_iter().all(may_be_copied)
            && hoist_condition(next, &run)
        {
            taken.insert(next.block);
            run.push(next);
        }
        runs.extend((run.len() > 1).then_some(run));
    }
    runs.iter().for_each(|run| merge(run, job.kernel()));
    if runs.is_empty() { Ok(()) } else { job.llvm("function(mem2reg,simplifycfg,early-cse,dce)") }
}

fn may_be_copied(instruction: Value) -> bool {
    let callee = instruction.called_function();
    !instruction.runs_assembly()
        && !callee.is_some_and(|callee| callee.has_attribute(Slot::Function, "convergent"))
        && !instruction.is(Op::Phi)
}

/// Whether running `instruction` early, on any operands, does no harm.
fn is_speculatable(instruction: Value) -> bool {
    use Op::*;
    match instruction.op() {
        Some(Add | Sub | Mul | Shl | LShr | AShr | And | Or | Xor) => true,
        Some(Trunc | ZExt | SExt | Gep | ICmp | Select | Freeze) => true,
        Some(Call) => (instruction.called_function())
            .is_some_and(|callee| callee.has_attribute(Slot::Function, "speculatable")),
        Some(Load) => reads_parameter(instruction),
        _ => false,
    }
}

/// Moves what computes the condition of `next` to the first block of `run`, if that is possible.
fn hoist_condition(next: Check, run: &[Check]) -> bool {
    fn collect(value: Value, blocks: &[Block], found: &mut Vec<Value>, budget: &mut usize) -> bool {
        if !value.is_instruction() || !blocks.contains(&value.block()) || found.contains(&value) {
            return true;
        }
        let Some(rest) = budget.checked_sub(1).filter(|_| is_speculatable(value)) else {
            return false;
        };
        *budget = rest;
        let is_possible = value.operands().all(|input| collect(input, blocks, found, budget));
        found.push(value);
        is_possible
    }
    let blocks: Vec<_> = run[1..].iter().chain([&next]).map(|check| check.block).collect();
    let mut found = Vec::new();
    let is_possible = collect(next.condition(), &blocks, &mut found, &mut { MAX_HOISTED });
    if is_possible {
        let builder = Builder::before(run[0].block.terminator());
        found.into_iter().for_each(|instruction| builder.adopt(instruction));
    }
    is_possible
}

fn merge(run: &[Check], kernel: Value) {
    let branch = run[0].block.terminator();
    let (builder, head) = (Builder::before(branch), branch.split_before());
    builder.move_to_end(head);
    // A later condition may be poison unless the earlier ones pass, which `select` allows for.
    let all_pass = run.iter().fold(builder.int(1).all_ones(), |earlier, check| {
        let passes =
            if check.passes_if { check.condition() } else { builder.not(check.condition()) };
        builder.select(earlier, passes, earlier.ty().zero())
    });
    let (originals, fast) = (Vec::from_iter(run.iter().map(|check| check.block)), run[0].block);
    let slow = Vec::from_iter(run.iter().map(|_| kernel.append_block()));
    builder.branch(all_pass, fast, slow[0]);

    // The code that reports the panic may use values of either copy.
    for value in originals.iter().flat_map(|block| block.instructions()) {
        if value.users().iter().any(|user| !originals.contains(&user.block())) {
            demote(value, kernel);
        }
    }
    let mut copies = FxHashMap::default();
    for (index, (check, &block)) in run.iter().zip(&slow).enumerate() {
        builder.move_to_end(block);
        let ([_, panic], instructions) = (check.targets(), check.block.instructions());
        for &original in &instructions[..instructions.len() - 1] {
            let copy = builder.copy(original);
            for (position, input) in copy.operands().enumerate() {
                copy.set_operand(position, *copies.get(&input).unwrap_or(&input));
            }
            copies.insert(original, copy);
        }
        let copy_of = |value| *copies.get(&value).unwrap_or(&value);
        for phi in panic.phis() {
            phi.add_incoming(copy_of(phi.incoming_from(check.block)), block);
        }
        match (slow.get(index + 1), copy_of(check.condition())) {
            (Some(&next), test) if check.passes_if => builder.branch(test, next, panic),
            (Some(&next), test) => builder.branch(test, panic, next),
            (None, _) => builder.jump(panic),
        }
        check.assume_it_passes();
    }
}
