//! Control-flow graphs with numbered nodes.

use crate::ir::{Block, Value};
use rustc_hash::FxHashMap;
use std::hash::Hash;

/// The nodes that `entry` reaches, in reverse postorder: each comes after all that dominate it.
pub fn reverse_postorder<N: Copy + Eq + Hash>(
    entry: N,
    successors: impl Fn(N) -> Vec<N>,
) -> Vec<N> {
    let mut seen = rustc_hash::FxHashSet::from_iter([entry]);
    let (mut order, mut path) = (Vec::new(), vec![(entry, successors(entry))]);
    while let Some((node, unvisited)) = path.last_mut() {
        match unvisited.pop() {
            Some(next) if seen.insert(next) => path.push((next, successors(next))),
            Some(_) => {}
            None => {
                order.push(*node);
                path.pop();
            }
        }
    }
    order.reverse();
    order
}

/// A function's reachable blocks, numbered in reverse postorder.
pub struct Graph {
    pub blocks: Vec<Block>,
    pub numbers: FxHashMap<Block, usize>,
    pub successors: Vec<Vec<usize>>,
}

impl Graph {
    pub fn of(function: Value) -> Self {
        let blocks = reverse_postorder(function.entry_block(), Block::successors);
        let numbers: FxHashMap<_, _> = blocks.iter().copied().zip(0..).collect();
        let numbered =
            |block: &Block| block.successors().iter().map(|next| numbers[next]).collect();
        Self { successors: blocks.iter().map(numbered).collect(), blocks, numbers }
    }

    /// The blocks that branch backwards. Every cycle has one.
    pub fn latches(&self) -> Vec<Block> {
        let goes_back = |&node: &usize| self.successors[node].iter().any(|&to| to <= node);
        (0..self.blocks.len()).filter(goes_back).map(|node| self.blocks[node]).collect()
    }

    /// Every reachable instruction, each after those that it uses, phis aside.
    pub fn instructions(&self) -> Vec<Value> {
        self.blocks.iter().flat_map(|block| block.instructions()).collect()
    }
}

pub fn predecessors(successors: &[Vec<usize>]) -> Vec<Vec<usize>> {
    let mut predecessors = vec![Vec::new(); successors.len()];
    for (node, targets) in successors.iter().enumerate() {
        targets.iter().for_each(|&target| predecessors[target].push(node));
    }
    predecessors
}
