//! Which memory each pointer of a kernel may point into.
//!
//! A pointer keeps the origins of the pointers that it is computed from. One that is loaded, or made
//! from an integer, may point to global memory or to any variable whose address has escaped: been
//! stored, or turned into an integer. Variables that one pointer may refer to form a class.

use crate::ir::{GENERIC, Module, Op, SHARED, Slot, Value};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

/// The memory that one pointer may point into.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// Global memory that nothing writes during the launch.
    pub read_only: bool,
    /// Any other global memory.
    pub writable: bool,
    /// A class of local variables.
    pub private: Option<usize>,
    /// A class of shared arrays.
    pub shared: Option<usize>,
}

pub struct Origins {
    /// Every local variable and shared array. A class is named by one member's index.
    pub variables: Vec<Value>,
    classes: UnionFind<usize>,
    pointers: FxHashMap<Value, Origin>,
}

/// Whether the instruction's result points where its pointer operands do.
fn derives(value: Value) -> bool {
    let forwards =
        matches!(value.op(), Some(Op::Gep | Op::Phi | Op::Select | Op::Freeze | Op::SpaceCast));
    value.ty().is_pointer()
        && (forwards || value.llvm_intrinsic().is_some_and(|name| name == "ptrmask"))
}

fn lets_escape(user: Value, pointer: Value) -> bool {
    match user.op() {
        Some(Op::Load | Op::ICmp) => false,
        Some(Op::Store) => user.operand(0) == pointer,
        Some(Op::AtomicRmw | Op::CmpXchg) => user.operands().skip(1).any(|input| input == pointer),
        Some(Op::Call) => user.llvm_intrinsic().is_none(),
        _ => !derives(user),
    }
}

impl Origins {
    /// `kernel` must be the module's only function.
    pub fn of(module: &Module, kernel: Value) -> Self {
        let instructions = kernel.instructions();
        let (shared, constants): (Vec<_>, Vec<_>) =
            module.variables().into_iter().partition(|array| array.ty().address_space() == SHARED);
        let locals = instructions.iter().copied().filter(|local| local.is(Op::Alloca));
        let variables: Vec<_> = locals.chain(shared).collect();
        let classes = UnionFind::new(variables.len());
        let mut origins =
            Self { variables: variables.clone(), classes, pointers: Default::default() };

        let mut seeds = Vec::new();
        for (index, variable) in variables.into_iter().enumerate() {
            let origin = match variable.is(Op::Alloca) {
                true => Origin { private: Some(index), ..Origin::default() },
                false => Origin { shared: Some(index), ..Origin::default() },
            };
            seeds.push((variable, origin));
        }
        let global = |read_only| Origin { read_only, writable: !read_only, ..Origin::default() };
        seeds.extend(constants.into_iter().map(|constant| (constant, global(true))));
        let parameters = kernel.parameters().into_iter().enumerate();
        for (index, parameter) in parameters.filter(|(_, each)| each.ty().is_pointer()) {
            seeds.push((
                parameter,
                global(kernel.has_attribute(Slot::Parameter(index), "readonly")),
            ));
        }
        let escaped = origins.spread(seeds);

        let is_opaque =
            |value: &Value| value.ty().is_pointer() && !derives(*value) && !value.is(Op::Alloca);
        let (mut seeds, mut unknown) = (Vec::new(), None);
        for pointer in instructions.into_iter().filter(is_opaque) {
            let anywhere =
                || escaped.iter().fold(global(false), |all, &one| origins.join(all, one));
            seeds.push(match pointer.ty().address_space() {
                GENERIC => (pointer, *unknown.get_or_insert_with(anywhere)),
                _ => (pointer, global(false)),
            });
        }
        origins.spread(seeds);
        origins
    }

    /// Carries origins to derived pointers, and returns those that escape.
    fn spread(&mut self, mut pending: Vec<(Value, Origin)>) -> Vec<Origin> {
        let mut escaped = Vec::new();
        while let Some((pointer, arriving)) = pending.pop() {
            let known = self.pointers.get(&pointer).copied().unwrap_or_default();
            let origin = self.join(known, arriving);
            if origin == known {
                continue;
            }
            self.pointers.insert(pointer, origin);
            for user in pointer.users() {
                if derives(user) {
                    pending.push((user, origin));
                } else if lets_escape(user, pointer) && escaped.last() != Some(&origin) {
                    escaped.push(origin);
                }
            }
        }
        escaped
    }

    fn join(&mut self, known: Origin, new: Origin) -> Origin {
        let mut merge = |known: Option<usize>, new: Option<usize>| {
            known.zip(new).map(|(known, new)| self.classes.union(known, new));
            known.or(new)
        };
        Origin {
            read_only: known.read_only | new.read_only,
            writable: known.writable | new.writable,
            private: merge(known.private, new.private),
            shared: merge(known.shared, new.shared),
        }
    }

    /// The class of the variable at `index`.
    pub fn class(&self, index: usize) -> usize {
        self.classes.find(index)
    }

    pub fn of_pointer(&self, pointer: Value) -> Origin {
        let origin = self.pointers.get(&pointer).copied().unwrap_or_default();
        let class = |index| self.class(index);
        Origin { private: origin.private.map(class), shared: origin.shared.map(class), ..origin }
    }
}
