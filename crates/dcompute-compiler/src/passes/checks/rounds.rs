//! Bounds a loop's counters, by the last round that its tests allow.
//!
//! Starts, steps and ends must be the same throughout the outer loop. Otherwise the bounds of two
//! counters would be combined that never occur together, and the guard would fail needlessly.

use super::{Check, intervals::Guard, intervals::Interval};
use crate::analysis::facts::{Comparison, Fact};
use crate::analysis::loops::Loop;
use crate::ir::{Op, Test, Value};

/// The checks of so few rounds cost less than a guard, once they are unrolled and merged.
const FEW_ROUNDS: u64 = 4;

impl Guard<'_> {
    /// The values of a phi that grows by a fixed step.
    pub fn counter(&mut self, phi: Value) -> Option<Interval> {
        let this = self.loops.carrying(phi).filter(|this| self.loops.contains(this, self.place))?;
        let (start, step) = (self.start(phi, this)?, self.step(phi, this)?);
        let (start, rounds) = (self.of(start)?, self.rounds(this)?);
        let way = self.product(rounds, step)?;
        Some(self.sum(start, way))
    }

    fn start(&self, phi: Value, this: &Loop) -> Option<Value> {
        Some(phi.incoming_from(this.entry)).filter(|&start| self.is_invariant(start))
    }

    fn step(&mut self, phi: Value, this: &Loop) -> Option<Interval> {
        let (base, step) = self.offset_from_phi(phi.incoming_from(this.latch))?;
        (base == phi).then_some(step)
    }

    /// Splits a value into a phi and an invariant that is added to it.
    fn offset_from_phi(&mut self, value: Value) -> Option<(Value, Interval)> {
        if value.is(Op::Phi) {
            return Some((value, self.constant(0)));
        }
        let phi =
            |side| Some(value.operand(side)).filter(|it| it.is(Op::Phi) && !self.is_invariant(*it));
        if let Some(bytes) = byte_offset(value).filter(|&bytes| self.is_invariant(bytes)) {
            return Some((phi(0)?, self.of(bytes)?));
        }
        let is_sum = Some(value.is_sum()).filter(|&is_sum| is_sum || value.is(Op::Sub))?;
        let side = (0..=usize::from(is_sum)).find(|&side| phi(side).is_some())?;
        let offset = self.of(Some(value.operand(1 - side)).filter(|&it| self.is_invariant(it))?)?;
        let offset = if is_sum { offset } else { self.product(offset, self.constant(-1))? };
        Some((value.operand(side), offset))
    }

    /// The numbers, from zero, of the rounds in which the check may run.
    fn rounds(&mut self, this: &Loop) -> Option<Interval> {
        let mut tests = self.loops.tests(this).into_iter().rev();
        let (block, last) = tests.find_map(|(block, condition, stays)| {
            let mut facts = Fact(condition, stays).parts().into_iter();
            Check::of(block).is_none().then_some(())?;
            Some((block, facts.find_map(|fact| self.failing_round(this, fact.comparison()?))?))
        })?;
        let follows_test = block != self.place && self.loops.dominates(block, self.place);
        let last = self.sum(last, self.constant(-i64::from(follows_test)));
        let is_alone = this.header == self.outer.header
            && this.blocks.iter().all(|&block| {
                self.loops.around(block).next().is_some_and(|it| it.header == this.header)
            });
        if is_alone && last.high.as_integer().is_some_and(|last| last < FEW_ROUNDS) {
            return None;
        }
        Some(self.natural(last, 63).down_to_zero())
    }

    /// A round in which `stays` does not hold, and that is the first such if the counter is plain.
    fn failing_round(&mut self, this: &Loop, stays: Comparison) -> Option<Interval> {
        let Comparison { left, test, right } = stays;
        let rises = self.is_invariant(right);
        let (tested, end) = if rises { (left, right) } else { (right, left) };
        self.is_invariant(end).then_some(())?;
        let (phi, offset) = self.offset_from_phi(tested)?;
        self.loops.carrying(phi).filter(|around| around.header == this.header)?;
        let (start, step) = (self.start(phi, this)?, self.step(phi, this)?);
        if test == Test::Ne {
            let distance = self.distance(start, end)?;
            let distance = self.difference(distance, offset)?;
            return self.steps_to_hit(distance, step.low.as_signed()?, tested.ty().bits());
        }
        (test != Test::Eq && !tested.ty().is_pointer() && tested.ty().bits() <= 64).then_some(())?;

        // In true integers the counter passes its end. It must not wrap on the way.
        let (width, is_signed) = (tested.ty().bits(), test.is_signed());
        let (start, end) = (self.exact(start, is_signed)?, self.exact(end, is_signed)?);
        let first = self.sum(start, offset);
        let first = self.fit(first, width, is_signed);
        let direction = self.constant(if rises { 1 } else { -1 });
        let stride = self.product(step, direction)?;
        self.require(stride.low, Test::Sgt, self.b.i64(0));
        let gap = self.difference(end, first)?;
        let gap = self.product(gap, direction)?;
        let is_strict = matches!(test, Test::Ult | Test::Slt);
        let slack = self.sum(stride, self.constant(-i64::from(is_strict)));
        let mut reach = self.sum(gap, slack);
        if reach.low.as_signed().is_none_or(|reach| reach < 0) {
            reach = self.choose(["smax"; 2], reach, self.constant(0));
        }
        let way = self.product(reach, direction)?;
        let furthest = self.sum(first, way);
        self.fit(furthest, width, is_signed);
        Some(self.quotient(reach, stride.low))
    }

    /// `end - start`, but for wrapping.
    fn distance(&mut self, start: Value, end: Value) -> Option<Interval> {
        if end.ty().is_pointer() {
            return self.of(byte_offset(end).filter(|_| end.operand(0) == start)?);
        }
        let [start, end] = [self.of(start)?, self.of(end)?];
        self.difference(end, start)
    }

    fn steps_to_hit(&mut self, distance: Interval, step: i64, width: u32) -> Option<Interval> {
        let mut distance = self.product(distance, self.constant(step.signum()))?;
        if width < 63 {
            distance = self.point(self.b.resize(self.b.resize(distance.low, width), 64));
        }
        let distance = self.natural(distance, 63);
        let stride = self.b.i64(Some(step.unsigned_abs()).filter(|&stride| stride != 0)?);
        self.require(self.b.binary(Op::URem, distance.low, stride), Test::Eq, self.b.i64(0));
        Some(self.quotient(distance, stride))
    }
}

/// What a pointer is moved on by, in the form that LLVM gives to the steps and ends of slices.
pub fn byte_offset(pointer: Value) -> Option<Value> {
    let is_bytes = || pointer.gep_source_type().bits() == 8 && pointer.operand_count() == 2;
    (pointer.is(Op::Gep) && is_bytes()).then(|| pointer.operand(1))
}
