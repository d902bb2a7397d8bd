//! Gives each check before the end of the last loop or branch a copy of the code that reports a panic.
//!
//! `ptxas` brings a warp together where its ways join, and overlooks only those ways out that join no
//! other. If panics share a report, lanes that have parted run the rest of the kernel apart. The
//! copies cost registers, so only a kernel in which that can happen gets them.

use crate::analysis::graph::{Graph, predecessors, reverse_postorder};
use crate::ir::{Block, Copies, Op, Value};
use crate::passes::panics::report::is_claim;
use crate::{error::Result, job::Job};
use rustc_hash::FxHashMap;
use std::{collections::VecDeque, ops::Range};

/// The most instructions that the copies may have together.
const MAX_COPIED: usize = 5000;

type Edge = (Block, Block);

pub fn separate(job: &mut Job) -> Result<()> {
    let graph = Graph::of(job.kernel());
    let is_doomed = doomed(&graph);
    if !checks_while_apart(&graph, &is_doomed) {
        return Ok(());
    }
    let (mut edges, mut budget) = (ways_to_panic(&graph, &is_doomed), MAX_COPIED);
    while let Some((from, to)) = edges.pop_front() {
        if !from.successors().contains(&to) {
            continue;
        }
        let blocks = reverse_postorder(to, Block::successors);
        // A thread with several items goes on to the next one after a report.
        if blocks.contains(&from) {
            continue;
        }
        let instructions = Vec::from_iter(blocks.iter().flat_map(|block| block.instructions()));
        let Some(rest) = budget.checked_sub(instructions.len()) else { break };
        budget = rest;
        if !instructions.into_iter().any(Value::is_convergent) {
            let copies = Copies::of(&blocks).blocks;
            from.redirect(to, copies[&to]);
            blocks.iter().flat_map(|block| [*block, copies[block]]).for_each(Block::prune_phis);
            edges.extend(ways_to_joins(copies[&to]));
        }
    }
    job.llvm("function(unreachableblockelim,instsimplify)")
}

/// Whether each block can only go on to panic.
fn doomed(graph: &Graph) -> Vec<bool> {
    let mut is_doomed = vec![false; graph.blocks.len()];
    for (node, next) in graph.successors.iter().enumerate().rev() {
        is_doomed[node] =
            claims(graph.blocks[node]) || !next.is_empty() && next.iter().all(|&to| is_doomed[to]);
    }
    is_doomed
}

/// Whether a likely check lies in a branch, or in a loop in which the lanes do not meet anyway.
fn checks_while_apart(graph: &Graph, is_doomed: &[bool]) -> bool {
    let onward = |from: Block| {
        let goes_on = |to: &Block| {
            !is_doomed[graph.numbers[to]]
                && !to.first_instruction().is(Op::Return)
                && from.unlikely_successor() != Some(*to)
        };
        Vec::from_iter(from.successors().into_iter().filter(goes_on))
    };
    let blocks = reverse_postorder(graph.blocks[0], onward);
    let numbers = FxHashMap::from_iter(blocks.iter().copied().zip(0..));
    let mut spans = Vec::new();
    for (from, &block) in blocks.iter().enumerate() {
        let targets = onward(block).into_iter().map(|to| numbers[&to]);
        spans.extend(targets.map(|to| if to > from { from + 1..to } else { to..from + 1 }));
    }
    let running_count = |has: &dyn Fn(&Block) -> bool| {
        let mut counts = vec![0];
        blocks.iter().for_each(|it| counts.push(counts[counts.len() - 1] + usize::from(has(it))));
        counts
    };
    let checks = running_count(&|it| it.successors().iter().any(|to| is_doomed[graph.numbers[to]]));
    let meetings = running_count(&|it| it.instructions().into_iter().any(Value::is_convergent));
    let holds = |counts: &[usize], span: &Range<usize>| counts[span.end] > counts[span.start];
    spans.iter().any(|span| holds(&checks, span) && !holds(&meetings, span))
}

/// The edges into code that can only panic, up to where ways that do not panic last join.
fn ways_to_panic(graph: &Graph, is_doomed: &[bool]) -> VecDeque<Edge> {
    let lives = |&node: &usize| !is_doomed[node];
    let ends = |node: usize| graph.blocks[node].first_instruction().is(Op::Return);
    let joins = predecessors(&graph.successors).into_iter().enumerate();
    let joins = joins.filter(|(node, ways_in)| lives(node) && !ends(*node) && ways_in.len() > 1);
    // A loop's ways join before its header, but it lasts until its latch.
    let last =
        joins.flat_map(|(node, ways_in)| ways_in.into_iter().map(|from| from + 1).chain([node]));
    let edges = |from: usize| {
        let doomed = graph.successors[from].iter().filter(|to| !lives(to));
        doomed.map(move |&to| (graph.blocks[from], graph.blocks[to]))
    };
    (0..last.max().unwrap_or(0)).filter(lives).flat_map(edges).collect()
}

/// The edges by which code from `start` first comes to a join, before it reports.
fn ways_to_joins(start: Block) -> Vec<Edge> {
    let onward = |block: Block| if claims(block) { vec![] } else { block.successors() };
    let targets = Vec::from_iter(reverse_postorder(start, onward).into_iter().flat_map(onward));
    let is_join = |block: Block| targets.iter().filter(|&&to| to == block).count() > 1;
    let (mut edges, mut pending) = (Vec::new(), vec![start]);
    while let Some(from) = pending.pop() {
        for to in onward(from) {
            if is_join(to) { edges.push((from, to)) } else { pending.push(to) }
        }
    }
    edges
}

fn claims(block: Block) -> bool {
    block.instructions().into_iter().any(is_claim)
}
