//! How many iterations loops make, found by running their counters.
//!
//! LLVM's C API has no scalar evolution. Running the counters also serves loops that it could not
//! describe, such as `for j in 0..i` within a loop over `i`.

use super::loops::{Loop, Loops};
use crate::ir::{Block, Builder, Module, Op, Test, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// Any address serves for a local variable, as a loop compares pointers only within one.
const LOCAL_ADDRESS: u64 = 1 << 32;

/// The most iterations that each loop with a header in `headers` makes, by its header. A loop
/// that is never entered is left out.
///
/// Gives `None` unless a test that follows from constants and from these loops' counters ends each
/// of them, before they have run `fuel` instructions in all.
pub fn of(
    module: &Module,
    loops: &Loops,
    headers: &FxHashSet<Block>,
    fuel: usize,
) -> Option<FxHashMap<Block, usize>> {
    let mut within = FxHashMap::<_, Vec<_>>::default();
    for this in loops.in_order(headers) {
        let outer = loops.around(this.entry).map(|it| it.header).find(|it| headers.contains(it));
        within.entry(outer).or_default().push(this);
    }
    let (counters, counts) = Default::default();
    let mut machine = Interpreter { module, loops, within: &within, counters, counts, fuel };
    within.get(&None)?.iter().try_for_each(|this| machine.run(this))?;
    Some(machine.counts)
}

struct Interpreter<'a, 'c> {
    module: &'a Module<'c>,
    loops: &'a Loops,
    /// The loops to run in each iteration of a loop, by its header.
    within: &'a FxHashMap<Option<Block>, Vec<&'a Loop>>,
    /// The constant that each phi of a header holds now, if that is known.
    counters: Known,
    counts: FxHashMap<Block, usize>,
    fuel: usize,
}

type Known = FxHashMap<Value, Option<Value>>;

impl Interpreter<'_, '_> {
    fn run(&mut self, this: &Loop) -> Option<()> {
        let (tests, size) = (self.loops.tests(this), self.loops.own_size(this));
        let mut known = Known::default();
        for iteration in 1.. {
            self.fuel = self.fuel.checked_sub(size)?;
            let from = if iteration == 1 { this.entry } else { this.latch };
            let next = |phi: Value| (phi, self.evaluate(phi.incoming_from(from), &mut known));
            let counters = Vec::from_iter(this.header.phis().map(next));
            self.counters.extend(counters);
            for inner in self.within.get(&Some(this.header)).into_iter().flatten() {
                known.clear();
                let fails = |&(guard, passes): &(Value, bool)| {
                    self.evaluate(guard, &mut known).is_some_and(|found| found.is_zero() == passes)
                };
                match self.loops.guards(inner.entry, this).iter().any(fails) {
                    true => self.counters.extend(inner.header.phis().map(|phi| (phi, None))),
                    false => self.run(inner)?,
                }
            }
            known.clear();
            let decide = |&(_, test, stays): &(_, Value, bool)| {
                Some(self.evaluate(test, &mut known)?.as_integer()? != u64::from(stays))
            };
            if tests.iter().filter_map(decide).reduce(|one, other| one || other)? {
                let most = self.counts.entry(this.header).or_default();
                *most = iteration.max(*most);
                break;
            }
        }
        Some(())
    }

    /// The integer constant that `value` is now. A pointer is its address.
    fn evaluate(&self, value: Value, known: &mut Known) -> Option<Value> {
        if let Some(&constant) = self.counters.get(&value).or(known.get(&value)) {
            return constant;
        }
        let constant = self.compute(value, known).filter(|it| it.as_integer().is_some());
        known.insert(value, constant);
        constant
    }

    /// A builder folds an operation on constants, and adds no instruction.
    fn compute(&self, value: Value, known: &mut Known) -> Option<Value> {
        use Op::*;
        if !value.is_instruction() {
            return Some(value);
        }
        let b: Builder = self.module.constants();
        let mut input = |index| self.evaluate(value.operand(index), known);
        Some(match value.op()? {
            op @ (Add | Sub | Mul | UDiv | URem | Shl | LShr | AShr | And | Or | Xor) => {
                b.binary(op, input(0)?, input(1)?)
            }
            op @ (Trunc | ZExt | SExt) => b.cast(op, input(0)?, value.ty()),
            ICmp => b.compare(value.test(), input(0)?, input(1)?),
            Select => {
                let arm = if input(0)?.is_zero() { 2 } else { 1 };
                input(arm)?
            }
            Freeze | SpaceCast => input(0)?,
            Alloca => b.i64(LOCAL_ADDRESS),
            Gep => {
                let (offset, terms) = self.module.gep_terms(value);
                let start = b.add(input(0)?, offset as u64);
                terms.into_iter().try_fold(start, |sum, (index, stride)| {
                    let index = b.resize_signed(self.evaluate(index, known)?, 64);
                    Some(b.add(sum, b.mul(index, stride)))
                })?
            }
            Call => {
                let (test, saturates) = match &*value.llvm_intrinsic()? {
                    "umin" => (Test::Ult, false),
                    "umax" => (Test::Ugt, false),
                    "smin" => (Test::Slt, false),
                    "smax" => (Test::Sgt, false),
                    "usub.sat" => (Test::Ugt, true),
                    _ => return None,
                };
                let (left, right) = (input(0)?, input(1)?);
                let chosen = if b.compare(test, left, right).is_zero() { right } else { left };
                if saturates { b.sub(chosen, right) } else { chosen }
            }
            _ => return None,
        })
    }
}
