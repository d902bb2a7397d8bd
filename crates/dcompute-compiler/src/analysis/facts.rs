//! What follows from a condition's value.

use crate::ir::{Op, Test, Value};

/// A condition, and the value that it has.
#[derive(Clone, Copy, PartialEq)]
pub struct Fact(pub Value, pub bool);

/// `left test right`
#[derive(Clone, Copy, PartialEq)]
pub struct Comparison {
    pub left: Value,
    pub test: Test,
    pub right: Value,
}

/// Deeper conditions stay whole, so that shared parts cannot take exponential time.
const MAX_DEPTH: usize = 6;

impl Fact {
    /// Simpler facts that together mean the same.
    pub fn parts(self) -> Vec<Fact> {
        self.parts_to(MAX_DEPTH)
    }

    fn parts_to(self, depth: usize) -> Vec<Fact> {
        let Fact(condition, holds) = self;
        let input = |index| condition.operand(index);
        let is = |index, value: bool| input(index).as_integer() == Some(value.into());
        let parts = match condition.op().filter(|_| depth > 0) {
            Some(Op::Xor) if is(1, true) => vec![Fact(input(0), !holds)],
            Some(op @ (Op::And | Op::Or)) if holds == (op == Op::And) => {
                vec![Fact(input(0), holds), Fact(input(1), holds)]
            }
            Some(Op::Select) if is(2, !holds) => vec![Fact(input(0), true), Fact(input(1), holds)],
            Some(Op::Select) if is(1, !holds) => vec![Fact(input(0), false), Fact(input(2), holds)],
            _ => return vec![self],
        };
        parts.into_iter().flat_map(|part| part.parts_to(depth - 1)).collect()
    }

    /// The comparison that holds, with any lesser side on the left.
    pub fn comparison(self) -> Option<Comparison> {
        use Test::*;
        let Fact(condition, holds) = self;
        let test =
            (condition.is_instruction() && condition.is(Op::ICmp)).then(|| condition.test())?;
        let (test, is_swapped) = match (test, holds) {
            (Eq, true) | (Ne, false) => (Eq, false),
            (Ne, true) | (Eq, false) => (Ne, false),
            (Ult, true) | (Uge, false) => (Ult, false),
            (Ule, true) | (Ugt, false) => (Ule, false),
            (Slt, true) | (Sge, false) => (Slt, false),
            (Sle, true) | (Sgt, false) => (Sle, false),
            (Ugt, true) | (Ule, false) => (Ult, true),
            (Uge, true) | (Ult, false) => (Ule, true),
            (Sgt, true) | (Sle, false) => (Slt, true),
            (Sge, true) | (Slt, false) => (Sle, true),
        };
        let [left, right] = [is_swapped, !is_swapped].map(|side| condition.operand(side.into()));
        Some(Comparison { left, test, right })
    }
}

/// Splits an integer into a value and a constant that is added to it.
pub fn plus_constant(value: Value) -> (Value, i64) {
    let constant = value.is_sum().then(|| value.operand(1).as_signed()).flatten();
    constant.map_or((value, 0), |constant| (value.operand(0), constant))
}

/// [`plus_constant`], through any number of sums.
pub fn base_and_offset(value: Value) -> (Value, i64) {
    let (mut base, mut offset) = (value, 0i64);
    while let (rest, more) = plus_constant(base)
        && rest != base
    {
        (base, offset) = (rest, offset.wrapping_add(more));
    }
    (base, offset)
}
