//! Where each node belongs, by its dominator and its loops.

use crate::analysis::{graph::predecessors, nest::Nest};

pub struct Shape {
    pub nest: Nest,
    /// How many nodes each dominates.
    sizes: Vec<usize>,
    /// Whether a node has one way in, which leaves no loop.
    pub is_arm: Vec<bool>,
    /// The nodes with several ways in that are placed after each node.
    pub joins: Vec<Vec<usize>>,
    /// The nodes that are placed after each header's loop.
    pub after_loop: Vec<Vec<usize>>,
}

impl Shape {
    /// Gives `None` if the graph is irreducible.
    pub fn of(successors: &[Vec<usize>]) -> Option<Self> {
        let (count, predecessors) = (successors.len(), predecessors(successors));
        let mut shape = Self {
            nest: Nest::of(&predecessors)?,
            sizes: vec![1; count],
            is_arm: vec![false; count],
            joins: vec![Vec::new(); count],
            after_loop: vec![Vec::new(); count],
        };
        let nest = &shape.nest;
        for (node, &dominator) in nest.dominators.iter().enumerate().skip(1) {
            let ways_in = predecessors[node].iter().filter(|&&from| from < node).count();
            let around = nest.loops_around(dominator);
            match around.take_while(|&header| !nest.contains(header, node)).last() {
                Some(left) => shape.after_loop[left].push(node),
                None if ways_in == 1 => shape.is_arm[node] = true,
                None => shape.joins[dominator].push(node),
            }
        }
        (1..count).rev().for_each(|node| shape.sizes[nest.dominators[node]] += shape.sizes[node]);
        Some(shape)
    }

    /// How many nodes would be nested in the arm that jumps to `node`.
    pub fn arm_size(&self, node: usize) -> usize {
        if self.is_arm[node] { self.sizes[node] } else { 0 }
    }
}
