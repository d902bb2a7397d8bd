//! Bounds the variables of a loop that narrows a range, as a binary search does.
//!
//! They have no fixed step, but none ever exceeds the greatest value that any of them starts with. The
//! guard proves that by induction: it assumes that bound at the loop's header, and demands it of the
//! values that go round.

use super::bounds::{Bounds, is_integer};
use crate::analysis::{facts::Fact, loops::Loop};
use crate::ir::Value;
use dcompute_manifest::guard::{Id, Node};

impl Bounds<'_, '_> {
    pub fn search_variable(&mut self, phi: Value) -> Option<Id> {
        let this = self.loops.carrying(phi).filter(|it| self.blocks.contains_key(&it.entry))?;
        // The proof for an inner loop would outlive an assumption that fails for the outer one.
        let is_innermost =
            |&block| self.loops.around(block).next().is_some_and(|it| it.header == this.header);
        if this.blocks.iter().all(is_innermost) && self.searches.insert(this.header) {
            let saved = (self.blocks.clone(), self.edges.clone(), std::mem::take(&mut self.known));
            self.enter_all(this);
            self.prove(this);
            (self.blocks, self.edges, self.known) = saved;
        }
        self.search_variables.get(&phi).copied()
    }

    /// Finds the scopes of the loop's blocks ahead of their turn. `core`'s binary search tells LLVM that
    /// its index is in range, and only that shows where it stays.
    fn enter_all(&mut self, this: &Loop) {
        for &block in &this.blocks {
            let mut scope = self.enter(block);
            for call in block.instructions() {
                if call.llvm_intrinsic().is_some_and(|name| name == "assume") {
                    scope = self.assume(scope, Fact(call.operand(0), true));
                }
            }
            self.blocks.insert(block, scope);
            self.leave(block);
        }
    }

    fn prove(&mut self, this: &Loop) {
        let (before, again) = (self.blocks[&this.entry], self.edge(this.latch, this.header));
        let mut variables = Vec::new();
        for phi in this.header.phis().filter(|&phi| is_integer(phi) && phi.ty().bits() >= 32) {
            let start = self.exact(phi.incoming_from(this.entry), before, false);
            if self.as_counter(phi, this).is_none()
                && self.program.seems_within(start, 0, i32::MAX.into())
            {
                variables.push((phi, start));
            }
        }
        while let Some(greatest) = variables
            .iter()
            .map(|it| it.1)
            .reduce(|one, other| self.program.add(Node::Max(one, other)))
        {
            let assumed = self.program.up_to(greatest);
            self.program.mark_loose(assumed);
            self.known.clear();
            self.search_variables.extend(variables.iter().map(|&(phi, _)| (phi, assumed)));
            let mut steps = Vec::new();
            for &(phi, start) in &variables {
                let next = self.exact(phi.incoming_from(this.latch), again, false);
                let room = self.program.add(Node::Sub(greatest, next));
                steps.extend(
                    self.program.seems_never_negative(room).then_some((phi, start, next, room)),
                );
            }
            if steps.len() == variables.len() {
                for (phi, start, next, room) in steps {
                    self.program.demand(room, 0, i64::MAX);
                    self.search_variables.insert(phi, self.program.add(Node::Union(start, next)));
                }
                return;
            }
            variables.iter().for_each(|(phi, _)| _ = self.search_variables.remove(phi));
            variables = Vec::from_iter(steps.into_iter().map(|(phi, start, ..)| (phi, start)));
        }
    }
}
