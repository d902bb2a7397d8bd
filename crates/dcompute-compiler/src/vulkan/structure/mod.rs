//! Turns a reducible control-flow graph into nested ifs and loops, without copying any node.
//!
//! A node with one way in is placed in the arm that leads to it. A node with several is placed after
//! its immediate dominator, and one outside a loop after that loop. To skip what lies between, a
//! jump records its target in the variable `next`, and the nodes that it may pass are guarded by a
//! test of that variable. An arm that never falls through does not nest what follows it, and past
//! [`MAX_NESTING`] no arm does, so the depth stays far below SPIR-V's limit.
//!
//! Nodes are numbered in reverse postorder, and have at most two successors.

mod shape;
#[cfg(test)]
mod tests;

use shape::Shape;
use std::collections::BTreeSet;

const MAX_NESTING: usize = 48;

#[derive(Debug)]
pub enum Statement {
    /// The instructions of a node.
    Code(usize),
    /// Follows an edge: sets the target's phis, and `next` if [`Structure::is_announced`] says so.
    Edge {
        from: usize,
        to: usize,
    },
    If(Condition, Vec<Statement>, Vec<Statement>),
    /// Its body never falls through.
    Loop(Vec<Statement>),
    Break,
    Continue,
    Return,
}

#[derive(Clone, Copy, Debug)]
pub enum Condition {
    /// The node would branch to its first successor.
    Branch(usize),
    /// `next` is this node.
    Next(usize),
}

pub struct Structure {
    pub statements: Vec<Statement>,
    /// For each node, whether a jump to it may pass a test of `next`.
    pub is_announced: Vec<bool>,
}

/// Gives `None` if the graph is irreducible.
pub fn structure(successors: &[Vec<usize>]) -> Option<Structure> {
    let shape = Shape::of(successors)?;
    let is_announced = vec![false; successors.len()];
    let mut placer = Placer { successors, shape: &shape, loops: Vec::new(), is_announced };
    let statements = placer.sequence(0, 0).statements;
    Some(Structure { statements, is_announced: placer.is_announced })
}

#[derive(Default)]
struct Region {
    statements: Vec<Statement>,
    /// Where control may be headed when it falls out of the end.
    pending: BTreeSet<usize>,
}

impl Region {
    fn append(&mut self, other: Region) {
        self.statements.extend(other.statements);
        self.pending.extend(other.pending);
    }
}

struct Placer<'a> {
    successors: &'a [Vec<usize>],
    shape: &'a Shape,
    /// The header of each open loop, and the targets of the jumps that leave it.
    loops: Vec<(usize, BTreeSet<usize>)>,
    is_announced: Vec<bool>,
}

impl Placer<'_> {
    /// Places `start` and all that it dominates within the innermost open loop.
    fn sequence(&mut self, start: usize, depth: usize) -> Region {
        let (mut whole, mut unplaced) = (Region::default(), BTreeSet::from([start]));
        while let Some(node) = unplaced.pop_first() {
            whole.pending.remove(&node);
            if whole.pending.is_empty() {
                whole.append(self.place(node, depth, &mut unplaced));
                continue;
            }
            self.announce(whole.pending.iter().chain([&node]));
            let guarded = match depth < MAX_NESTING {
                true => self.sequence(node, depth + 1),
                false => self.place(node, depth + 1, &mut unplaced),
            };
            whole.statements.push(Statement::If(Condition::Next(node), guarded.statements, vec![]));
            whole.pending.extend(guarded.pending);
        }
        whole
    }

    fn announce<'n>(&mut self, nodes: impl IntoIterator<Item = &'n usize>) {
        nodes.into_iter().for_each(|&node| self.is_announced[node] = true);
    }

    /// Places one node or one whole loop, and leaves what it dominates in `unplaced` or nests it.
    fn place(&mut self, node: usize, depth: usize, unplaced: &mut BTreeSet<usize>) -> Region {
        if self.shape.nest.is_header(node)
            && self.loops.last().is_none_or(|(open, _)| *open != node)
        {
            unplaced.extend(&self.shape.after_loop[node]);
            return self.place_loop(node, depth);
        }
        unplaced.extend(&self.shape.joins[node]);
        let mut region = Region { statements: vec![Statement::Code(node)], ..Region::default() };
        match self.successors[node][..] {
            [] => region.statements.push(Statement::Return),
            [only] => region.append(self.jump(node, only, None, unplaced)),
            [first, second] => {
                let swapped = self.shape.arm_size(first) > self.shape.arm_size(second);
                let (light, heavy) = if swapped { (second, first) } else { (first, second) };
                let nested = (depth < MAX_NESTING).then_some(depth + 1);
                let light = self.jump(node, light, nested, unplaced);
                let falls_through = !light.pending.is_empty();
                let mut heavy = self.jump(node, heavy, nested.filter(|_| falls_through), unplaced);
                let other_arm =
                    if falls_through { std::mem::take(&mut heavy.statements) } else { vec![] };
                let (then, otherwise) = if swapped {
                    (other_arm, light.statements)
                } else {
                    (light.statements, other_arm)
                };
                region.statements.push(Statement::If(Condition::Branch(node), then, otherwise));
                region.pending = light.pending;
                region.append(heavy);
            }
            _ => unreachable!("switches are lowered"),
        }
        region
    }

    fn place_loop(&mut self, header: usize, depth: usize) -> Region {
        self.loops.push((header, BTreeSet::new()));
        let Region { statements: mut body, mut pending } = self.sequence(header, depth + 1);
        let (_, mut exits) = self.loops.pop().expect("pushed above");
        // What is still pending has left an inner loop, for this one's header or for further out.
        match (pending.remove(&header), pending.is_empty()) {
            (true, true) => body.push(Statement::Continue),
            (true, false) => {
                self.announce(pending.iter().chain([&header]));
                body.push(Statement::If(
                    Condition::Next(header),
                    vec![Statement::Continue],
                    vec![],
                ));
                body.push(Statement::Break);
            }
            (false, true) => {}
            (false, false) => body.push(Statement::Break),
        }
        exits.extend(pending);
        Region { statements: vec![Statement::Loop(body)], pending: exits }
    }

    /// Follows an edge. A target with no other way in is nested if there is a `depth` to do so at.
    fn jump(
        &mut self,
        from: usize,
        to: usize,
        depth: Option<usize>,
        unplaced: &mut BTreeSet<usize>,
    ) -> Region {
        let mut region =
            Region { statements: vec![Statement::Edge { from, to }], ..Region::default() };
        match (self.loops.last_mut(), depth) {
            (Some((header, _)), _) if *header == to => region.statements.push(Statement::Continue),
            (Some((header, exits)), _) if !self.shape.nest.contains(*header, to) => {
                exits.insert(to);
                region.statements.push(Statement::Break);
            }
            (_, Some(depth)) if self.shape.is_arm[to] => region.append(self.sequence(to, depth)),
            _ => {
                unplaced.extend(self.shape.is_arm[to].then_some(to));
                region.pending.insert(to);
            }
        }
        region
    }
}
