//! Arithmetic on integers of any width, done with 32- and 64-bit ones.

use crate::ir::{Builder, Op, Test, Type, Value};

/// An integer as one `i32` if it fits, or else as `i64`s from the low end. Bits past the width are 0.
#[derive(Clone)]
pub struct Limbs {
    pub parts: Vec<Value>,
    pub bits: u32,
}

/// The type and number of the limbs of an integer.
pub fn shape(b: &Builder, bits: u32) -> (Type, usize) {
    (b.int(if bits <= 32 { 32 } else { 64 }), bits.div_ceil(64) as usize)
}

impl Limbs {
    /// Clears what `parts` hold past `bits`.
    pub fn wrapping(b: &Builder, mut parts: Vec<Value>, bits: u32) -> Self {
        let top = parts.last_mut().expect("no integer is empty");
        if !bits.is_multiple_of(top.ty().bits()) {
            *top = b.and(*top, (1 << (bits % 64)) - 1);
        }
        Self { parts, bits }
    }

    /// The limbs, with the sign or zeros in the bits past the width.
    pub fn extended(&self, b: &Builder, signed: bool) -> Vec<Value> {
        let mut parts = self.parts.clone();
        if let Some(top) = parts.last_mut().filter(|_| signed) {
            let spare = u64::from(self.bits.next_multiple_of(top.ty().bits()) - self.bits);
            *top = b.ashr(b.shl(*top, spare), spare);
        }
        parts
    }

    pub fn resize(&self, b: &Builder, bits: u32, signed: bool) -> Self {
        let (ty, count) = shape(b, bits);
        let resize = if signed { Builder::resize_signed } else { Builder::resize };
        let mut parts: Vec<_> =
            self.extended(b, signed).into_iter().map(|part| resize(b, part, ty.bits())).collect();
        let fill = if signed && count > parts.len() {
            b.ashr(parts[parts.len() - 1], 63)
        } else {
            ty.zero()
        };
        parts.resize(count, fill);
        if !signed && bits >= self.bits {
            Self { parts, bits }
        } else {
            Self::wrapping(b, parts, bits)
        }
    }

    pub fn compare(&self, b: &Builder, test: Test, other: &Self) -> Value {
        let pairs =
            self.extended(b, test.is_signed()).into_iter().zip(other.extended(b, test.is_signed()));
        let verdict = |lower: Option<Value>, (index, (x, y)): (usize, _)| {
            let here =
                b.compare(if index + 1 == self.parts.len() { test } else { test.unsigned() }, x, y);
            Some(lower.map_or(here, |lower| b.select(b.compare(Test::Eq, x, y), lower, here)))
        };
        pairs.enumerate().fold(None, verdict).expect("no integer is empty")
    }

    /// Gives `None` for a division of more than one limb.
    pub fn binary(&self, b: &Builder, op: Op, other: &Self) -> Option<Self> {
        let x = self.extended(b, matches!(op, Op::SDiv | Op::SRem | Op::AShr));
        let y = other.extended(b, matches!(op, Op::SDiv | Op::SRem));
        let parts = match (op, x.len()) {
            (Op::And | Op::Or | Op::Xor, _) | (Op::LShr | Op::UDiv | Op::URem, 1) => {
                let parts = x.into_iter().zip(y).map(|(x, y)| b.binary(op, x, y)).collect();
                return Some(Self { parts, bits: self.bits });
            }
            // Vulkan leaves `OpSRem` undefined for negative operands.
            (Op::SRem, 1) => vec![b.sub(x[0], b.mul(b.binary(Op::SDiv, x[0], y[0]), y[0]))],
            (_, 1) => vec![b.binary(op, x[0], y[0])],
            (Op::Add, _) => add(b, &x, &y, 0),
            (Op::Sub, _) => {
                add(b, &x, &y.into_iter().map(|part| b.not(part)).collect::<Vec<_>>(), 1)
            }
            (Op::Mul, _) => multiply(b, &x, &y),
            (Op::Shl | Op::LShr | Op::AShr, _) => shift(b, op, &x, y[0]),
            _ => return None,
        };
        Some(Self::wrapping(b, parts, self.bits))
    }
}

fn add(b: &Builder, x: &[Value], y: &[Value], carry: u64) -> Vec<Value> {
    let mut carry = b.i64(carry);
    let carried = |sum, addend| {
        if sum == addend { b.int(1).zero() } else { b.compare(Test::Ult, sum, addend) }
    };
    let limb = |(&x, &y)| {
        let partial = b.add(x, y);
        let sum = b.add(partial, carry);
        carry = b.resize(b.or(carried(partial, x), carried(sum, partial)), 64);
        sum
    };
    x.iter().zip(y).map(limb).collect()
}

/// The upper half of the 128-bit product.
fn multiply_high(b: &Builder, x: Value, y: Value) -> Value {
    let halves = |value| (b.and(value, u64::from(u32::MAX)), b.lshr(value, 32));
    let ((x_low, x_high), (y_low, y_high)) = (halves(x), halves(y));
    let first = halves(b.add(b.mul(x_high, y_low), b.lshr(b.mul(x_low, y_low), 32)));
    let second = b.add(b.mul(x_low, y_high), first.0);
    b.add(b.add(b.mul(x_high, y_high), first.1), b.lshr(second, 32))
}

fn multiply(b: &Builder, x: &[Value], y: &[Value]) -> Vec<Value> {
    let mut product = vec![b.i64(0); x.len()];
    for (row, &factor) in y.iter().enumerate() {
        let low: Vec<_> = x[..x.len() - row].iter().map(|&part| b.mul(part, factor)).collect();
        let high: Vec<_> =
            x[..x.len() - row - 1].iter().map(|&part| multiply_high(b, part, factor)).collect();
        for (start, addend) in [(row, low), (row + 1, high)] {
            let sum = add(b, &product[start..], &addend, 0);
            product.splice(start.., sum);
        }
    }
    product
}

fn shift(b: &Builder, op: Op, x: &[Value], amount: Value) -> Vec<Value> {
    let fill = if op == Op::AShr { b.ashr(x[x.len() - 1], 63) } else { b.i64(0) };
    let (limbs, bits) = (b.lshr(amount, 6), b.and(amount, 63));
    // Seen from the end that bits move towards, both directions are the same.
    let (mut x, (along, against)) =
        (x.to_vec(), if op == Op::Shl { (Op::Shl, Op::LShr) } else { (Op::LShr, Op::Shl) });
    if op == Op::Shl {
        x.reverse();
    }
    let moved = |index: usize| {
        (0..)
            .zip(&x[index..])
            .fold(fill, |other, (by, &part)| b.select(b.compare(Test::Eq, limbs, by), part, other))
    };
    let moved: Vec<_> = (0..=x.len()).map(moved).collect();
    let limb = |pair: &[Value]| match bits.as_integer() {
        Some(0) => pair[0],
        _ => b.or(
            b.binary(along, pair[0], bits),
            b.binary(against, b.binary(against, pair[1], 1), b.xor(bits, 63)),
        ),
    };
    let mut parts: Vec<_> = moved.windows(2).map(limb).collect();
    if op == Op::Shl {
        parts.reverse();
    }
    parts
}
