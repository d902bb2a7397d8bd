//! Bounds a loop's counters, by how often the loop's tests let it repeat.

use super::bounds::{Bounds, UNKNOWN, div_ceil, is_integer};
use crate::analysis::facts::{Comparison, Fact};
use crate::analysis::loops::Loop;
use crate::ir::{Op, Test, Value};
use crate::passes::checks::{Check, byte_offset};
use dcompute_manifest::guard::{Id, Node};

/// A phi in a loop's header, to which each round adds the same step.
#[derive(Clone, Copy)]
pub struct Counter {
    phi: Value,
    start: Value,
    step: Value,
    is_subtracted: bool,
}

/// What one test of a counter tells.
struct Limit {
    counter: Value,
    /// How often the loop can have repeated.
    rounds: Id,
    /// A second bound of the counter. It is the tighter one where threads start apart.
    range: Id,
}

impl Bounds<'_, '_> {
    pub fn counter(&mut self, phi: Value) -> Option<Id> {
        let this = self.loops.carrying(phi)?;
        let (counter, scope) = (self.as_counter(phi, this)?, *self.blocks.get(&this.entry)?);
        let tests =
            self.loops.tests(this).into_iter().filter(|&(block, ..)| Check::of(block).is_none());
        let comparisons = tests
            .flat_map(|(_, condition, stays)| Fact(condition, stays).parts())
            .filter_map(Fact::comparison);
        let mut limits =
            Vec::from_iter(comparisons.filter_map(|comparison| self.limit(this, comparison)));
        limits.retain(|limit| self.program.seems_within(limit.rounds, 0, i64::MAX));
        let limit = limits.iter().find(|limit| limit.counter == phi).or(limits.first())?;

        let (start, step) = (self.of(counter.start, scope), self.step(counter, this));
        let way = self.program.add(Node::Mul(limit.rounds, step));
        let all = self.program.add(Node::Add(start, way));
        let range = if limit.counter == phi {
            Some(limit.range)
        } else {
            self.stepped_range(counter, limit, this)
        };
        Some(
            range.map_or(all, |range| {
                self.program.add(Node::Meet(all, range, phi.ty().bits() as u8))
            }),
        )
    }

    pub fn as_counter(&self, phi: Value, this: &Loop) -> Option<Counter> {
        self.loops.carrying(phi).filter(|around| around.header == this.header)?;
        let (start, next) = (phi.incoming_from(this.entry), phi.incoming_from(this.latch));
        let is_subtracted = next.is(Op::Sub);
        let step = match byte_offset(next) {
            Some(bytes) => (next.operand(0) == phi).then_some(bytes)?,
            None if is_subtracted => (next.operand(0) == phi).then(|| next.operand(1))?,
            None => {
                next.operand(1 - next.is_sum().then(|| next.operands().position(|it| it == phi))??)
            }
        };
        self.loops.is_invariant(step, this).then_some(Counter { phi, start, step, is_subtracted })
    }

    fn step(&mut self, counter: Counter, this: &Loop) -> Id {
        let step = self.exact(counter.step, self.blocks[&this.entry], true);
        if counter.is_subtracted { self.program.negated(step) } else { step }
    }

