//! Chooses the loops that LLVM unrolls, and bounds the code that unrolling adds.
//!
//! [`constant_loops`] unrolls each small nest of loops whose counts are constant. It also unrolls the
//! loops that index a small local array, so that its elements can lie in registers.
//! That takes every index to become constant. So the loops are unrolled only if all
//! addresses in the array, and the loops' ends, follow from constants and from the counters of such
//! loops. LLVM obeys that request at any cost, so we count the iterations first, and serve the
//! cheapest arrays until the kernel would become huge.
//!
//! LLVM also unrolls loops by itself, up to a limit for each loop. [`limit`] sets one for all together.

use crate::analysis::loops::{Loop, Loops};
use crate::analysis::{graph::Graph, trip_counts};
use crate::error::Result;
use crate::ir::{Block, Op, Unrolling, Value};
use crate::job::{HUGE, Job};
use rustc_hash::{FxHashMap, FxHashSet};

/// A thread has at most 255 registers of four bytes.
const MAX_BYTES: u64 = 1024;
/// The most values that are looked at for one array.
const MAX_VALUES: usize = 2000;
/// The size to which LLVM unrolls one loop by itself, at `O3`.
const LLVM_THRESHOLD: usize = 300;
/// The instructions that LLVM may add to a kernel in that way.
const LLVM_BUDGET: usize = 20_000;

/// The most loops that are looked at.
const MAX_NESTS: usize = 100;
/// The instructions that unrolling may add to one nest that indexes no local array.
const NEST_BUDGET: usize = 2500;
/// The same for all such nests of a kernel.
const NESTS_BUDGET: usize = 3000;

/// The number of iterations of each loop to unroll, by its header.
type Plan = FxHashMap<Block, usize>;

pub fn constant_loops(job: &mut Job) -> Result<()> {
    // A loop shrinks much once those within it are unrolled, and may then be small enough itself.
    if unroll_planned(job)? {
        unroll_planned(job)?;
    }
    Ok(())
}

/// Returns whether it has unrolled any loop.
fn unroll_planned(job: &mut Job) -> Result<bool> {
    // A tile's array is mostly spare room, and most of the code in its loops folds once they are unrolled.
    let (most_bytes, most_code) =
        if job.signature.has_tiles() { (64 * MAX_BYTES, 4 * HUGE) } else { (MAX_BYTES, HUGE) };
    let is_small =
        |local: &Value| local.is(Op::Alloca) && job.module.extent_of(*local).0 <= most_bytes;
    let locals = Vec::from_iter(job.kernel().instructions().into_iter().filter(is_small));
    let Some(loops) = super::find(job, "loop-simplify")? else { return Ok(false) };
    let budget = most_code.saturating_sub(job.kernel().instructions().len());
    let sizes = Vec::from_iter(loops.all.iter().map(|this| loops.own_size(this)));
    let growth = |plan: &Plan| {
        let added = |(this, size): (&Loop, &usize)| {
            let counts = loops.around(this.header).filter_map(|around| plan.get(&around.header));
            counts.fold(*size, |size, &count| size.saturating_mul(count)) - size
        };
        loops.all.iter().zip(&sizes).map(added).fold(0, usize::saturating_add)
    };
    let mut wishes =
        Vec::from_iter(locals.into_iter().filter_map(|it| loops_to_unroll(&loops, it)));
    wishes.dedup();
    let count = |headers| trip_counts::of(&job.module, &loops, headers, most_code);
    let mut wishes = Vec::from_iter(wishes.iter().filter_map(count));
    wishes.sort_by_cached_key(growth);
    let grant = |plan: Plan, wish: Plan| {
        let mut extended = plan.clone();
        for (header, count) in wish {
            extended.entry(header).and_modify(|most| *most = count.max(*most)).or_insert(count);
        }
        if growth(&extended) <= budget { extended } else { plan }
    };
    let mut plan = wishes.into_iter().fold(Plan::default(), grant);
    let most = budget.min(growth(&plan) + NESTS_BUDGET);
    for this in loops.all.iter().take(MAX_NESTS) {
        let nest = this.blocks.iter().filter_map(|&block| loops.around(block).next());
        let headers = FxHashSet::from_iter(nest.map(|inner| inner.header));
        let is_free = loops.in_order(&headers).iter().all(|inner| !inner.latch.has_unrolling());
        if is_free
            && !plan.contains_key(&this.header)
            && let Some(nest) = trip_counts::of(&job.module, &loops, &headers, NEST_BUDGET)
        {
            let extended = plan.clone().into_iter().chain(nest).collect();
            plan = if growth(&extended) <= most { extended } else { plan };
        }
    }
    if plan.is_empty() {
        return Ok(false);
    }
    let hinted = FxHashSet::from_iter(
        loops.all.iter().map(|this| this.latch).filter(|it| it.has_unrolling()),
    );
    forbid_costliest(job, &loops, &plan);
    let planned = loops.all.iter().filter(|this| plan.contains_key(&this.header));
    planned.for_each(|this| this.latch.set_unrolling(Unrolling::Full));
    job.llvm("function(loop(loop-unroll-full),sroa,early-cse,instsimplify,simplifycfg)")?;
    // On a loop that LLVM could not unroll fully, the wish would make it unroll as much as it may.
    let is_ours = |block: &Block| !hinted.contains(block);
    job.kernel()
        .blocks()
        .into_iter()
        .filter(is_ours)
        .for_each(|block| block.set_unrolling(Unrolling::Free));
    Ok(true)
}

