//! Structured control flow, and carrying values across it.
//!
//! Structuring adds paths that never run, so a definition may no longer dominate its uses. Such
//! values, and all phis, go through variables, which every driver turns back into registers.
//!
//! No such variable is ever undefined, not even on those paths. NVIDIA's driver (580) gives one register
//! to values that are undefined on some paths, and then reads one where another was set.

use super::Emitter;
use crate::analysis::liveness::use_blocks;
use crate::error::{Error, Result};
use crate::ir::{self, Kind, Type, Value};
use crate::spirv::writer::ids;
use crate::vulkan::structure::{Condition, Statement, Structure};
use rspirv::spirv::{LoopControl, Op, SelectionControl, Word};
use std::ops::Range;

/// SPIR-V's limit on nested constructs.
const MAX_DEPTH: usize = 1023;

/// What a variable holds where no one reads it. A choice between a value and 0, 1 or -1 could be one of
/// the idioms that NVIDIA's driver compiles wrongly.
const FILLER: u8 = 42;

/// For each node, the positions in the output at which its values are visible, beginning with its own.
pub struct Scopes(Vec<Range<usize>>);

impl Scopes {
    pub fn of(structure: &Structure) -> Result<Self> {
        let mut scopes = Self(vec![0..0; structure.is_announced.len()]);
        scopes.visit(&structure.statements, &mut 0, 0)?;
        Ok(scopes)
    }

    fn visit(
        &mut self,
        statements: &[Statement],
        position: &mut usize,
        depth: usize,
    ) -> Result<()> {
        if depth > MAX_DEPTH {
            let problem =
                format!("its loops nest more than {MAX_DEPTH} deep, which is SPIR-V's limit");
            return Err(Error::Limit { problem, help: "split it into several kernels" });
        }
        let mut here = Vec::new();
        for statement in statements {
            *position += 1;
            match statement {
                Statement::Code(node) => here.push((*node, *position)),
                Statement::If(_, then, otherwise) => {
                    [then, otherwise]
                        .into_iter()
                        .try_for_each(|arm| self.visit(arm, position, depth + 1))?;
                }
                Statement::Loop(body) => self.visit(body, position, depth + 1)?,
                _ => {}
            }
        }
        here.into_iter().for_each(|(node, start)| self.0[node] = start..*position + 1);
        Ok(())
    }

    fn reaches(&self, definition: usize, user: usize) -> bool {
        self.0[definition].contains(&self.0[user].start)
    }
}

/// What the statements being written can refer to.
#[derive(Clone, Copy)]
struct Surroundings<'a> {
    structure: &'a Structure,
    next: Word,
    /// The labels that `break` and `continue` go to.
    innermost_loop: [Word; 2],
}

