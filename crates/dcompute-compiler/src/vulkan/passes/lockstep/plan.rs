//! Finds the path that all threads of a block take through a kernel's barriers.
//!
//! An *anchor* is a block that all threads reach together: the entry, a meeting, a branch that
//! chooses among meetings, or a place where such paths join. The code on one way from an anchor to the
//! next is a *stretch*. A *tail* is code after which no meeting can come.

use crate::analysis::graph::{Graph, predecessors};
use crate::analysis::nest::Nest;
use crate::intrinsic::{Effect, Intrinsic, Native};
use crate::ir::{Block, Op, Value};
use crate::passes::entry::reads_parameter;
use crate::passes::panics::report::leads_to_claim;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Stretch {
    pub from: Block,
    /// The first is the only way in.
    pub blocks: Vec<Block>,
    pub to: Block,
}

pub struct Plan {
    pub stretches: Vec<Stretch>,
    /// The anchors that branch.
    pub choices: Vec<Block>,
    /// The phis that those depend on.
    pub counters: Vec<Value>,
    pub tails: FxHashSet<Block>,
    /// The edges from anchors to tails.
    pub exits: Vec<(Block, Block)>,
}

struct Planner<'a> {
    graph: &'a Graph,
    nest: Nest,
    predecessors: Vec<Vec<usize>>,
    is_tail: Vec<bool>,
    is_anchor: Vec<bool>,
    is_choice: Vec<bool>,
    verdict: Option<Value>,
}

/// Where threads that are still to meet go next.
#[derive(Clone, Copy, PartialEq)]
enum Goal {
    Anchor(usize),
    /// The whole block leaves.
    End,
}

impl Plan {
    /// Phis, meetings and branches must lie in blocks of their own, and an edge from a branch must
    /// lead to a block that has no other way in.
    ///
    /// Gives `None` if threads might disagree on the next meeting. They do agree on the load `verdict`.
    pub fn of(kernel: Value, meetings: &[Block], verdict: Option<Value>) -> Option<Self> {
        let graph = Graph::of(kernel);
        let predecessors = predecessors(&graph.successors);
        let (nest, count) = (Nest::of(&predecessors)?, graph.blocks.len());
        let meetings = Vec::from_iter(meetings.iter().map(|block| graph.numbers[block]));
        let (mut is_tail, mut is_anchor) = (vec![true; count], vec![false; count]);
        let mut pending = meetings.clone();
        while let Some(node) = pending.pop() {
            if std::mem::replace(&mut is_tail[node], false) {
                pending.extend(&predecessors[node]);
            }
        }
        let headers = meetings.iter().flat_map(|&meeting| nest.loops_around(meeting));
        headers.chain([0]).chain(meetings.iter().copied()).for_each(|node| is_anchor[node] = true);

        let is_choice = vec![false; count];
        let mut planner =
            Planner { graph: &graph, nest, predecessors, is_tail, is_anchor, is_choice, verdict };
        let stretches = loop {
            let goals = planner.find_choices()?;
            if let Some(stretches) = planner.find_stretches(&goals) {
                break stretches?;
            }
        };
        let marked =
            |marks: Vec<bool>| graph.blocks.iter().zip(marks).filter(|it| it.1).map(|it| *it.0);
        let choices = Vec::from_iter(marked(planner.is_choice));
        let conditions = choices.iter().map(|choice| choice.terminator().operand(0));
        let counters = shared_phis(conditions.collect(), verdict, |phi| {
            planner.is_anchor[graph.numbers[&phi.block()]]
        })?;
        let tails = FxHashSet::from_iter(marked(planner.is_tail));
        let edges = |from: Block| from.successors().into_iter().map(move |to| (from, to));
        let exits = marked(planner.is_anchor).flat_map(edges).filter(|(_, to)| tails.contains(to));
        Some(Self { stretches, choices, counters, exits: exits.collect(), tails })
    }

    /// The blocks that a thread may run after it has left the path within `stretch`.
    pub fn tail_of(&self, stretch: &Stretch) -> Vec<Block> {
        self.tail_from(stretch.blocks.iter().flat_map(|block| block.successors()).collect())
    }

    fn tail_from(&self, mut pending: Vec<Block>) -> Vec<Block> {
        let (mut seen, mut tail) = (FxHashSet::default(), Vec::new());
        while let Some(block) = pending.pop() {
            if self.tails.contains(&block) && seen.insert(block) {
                tail.push(block);
                pending.extend(block.successors());
            }
        }
        tail
    }

