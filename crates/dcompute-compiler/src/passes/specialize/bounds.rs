//! Writes the nodes of a guard that bound a kernel's integers.
//!
//! A bound holds within a *scope*: a list of conditions that are known there, such as those of the
//! branches that lead to a block. In the scope of `x < width`, the bound of `y * width + x` is built from
//! a bound of `x` that ends at `width - 1`.

use super::program::Program;
use crate::analysis::facts::{Comparison, Fact, plus_constant};
use crate::analysis::loops::Loops;
use crate::ir::{Block, Kind, Op, Test, Value};
use crate::job::Job;
use dcompute_manifest::guard::{Id, Node};
use rustc_hash::{FxHashMap, FxHashSet};

/// After this many steps, each further bound is unknown.
const FUEL: usize = 40_000;
pub const UNKNOWN: Id = 0;

/// The index of its last condition in [`Bounds::conditions`], or `None` if it has none.
pub type Scope = Option<usize>;

pub struct Bounds<'a, 'c> {
    pub job: &'a Job<'c>,
    pub loops: &'a Loops,
    pub program: Program,
    /// Each condition, with the scope that it adds to.
    conditions: Vec<(Comparison, Scope)>,
    /// The scope that an edge leads into.
    pub edges: FxHashMap<(Block, Block), Scope>,
    pub blocks: FxHashMap<Block, Scope>,
    pub known: FxHashMap<(Value, Scope), Id>,
    /// The headers of the loops that have been tried as searches.
    pub searches: FxHashSet<Block>,
    pub search_variables: FxHashMap<Value, Id>,
    fuel: usize,
}

pub fn is_integer(value: Value) -> bool {
    matches!(value.ty().kind(), Kind::Int(..=64))
}

impl<'a, 'c> Bounds<'a, 'c> {
    pub fn new(job: &'a Job<'c>, loops: &'a Loops) -> Self {
        let (conditions, edges, blocks, known, searches, search_variables) = Default::default();
        Self {
            job,
            loops,
            program: Program::new(job.signature.block),
            conditions,
            edges,
            blocks,
            known,
            searches,
            search_variables,
            fuel: FUEL,
        }
    }

    /// `scope`, and that `fact` holds.
    pub fn assume(&mut self, scope: Scope, fact: Fact) -> Scope {
        fact.parts().into_iter().fold(scope, |outer, part @ Fact(condition, holds)| {
            let itself = Comparison {
                left: condition,
                test: Test::Eq,
                right: condition.ty().constant(holds.into()),
            };
            let comparison = part.comparison().unwrap_or(itself);
            self.conditions.extend(is_integer(comparison.left).then_some((comparison, outer)));
            if is_integer(comparison.left) { Some(self.conditions.len() - 1) } else { outer }
        })
    }

    /// Finds the scope of `block`. Blocks must come in reverse postorder.
    pub fn enter(&mut self, block: Block) -> Scope {
        let scope = match self.loops.predecessors(block)[..] {
            [] => None,
            [only] => self.edge(only, block),
            _ => self.blocks[&self.loops.dominator(block)],
        };
        self.blocks.insert(block, scope);
        scope
    }

    /// Notes what the branch that ends `block` tells its successors.
    pub fn leave(&mut self, block: Block) {
        if let [then, otherwise] = block.successors()[..]
            && block.terminator().is(Op::Branch)
            && then != otherwise
        {
            for (next, holds) in [(then, true), (otherwise, false)] {
                let scope =
                    self.assume(self.blocks[&block], Fact(block.terminator().operand(0), holds));
                self.edges.insert((block, next), scope);
            }
        }
    }

    pub fn edge(&self, from: Block, to: Block) -> Scope {
        self.edges.get(&(from, to)).or(self.blocks.get(&from)).copied().flatten()
    }

    fn conditions_of(&self, scope: Scope) -> impl Iterator<Item = (Comparison, Scope)> {
        let at = |scope: Scope| Some(self.conditions[scope?]);
        std::iter::successors(at(scope), move |&(_, outer)| at(outer))
    }

    /// `id`, but empty in a launch whose arguments keep all threads out of `scope`. Only the conditions
    /// that `outer` lacks are looked at.
    pub fn if_reached(&mut self, mut id: Id, scope: Scope, outer: Scope) -> Id {
        let mut inner = scope;
        for (Comparison { left, right, .. }, rest) in Vec::from_iter(self.conditions_of(scope)) {
            if inner == outer {
                break;
            }
            let sides = [left, right].map(|side| self.of(side, rest));
            if sides.iter().all(|&side| self.program.traits(side).is_uniform) {
                let narrowed = self.of(if left.is_constant() { right } else { left }, inner);
                id = self.program.given(id, narrowed);
            }
            inner = rest;
        }
        id
    }

