//! Finds out whether a kernel's barriers have any global memory to order, which takes a slow fence.

use crate::analysis::graph::Graph;
use crate::analysis::origins::{Origin, Origins};
use crate::intrinsic::Native;
use crate::ir::{Op, Value};
use crate::job::Job;
use crate::passes::panics::report::is_in_record;
use rustc_hash::FxHashSet;

/// Whether a thread may access writable global memory, and then come to a barrier.
pub fn orders_global_memory(job: &Job) -> bool {
    let origins = Origins::of(&job.module, job.kernel());
    let is_global = |pointer: Value| {
        let origin = origins.of_pointer(pointer);
        (origin.writable || origin == Origin::default()) && !is_in_record(pointer)
    };
    let is_access = |instruction: &Value| {
        let mut pointers = instruction.operands().filter(|input| input.ty().is_pointer());
        match instruction.accessed_pointer() {
            Some(pointer) => is_global(pointer),
            None if instruction.is(Op::Call) => {
                pointers.any(|pointer| pointer != instruction.callee() && is_global(pointer))
            }
            None => false,
        }
    };
    let is_barrier = |call: Value| call.is_call_of(Native::Barrier);

    let (mut seen, mut pending) = (FxHashSet::default(), Vec::new());
    for block in Graph::of(job.kernel()).blocks {
        let mut after = block.instructions().into_iter().skip_while(|it| !is_access(it)).peekable();
        pending.extend(after.peek().map(|_| block.successors()).unwrap_or_default());
        if after.any(is_barrier) {
            return true;
        }
    }
    while let Some(block) = pending.pop() {
        if seen.insert(block) {
            pending.extend(block.successors());
        }
    }
    seen.into_iter().any(|block| block.instructions().into_iter().any(is_barrier))
}
