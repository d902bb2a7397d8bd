//! Makes a second module of a kernel, for the launches that pass a test on the host.
//!
//! Most launches have small buffers, aligned ones, and indices that stay within them. None of that is
//! known while the kernel is compiled, but all of it follows from a launch's sizes and arguments. So this
//! pass writes a [`Guard`], which the runtime evaluates before each launch, and assumes what that shows:
//!
//! - A check that passes in every thread is removed. It has moved to the host.
//! - Indices that fit an `i32` are computed in 32 bits.
//! - A division by a number of the launch is a product with its reciprocal.
//! - A buffer whose elements lie 8 or 16 bytes apart is aligned to that, so that they move in one access.
//! - A launch that seems to have one dimension has one.
//!
//! A launch that fails the guard runs the general module, which has all its checks.

mod bounds;
mod counters;
mod inputs;
mod narrow;
mod one_dimension;
mod program;
mod reciprocals;
mod searches;
mod threads;

use super::alignment::{self, Address, WIDEST};
use super::checks::Check;
use super::entry::positions;
use super::panics::report::is_report;
use crate::analysis::facts::{Comparison, Fact};
use crate::analysis::{graph::Graph, loops::Loops};
use crate::ir::{Op, Slot, Test, Value};
use crate::{error::Result, job::Job};
use bounds::{Bounds, Scope, is_integer};
use dcompute_manifest::guard::{Id, Input, Node};
use reciprocals::{Divisions, is_division};
use rustc_hash::FxHashMap;

/// A larger kernel would take too long to compile twice.
const MAX_INSTRUCTIONS: usize = 5000;
/// A larger guard would take too long at each launch.
const MAX_NODES: usize = 2000;
/// A module is worth having if it saves one instruction in so many.
const LEAST_SHARE: usize = 25;
/// How many times as much an instruction counts for each loop around it.
const LOOP_WEIGHT: usize = 8;

/// Whether the kernel has anything that [`run`] could improve.
pub fn may_gain(job: &Job) -> bool {
    let instructions = job.kernel().instructions();
    let is_costly = |it: &Value| {
        it.is(Op::Branch) && Check::of(it.block()).is_some()
            || is_division(*it) && (it.ty().bits() == 64 || !it.operand(1).is_constant())
    };
    instructions.len() <= MAX_INSTRUCTIONS
        && job.signature.test.is_none()
        && !job.signature.has_tiles()
        && (instructions.iter().any(is_costly) || !wider_alignments(job).is_empty())
}

/// Sets `job.guard`, unless it has found too little to gain.
pub fn run(job: &mut Job) -> Result<()> {
    job.llvm("function(sroa,early-cse,adce)")?;
    let is_flat = one_dimension::assume(job);
    job.llvm("function(instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm),early-cse,loop-simplify)")?;
    let (graph, Some(loops)) = (Graph::of(job.kernel()), Loops::of(job.kernel())) else {
        return Ok(());
    };
    let (mut bounds, wanted) = (Bounds::new(job, &loops), narrow::index_arithmetic(&graph));
    let (mut checks, mut narrowed, mut gain, mut cost) =
        (Vec::new(), Vec::new(), 12 * usize::from(is_flat), 0);
    let mut threads = threads::Threads::new(job.signature.block);
    let mut divisions = Divisions::new(job);
    for axis in [1, 2].into_iter().filter(|_| is_flat) {
        let extent = bounds.program.add(Node::Input(Input::Extent(axis)));
        bounds.program.demand(extent, 1, 1);
    }
    for &block in &graph.blocks {
        let scope = bounds.enter(block);
        // A report runs once, and may show any number.
        if is_report(block) {
            continue;
        }
        let weight = LOOP_WEIGHT.pow(loops.around(block).count().min(4) as u32);
        let proven = Check::of(block).filter(|check| {
            threads.all_pass(check.fact()) || admit(&mut bounds, check.fact(), scope)
        });
        for instruction in block.instructions() {
            let is_moot = proven.is_some() && instruction.users() == [block.terminator()];
            if divisions.admit(&mut bounds, instruction, scope) {
                gain += weight * reciprocals::SAVING;
            } else if !is_moot
                && wanted.contains(&instruction)
                && let Some(saving) = narrow::admit(&mut bounds, instruction, scope)
            {
                narrowed.push(instruction);
                gain += weight * saving;
            }
            cost += weight;
        }
        match proven {
            Some(check) => (_, gain) = (checks.push(check), gain + 3 * weight),
            None => bounds.leave(block),
        }
    }
    let alignments = wider_alignments(job);
    for &(index, _, align) in &alignments {
        let address = Node::Rem(
            bounds.program.add(Node::Input(Input::Misalignment(index))),
            bounds.program.constant(align as i64),
        );
        let misalignment = bounds.program.add(address);
        bounds.program.demand(misalignment, 0, 0);
    }
    let guard = bounds.program.finish(divisions.divisors.clone());
    if guard.nodes.len() > MAX_NODES || alignments.is_empty() && gain * LEAST_SHARE < cost {
        return Ok(());
    }
    checks.into_iter().for_each(|check| check.decide(true));
    narrowed.into_iter().for_each(narrow::rewrite);
    for (_, position, align) in alignments {
        job.kernel().add_number_attribute(Slot::Parameter(position), "align", align);
    }
    divisions.rewrite(job);
    job.guard = Some(guard);
    // `instcombine` would widen an operation again while its operands still go through casts.
    job.llvm(
        "function(instsimplify,adce,simplifycfg,instcombine<no-verify-fixpoint>,early-cse,adce)",
    )
}

