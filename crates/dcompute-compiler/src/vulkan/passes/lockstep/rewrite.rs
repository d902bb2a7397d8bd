//! Makes a thread that has panicked or returned follow a [`Plan`]'s path.

use super::dead::{Count, barriers_to_poll_at};
use super::plan::{Plan, Stretch};
use crate::analysis::graph::reverse_postorder;
use crate::ir::{Block, Builder, Copies, Op, Slot, Test, Value};
use crate::job::Job;
use crate::passes::entry::reads_parameter;
use crate::passes::suspend::{demote, new_slot};
use rustc_hash::{FxHashMap, FxHashSet};

/// The most instructions that the copies of tails may have together.
const MAX_COPIED: usize = 20_000;
/// Gives its argument. It keeps LLVM from merging the skips, which would bypass the barriers.
const OPAQUE: &str = "lockstep.opaque";

fn opaque(builder: &Builder, value: Value) -> Value {
    let call = builder.call_named(OPAQUE, value.ty(), &[value]);
    call.callee().add_attributes(Slot::Function, &["convergent", "nomerge"]);
    call
}

pub fn follow(job: &Job, plan: &Plan, barriers: &[Value], meetings: &[Value]) -> Option<()> {
    let kernel = job.kernel();
    let tails = Vec::from_iter(plan.stretches.iter().map(|stretch| plan.tail_of(stretch)));
    let mut copied = tails.iter().flatten().flat_map(|block| block.instructions());
    // Lanes that leave a loop in different rounds would not be together in a copy.
    let may_be_copied = copied.by_ref().take(MAX_COPIED).all(|each| !each.is_convergent());
    (may_be_copied && copied.next().is_none()).then_some(())?;
    let has_deaths = tails.iter().any(|tail| !tail.is_empty());
    let polls = if has_deaths { barriers_to_poll_at(kernel, barriers, meetings) } else { vec![] };

    let ends = Vec::from_iter(plan.stretches.iter().map(|stretch| {
        let builder = Builder::at_end(stretch.to.new_before());
        opaque(&builder, builder.int(1).zero());
        builder.jump(stretch.to);
        builder.block()
    }));
    move_to_slots(kernel, plan, &ends)?;
    let own_tails = plan.own_tails(&tails);
    plan.stretches.iter().zip(own_tails).for_each(|(stretch, tail)| export(stretch, tail, kernel));

    let b = Builder::before(kernel.entry_block().terminator());
    let alive = new_slot(kernel, b.int(1));
    b.store(b.int(1).all_ones(), alive);
    let is_alive = |b: &Builder| opaque(b, b.load(b.int(1), alive));
    let leave = kernel.append_block();
    Builder::at_end(leave).ret(None);
    let guard = |from: Block, to: Block, otherwise: Block| {
        let builder = Builder::at_end(to.new_before());
        builder.branch(is_alive(&builder), to, otherwise);
        from.redirect(to, builder.block());
    };
    let count = (!polls.is_empty()).then(|| Count::new(job, barriers[0]));
    for ((stretch, tail), &end) in plan.stretches.iter().zip(tails).zip(&ends) {
        stretch.blocks.iter().for_each(|block| block.redirect(stretch.to, end));
        if !tail.is_empty() {
            let builder = Builder::at_end(end.new_before());
            let dies = builder.store(builder.int(1).zero(), alive);
            builder.jump(end);
            end_in(stretch, &tail, builder.block());
            count.iter().for_each(|count| count.depart(dies));
        }
        guard(stretch.from, stretch.blocks[0], end);
    }
    plan.exits.iter().for_each(|&(anchor, tail)| guard(anchor, tail, leave));
    for barrier in polls {
        count.as_ref()?.poll(barrier, is_alive, leave);
    }
    tidy(job)
}

/// Gives the stretch its own copy of `tail`, which goes to `last` instead of returning.
fn end_in(stretch: &Stretch, tail: &[Block], last: Block) {
    let copies = Copies::of(tail).blocks;
    for &block in &stretch.blocks {
        let exits = block.successors().into_iter().filter(|next| copies.contains_key(next));
        exits.for_each(|exit| block.redirect(exit, copies[&exit]));
    }
    for copy in copies.into_values().filter(|copy| copy.successors().is_empty()) {
        copy.terminator().erase();
        Builder::at_end(copy).jump(last);
    }
}

