//! Dominators and loops, and from them where each node belongs.

use crate::analysis::graph::predecessors;

pub struct Shape {
    /// The header of the innermost loop that holds each node.
    innermost: Vec<Option<usize>>,
    /// For a header, the header of the next loop out.
    outer: Vec<Option<usize>>,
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
            innermost: vec![None; count],
            outer: vec![None; count],
            sizes: vec![1; count],
            is_arm: vec![false; count],
            joins: vec![Vec::new(); count],
            after_loop: vec![Vec::new(); count],
        };
        (0..count).rev().try_for_each(|header| shape.find_loop(header, &predecessors))?;

        // In a reducible graph back edges do not bear on dominance, so one sweep is enough.
        let mut dominators = vec![0; count];
        for node in 1..count {
            let ways_in: Vec<_> =
                predecessors[node].iter().copied().filter(|&from| from < node).collect();
            let dominator = ways_in.iter().copied().rev().reduce(|mut one, mut other| {
                while one != other {
                    let later = if one > other { &mut one } else { &mut other };
                    *later = dominators[*later];
                }
                one
            })?;
            dominators[node] = dominator;
            match shape
                .loops_around(dominator)
                .take_while(|&header| !shape.contains(header, node))
                .last()
            {
                Some(left) => shape.after_loop[left].push(node),
                None if ways_in.len() == 1 => shape.is_arm[node] = true,
                None => shape.joins[dominator].push(node),
            }
        }
        (1..count).rev().for_each(|node| shape.sizes[dominators[node]] += shape.sizes[node]);
        Some(shape)
    }

    /// Walks back from the edges to `header`. Inner loops must be known already.
    fn find_loop(&mut self, header: usize, predecessors: &[Vec<usize>]) -> Option<()> {
        let mut pending: Vec<_> =
            predecessors[header].iter().copied().filter(|&from| from >= header).collect();
        if !pending.is_empty() {
            self.innermost[header] = Some(header);
        }
        while let Some(node) = pending.pop() {
            let entered = match self.loops_around(node).last() {
                _ if node < header => return None,
                Some(outermost) if outermost == header => continue,
                Some(inner) => {
                    self.outer[inner] = Some(header);
                    inner
                }
                None => {
                    self.innermost[node] = Some(header);
                    node
                }
            };
            pending.extend(&predecessors[entered]);
        }
        Some(())
    }

    fn loops_around(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.innermost[node], |&header| self.outer[header])
    }

    pub fn is_header(&self, node: usize) -> bool {
        self.innermost[node] == Some(node)
    }

    pub fn contains(&self, header: usize, node: usize) -> bool {
        self.loops_around(node).any(|around| around == header)
    }

    /// How many nodes would be nested in the arm that jumps to `node`.
    pub fn arm_size(&self, node: usize) -> usize {
        if self.is_arm[node] { self.sizes[node] } else { 0 }
    }
}