    /// What follows if the loop repeats only while `stays` holds.
    fn limit(&mut self, this: &Loop, stays: Comparison) -> Option<Limit> {
        let Comparison { left, test, right } = stays;
        let is_left = self.loops.is_invariant(right, this);
        let (tested, end) = if is_left { (left, right) } else { (right, left) };
        (self.loops.is_invariant(end, this) && test != Test::Eq).then_some(())?;
        let phi = this
            .header
            .phis()
            .find(|&phi| phi == tested || phi.incoming_from(this.latch) == tested)?;
        let (counter, scope, bits) =
            (self.as_counter(phi, this)?, self.blocks[&this.entry], tested.ty().bits());
        let (start, step, zero) =
            (self.of(counter.start, scope), self.step(counter, this), self.program.constant(0));
        // What the test sees is ahead of the counter by `lead`, and behind its next value by `lag`.
        let (lead, lag) = if tested == phi { (zero, step) } else { (step, zero) };
        let rises = if test == Test::Ne { self.program.sample(step)?[0] > 0 } else { is_left };
        // Negation makes a falling counter a rising one.
        let facing = |bounds: &mut Self, id| if rises { id } else { bounds.program.negated(id) };
        let stride = facing(self, step);

        if test == Test::Ne {
            let (end_bound, whole) =
                (self.of(end, scope), self.distance(counter.start, end, this)?);
            let distance = self.program.add(Node::Sub(whole, lead));
            let distance = facing(self, distance);
            let rounds = self.program.add(Node::Steps(distance, stride));
            let last = self.program.add(Node::Sub(end_bound, lead));
            // This relies on `end - start` being the distance in true integers.
            let gap = self.program.add(Node::Sub(last, start));
            let gap = facing(self, gap);
            let reaches = self.program.add(Node::Steps(gap, stride));
            let hull = self.program.add(Node::Union(start, last));
            return Some(Limit {
                counter: phi,
                rounds,
                range: self.program.add(Node::Provided(reaches, hull)),
            });
        }
        is_integer(tested).then_some(())?;
        let first = self.program.add(Node::Add(start, lead));
        let ends = [
            self.program.cast(first, bits, test.is_signed()),
            self.exact(end, scope, test.is_signed()),
            self.program.cast(UNKNOWN, bits, test.is_signed()),
        ];
        let [first, end, range] = ends.map(|id| facing(self, id));
        let last = self.program.plus(end, -i64::from(matches!(test, Test::Ult | Test::Slt)));
        let rounds = self.program.add(Node::Rounds { first, step: stride, last, range });
        let passed = self.program.add(Node::Span(range, last));
        let passed = facing(self, passed);
        let later = self.program.add(Node::Add(passed, lag));
        Some(Limit { counter: phi, rounds, range: self.program.add(Node::Union(start, later)) })
    }

    /// `end - start`, but for wrapping.
    fn distance(&mut self, start: Value, end: Value, this: &Loop) -> Option<Id> {
        let scope = self.blocks[&this.entry];
        if end.ty().is_pointer() {
            return Some(self.of(byte_offset(end).filter(|_| end.operand(0) == start)?, scope));
        } else if let Some(side) =
            end.is_sum().then(|| end.operands().position(|it| it == start)).flatten()
        {
            return Some(self.of(end.operand(1 - side), scope));
        }
        let node = Node::Sub(self.of(end, scope), self.of(start, scope));
        Some(self.program.add(node))
    }

    /// The range of `(start..end).step_by(step)`, whose loop counts `(end - start).div_ceil(step)` down to zero.
    fn stepped_range(&mut self, counter: Counter, limit: &Limit, this: &Loop) -> Option<Id> {
        let countdown = self.as_counter(limit.counter, this)?;
        let ends_at_zero = |(_, condition, stays): (_, Value, bool)| {
            Fact(condition, stays).comparison().is_some_and(|Comparison { left, test, right }| {
                test == Test::Ne
                    && right.is_zero()
                    && left == countdown.phi.incoming_from(this.latch)
            })
        };
        let (length, step) = div_ceil(countdown.start)?;
        let falls_by_one = countdown.step.as_signed() == Some(-1) && !countdown.is_subtracted;
        let is_stepped = step == counter.step && !counter.is_subtracted && falls_by_one;
        (is_stepped && self.loops.tests(this).into_iter().any(ends_at_zero)).then_some(())?;
        let cannot_wrap = length.is(Op::Sub) && length.has_no_unsigned_wrap()
            || length.llvm_intrinsic().is_some_and(|it| it == "usub.sat");
        let end = match counter.start.is_zero() {
            true => length,
            false => {
                (cannot_wrap && length.operand(1) == counter.start).then(|| length.operand(0))?
            }
        };
        let scope = self.blocks[&this.entry];
        // A countdown that began at zero would wrap.
        let (count, one) = (self.exact(countdown.start, scope, false), self.program.constant(1));
        let later_rounds = self.program.plus(count, -1);
        let is_counted = self.program.add(Node::Steps(later_rounds, one));
        let (start, end) = (self.exact(counter.start, scope, false), self.exact(end, scope, false));
        let last = self.program.plus(end, -1);
        let range = self.program.add(Node::Span(start, last));
        Some(self.program.add(Node::Provided(is_counted, range)))
    }
}
