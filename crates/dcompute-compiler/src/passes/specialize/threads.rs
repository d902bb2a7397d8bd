//! Proves a condition on a thread's position in its block, by trying every thread.
//!
//! Intervals cannot see that `2 * t - (t & 3)` stays under `2 * 512 - 2`, as they forget that both
//! terms have one `t`. Sorting networks and transforms are full of such indices.

use crate::analysis::facts::Fact;
use crate::intrinsic::Native;
use crate::ir::{Op, Test, Value};
use crate::passes::intrinsics::axis;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// A longer chain of operations is taken to be unknown.
const MAX_DEPTH: usize = 12;

pub struct Threads {
    block: Option<[u32; 3]>,
    /// The value in each thread, if it follows from the thread's position alone.
    known: FxHashMap<Value, Option<Rc<[u64]>>>,
}

impl Threads {
    pub fn new(block: Option<[u32; 3]>) -> Self {
        Self { block, known: FxHashMap::default() }
    }

    pub fn all_pass(&mut self, Fact(condition, holds): Fact) -> bool {
        self.values(condition, MAX_DEPTH)
            .is_some_and(|values| values.iter().all(|&it| it == u64::from(holds)))
    }

    fn values(&mut self, value: Value, depth: usize) -> Option<Rc<[u64]>> {
        if !self.known.contains_key(&value) {
            let values = self.compute(value, depth.checked_sub(1)?);
            self.known.insert(value, values);
        }
        self.known[&value].clone()
    }

    fn compute(&mut self, value: Value, depth: usize) -> Option<Rc<[u64]>> {
        let block = self.block.filter(|_| super::bounds::is_integer(value))?.map(u64::from);
        let (threads, bits) = (0..block.iter().product::<u64>(), u64::from(value.ty().bits()));
        if let Some(number) = value.as_integer() {
            return Some(threads.map(|_| number).collect());
        } else if value.is_call_of(Native::LocalId) {
            let (inner, side) = (block[..axis(value)].iter().product::<u64>(), block[axis(value)]);
            return Some(threads.map(|thread| thread / inner % side).collect());
        }
        let operation: fn(u64, u64) -> u64 = match value.op()? {
            Op::ZExt | Op::Trunc => |a, _| a,
            Op::Add => u64::wrapping_add,
            Op::Sub => u64::wrapping_sub,
            Op::Mul => u64::wrapping_mul,
            Op::And => |a, b| a & b,
            Op::Or => |a, b| a | b,
            Op::Xor => |a, b| a ^ b,
            Op::Shl if value.operand(1).as_integer()? < bits => |a, b| a << b,
            Op::LShr if value.operand(1).as_integer()? < bits => |a, b| a >> b,
            Op::UDiv if value.operand(1).as_integer()? > 0 => |a, b| a / b,
            Op::URem if value.operand(1).as_integer()? > 0 => |a, b| a % b,
            Op::ICmp => match value.test() {
                Test::Eq => |a, b| (a == b).into(),
                Test::Ne => |a, b| (a != b).into(),
                Test::Ult => |a, b| (a < b).into(),
                Test::Ugt => |a, b| (a > b).into(),
                _ => return None,
            },
            _ => return None,
        };
        let (left, right) = (
            self.values(value.operand(0), depth)?,
            self.values(value.operand(value.operand_count() - 1), depth)?,
        );
        Some(
            left.iter()
                .zip(&*right)
                .map(|(&a, &b)| operation(a, b) & u64::MAX >> (64 - bits))
                .collect(),
        )
    }
}
