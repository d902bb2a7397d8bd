//! Splits structures, arrays and vectors into their scalars.
//!
//! LLVM's scalarizer has split arithmetic on vectors already; this takes what only moves data.
//! It also works out the constant expressions on vectors that the scalarizer leaves, such as
//! `extractelement (bitcast (<4 x i8> <1, 2, 3, 4> to <2 x i16>), 1)`.

use super::intrinsics::reduce_two;
use crate::analysis::graph::Graph;
use crate::error::{Error, Result};
use crate::ir::{Builder, Module, Op, Test, Type, Value};
use crate::job::Job;
use rustc_hash::FxHashMap;

/// The scalars in `ty`, with their offsets.
fn leaves(module: &Module, ty: Type) -> Vec<(Type, u64)> {
    if !ty.is_composite() {
        return vec![(ty, 0)];
    }
    let of_member = |index| {
        let start = module.offset_of(ty, index);
        leaves(module, ty.member(index))
            .into_iter()
            .map(move |(leaf, offset)| (leaf, start + offset))
    };
    (0..ty.member_count()).flat_map(of_member).collect()
}

/// Replaces a memory access by the value that it finds. Of a `cmpxchg`'s pair, this pass has left
/// only that in use.
pub fn replace_found(access: Value, found: Value) {
    if access.is(Op::CmpXchg) {
        access.users().into_iter().for_each(|old| old.replace_and_erase(found));
    }
    access.replace_and_erase(found);
}

struct Splitter<'a, 'c> {
    module: &'a Module<'c>,
    scalars: FxHashMap<Value, Vec<Value>>,
}

pub fn run(job: &mut Job) -> Result<()> {
    job.llvm("function(unreachableblockelim)")?;
    let mut splitter = Splitter { module: &job.module, scalars: FxHashMap::default() };
    let mut split = Graph::of(job.kernel()).instructions();
    let at_start = Builder::at_start(job.kernel());
    for &instruction in &split {
        for (index, operand) in instruction.operands().enumerate() {
            splitter.split_constant(&at_start, operand)?;
            if let Some(scalars) =
                splitter.scalars.get(&operand).filter(|_| !operand.ty().is_composite())
            {
                instruction.set_operand(index, scalars[0]);
            }
        }
    }
    split.retain(|each| {
        each.ty().is_composite() || each.operands().any(|input| input.ty().is_composite())
    });
    for &instruction in &split {
        let unsupported = || Error::Unsupported(format!("the instruction `{instruction}`"));
        let scalars =
            splitter.split(&Builder::before(instruction), instruction).ok_or_else(unsupported)?;
        splitter.scalars.insert(instruction, scalars);
    }
    for &phi in split.iter().filter(|phi| phi.is(Op::Phi)) {
        for (input, from) in phi.incoming() {
            let pairs = splitter.scalars[&phi].iter().zip(splitter.of(input));
            pairs.for_each(|(phi, input)| phi.add_incoming(input, from));
        }
    }
    for instruction in split.iter().filter(|each| !each.ty().is_composite() && each.is_used()) {
        instruction.replace_uses(splitter.scalars[instruction][0]);
    }
    split.into_iter().rev().for_each(Value::erase);
    Ok(())
}

impl Splitter<'_, '_> {
    fn of(&self, value: Value) -> Vec<Value> {
        if let Some(scalars) = self.scalars.get(&value) {
            return scalars.clone();
        }
        match value.ty().is_composite() {
            true => (0..value.ty().member_count())
                .flat_map(|at| self.of(value.constant_member(at)))
                .collect(),
            false => vec![value],
        }
    }

    /// Which of the scalars of `ty` lie at `path`.
    fn range(&self, mut ty: Type, path: &[u32]) -> std::ops::Range<usize> {
        let (count, mut start) = (|ty| leaves(self.module, ty).len(), 0);
        for &index in path {
            start += (0..index).map(|earlier| count(ty.member(earlier))).sum::<usize>();
            ty = ty.member(index);
        }
        start..start + count(ty)
    }

