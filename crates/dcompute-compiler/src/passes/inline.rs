//! Inlines every function, except where it recurses or its copies would be too large.
//!
//! The time that LLVM takes follows the size of the code and how often it sees each instruction, so
//! three passes bound those. [`limit_forced`] and [`limit_depth`] restrain LLVM's own inliner, which
//! otherwise copies only small functions. [`run`] inlines the rest, callees first, until a budget for
//! the whole kernel is spent. The functions that stay are left to `flatten_calls`.

use crate::analysis::call_graph::{callees, components};
use crate::ir::{Slot, Value};
use crate::{error::Result, job::Job};
use rustc_hash::{FxHashMap, FxHashSet};

/// The instructions that the copies of one function may add.
const GROWTH_LIMIT: usize = 20_000;
/// The instructions that the copies of all functions may add.
const BUDGET: usize = 40_000;
/// Calling a function this small takes about as much code as its body.
const ALWAYS_WORTH_IT: usize = 40;
/// The instructions that `#[inline(always)]` may add to a kernel. They are not optimised yet.
const FORCED_BUDGET: usize = 60_000;
/// The longest chain of calls that LLVM's inliner may merge into one function.
const MAX_DEPTH: usize = 32;

/// The size of `function` with the callees in `inlined_sizes` inlined, and what its copies add.
fn size_and_growth(function: Value, inlined_sizes: &FxHashMap<Value, usize>) -> (usize, usize) {
    let inherited = callees(function).into_iter().filter_map(|f| inlined_sizes.get(&f));
    let size = function.instructions().len() + inherited.sum::<usize>();
    (size, size * function.calls().len().saturating_sub(1))
}

/// The length of the longest chain of calls from `function` through the functions in `depths`.
fn depth_of(function: Value, depths: &FxHashMap<Value, usize>) -> usize {
    1 + callees(function).iter().filter_map(|it| depths.get(it).copied()).max().unwrap_or(0)
}

/// rustc marks the calls as well as the function.
fn forbid_forcing(function: Value) {
    for holder in function.calls().into_iter().chain([function]) {
        holder.remove_attributes(Slot::Function, &["alwaysinline"]);
    }
}

/// Overrules `#[inline(always)]` where it would blow up, as LLVM obeys it at any cost.
pub fn limit_forced(job: &mut Job) -> Result<()> {
    let (mut inlined_sizes, mut budget) = (FxHashMap::default(), FORCED_BUDGET);
    let mut depths = FxHashMap::default();
    let functions = components(&job.module).into_iter().flat_map(|component| component.functions);
    for function in functions.filter(|each| each.has_attribute(Slot::Function, "alwaysinline")) {
        let (size, growth) = size_and_growth(function, &inlined_sizes);
        let depth = depth_of(function, &depths);
        if depth < MAX_DEPTH && (size <= ALWAYS_WORTH_IT || growth <= budget) {
            depths.insert(function, depth);
            budget = budget.saturating_sub(growth);
            inlined_sizes.insert(function, size);
        } else {
            forbid_forcing(function);
        }
    }
    Ok(())
}

/// Cuts long chains of calls, by marking a function `noinline` every [`MAX_DEPTH`] levels.
///
/// LLVM inlines from the leaves up, and optimises each caller anew with all that it has taken in. So
/// it would go over the innermost function of a chain once for every function above it.
pub fn limit_depth(job: &mut Job) -> Result<()> {
    let mut depths = FxHashMap::default();
    for function in components(&job.module).into_iter().flat_map(|component| component.functions) {
        let depth = depth_of(function, &depths);
        if depth < MAX_DEPTH {
            depths.insert(function, depth);
        } else if function.is_local() {
            forbid_forcing(function);
            function.add_attributes(Slot::Function, &["noinline"]);
        }
    }
    Ok(())
}

pub fn run(job: &mut Job) -> Result<()> {
    let mut budget = BUDGET;
    let (mut inlined_sizes, mut leaves) =
        (FxHashMap::<Value, usize>::default(), FxHashSet::default());
    for component in components(&job.module) {
        for function in component.functions.into_iter().filter(|function| function.is_local()) {
            let (size, growth) = size_and_growth(function, &inlined_sizes);
            // Copies gain little if a call remains in them anyway.
            let is_leaf = callees(function).iter().all(|callee| leaves.contains(callee));
            let limit = if is_leaf { GROWTH_LIMIT.min(budget) } else { 0 };
            if !component.is_recursive && (size <= ALWAYS_WORTH_IT || growth <= limit) {
                budget = budget.saturating_sub(growth);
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