/// Puts the phis outside the stretches in variables. What the path depends on is computed anew
/// outside the stretches, where every thread passes.
fn move_to_slots(kernel: Value, plan: &Plan, ends: &[Block]) -> Option<()> {
    let members = plan.stretches.iter().enumerate();
    let members =
        members.flat_map(|(index, it)| it.blocks.iter().map(move |&block| (block, index)));
    let stretch_of = FxHashMap::from_iter(members);
    for branch in plan.choices.iter().map(|choice| choice.terminator()) {
        branch.set_operand(0, recompute(branch.operand(0), branch));
    }
    let outside = kernel.blocks().into_iter().filter(|block| !stretch_of.contains_key(block));
    let mut loads = Vec::new();
    for phi in outside.flat_map(Block::phis) {
        let (slot, mut inputs) = (new_slot(kernel, phi.ty()), FxHashMap::default());
        let incoming = phi.incoming();
        for &(input, from) in &incoming {
            let stretch = stretch_of.get(&from);
            let place = stretch.map_or(from, |&index| ends[index]).terminator();
            let is_from_before =
                !input.is_instruction() || stretch_of.get(&input.block()) != stretch;
            let agrees = |&(other, from): &(Value, Block)| {
                other == input || stretch_of.get(&from) != stretch
            };
            if plan.counters.contains(&phi) {
                (*inputs.entry(place).or_insert(input) == input).then_some(())?;
                Builder::before(place).store(recompute(input, place), slot);
            } else if is_from_before
                && !plan.tails.contains(&phi.block())
                && incoming.iter().all(agrees)
            {
                // Were only live threads to store it, the old value would need a register of its own.
                Builder::before(place).store(input, slot);
            } else {
                Builder::before(from.terminator()).store(input, slot);
            }
        }
        loads.push((phi, slot));
    }
    for (phi, slot) in loads {
        phi.replace_and_erase(Builder::after(phi).load(phi.ty(), slot));
    }
    Some(())
}

/// Makes what `stretch` computes reach its users outside. An address must not pass through a variable,
/// which would hide its strides from the driver.
fn export(stretch: &Stretch, own_tail: FxHashSet<Block>, kernel: Value) {
    let blocks = FxHashSet::from_iter(stretch.blocks.iter().copied());
    let is_inside = |value: Value| value.is_instruction() && blocks.contains(&value.block());
    let values = Vec::from_iter(stretch.blocks.iter().flat_map(|block| block.instructions()));
    let is_outside = |user: Value| !is_inside(user) && !own_tail.contains(&user.block());
    let outside_users = |value: Value| value.users().into_iter().filter(|&user| is_outside(user));
    let is_free =
        |value: Value| value.is_speculatable() || value.is(Op::Load) && reads_parameter(value);

    let mut free = FxHashSet::default();
    for &value in &values {
        if is_free(value)
            && value.operands().all(|input| !is_inside(input) || free.contains(&input))
        {
            free.insert(value);
        }
    }
    let (before, mut ahead) = (Builder::before(stretch.from.terminator()), FxHashSet::default());
    for &value in values.iter().rev() {
        let is_wanted = |user: &Value| is_outside(*user) || ahead.contains(user);
        if free.contains(&value) && value.users().iter().any(is_wanted) {
            ahead.insert(value);
        } else if matches!(value.op(), Some(Op::Gep | Op::SpaceCast)) {
            for user in outside_users(value).filter(|user| !user.is(Op::Phi)) {
                user.replace_operand(value, Builder::before(user).copy(value));
            }
        }
    }
    for value in values {
        if ahead.contains(&value) {
            before.adopt(value);
            value.is(Op::Call).then(|| value.allow_poison());
        } else if outside_users(value).next().is_some() {
            // Otherwise the old value would stay alive for the threads that skip the stretch.
            before.store(value.ty().undef(), demote(value, kernel));
        }
    }
}

/// Copies what `value` is computed from, back to the phis, to before `place`.
fn recompute(value: Value, place: Value) -> Value {
    let is_computed = |value: &Value| value.is_instruction() && !value.is(Op::Phi);
    if !is_computed(&value) {
        return value;
    }
    let (b, mut copies) = (Builder::before(place), FxHashMap::default());
    let users_first =
        reverse_postorder(value, |user| user.operands().filter(is_computed).collect());
    for original in users_first.into_iter().rev() {
        let copy = b.copy(original);
        for (index, input) in original.operands().enumerate() {
            copy.set_operand(index, *copies.get(&input).unwrap_or(&input));
        }
        // The check of the divisor stays in the stretch.
        if matches!(copy.op(), Some(Op::UDiv | Op::URem | Op::SDiv | Op::SRem)) {
            let (b, divisor) = (Builder::before(copy), copy.operand(1));
            let is_zero = b.compare(Test::Eq, divisor, 0);
            copy.set_operand(1, b.select(is_zero, divisor.ty().constant(1), divisor));
        } else if copy.is(Op::Call) {
            copy.allow_poison();
        }
        copies.insert(original, copy);
    }
    copies[&value]
}

fn tidy(job: &Job) -> Option<()> {
    job.llvm("function(unreachableblockelim,mem2reg,early-cse)").ok()?;
    // A marker whose result is not used holds a stretch's end in place.
    let is_certain = |call: &Value| call.is_used() && call.operand(0).is_constant();
    let reveal = |call: Value| call.replace_and_erase(call.operand(0));
    job.module.calls_of(OPAQUE).into_iter().filter(is_certain).for_each(reveal);
    job.llvm("function(simplifycfg,adce)").ok()?;
    job.module.calls_of(OPAQUE).into_iter().for_each(reveal);
    Some(())
}