    /// The bound of `value` itself, taken as signed or unsigned.
    pub fn exact(&mut self, value: Value, scope: Scope, is_signed: bool) -> Id {
        let id = self.of(value, scope);
        self.program.cast(id, value.ty().bits(), is_signed)
    }

    /// A bound of `value` but for wrapping, wherever the conditions of `scope` hold.
    pub fn of(&mut self, value: Value, scope: Scope) -> Id {
        if !is_integer(value) || self.fuel == 0 {
            return UNKNOWN;
        } else if value.is_constant() {
            let number = if value.ty().bits() == 1 {
                value.as_integer().map(|it| it as i64)
            } else {
                value.as_signed()
            };
            return number.map_or(UNKNOWN, |number| self.program.constant(number));
        } else if let Some(&id) = self.known.get(&(value, scope)) {
            return id;
        }
        self.fuel -= 1;
        // A value that leads back to itself finds this.
        self.known.insert((value, scope), UNKNOWN);
        let mut id = self.input(value).or_else(|| self.computed(value, scope)).unwrap_or(UNKNOWN);
        let conditions = Vec::from_iter(self.conditions_of(scope));
        for (comparison, outer) in conditions.into_iter().rev() {
            id = self.narrowed(value, id, comparison, outer);
        }
        self.known.insert((value, scope), id);
        id
    }

    /// Narrows `id`, which bounds `value`, by a condition that may speak of it.
    fn narrowed(
        &mut self,
        value: Value,
        id: Id,
        Comparison { left, test, right }: Comparison,
        outer: Scope,
    ) -> Id {
        let offset = |side: Value| {
            if side == value {
                Some(0)
            } else {
                Some(plus_constant(side)).filter(|it| it.0 == value).map(|it| it.1)
            }
        };
        let (offset, other, is_lesser) = match (offset(left), offset(right)) {
            (Some(offset), None) => (offset, right, true),
            (None, Some(offset)) => (offset, left, false),
            _ => return id,
        };
        let (bits, gap) = (value.ty().bits(), i64::from(matches!(test, Test::Ult | Test::Slt)));
        let other = match test {
            Test::Eq | Test::Ne => self.of(other, outer),
            _ => self.exact(other, outer, test.is_signed()),
        };
        let (program, back) = (&mut self.program, offset.wrapping_neg());
        let whole = program.cast(UNKNOWN, bits, test.is_signed());
        let side = match test {
            Test::Eq | Test::Ne => other,
            _ if is_lesser => {
                let last = program.plus(other, -gap);
                program.add(Node::Span(whole, last))
            }
            _ => {
                let first = program.plus(other, gap);
                program.add(Node::Span(first, whole))
            }
        };
        if test == Test::Ne {
            let excluded = program.plus(side, back);
            return program.add(Node::Except(id, excluded));
        }
        // The side is met where it cannot wrap, and only then moved back by the offset.
        let shifted = program.plus(id, offset);
        let met = program.add(Node::Meet(shifted, side, bits as u8));
        program.plus(met, back)
    }

    fn computed(&mut self, value: Value, scope: Scope) -> Option<Id> {
        let op = value.op()?;
        let input = |index| value.operand(index);
        let node = match op {
            _ if value.is_sum() => match div_ceil(value) {
                Some((dividend, divisor)) => {
                    let [dividend, divisor] =
                        [dividend, divisor].map(|it| self.exact(it, scope, false));
                    let slack = self.program.plus(divisor, -1);
                    Node::Div(self.program.add(Node::Add(dividend, slack)), divisor)
                }
                None => Node::Add(self.of(input(0), scope), self.of(input(1), scope)),
            },
            Op::Sub if input(1).is(Op::LShr) && input(1).operand(0) == input(0) => {
                let whole = self.exact(input(0), scope, false);
                return Some(self.program.up_to(whole));
            }
            Op::Sub => Node::Sub(self.of(input(0), scope), self.of(input(1), scope)),
            Op::Mul => Node::Mul(self.of(input(0), scope), self.of(input(1), scope)),
            Op::Xor if input(1).as_signed() == Some(-1) => {
                Node::Sub(self.program.constant(-1), self.of(input(0), scope))
            }
            Op::Shl => Node::Mul(self.of(input(0), scope), self.power(input(1), scope)),
            Op::LShr => Node::Div(self.exact(input(0), scope, false), self.power(input(1), scope)),
            Op::UDiv | Op::SDiv | Op::URem | Op::SRem => {
                let [a, b] = [0, 1]
                    .map(|side| self.exact(input(side), scope, matches!(op, Op::SDiv | Op::SRem)));
                if matches!(op, Op::UDiv | Op::SDiv) { Node::Div(a, b) } else { Node::Rem(a, b) }
            }
            Op::And => return Some(self.masked(input(0), input(1), scope)),
            Op::Or | Op::Xor => {
                let [a, b] = [0, 1].map(|side| self.exact(input(side), scope, false));
                let sum = self.program.add(Node::Add(a, b));
                return Some(self.program.up_to(sum));
            }
            Op::Trunc => return Some(self.of(input(0), scope)),
            Op::ZExt | Op::SExt => return Some(self.exact(input(0), scope, op == Op::SExt)),
            Op::ICmp if value.test() == Test::Ne && input(1).is_zero() && is_integer(input(0)) => {
                Node::Min(self.exact(input(0), scope, false), self.program.constant(1))
            }
            Op::Select => {
                let [then, otherwise] = [(1, true), (2, false)].map(|(arm, holds)| {
                    let inner = self.assume(scope, Fact(input(0), holds));
                    let id = self.of(input(arm), inner);
                    self.if_reached(id, inner, scope)
                });
                return Some(self.either(value, &[then, otherwise], scope));
            }
            Op::Phi if self.loops.carrying(value).is_some() => {
                return self.counter(value).or_else(|| self.search_variable(value));
            }
            Op::Phi => {
                let arms = value
                    .incoming()
                    .into_iter()
                    .map(|(input, from)| self.of(input, self.edge(from, value.block())));
                let arms = Vec::from_iter(arms);
                return arms
                    .into_iter()
                    .reduce(|one, other| self.program.add(Node::Union(one, other)));
            }
            Op::Call => {
                let name = value
                    .llvm_intrinsic()
                    .filter(|it| matches!(&**it, "umin" | "umax" | "smin" | "smax" | "usub.sat"))?;
                let [a, b] =
                    [0, 1].map(|side| self.exact(input(side), scope, name.starts_with('s')));
                match &name[1..] {
                    "min" => Node::Min(a, b),
                    "max" => Node::Max(a, b),
                    _ => Node::Max(self.program.add(Node::Sub(a, b)), self.program.constant(0)),
                }
            }
            _ => return None,
        };
        Some(self.program.add(node))
    }