/// Makes the demands under which `passes` holds throughout `scope`, if they seem likely to hold.
fn admit(bounds: &mut Bounds, passes: Fact, scope: Scope) -> bool {
    let demands = passes.parts().into_iter().map(|part| margin(bounds, part, scope));
    let Some(margins) = demands.collect::<Option<Vec<_>>>() else { return false };
    for margin in margins {
        let margin = bounds.if_reached(margin, scope, None);
        bounds.program.demand(margin, 0, i64::MAX);
    }
    true
}

/// A number that is negative unless `fact` holds in every thread.
fn margin(bounds: &mut Bounds, fact: Fact, scope: Scope) -> Option<Id> {
    let Comparison { left, test, right } = fact.comparison().filter(|it| is_integer(it.left))?;
    let (left, right, test) = match test {
        Test::Eq => return None,
        // LLVM writes `7 < length` so, once it knows that `6 < length`.
        Test::Ne => right.is_constant().then_some((right, left, Test::Ult))?,
        _ => (left, right, test),
    };
    let gap = -i64::from(matches!(test, Test::Ult | Test::Slt));
    let [lesser, greater] = [left, right].map(|side| bounds.exact(side, scope, test.is_signed()));
    // The range `start..start + count` is in order unless the sum wraps.
    if let Some(side) = right.is_sum().then(|| right.operands().position(|it| it == left)).flatten()
        && left.ty().bits() == 64
    {
        let count = bounds.exact(right.operand(1 - side), scope, test.is_signed());
        let (program, limit) = (&mut bounds.program, i64::MAX / 2);
        let (end, limit) = (program.add(Node::Add(lesser, count)), program.constant(limit));
        let room = Node::Min(program.add(Node::Sub(limit, end)), program.plus(count, gap));
        let room = program.add(room);
        return program.seems_within(room, 0, i64::MAX).then_some(room);
    }
    let program = &mut bounds.program;
    let distance = program.add(Node::Sub(greater, lesser));
    let margin = program.plus(distance, gap);
    // The samples' lengths are arbitrary, so any modest index is taken to lie within one.
    let (index, length) = (program.traits(lesser), program.traits(greater));
    let is_modest = !index.is_loose && program.seems_within(lesser, 0, i32::MAX.into());
    let suits_length = is_modest && length.has_length && length.is_uniform;
    (suits_length || program.seems_within(margin, 0, i64::MAX)).then_some(margin)
}

/// Each buffer that is accessed in steps of more than its alignment: its index, its position among the
/// kernel function's parameters, and the alignment that would allow wider accesses.
fn wider_alignments(job: &Job) -> Vec<(usize, usize, u64)> {
    let (addresses, inputs) = (alignment::addresses(job), job.kernel().parameters());
    let mut strides = FxHashMap::<Value, u64>::default();
    let mut neighbours = FxHashMap::default();
    for access in job.kernel().instructions() {
        let copied =
            alignment::copied_pointers(access).iter().map(|&at| (access.operand(at), true));
        let single = access.accessed_pointer().filter(|_| !access.is_atomic());
        for (pointer, is_long) in copied.chain(
            single.map(|it| (it, job.module.size_of(access.accessed_type()) > access.align())),
        ) {
            let Some(&Address { base, constant, stride }) = addresses.get(&pointer) else {
                continue;
            };
            // One narrow access to each element would gain nothing.
            if is_long
                || *neighbours.entry((base, access.is(Op::Load))).or_insert(constant) != constant
            {
                let widest = strides.entry(base).or_default();
                *widest = stride.min(WIDEST).max(*widest);
            }
        }
    }
    let buffers =
        positions(&job.signature.parameters).enumerate().filter(|(_, (_, it))| it.kind.is_buffer());
    let wider =
        |(index, (position, parameter)): (usize, (usize, &dcompute_manifest::Parameter))| {
            let stride = *strides.get(&inputs[position])?;
            (stride > parameter.align as u64).then_some((index, position, stride))
        };
    // The compiler may move such data to a bank of constant memory, where the guard does not see it.
    buffers
        .filter(|(_, (_, it))| it.kind != dcompute_abi::record::ParameterKind::Constant)
        .filter_map(wider)
        .collect()
}