    /// Finds the scalars of each constant expression within `value` that involves a vector.
    fn split_constant(&mut self, b: &Builder, value: Value) -> Result<()> {
        if !value.is_compound_constant() || self.scalars.contains_key(&value) {
            return Ok(());
        }
        value.operands().try_for_each(|part| self.split_constant(b, part))?;
        let Some(op) = value.op() else { return Ok(()) };
        let input = |index| self.of(value.operand(index))[0];
        let scalars = if value.operands().chain([value]).any(|part| part.ty().is_composite()) {
            self.split(b, value)
        } else if !value.operands().any(|part| self.scalars.contains_key(&part)) {
            return Ok(());
        } else if op == Op::Gep {
            let (offset, terms) = self.module.gep_terms(value);
            let step = |sum, (index, stride)| {
                b.add(sum, b.mul(b.resize_signed(self.of(index)[0], 64), stride))
            };
            Some(vec![b.offset(input(0), terms.into_iter().fold(b.i64(offset as u64), step))])
        } else if value.operand_count() == 2 {
            Some(vec![b.binary(op, input(0), input(1))])
        } else {
            Some(vec![b.cast(op, input(0), value.ty())])
        };
        let unsupported = || Error::Unsupported(format!("the constant `{value}`"));
        self.scalars.insert(value, scalars.ok_or_else(unsupported)?);
        Ok(())
    }

    /// `instruction` may also be a constant expression.
    fn split(&self, b: &Builder, instruction: Value) -> Option<Vec<Value>> {
        let input = |index| self.of(instruction.operand(index));
        let is_lane =
            |index, lane: usize| b.compare(Test::Eq, instruction.operand(index), lane as u64);
        let align = |offset: u64| 1 << (instruction.align() | offset).trailing_zeros();
        let results = leaves(self.module, instruction.ty()).into_iter();
        let packs_bits = |ty: Type| {
            ty.kind() == crate::ir::Kind::Vector && !ty.member(0).bits().is_multiple_of(8)
        };
        Some(match instruction.op()? {
            Op::Load | Op::Store if packs_bits(instruction.accessed_type()) => return None,
            Op::Load => {
                let load = |(ty, at)| b.load(ty, b.offset(input(0)[0], at)).with_align(align(at));
                results.map(load).collect()
            }
            Op::Store => {
                let places = leaves(self.module, instruction.accessed_type());
                let store = |(value, (_, at))| {
                    b.store(value, b.offset(input(1)[0], at)).with_align(align(at))
                };
                input(0).into_iter().zip(places).map(store).collect()
            }
            Op::Phi => results.map(|(ty, _)| b.phi(ty, &[])).collect(),
            Op::Freeze => input(0).into_iter().map(|scalar| b.freeze(scalar)).collect(),
            Op::Select => {
                let arms = input(1).into_iter().zip(input(2));
                arms.zip(input(0).into_iter().cycle())
                    .map(|((x, y), test)| b.select(test, x, y))
                    .collect()
            }
            Op::ExtractValue => {
                input(0)[self.range(instruction.operand(0).ty(), &instruction.indices())].into()
            }
            Op::InsertValue => {
                let mut whole = input(0);
                whole.splice(self.range(instruction.ty(), &instruction.indices()), input(1));
                whole
            }
            Op::ExtractElement => {
                let lanes = input(0).into_iter().enumerate();
                vec![lanes.fold(instruction.ty().zero(), |other, (at, lane)| {
                    b.select(is_lane(1, at), lane, other)
                })]
            }
            Op::InsertElement => {
                let lanes = input(0).into_iter().enumerate();
                lanes.map(|(at, lane)| b.select(is_lane(2, at), input(1)[0], lane)).collect()
            }
            Op::Shuffle if instruction.is_instruction() => {
                let lanes = [input(0), input(1)].concat();
                (0..)
                    .zip(results)
                    .map(|(at, _)| lanes[instruction.shuffle_source(at).unwrap_or(0)])
                    .collect()
            }
            Op::BitCast => {
                let bits = instruction.ty().bits();
                let whole = (0..).zip(input(0)).fold(b.int(bits).zero(), |low, (index, lane)| {
                    let start = index * u64::from(lane.ty().bits());
                    let defined = if lane.is_undefined() { lane.ty().zero() } else { lane };
                    b.or(low, b.shl(b.resize(b.bits_of(defined), bits), start))
                });
                let lane = |(index, (ty, _)): (u32, (Type, _))| {
                    b.reinterpret(b.field(whole, index * ty.bits(), ty.bits()), ty)
                };
                (0..).zip(results).map(lane).collect()
            }
            Op::CmpXchg => {
                let found = b.compare_exchange(input(0)[0], input(1)[0], input(2)[0]);
                vec![found, b.compare(Test::Eq, found, input(1)[0])]
            }
            Op::Call => {
                let name = instruction.llvm_intrinsic()?;
                let name = name.strip_prefix("vector.reduce.")?;
                let mut lanes = instruction.arguments().into_iter().flat_map(|each| self.of(each));
                let first = lanes.next()?;
                vec![lanes.try_fold(first, |x, y| reduce_two(b, name, x, y))?]
            }
            _ => return None,
        })
    }
}
