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
const FORCED_GROWTH_LIMIT: usize = 50_000;

/// The size of `function` with the callees in `inlined_sizes` inlined, and what its copies add.
fn size_and_growth(function: Value, inlined_sizes: &FxHashMap<Value, usize>) -> (usize, usize) {
    let inherited = callees(function).into_iter().filter_map(|f| inlined_sizes.get(&f));
    let size = function.instructions().len() + inherited.sum::<usize>();
    (size, size * function.calls().len().saturating_sub(1))
}

/// rustc marks the calls as well as the function.
fn forbid_forcing(function: Value) {
    for holder in function.calls().into_iter().chain([function]) {
        holder.remove_attributes(Slot::Function, &["alwaysinline"]);
    }
}

/// Overrules `#[inline(always)]` where it would blow up, as LLVM obeys it at any cost.
pub fn limit_forced(job: &mut Job) -> Result<()> {
    let mut inlined_sizes = FxHashMap::default();
    let functions = components(&job.module).into_iter().flat_map(|component| component.functions);
    for function in functions.filter(|each| each.has_attribute(Slot::Function, "alwaysinline")) {
        let (size, growth) = size_and_growth(function, &inlined_sizes);
        if growth <= FORCED_GROWTH_LIMIT {
            inlined_sizes.insert(function, size);
        } else {
            forbid_forcing(function);
        }
    }
    Ok(())
}

pub fn run(job: &mut Job) -> Result<()> {
    let (mut inlined_sizes, mut leaves) =
        (FxHashMap::<Value, usize>::default(), FxHashSet::default());
    for component in components(&job.module) {
        for function in component.functions.into_iter().filter(|function| function.is_local()) {
            let (size, growth) = size_and_growth(function, &inlined_sizes);
            // Copies gain little if a call remains in them anyway.
            let is_leaf = callees(function).iter().all(|callee| leaves.contains(callee));
            let limit = if is_leaf { GROWTH_LIMIT } else { 0 };
            if !component.is_recursive && (size <= ALWAYS_WORTH_IT || growth <= limit) {
                leaves.extend(is_leaf.then_some(function));
                function.add_attributes(Slot::Function, &["alwaysinline"]);
                inlined_sizes.insert(function, size);
            } else {
                forbid_forcing(function);
            }
        }
    }
    job.llvm("always-inline,globaldce,function(sroa,early-cse,simplifycfg)")
}
