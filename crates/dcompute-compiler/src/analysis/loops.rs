//! The loops of a function that has been through `loop-simplify`.

use super::graph::{Graph, predecessors};
use super::nest::Nest;
use crate::ir::{Block, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// A loop with one entry edge and one back edge.
pub struct Loop {
    /// The block before it, which leads nowhere else.
    pub entry: Block,
    pub header: Block,
    /// The block that goes back to the header.
    pub latch: Block,
    /// With those of inner loops, in reverse postorder.
    pub blocks: Vec<Block>,
}

pub struct Loops {
    graph: Graph,
    nest: Nest,
    predecessors: Vec<Vec<usize>>,
    /// Each comes before those within it.
    pub all: Vec<Loop>,
    by_header: FxHashMap<usize, usize>,
}

impl Loops {
    /// Gives `None` if the function is irreducible, or a loop does not have the simple form.
    pub fn of(function: Value) -> Option<Self> {
        let graph = Graph::of(function);
        let predecessors = predecessors(&graph.successors);
        let nest = Nest::of(&predecessors)?;
        let (mut all, mut by_header) = (Vec::new(), FxHashMap::default());
        for (node, &block) in graph.blocks.iter().enumerate() {
            if nest.is_header(node) {
                let ways_in = <[usize; 2]>::try_from(&*predecessors[node]).ok()?;
                let [entry, latch] = ways_in.map(|from| graph.blocks[from]);
                (entry.successors().len() == 1).then_some(())?;
                by_header.insert(node, all.len());
                all.push(Loop { entry, header: block, latch, blocks: Vec::new() });
            }
            nest.loops_around(node).for_each(|header| all[by_header[&header]].blocks.push(block));
        }
        Some(Self { graph, nest, predecessors, all, by_header })
    }

    /// From the innermost out.
    pub fn around(&self, block: Block) -> impl Iterator<Item = &Loop> {
        let node = self.graph.numbers.get(&block).copied();
        let headers = node.into_iter().flat_map(|node| self.nest.loops_around(node));
        headers.map(|header| &self.all[self.by_header[&header]])
    }

    /// The loops with these headers, each before those within it and those that follow it.
    pub fn in_order(&self, headers: &FxHashSet<Block>) -> Vec<&Loop> {
        let index = |header| self.by_header[&self.graph.numbers[header]];
        let mut indices = Vec::from_iter(headers.iter().map(index));
        indices.sort_unstable();
        indices.into_iter().map(|index| &self.all[index]).collect()
    }

    /// The number of instructions in `this`, without those of inner loops.
    pub fn own_size(&self, this: &Loop) -> usize {
        let is_own =
            |block: &&Block| self.around(**block).next().is_some_and(|it| it.header == this.header);
        this.blocks.iter().filter(is_own).map(|block| block.instructions().len()).sum()
    }

    pub fn contains(&self, outer: &Loop, block: Block) -> bool {
        self.around(block).any(|around| around.header == outer.header)
    }

    pub fn dominates(&self, earlier: Block, later: Block) -> bool {
        self.nest.dominates(self.graph.numbers[&earlier], self.graph.numbers[&later])
    }

    pub fn predecessors(&self, block: Block) -> Vec<Block> {
        self.predecessors[self.graph.numbers[&block]]
            .iter()
            .map(|&node| self.graph.blocks[node])
            .collect()
    }

    /// Its immediate dominator.
    pub fn dominator(&self, block: Block) -> Block {
        self.graph.blocks[self.nest.dominators[self.graph.numbers[&block]]]
    }

    /// The last block that dominates both.
    pub fn common_dominator(&self, one: Block, other: Block) -> Block {
        let (mut node, other) = (self.graph.numbers[&one], self.graph.numbers[&other]);
        while !self.nest.dominates(node, other) {
            node = self.nest.dominators[node];
        }
        self.graph.blocks[node]
    }

    /// The blocks that lead to `last` without passing `first`, which must dominate it.
    pub fn blocks_between(&self, first: Block, last: Block) -> FxHashSet<Block> {
        let (mut blocks, mut pending) = (FxHashSet::default(), vec![self.graph.numbers[&last]]);
        while let Some(node) = pending.pop() {
            if self.graph.blocks[node] != first && blocks.insert(self.graph.blocks[node]) {
                pending.extend(&self.predecessors[node]);
            }
        }
        blocks
    }

    /// The conditions of the branches that an iteration of `within` must pass to reach `block`, each
    /// with the value that leads there.
    pub fn guards(&self, block: Block, within: &Loop) -> Vec<(Value, bool)> {
        self.guards_after(self.graph.numbers[&within.header], block)
    }

    /// The value that `condition` must have had for `block` to be reached, if a branch shows it.
    pub fn decided(&self, condition: Value, block: Block) -> Option<bool> {
        self.guards_after(0, block)
            .into_iter()
            .find(|guard| guard.0 == condition)
            .map(|guard| guard.1)
    }

    fn guards_after(&self, first: usize, block: Block) -> Vec<(Value, bool)> {
        let dominator = |&node: &usize| Some(self.nest.dominators[node]);
        let nodes = std::iter::successors(Some(self.graph.numbers[&block]), dominator);
        let guard = |node: usize| {
            let [from] = self.predecessors[node][..] else { return None };
            let last = Some(self.graph.blocks[from].terminator()).filter(|it| it.is(Op::Branch))?;
            Some((last.branch_condition()?, self.graph.successors[from][0] == node))
        };
        nodes.take_while(|&node| node > first).filter_map(guard).collect()
    }

    pub fn is_invariant(&self, value: Value, within: &Loop) -> bool {
        !value.is_instruction() || !self.contains(within, value.block())
    }

    /// The loop that `value` is carried round, if it is a phi in a header.
    pub fn carrying(&self, value: Value) -> Option<&Loop> {
        let block = value.is(Op::Phi).then(|| value.block())?;
        self.around(block).next().filter(|innermost| innermost.header == block)
    }

    /// The blocks that each iteration of `this` passes once and that may leave it, each with its
    /// condition and the value of the condition that stays in the loop.
    pub fn tests(&self, this: &Loop) -> Vec<(Block, Value, bool)> {
        let test = |&block: &Block| {
            let last = Some(block.terminator()).filter(|last| last.is(Op::Branch))?;
            let condition = last.branch_condition()?;
            let stays = [0, 1].map(|side| self.contains(this, block.successors()[side]));
            let is_own = self.around(block).next()?.header == this.header;
            (is_own && stays[0] != stays[1] && self.dominates(block, this.latch))
                .then_some((block, condition, stays[0]))
        };
        this.blocks.iter().filter_map(test).collect()
    }
}

impl Loop {
    pub fn instructions(&self) -> impl Iterator<Item = Value> {
        self.blocks.iter().flat_map(|block| block.instructions())
    }
}
