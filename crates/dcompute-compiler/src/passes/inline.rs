//! Inlines every function, except where it recurses or its copies would be too large.
//!
//! Each function adds at most [`GROWTH_LIMIT`] instructions by being copied, or a small constant per
//! call, so the result is linear in the input. What stays is left to `flatten_calls`.

use crate::analysis::call_graph::{callees, components};
use crate::ir::{Slot, Value};
use crate::{error::Result, job::Job};
use rustc_hash::{FxHashMap, FxHashSet};

const GROWTH_LIMIT: usize = 20_000;
/// Calling a function this small takes about as much code as its body.
const ALWAYS_WORTH_IT: usize = 40;

pub fn run(job: &mut Job) -> Result<()> {
    let (mut inlined_sizes, mut leaves) =
        (FxHashMap::<Value, usize>::default(), FxHashSet::default());
    for component in components(&job.module) {
        for function in component.functions.into_iter().filter(|function| function.is_local()) {
            let inherited = callees(function).into_iter().filter_map(|f| inlined_sizes.get(&f));
            let size = function.instructions().len() + inherited.sum::<usize>();
            let growth = size * function.calls().len().saturating_sub(1);
            // Copies gain little if a call remains in them anyway.
            let is_leaf = callees(function).iter().all(|callee| leaves.contains(callee));
            let limit = if is_leaf { GROWTH_LIMIT } else { 0 };
            if !component.is_recursive && (size <= ALWAYS_WORTH_IT || growth <= limit) {
                leaves.extend(is_leaf.then_some(function));
                function.add_attributes(Slot::Function, &["alwaysinline"]);
                inlined_sizes.insert(function, size);
            } else {
                function.remove_attributes(Slot::Function, &["alwaysinline"]);
            }
        }
    }
    job.llvm("always-inline,globaldce,function(sroa,early-cse,simplifycfg)")
}
