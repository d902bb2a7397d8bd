//! The frames of merged functions, in a local array of the kernel.
//!
//! A frame holds the values that outlive a call and, if the function is recursive, its locals.
//! Recursive pushes are checked, since a real overflow would ruin the device's context or corrupt
//! memory. The array is large enough for all other frames on top of those.

use crate::analysis::call_graph::Component;
use crate::ir::{Builder, Module, Op, Test, Value};
use crate::job::Job;
use crate::passes::{panics, suspend::Suspension};
use dcompute_manifest::panic_table::Location;
use rustc_hash::FxHashSet;

pub struct Stack {
    memory: Value,
    /// The variable that holds how many bytes are in use.
    top: Value,
    /// Of every frame.
    align: u64,
    unchecked_bytes: u64,
    has_recursion: bool,
}

impl Stack {
    pub fn new(job: &Job, components: &[Component]) -> Self {
        let recursive = components.iter().filter(|each| each.is_recursive);
        let functions = recursive.flat_map(|each| &each.functions);
        let locals = functions.flat_map(|each| each.instructions()).filter(|it| it.is(Op::Alloca));
        let align = locals.map(Value::align).fold(16, u64::max);
        let builder = Builder::at_start(job.kernel());
        let memory = builder.alloca(builder.int(8)).with_align(align);
        let top = builder.alloca(builder.int(32));
        builder.store(builder.i32(0), top);
        Self { memory, top, align, unchecked_bytes: 0, has_recursion: false }
    }

    fn used(&self, builder: &Builder) -> Value {
        builder.load(builder.int(32), self.top)
    }

    fn below_top(&self, builder: &Builder, depth: u64) -> Value {
        let top = builder.offset(self.memory, builder.resize(self.used(builder), 64));
        builder.offset(top, depth.wrapping_neg())
    }

    /// How far below the top each of `variables` lies, and how many bytes they take.
    fn lay_out(&self, module: &Module, variables: &[Value]) -> (Vec<u64>, u64) {
        let mut depth = 0u64;
        let place = |&variable: &Value| {
            let (size, align) = module.extent_of(variable);
            depth = (depth + size).next_multiple_of(align);
            depth
        };
        (variables.iter().map(place).collect(), depth.next_multiple_of(self.align))
    }

    /// Moves the local variables of `function` to the top of its frame, and returns their size.
    pub fn take_locals(&self, module: &Module, function: Value) -> u64 {
        let mut locals = Vec::new();
        for instruction in function.instructions() {
            if instruction.is(Op::Alloca) {
                locals.push(instruction);
            } else if instruction.llvm_intrinsic().is_some_and(|name| name.starts_with("lifetime."))
            {
                instruction.erase();
            }
        }
        let (depths, size) = self.lay_out(module, &locals);
        for (local, depth) in locals.into_iter().zip(depths) {
            local.replace_and_erase(self.below_top(&Builder::before(local), depth));
        }
        size
    }

    /// Moves the slots of one function below its `locals`, and returns their size.
    pub fn take_slots(&self, module: &Module, suspensions: &[Suspension], locals: u64) -> u64 {
        let (slots, mut seen) =
            (suspensions.iter().flat_map(|each| &each.slots), FxHashSet::default());
        let slots: Vec<_> = slots.copied().filter(|&slot| seen.insert(slot)).collect();
        let (depths, size) = self.lay_out(module, &slots);
        for (slot, depth) in slots.into_iter().zip(depths) {
            for access in slot.users() {
                access.replace_operand(
                    slot,
                    self.below_top(&Builder::before(access), locals + depth),
                );
            }
        }
        size
    }

    pub fn reserve(&mut self, frame: u64, is_recursive: bool) {
        self.has_recursion |= is_recursive;
        self.unchecked_bytes += if is_recursive { 0 } else { frame };
    }

    /// Panics at `position` unless `frame` more bytes fit. `builder` must be at the end of a block.
    pub fn check(&self, job: &mut Job, builder: &Builder, frame: u64, position: Option<Location>) {
        let (size, function) = (job.settings.stack_size, builder.block().function());
        let (fits, overflows) = (function.append_block(), function.append_block());
        let needed = builder.add(self.used(builder), frame.min(i32::MAX as u64));
        builder.branch(builder.compare(Test::Ule, needed, u64::from(size)), fits, overflows);
        builder.move_to_end(overflows);
        let message = format!(
            "stack overflow: recursion needs more than {size} bytes; raise `stack-size` under \
             `[package.metadata.dcompute]`"
        );
        panics::raise(job, builder, &message, position);
        builder.unreachable();
        builder.move_to_end(fits);
    }

    pub fn advance(&self, builder: &Builder, bytes: u64) {
        builder.store(builder.add(self.used(builder), bytes), self.top);
    }

    /// Gives the array its size.
    pub fn finish(self, job: &Job) {
        let checked = if self.has_recursion { job.settings.stack_size.into() } else { 0 };
        self.memory.set_operand(0, job.module.constants().i64(self.unchecked_bytes + checked));
    }
}