/// Asks for four copies of each innermost loop that loads, and is too long for LLVM to copy that often
/// by itself. The loads of four rounds can then be under way together.
pub fn overlap_loads(job: &mut Job) -> Result<()> {
    const SIZES: std::ops::RangeInclusive<usize> = 19..=60;
    const MAX_LOOPS: usize = 8;
    let Some(loops) = super::find(job, "loop-simplify")? else { return Ok(()) };
    let gains = |this: &&Loop| {
        let size = loops.own_size(this);
        SIZES.contains(&size)
            && this.instructions().nth(size).is_none()
            && !this.latch.has_unrolling()
            && this.instructions().any(|it| it.is(Op::Load))
            && !this.instructions().any(Value::is_convergent)
            && trip_counts::of(&job.module, &loops, &FxHashSet::from_iter([this.header]), HUGE)
                .is_none()
            && has_counter(&loops, this)
            && !is_left_to_the_driver(this)
    };
    loops
        .all
        .iter()
        .filter(gains)
        .take(MAX_LOOPS)
        .for_each(|this| this.latch.set_unrolling(Unrolling::Times(4)));
    Ok(())
}

/// Whether the loop has no branch, and all threads seem to read the same addresses in it, as in a sum over
/// all bodies. NVIDIA's compilers unroll such a loop further by themselves, but only if we have not.
fn is_left_to_the_driver(this: &Loop) -> bool {
    // These two have a branch to a slow path in the machine code.
    let branches =
        |it: Value| it.is(Op::FDiv) || it.llvm_intrinsic().is_some_and(|name| name == "sqrt");
    if this.blocks.len() > 1 || this.instructions().any(branches) {
        return false;
    }
    let mut pending = Vec::from_iter(this.instructions().filter(|it| it.is(Op::Load)));
    let mut seen = FxHashSet::default();
    while let Some(value) = pending.pop() {
        // Only a call tells a thread which one it is.
        if value.is(Op::Call) && value.llvm_intrinsic().is_none() || seen.len() > MAX_VALUES {
            return false;
        }
        let is_computed = |input: &Value| input.op().is_some() && !input.is_constant();
        pending.extend(value.operands().filter(is_computed).filter(|&input| seen.insert(input)));
    }
    true
}

/// Whether its latch compares a counter with a fixed end.
fn has_counter(loops: &Loops, this: &Loop) -> bool {
    let is_step = |next: Value, phi| {
        matches!(next.op(), Some(Op::Add | Op::Sub | Op::Gep))
            && next.operands().all(|it| it == phi || loops.is_invariant(it, this))
    };
    let is_counter = |value: Value| {
        this.header.phis().any(|phi| {
            [phi, phi.incoming_from(this.latch)].contains(&value)
                && is_step(phi.incoming_from(this.latch), phi)
        })
    };
    loops.tests(this).into_iter().any(|(block, test, _)| {
        block == this.latch
            && test.is(Op::ICmp)
            && test.operands().all(|it| is_counter(it) || loops.is_invariant(it, this))
    })
}