    /// Of each stretch's tail, the blocks that no other way leads to.
    pub fn own_tails(&self, tails: &[Vec<Block>]) -> Vec<FxHashSet<Block>> {
        let after_exits = self.tail_from(self.exits.iter().map(|&(_, tail)| tail).collect());
        let mut ways = FxHashMap::<Block, usize>::default();
        for &block in tails.iter().flatten().chain(&after_exits) {
            *ways.entry(block).or_default() += 1;
        }
        let own = |tail: &Vec<Block>| tail.iter().copied().filter(|it| ways[it] == 1).collect();
        tails.iter().map(own).collect()
    }
}

impl Planner<'_> {
    /// Marks each branch whose ways have different goals. Gives the goal of each block.
    fn find_choices(&mut self) -> Option<Vec<Option<Goal>>> {
        let mut goals = vec![None; self.is_tail.len()];
        for node in (0..goals.len()).rev().filter(|&node| !self.is_tail[node]) {
            let goal = |&next: &usize| match next {
                _ if self.is_anchor[next] => Some(Goal::Anchor(next)),
                _ if self.is_tail[next] => self.all_leave(node, next).then_some(Goal::End),
                _ => goals[next],
            };
            let found = Vec::from_iter(self.graph.successors[node].iter().filter_map(goal));
            goals[node] = found.first().copied();
            if found.iter().any(|&goal| goal != found[0]) {
                self.is_on_the_path(node).then_some(())?;
                (self.is_anchor[node], self.is_choice[node]) = (true, true);
            }
        }
        Some(goals)
    }

    /// Whether `node` lies in no loop but those that hold meetings.
    fn is_on_the_path(&self, node: usize) -> bool {
        self.nest.loops_around(node).next().is_none_or(|header| self.is_anchor[header])
    }

    /// Whether the edge to a tail is one that the block takes as a whole.
    fn all_leave(&self, from: usize, tail: usize) -> bool {
        let branch = self.graph.blocks[from].terminator();
        let is_shared = |phi: Value| self.is_anchor[self.graph.numbers[&phi.block()]];
        self.graph.successors[from].len() == 1
            || self.is_on_the_path(from)
                && !leads_to_claim(self.graph.blocks[tail])
                && shared_phis(vec![branch.operand(0)], self.verdict, is_shared).is_some()
    }

    /// Gives nothing if it had to mark a join, which may make more choices necessary.
    fn find_stretches(&mut self, goals: &[Option<Goal>]) -> Option<Option<Vec<Stretch>>> {
        let (mut starts, mut is_settled) = (vec![0; goals.len()], true);
        let mut members = FxHashMap::<usize, Vec<Block>>::default();
        for node in 0..goals.len() {
            if self.is_tail[node] || self.is_anchor[node] {
                continue;
            }
            let earlier = self.predecessors[node].iter().filter(|&&from| from < node);
            let found = Vec::from_iter(
                earlier.map(|&from| if self.is_anchor[from] { node } else { starts[from] }),
            );
            starts[node] = found[0];
            members.entry(found[0]).or_default().push(self.graph.blocks[node]);
            if found.len() > 1 && found.iter().any(|&start| start != found[0] || start == node) {
                if !self.is_on_the_path(node) {
                    return Some(None);
                }
                (self.is_anchor[node], is_settled) = (true, false);
            }
        }
        let mut members = Vec::from_iter(members);
        members.sort_by_key(|&(start, _)| start);
        let stretch = |(start, blocks): (usize, Vec<Block>)| {
            let Goal::Anchor(to) = goals[start]? else { return None };
            let [from, to] = [self.predecessors[start][0], to].map(|node| self.graph.blocks[node]);
            Some(Stretch { from, blocks, to })
        };
        is_settled.then(|| members.into_iter().map(stretch).collect())
    }
}

/// The phis that `pending` depend on, if all else that they need is the same throughout a block and
/// can be computed anywhere.
fn shared_phis(
    mut pending: Vec<Value>,
    verdict: Option<Value>,
    is_shared: impl Fn(Value) -> bool,
) -> Option<Vec<Value>> {
    let (mut seen, mut phis) = (FxHashSet::from_iter(pending.iter().copied()), Vec::new());
    while let Some(value) = pending.pop() {
        let is_possible = match value.op().filter(|_| value.is_instruction()) {
            None => continue,
            Some(Op::Phi) => is_shared(*phis.push_mut(value)),
            Some(Op::Load) => reads_parameter(value) || Some(value) == verdict,
            Some(Op::UDiv | Op::URem | Op::SDiv | Op::SRem | Op::ExtractValue) => true,
            Some(Op::Call) if value.llvm_intrinsic().is_none() => {
                value.intrinsic().is_some_and(|it: Native| it.effects().contains(&Effect::Uniform))
            }
            _ => value.is_speculatable(),
        };
        is_possible.then_some(())?;
        pending.extend(value.operands().filter(|&input| seen.insert(input)));
    }
    Some(phis)
}
