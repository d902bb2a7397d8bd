//! Computes, before a loop, bounds on the values that an integer takes in it.
//!
//! An [`Interval`] is of true integers, and each value equals one of them but for wrapping. So sums
//! and products need no care. An operation that sees a value's sign or order first requires that the
//! interval lies within the type. Each such requirement is tested at run time.

use super::Check;
use crate::analysis::facts::{Comparison, Fact};
use crate::analysis::loops::{Loop, Loops};
use crate::ir::{Block, Builder, Kind, Op, Test, Value};

/// No end may need more bits than this, so that the sum of two cannot overflow.
const MAX_BITS: u32 = 62;
/// The most values that are looked at for one check.
const MAX_VALUES: usize = 64;

/// Both ends are `i64`, and `low <= high`.
#[derive(Clone, Copy)]
pub struct Interval {
    pub low: Value,
    pub high: Value,
    /// Both lie within ±2^`bits`.
    bits: u32,
}

impl Interval {
    fn between(low: Value, high: Value, bits: u32) -> Self {
        let known = |end: Value| Some(64 - end.as_signed()?.unsigned_abs().leading_zeros());
        Self { low, high, bits: known(low).zip(known(high)).map_or(bits, |(a, b)| a.max(b)) }
    }

    /// From zero to its high end, which must not be negative.
    pub fn down_to_zero(self) -> Self {
        Self { low: self.low.ty().zero(), ..self }
    }
}

/// The test for one check, under construction.
pub struct Guard<'a> {
    pub b: &'a Builder,
    pub loops: &'a Loops,
    /// The loop that the test stands before.
    pub outer: &'a Loop,
    /// Where the check is.
    pub place: Block,
    requirements: Vec<Value>,
    budget: usize,
}

impl<'a> Guard<'a> {
    /// Builds a condition under which `check` passes throughout `outer`.
    pub fn prove(b: &'a Builder, loops: &'a Loops, outer: &'a Loop, check: Check) -> Option<Value> {
        let (place, requirements) = (check.block, Vec::new());
        let mut guard = Self { b, loops, outer, place, requirements, budget: MAX_VALUES };
        check.fact().parts().into_iter().try_for_each(|fact| guard.establish(fact))?;
        Some(b.all(guard.requirements)).filter(|condition| !condition.is_zero())
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        self.loops.is_invariant(value, self.outer)
    }

    pub fn require(&mut self, left: Value, test: Test, right: Value) {
        self.requirements.push(self.b.compare(test, left, right));
    }

    /// An invariant may be poison where the loop would not come to use it.
    pub fn settled(&self, value: Value) -> Value {
        if value.as_integer().is_some() { value } else { self.b.freeze(value) }
    }

    fn establish(&mut self, fact @ Fact(condition, holds): Fact) -> Option<()> {
        if self.is_invariant(condition) {
            self.require(self.settled(condition), Test::Eq, condition.ty().constant(holds.into()));
            return Some(());
        }
        let Comparison { left, test, right } = fact.comparison()?;
        let [left, right] = [self.ends(left, test)?, self.ends(right, test)?];
        let below = |lesser: [Value; 2], test, greater: [Value; 2]| {
            self.b.compare(test, lesser[1], greater[0])
        };
        self.requirements.push(match test {
            Test::Eq => return None,
            Test::Ne => self.b.or(below(left, Test::Ult, right), below(right, Test::Ult, left)),
            _ => below(left, test, right),
        });
        Some(())
    }

    /// The least and greatest value, as `test` orders them. An invariant may be any number.
    fn ends(&mut self, value: Value, test: Test) -> Option<[Value; 2]> {
        let Kind::Int(..=64) = value.ty().kind() else { return None };
        if self.is_invariant(value) {
            return Some([self.widen(self.settled(value), test.is_signed()); 2]);
        }
        self.exact(value, test.is_signed()).map(|interval| [interval.low, interval.high])
    }

    fn widen(&self, value: Value, is_signed: bool) -> Value {
        if is_signed { self.b.resize_signed(value, 64) } else { self.b.resize(value, 64) }
    }

    pub fn constant(&self, number: i64) -> Interval {
        self.point(self.b.i64(number as u64))
    }

    /// One `i64`.
    pub fn point(&self, value: Value) -> Interval {
        Interval::between(value, value, 63)
    }