impl Emitter<'_> {
    pub(super) fn body(&mut self, structure: &Structure) -> Result<()> {
        // No edge leads to node 0.
        let (uint, nowhere) = (self.out.uint(32), self.out.u32(0));
        let next = self.out.local(uint, Some(nowhere));
        self.statements(
            &structure.statements,
            Surroundings { structure, next, innermost_loop: [0; 2] },
            None,
        )?;
        Ok(())
    }

    /// The id of `value` at the current position.
    pub(super) fn value(&mut self, value: Value) -> Result<Word> {
        let ty = self.out.scalar(value.ty())?;
        if value.is_instruction() {
            let is_visible = self.scopes.reaches(self.graph.numbers[&value.block()], self.node);
            return Ok(match is_visible {
                true => self.ids[&value],
                false => self.out.compute(Op::Load, ty, ids(&[self.spills[&value]])),
            });
        }
        self.out.constant(value)
    }

    fn filler(&mut self, ty: Type) -> Result<Word> {
        self.out.constant(match ty.kind() {
            Kind::Int(1) => ty.zero(),
            Kind::Float(_) => ty.float(FILLER.into()),
            _ => ty.constant(FILLER.into()),
        })
    }

    fn phi_variable(&mut self, phi: Value) -> Result<Word> {
        let (ty, filler) = (self.out.scalar(phi.ty())?, self.filler(phi.ty())?);
        Ok(*self.phis.entry(phi).or_insert_with(|| self.out.local(ty, Some(filler))))
    }

    fn needs_spill(&self, value: Value, node: usize) -> bool {
        let users = use_blocks(value).into_iter();
        let mut users = users.filter_map(|user| self.graph.numbers.get(&user));
        users.any(|&user| !self.scopes.reaches(node, user))
    }

    fn spill_variable(&mut self, value: Value) -> Result<Word> {
        let (ty, filler) = (self.out.scalar(value.ty())?, self.filler(value.ty())?);
        Ok(*self.spills.entry(value).or_insert_with(|| self.out.local(ty, Some(filler))))
    }

    /// Overwrites what one iteration of a loop leaves in variables that the next does not read. On the paths
    /// that never run those values would seem to be live, and keep their registers all through the loop.
    fn forget(&mut self, statements: &[Statement], header: usize) -> Result<()> {
        for statement in statements {
            let mut variables = Vec::new();
            match statement {
                &Statement::Code(node) => {
                    for value in self.graph.blocks[node].instructions() {
                        if self.needs_spill(value, node) {
                            variables.push((self.spill_variable(value)?, value));
                        }
                    }
                }
                &Statement::Edge { to, .. } if to > header => {
                    let is_new = |phi: &Value| phi.operands().all(|input| input != *phi);
                    for phi in self.graph.blocks[to].phis().filter(is_new) {
                        variables.push((self.phi_variable(phi)?, phi));
                    }
                }
                Statement::If(_, then, otherwise) => {
                    self.forget(then, header)?;
                    self.forget(otherwise, header)?;
                }
                Statement::Loop(body) => self.forget(body, header)?,
                _ => {}
            }
            for (variable, value) in variables {
                let filler = self.filler(value.ty())?;
                self.out.perform(Op::Store, ids(&[variable, filler]));
            }
        }
        Ok(())
    }

    fn code(&mut self, node: usize) -> Result<()> {
        self.node = node;
        let block = self.graph.blocks[node];
        for instruction in
            block.instructions().into_iter().filter(|&each| each != block.terminator())
        {
            if instruction.ty().kind() == Kind::Void {
                self.effect(instruction)?;
                continue;
            }
            let ty = self.out.scalar(instruction.ty())?;
            let id = if instruction.is(ir::Op::Phi) {
                let variable = self.phi_variable(instruction)?;
                self.out.compute(Op::Load, ty, ids(&[variable]))
            } else {
                self.instruction(instruction, ty)?
            };
            self.ids.insert(instruction, id);
            if self.needs_spill(instruction, node) {
                let variable = self.spill_variable(instruction)?;
                self.out.perform(Op::Store, ids(&[variable, id]));
            }
        }
        Ok(())
    }

    fn edge(&mut self, from: usize, to: usize, around: Surroundings) -> Result<()> {
        self.node = from;
        for phi in self.graph.blocks[to].phis() {
            let input = phi.incoming_from(self.graph.blocks[from]);
            if input != phi {
                let operands = [self.phi_variable(phi)?, self.value(input)?];
                self.out.perform(Op::Store, ids(&operands));
            }
        }
        if around.structure.is_announced[to] {
            let target = self.out.u32(to as u32);
            self.out.perform(Op::Store, ids(&[around.next, target]));
        }
        Ok(())
    }

    fn condition(&mut self, condition: Condition, around: Surroundings) -> Result<Word> {
        match condition {
            Condition::Branch(node) => {
                self.node = node;
                self.value(
                    self.graph.blocks[node]
                        .terminator()
                        .branch_condition()
                        .expect("two successors"),
                )
            }
            Condition::Next(node) => {
                let (uint, bool, wanted) =
                    (self.out.uint(32), self.out.bool(), self.out.u32(node as u32));
                let next = self.out.compute(Op::Load, uint, ids(&[around.next]));
                Ok(self.out.compute(Op::IEqual, bool, ids(&[next, wanted])))
            }
        }
    }

    /// Writes `statements`, and a branch to `then` if they fall through. Returns whether they do.
    fn statements(
        &mut self,
        statements: &[Statement],
        around: Surroundings,
        then: Option<Word>,
    ) -> Result<bool> {
        let mut destination = then;
        for statement in statements {
            match statement {
                &Statement::Code(node) => self.code(node)?,
                &Statement::Edge { from, to } => self.edge(from, to, around)?,
                Statement::If(condition, then, otherwise) => {
                    let (condition, merge) = (self.condition(*condition, around)?, self.out.id());
                    let arms = [then, otherwise]
                        .map(|arm| (arm, if arm.is_empty() { merge } else { self.out.id() }));
                    self.out.perform(
                        Op::SelectionMerge,
                        [ids(&[merge]), vec![SelectionControl::NONE.into()]].concat(),
                    );
                    self.out
                        .perform(Op::BranchConditional, ids(&[condition, arms[0].1, arms[1].1]));
                    let mut merges = false;
                    for (arm, label) in arms {
                        merges |= label == merge || {
                            self.out.begin_block(label);
                            self.statements(arm, around, Some(merge))?
                        };
                    }
                    self.out.begin_block(merge);
                    destination = destination.filter(|_| merges);
                }
                Statement::Loop(body) => {
                    let [header, start, repeat, merge] = [(); 4].map(|()| self.out.id());
                    self.out.perform(Op::Branch, ids(&[header]));
                    self.out.begin_block(header);
                    self.out.perform(
                        Op::LoopMerge,
                        [ids(&[merge, repeat]), vec![LoopControl::NONE.into()]].concat(),
                    );
                    self.out.perform(Op::Branch, ids(&[start]));
                    self.out.begin_block(start);
                    if let Some(&Statement::Code(header)) = body.first() {
                        self.forget(body, header)?;
                    }
                    self.statements(
                        body,
                        Surroundings { innermost_loop: [merge, repeat], ..around },
                        None,
                    )?;
                    self.out.begin_block(repeat);
                    self.out.perform(Op::Branch, ids(&[header]));
                    self.out.begin_block(merge);
                }
                Statement::Break | Statement::Continue => {
                    let label = around.innermost_loop
                        [usize::from(matches!(statement, Statement::Continue))];
                    self.out.perform(Op::Branch, ids(&[label]));
                    return Ok(false);
                }
                Statement::Return => {
                    self.out.perform(Op::Return, vec![]);
                    return Ok(false);
                }
            }
        }
        match destination {
            Some(label) => self.out.perform(Op::Branch, ids(&[label])),
            None => self.out.perform(Op::Unreachable, vec![]),
        }
        Ok(destination.is_some())
    }
}
