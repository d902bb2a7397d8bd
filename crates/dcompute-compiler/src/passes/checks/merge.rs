//! Tests a run of checks at once, so that the code between them becomes one block whose memory
//! accesses can overlap.
//!
//! If the joint test fails, a copy of the run goes through the checks one by one. That copy always
//! ends in a panic, and so never rejoins.

use super::Check;
use super::stages::{JointTest, Stages};
use crate::analysis::graph::{Graph, predecessors};
use crate::ir::{Copies, Op, Value};
use crate::passes::suspend::demote;
use crate::{error::Result, job::Job};
use rustc_hash::FxHashSet;

/// More checks than this would keep too many addresses in registers.
const MAX_RUN: usize = 32;

pub fn run(job: &mut Job) -> Result<()> {
    let graph = Graph::of(job.kernel());
    let ways_in = predecessors(&graph.successors);
    let (mut taken, mut runs) = (FxHashSet::default(), Vec::new());
    for &block in &graph.blocks {
        let Some(first) = Check::of(block).filter(|_| !taken.contains(&block)) else { continue };
        let (mut run, mut stages) = (vec![first], Stages::new(job));
        let may_be_copied = |each: Value| !each.is_convergent() && !each.is(Op::Phi);
        while let Some(next) = Check::of(run[run.len() - 1].next())
            && run.len() < MAX_RUN
            && ways_in[graph.numbers[&next.block]].len() == 1
            && next.block.instructions().into_iter().all(may_be_copied)
            && stages.admit(next)
        {
            taken.insert(next.block);
            run.push(next);
        }
        runs.extend((run.len() > 1).then_some(run));
    }
    // All tests are built first, as each may use values of an earlier run.
    let tests = Vec::from_iter(runs.iter().map(|run| test_first(run, job)));
    runs.iter().zip(tests).for_each(|(run, test)| split(run, test, job.kernel()));
    if runs.is_empty() { Ok(()) } else { job.llvm("function(mem2reg,simplifycfg,early-cse,dce)") }
}

fn test_first(run: &[Check], job: &Job) -> JointTest {
    let (head, mut stages) = (run[0].block.terminator().split_before(), Stages::new(job));
    run.iter().for_each(|&check| assert!(stages.admit(check), "it was admitted before"));
    stages.build(head)
}

fn split(run: &[Check], test: JointTest, kernel: Value) {
    // The code that reports the panic may use values of either copy.
    let blocks = Vec::from_iter(run.iter().map(|check| check.block));
    for value in blocks.iter().flat_map(|block| block.instructions()) {
        if value.users().iter().any(|user| !blocks.contains(&user.block())) {
            demote(value, kernel);
        }
    }
    let (slow, last) = (Copies::of(&blocks).blocks, run[run.len() - 1]);
    Check { block: slow[&last.block], ..last }.decide(false);
    run.iter().for_each(|check| check.decide(true));
    test.computed.into_iter().for_each(|(original, early)| original.replace_and_erase(early));
    test.blocks.into_iter().for_each(|block| block.set_successor(1, slow[&blocks[0]]));
}