    /// Requires that it needs at most `bits` bits besides its sign.
    pub fn narrow(&mut self, interval: Interval, bits: u32) -> Interval {
        if interval.bits >= bits {
            self.require(interval.low, Test::Sge, self.b.i64(u64::MAX << bits));
            self.require(interval.high, Test::Slt, self.b.i64(1 << bits));
        }
        Interval { bits: interval.bits.min(bits), ..interval }
    }

    /// Requires that it is not negative, and needs at most `bits` bits.
    pub fn natural(&mut self, interval: Interval, bits: u32) -> Interval {
        self.require(interval.low, Test::Sge, self.b.i64(0));
        if interval.bits >= bits && bits < 63 {
            self.require(interval.high, Test::Slt, self.b.i64(1 << bits));
        }
        Interval { bits: interval.bits.min(bits), ..interval }
    }

    /// Requires that its numbers are those of a type of this width, without wrapping.
    pub fn fit(&mut self, interval: Interval, width: u32, is_signed: bool) -> Interval {
        match is_signed {
            true if width == 64 => interval,
            true => self.narrow(interval, width - 1),
            false => self.natural(interval, width),
        }
    }

    /// An interval that holds `value` itself, taken as signed or unsigned.
    pub fn exact(&mut self, value: Value, is_signed: bool) -> Option<Interval> {
        let width = value.ty().bits();
        if self.is_invariant(value) && width < 64 {
            let number = self.widen(self.settled(value), is_signed);
            return Some(Interval::between(number, number, width));
        }
        let interval = self.of(value)?;
        Some(self.fit(interval, width, is_signed))
    }

    /// Leaves room for `more` bits.
    fn with_room(&mut self, interval: Interval, more: u32) -> Interval {
        // Narrowing further than needed saves doing it again at each step.
        let most = MAX_BITS - more;
        if interval.bits > most { self.narrow(interval, most.min(MAX_BITS - 8)) } else { interval }
    }

    pub fn sum(&mut self, one: Interval, other: Interval) -> Interval {
        let [one, other] = [one, other].map(|term| self.with_room(term, 1));
        let (low, high) = (self.b.add(one.low, other.low), self.b.add(one.high, other.high));
        Interval::between(low, high, one.bits.max(other.bits) + 1)
    }

    pub fn difference(&mut self, one: Interval, other: Interval) -> Option<Interval> {
        let negated = self.product(other, self.constant(-1))?;
        Some(self.sum(one, negated))
    }

    pub fn product(&mut self, one: Interval, other: Interval) -> Option<Interval> {
        let constant = |it: Interval| it.low.as_signed().filter(|_| it.low == it.high);
        let (one, other) = if constant(one).is_some() { (other, one) } else { (one, other) };
        let Some(factor) = constant(other) else {
            let [one, other] = [one, other].map(|factor| self.natural(factor, MAX_BITS / 2));
            let (low, high) = (self.b.mul(one.low, other.low), self.b.mul(one.high, other.high));
            return Some(Interval::between(low, high, one.bits + other.bits));
        };
        let one = self.with_room(one, Some(other.bits).filter(|&bits| bits < 48)?);
        let ends = if factor < 0 { [one.high, one.low] } else { [one.low, one.high] };
        let [low, high] = ends.map(|end| self.b.mul(end, other.low));
        Some(Interval::between(low, high, one.bits + other.bits))
    }

    /// Neither may be negative, and the divisor is one number above zero.
    pub fn quotient(&self, interval: Interval, divisor: Value) -> Interval {
        // The division runs even if a requirement fails.
        let divisor = divisor.as_integer().map_or_else(
            || self.b.llvm_intrinsic("umax", divisor, 1),
            |number| self.b.i64(number.max(1)),
        );
        let [low, high] =
            [interval.low, interval.high].map(|end| self.b.binary(Op::UDiv, end, divisor));
        Interval::between(low, high, interval.bits)
    }

    /// `names` are the intrinsics that choose the low and the high end.
    pub fn choose(&self, names: [&str; 2], one: Interval, other: Interval) -> Interval {
        let low = self.b.llvm_intrinsic(names[0], one.low, other.low);
        let high = self.b.llvm_intrinsic(names[1], one.high, other.high);
        Interval::between(low, high, one.bits.max(other.bits))
    }