    /// The union of the arms of `select`, which is uniform if they and its condition are.
    fn either(&mut self, select: Value, arms @ &[then, otherwise]: &[Id; 2], scope: Scope) -> Id {
        let sides = Fact(select.operand(0), true)
            .comparison()
            .map(|it| [it.left, it.right].map(|side| self.of(side, scope)));
        let union = self.program.add(Node::Union(then, otherwise));
        if sides.is_some_and(|sides| {
            sides.iter().chain(arms).all(|&id| self.program.traits(id).is_uniform)
        }) {
            self.program.mark_uniform(union);
        }
        union
    }

    fn power(&mut self, amount: Value, scope: Scope) -> Id {
        let exponent = self.exact(amount, scope, false);
        self.program.add(Node::Power(exponent))
    }

    fn masked(&mut self, value: Value, mask: Value, scope: Scope) -> Id {
        let whole = self.exact(value, scope, false);
        // A run of ones keeps what lies between two powers of two.
        let run = mask
            .as_integer()
            .map(|mask| (mask.trailing_zeros(), 64 - mask.leading_zeros(), mask.count_ones()));
        let Some((start, end, _)) =
            run.filter(|&(start, end, ones)| start + ones == end && start < 62)
        else {
            let mask = self.exact(mask, scope, false);
            let least = self.program.add(Node::Min(whole, mask));
            return self.program.up_to(least);
        };
        let (program, mut id) = (&mut self.program, whole);
        if end < 62 {
            let limit = program.constant(1 << end);
            id = program.add(Node::Rem(id, limit));
        } else if end < 64 {
            id = program.cast(id, end, false);
        }
        if start > 0 {
            let unit = program.constant(1 << start);
            let units = program.add(Node::Div(id, unit));
            id = program.add(Node::Mul(units, unit));
        }
        id
    }
}

/// The dividend and the divisor, if `sum` is `a / b + (a % b != 0)`.
pub fn div_ceil(sum: Value) -> Option<(Value, Value)> {
    let flag_side = sum.is_sum().then(|| sum.operands().position(|it| it.is(Op::ZExt)))??;
    let (quotient, test) = (sum.operand(1 - flag_side), sum.operand(flag_side).operand(0));
    let Comparison { left: rest, test, right } = Fact(test, true).comparison()?;
    (test == Test::Ne && right.is_zero()).then_some(())?;
    let (dividend, divisor) = match (quotient.op()?, rest.op()?) {
        (Op::UDiv, Op::URem) if quotient.operand(1) == rest.operand(1) => {
            (quotient.operand(0), quotient.operand(1))
        }
        (Op::LShr, Op::And) => {
            let divisor = 1u64.checked_shl(quotient.operand(1).as_integer()? as u32)?;
            (rest.operand(1).as_integer()? == divisor - 1)
                .then(|| (quotient.operand(0), sum.ty().constant(divisor)))?
        }
        _ => return None,
    };
    (dividend == rest.operand(0)).then_some((dividend, divisor))
}