/// Keeps what LLVM's own pipeline adds by unrolling within [`LLVM_BUDGET`].
pub fn limit(job: &mut Job) -> Result<()> {
    let affordable = LLVM_BUDGET / LLVM_THRESHOLD;
    if Graph::of(job.kernel()).latches().len() <= affordable {
        return Ok(());
    }
    job.llvm("function(loop-simplify)")?;
    match Loops::of(job.kernel()) {
        Some(loops) => forbid_costliest(job, &loops, &Plan::default()),
        None => {
            let latches = Graph::of(job.kernel()).latches().into_iter();
            latches.skip(affordable).for_each(|latch| latch.set_unrolling(Unrolling::Never));
        }
    }
    Ok(())
}

/// Leaves LLVM the cheapest loops that fit [`LLVM_BUDGET`] together, apart from those in `plan`.
fn forbid_costliest(job: &Job, loops: &Loops, plan: &Plan) {
    let cost = |this: &Loop| {
        let (header, size) = (this.header, loops.own_size(this));
        let is_innermost = this.instructions().nth(size).is_none();
        let counts =
            trip_counts::of(&job.module, loops, &FxHashSet::from_iter([header]), LLVM_THRESHOLD);
        let own = counts
            .filter(|_| is_innermost)
            .map_or(LLVM_THRESHOLD, |counts| (counts[&header] - 1) * size);
        // Each copy of a loop is unrolled anew.
        let copies = loops.around(this.entry).filter_map(|around| plan.get(&around.header));
        copies.fold(own, |cost, &count| cost.saturating_mul(count))
    };
    let others = loops.all.iter().filter(|this| !plan.contains_key(&this.header));
    let mut costs = Vec::from_iter(others.map(|this| (cost(this), this.latch)));
    costs.sort_by_key(|&(cost, _)| cost);
    let mut total = 0usize;
    for (cost, latch) in costs {
        total = total.saturating_add(cost);
        if total > LLVM_BUDGET {
            latch.set_unrolling(Unrolling::Never);
        }
    }
}

/// The headers of the loops that must be unrolled for every index into `local` to be constant.
fn loops_to_unroll(loops: &Loops, local: Value) -> Option<FxHashSet<Block>> {
    let (mut pointers, mut pending) = (FxHashSet::from_iter([local]), vec![local]);
    while let Some(pointer) = pending.pop() {
        let derives = |user: &Value| matches!(user.op(), Some(Op::Gep | Op::Phi | Op::Select));
        let derived = pointer.users().into_iter().filter(derives);
        pending.extend(derived.filter(|&user| pointers.insert(user)));
    }
    let mut unrolled = FxHashSet::default();
    let mut needed = counters(loops, pointers.into_iter().collect())?;
    while let Some(header) = needed.pop() {
        let this = loops.around(header).next()?;
        if unrolled.insert(header) {
            let mut tests = loops.tests(this).into_iter().rev();
            needed.extend(tests.find_map(|(_, condition, _)| counters(loops, vec![condition]))?);
        }
    }
    Some(unrolled)
}

/// The headers of the loops whose counters `pending` depend on, if they depend on nothing else.
fn counters(loops: &Loops, mut pending: Vec<Value>) -> Option<Vec<Block>> {
    let (mut seen, mut headers) = (FxHashSet::from_iter(pending.iter().copied()), Vec::new());
    while let Some(value) = pending.pop() {
        if value.is_constant() || value.is(Op::Alloca) {
            continue;
        }
        let is_ours = value.is(Op::Call) && value.llvm_intrinsic().is_none();
        match loops.carrying(value) {
            _ if seen.len() > MAX_VALUES => return None,
            Some(around) => headers.push(around.header),
            None if value.is_speculatable() && !is_ours => {}
            None => return None,
        }
        pending.extend(value.operands().filter(|&input| seen.insert(input)));
    }
    Some(headers)
}