    pub fn of(&mut self, value: Value) -> Option<Interval> {
        self.budget = self.budget.checked_sub(1)?;
        let Kind::Int(width @ ..=64) = value.ty().kind() else { return None };
        if self.is_invariant(value) {
            let number = self.widen(self.settled(value), true);
            return Some(Interval::between(number, number, width - 1));
        }
        if let Some([low, high]) =
            clamp_limits(value).filter(|it| it.iter().all(|&end| self.is_invariant(end)))
        {
            let [low, high] = [self.exact(low, true)?, self.exact(high, true)?];
            return Some(self.choose(["smin", "smax"], low, high));
        }
        let input = |index| value.operand(index);
        let shift = || input(1).as_integer().filter(|&amount| amount < u64::from(width.min(48)));
        Some(match value.op()? {
            _ if value.is_sum() => {
                let [one, other] = [self.of(input(0))?, self.of(input(1))?];
                self.sum(one, other)
            }
            op @ (Op::Sub | Op::Mul) => {
                let [one, other] = [self.of(input(0))?, self.of(input(1))?];
                if op == Op::Sub { self.difference(one, other)? } else { self.product(one, other)? }
            }
            Op::Xor if input(1).as_signed() == Some(-1) => {
                let inverted = self.of(input(0))?;
                self.difference(self.constant(-1), inverted)?
            }
            Op::Shl => {
                let shifted = self.of(input(0))?;
                self.product(shifted, self.constant(1 << shift()?))?
            }
            Op::LShr => {
                let shifted = self.exact(input(0), false)?;
                self.quotient(shifted, self.b.i64(1 << shift()?))
            }
            op @ (Op::UDiv | Op::URem) if self.is_invariant(input(1)) => {
                let divisor = self.exact(input(1), false)?;
                self.require(divisor.low, Test::Sgt, self.b.i64(0));
                if op == Op::URem {
                    self.sum(divisor, self.constant(-1)).down_to_zero()
                } else {
                    let dividend = self.exact(input(0), false)?;
                    self.quotient(dividend, divisor.low)
                }
            }
            Op::Trunc => self.of(input(0))?,
            op @ (Op::ZExt | Op::SExt) => self.exact(input(0), op == Op::SExt)?,
            Op::And => self.masked(value)?,
            Op::Select => {
                let [then, otherwise] = [self.of(input(1))?, self.of(input(2))?];
                self.choose(["smin", "smax"], then, otherwise)
            }
            Op::Phi => self.counter(value)?,
            Op::Call => self.llvm_intrinsic(value)?,
            _ => return None,
        })
    }

    fn masked(&mut self, and: Value) -> Option<Interval> {
        let side = and.operands().position(|input| self.is_invariant(input))?;
        let (mask, masked) = (and.operand(side), and.operand(1 - side));
        // A mask that only rounds down or truncates says less than the value does.
        let is_wide = mask.as_integer().is_some_and(|mask| mask >> 31 != 0);
        Some(self.exact(if is_wide { masked } else { mask }, false)?.down_to_zero())
    }

    fn llvm_intrinsic(&mut self, call: Value) -> Option<Interval> {
        let (name, inputs) = (call.llvm_intrinsic()?, call.arguments());
        let limit = inputs.iter().copied().find(|&input| self.is_invariant(input));
        Some(match (&*name, limit) {
            // Such a limit is mostly there to keep any index in range.
            ("umin", Some(limit)) => self.exact(limit, false)?.down_to_zero(),
            ("usub.sat", _) => {
                let [one, other] = [self.exact(inputs[0], false)?, self.exact(inputs[1], false)?];
                let difference = self.difference(one, other)?;
                self.choose(["smax"; 2], difference, self.constant(0))
            }
            ("umin" | "umax" | "smin" | "smax", _) => {
                let is_signed = name.starts_with('s');
                let [one, other] =
                    [self.exact(inputs[0], is_signed)?, self.exact(inputs[1], is_signed)?];
                self.choose([&format!("s{}", &name[1..]); 2], one, other)
            }
            _ => return None,
        })
    }
}

/// The limits of a signed clamp, in any of its forms. The result lies between them in either order.
fn clamp_limits(value: Value) -> Option<[Value; 2]> {
    let inputs_of = |call: Value, name| {
        call.llvm_intrinsic()
            .filter(|found| found == name)
            .map(|_| [call.operand(0), call.operand(1)])
    };
    if value.is(Op::Select) {
        let Comparison { left, test, right } = Fact(value.operand(0), true).comparison()?;
        let [clamped, high] = inputs_of(value.operand(2), "smin")?;
        return (test == Test::Slt && left == clamped && right == value.operand(1))
            .then_some([right, high]);
    }
    [("smax", "smin"), ("smin", "smax")].into_iter().find_map(|(outer, inner)| {
        let [partly, limit] = inputs_of(value, outer)?;
        Some([inputs_of(partly, inner)?[1], limit])
    })
}
