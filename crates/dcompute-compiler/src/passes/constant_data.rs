//! Moves a kernel's constants into data that the runtime uploads.
//!
//! A *table* is a constant that takes more than [`MAX_SMALL_BYTES`], counting all that it points to.
//! Each table, and each constant that a table points to, becomes a piece of its own, which all
//! modules of the crate can share. The other constants lie together in the module's *root* piece,
//! which the launch header points to. The root also holds the address of each shared piece that the
//! code names, as a shared library's global offset table does.

use crate::data::{ConstantData, Piece, Pointer, add_to_pointer};
use crate::error::{Error, Result};
use crate::ir::{Builder, Data, Module, Op, SHARED, Type, Value};
use crate::job::Job;
use petgraph::{algo::toposort, graph::DiGraph};
use rustc_hash::{FxHashMap, FxHashSet};

/// A smaller constant is not worth a load of its address.
const MAX_SMALL_BYTES: usize = 512;

/// How the code finds a constant.
#[derive(Clone, Copy)]
pub enum Placement {
    /// It lies at this offset in the root piece.
    InRoot(usize),
    /// Its address does.
    Indirect(usize),
}

/// A module's constants, with their contents.
pub struct Constants {
    variables: Vec<Value>,
    contents: FxHashMap<Value, Data>,
    /// The tables and all that they point to. Each comes after its targets.
    shared: Vec<Value>,
}

fn unsupported(constant: Value) -> Error {
    Error::Unsupported(format!("the constant `{}`", constant.demangled_name()))
}

impl Constants {
    pub fn of(module: &Module) -> Result<Self> {
        let mut variables = module.variables();
        variables.retain(|variable| variable.ty().address_space() != SHARED);
        let read =
            |&each: &Value| Ok((each, module.contents(each).ok_or_else(|| unsupported(each))?));
        let contents: FxHashMap<_, _> = variables.iter().map(read).collect::<Result<_>>()?;
        let targets = |constant: &Value| contents[constant].pointers.iter().map(|(_, to)| to);

        let mut graph = DiGraph::<Value, ()>::new();
        let nodes = FxHashMap::from_iter(variables.iter().map(|&it| (it, graph.add_node(it))));
        for constant in &variables {
            for target in targets(constant) {
                let from = nodes.get(target).ok_or_else(|| unsupported(*target))?;
                graph.add_edge(*from, nodes[constant], ());
            }
        }
        // Pieces cannot point to each other in a cycle, so a module with one shares nothing.
        let order = toposort(&graph, None).unwrap_or_default();
        let mut shared = Vec::from_iter(order.into_iter().map(|node| graph[node]));
        let mut sizes = FxHashMap::default();
        for constant in &shared {
            let reached = targets(constant).map(|target| sizes[target]);
            sizes.insert(
                *constant,
                reached.fold(contents[constant].bytes.len(), usize::saturating_add),
            );
        }
        let mut is_shared = FxHashSet::default();
        for constant in shared.iter().rev() {
            if sizes[constant] > MAX_SMALL_BYTES || is_shared.contains(constant) {
                is_shared.extend(targets(constant).chain([constant]).copied());
            }
        }
        shared.retain(|constant| is_shared.contains(constant));
        Ok(Self { variables, contents, shared })
    }

    pub fn has_table(&self) -> bool {
        !self.shared.is_empty()
    }

    /// Makes them the job's constant data, and says where the code finds each constant that it names.
    pub fn lay_out(mut self, job: &mut Job) -> FxHashMap<Value, Placement> {
        let align_of = |constant| job.module.extent_of(constant).1 as usize;
        let indices: FxHashMap<Value, usize> = self.shared.iter().copied().zip(0..).collect();
        let mut pieces = Vec::new();
        for &constant in &self.shared {
            let Data { bytes, pointers } = self.contents.remove(&constant).expect("it was read");
            let pointer = |(position, to)| Pointer { position, target: Some(indices[&to]) };
            let pointers = pointers.into_iter().map(pointer).collect();
            pieces.push((Piece { bytes, pointers }, align_of(constant)));
        }

        let (mut bytes, mut root_align) = (Vec::new(), 8);
        let (mut placements, mut targets) = (FxHashMap::default(), Vec::new());
        for &constant in &self.variables {
            let (data, align, placement): (_, _, fn(usize) -> Placement) =
                match self.contents.remove(&constant) {
                    Some(data) => (data, align_of(constant), Placement::InRoot),
                    None if is_named_by_code(constant) => {
                        let address = Data { bytes: vec![0; 8], pointers: vec![(0, constant)] };
                        (address, 8, Placement::Indirect)
                    }
                    None => continue,
                };
            let start = bytes.len().next_multiple_of(align);
            placements.insert(constant, placement(start));
            targets.extend(data.pointers.iter().map(|&(at, target)| (start + at, target)));
            root_align = root_align.max(align);
            bytes.resize(start, 0);
            bytes.extend(data.bytes);
        }
        let pointer = |(position, target)| {
            if let Some(&Placement::InRoot(offset)) = placements.get(&target) {
                add_to_pointer(&mut bytes, position, offset);
            }
            Pointer { position, target: indices.get(&target).copied() }
        };
        let pointers = targets.into_iter().map(pointer).collect();
        pieces.push((Piece { bytes, pointers }, root_align));
        job.constants = (!placements.is_empty()).then_some(ConstantData { pieces });
        placements
    }
}

/// Whether an instruction uses `constant`, perhaps within a constant expression.
fn is_named_by_code(constant: Value) -> bool {
    let leads_to_code = |user: Value| !user.is_global() && is_named_by_code(user);
    constant.users().into_iter().any(|user| user.is_instruction() || leads_to_code(user))
}

/// How one target reaches the uploaded data.
pub struct DataAccess {
    /// Loads the 64-bit integer at an address.
    pub load: fn(&Builder, Value) -> Value,
    /// Makes an address a pointer of a type.
    pub pointer: fn(&Builder, Value, Type) -> Value,
}

/// Replaces constant operands by instructions that compute them from the root piece's address.
pub struct Rewriter<'a, 'c> {
    pub job: &'a Job<'c>,
    /// At the kernel's start.
    pub builder: Builder,
    /// The root piece's address.
    pub root: Value,
    pub placements: &'a FxHashMap<Value, Placement>,
    pub access: DataAccess,
    /// The replacements so far.
    pub known: FxHashMap<Value, Value>,
}

impl Rewriter<'_, '_> {
    /// Leaves each constant expression or aggregate alone that `is_wanted` does not pick.
    pub fn rewrite(
        &mut self,
        instructions: &[Value],
        is_wanted: &dyn Fn(Value) -> bool,
    ) -> Result<()> {
        for &instruction in instructions {
            for (index, operand) in instruction.operands().enumerate() {
                instruction.set_operand(index, self.rebuild(operand, is_wanted)?);
            }
        }
        Ok(())
    }

    fn rebuild(&mut self, value: Value, is_wanted: &dyn Fn(Value) -> bool) -> Result<Value> {
        if let Some(&replacement) = self.known.get(&value) {
            return Ok(replacement);
        }
        let (builder, DataAccess { load, pointer }) = (&self.builder, &self.access);
        let in_root = |offset: usize| builder.add(self.root, offset as u64);
        let replacement = match self.placements.get(&value) {
            Some(&Placement::InRoot(offset)) => pointer(builder, in_root(offset), value.ty()),
            Some(&Placement::Indirect(offset)) => {
                pointer(builder, load(builder, in_root(offset)), value.ty())
            }
            None if !value.is_compound_constant() || !is_wanted(value) => return Ok(value),
            None => {
                let inputs = value.operands().map(|input| self.rebuild(input, is_wanted));
                let inputs = inputs.collect::<Result<Vec<_>>>()?;
                self.compute(value, &inputs)?
            }
        };
        self.known.insert(value, replacement);
        Ok(replacement)
    }

    fn compute(&self, expression: Value, inputs: &[Value]) -> Result<Value> {
        let (b, module, ty) = (&self.builder, &self.job.module, expression.ty());
        let pointer = |address| (self.access.pointer)(b, address, ty);
        // Freezing keeps the instruction from folding into an expression again.
        let input =
            |at: usize| if inputs[at].is_constant() { b.freeze(inputs[at]) } else { inputs[at] };
        Ok(match expression.op() {
            None if ty.is_composite() => b.aggregate(ty, inputs),
            Some(Op::Gep) if module.gep_terms(expression).1.is_empty() => {
                pointer(b.add(b.bits_of(input(0)), module.gep_terms(expression).0 as u64))
            }
            Some(Op::SpaceCast) => pointer(b.bits_of(input(0))),
            Some(op @ (Op::Add | Op::Sub | Op::Xor)) => b.binary(op, input(0), input(1)),
            Some(op) if inputs.len() == 1 => b.cast(op, input(0), ty),
            _ => return Err(Error::Unsupported(format!("the constant `{expression}`"))),
        })
    }
}
