//! Leaves only integers of 1, 32 and 64 bits, and no pointers.
//!
//! Any other integer becomes [`Limbs`], and a pointer its address. Of `i1`, only logic and
//! conversion to `i32` stay, since SPIR-V's `bool` is not a number.

use super::limbs::{Limbs, shape};
use crate::analysis::graph::Graph;
use crate::error::{Error, Result};
use crate::ir::{Builder, Kind, Module, Op, Test, Type, Value};
use crate::job::Job;
use rustc_hash::FxHashMap;

fn needs_limbs(ty: Type) -> bool {
    matches!(ty.kind(), Kind::Pointer | Kind::Int(2..=31 | 33..=63 | 65..))
}

fn needs_rewriting(instruction: Value) -> bool {
    let any_type = |test: fn(Type) -> bool| {
        test(instruction.ty()) || instruction.operands().any(|x| test(x.ty()))
    };
    match instruction.op() {
        Some(Op::Call) => false,
        Some(Op::SRem | Op::Freeze) => true,
        Some(Op::And | Op::Or | Op::Xor | Op::Select | Op::Phi | Op::Branch | Op::FCmp) => {
            any_type(needs_limbs)
        }
        Some(Op::ICmp) => {
            needs_limbs(instruction.operand(0).ty()) || instruction.operand(0).ty().bits() == 1
        }
        _ => any_type(|ty| needs_limbs(ty) || ty.kind() == Kind::Int(1)),
    }
}

struct Rewriter<'a, 'c> {
    module: &'a Module<'c>,
    limbs: FxHashMap<Value, Limbs>,
    /// What replaces the rewritten values of types that stay.
    plain: FxHashMap<Value, Value>,
}

pub fn run(job: &mut Job) -> Result<()> {
    job.llvm("function(unreachableblockelim,dce)")?;
    let mut rewriter =
        Rewriter { module: &job.module, limbs: FxHashMap::default(), plain: FxHashMap::default() };
    let mut rewritten = Graph::of(job.kernel()).instructions();
    rewritten.retain(|&instruction| needs_rewriting(instruction));
    for &instruction in &rewritten {
        let unsupported = || Error::Unsupported(format!("the instruction `{instruction}`"));
        rewriter.rewrite(instruction).ok_or_else(unsupported)?;
    }
    for &phi in rewritten.iter().filter(|phi| phi.is(Op::Phi)) {
        for (input, from) in phi.incoming() {
            let input = rewriter.of(&Builder::before(from.terminator()), input);
            let input =
                input.ok_or_else(|| Error::Unsupported(format!("the instruction `{phi}`")))?;
            let pairs = rewriter.limbs[&phi].parts.iter().zip(input.parts);
            pairs.for_each(|(phi, input)| phi.add_incoming(input, from));
        }
    }
    for instruction in &rewritten {
        rewriter.plain.get(instruction).into_iter().for_each(|&new| instruction.replace_uses(new));
    }
    rewritten.into_iter().rev().for_each(Value::erase);
    job.llvm("function(early-cse,adce)")
}

impl Rewriter<'_, '_> {
    /// A value of a type that stays. Undefined ones become zero, so that every use sees the same.
    fn current(&self, value: Value) -> Value {
        let value = self.plain.get(&value).copied().unwrap_or(value);
        if value.is_undefined() { value.ty().zero() } else { value }
    }

    fn of(&self, b: &Builder, value: Value) -> Option<Limbs> {
        if let Some(limbs) = self.limbs.get(&value) {
            return Some(limbs.clone());
        }
        let (value, bits) = (self.current(value), value.ty().bits());
        let parts = if bits == 1 {
            vec![b.resize(value, 32)]
        } else if !needs_limbs(value.ty()) {
            vec![value]
        } else if value.ty().is_pointer() {
            let (None, address) = self.module.constant_address(value)? else { return None };
            vec![b.i64(address)]
        } else {
            let literal =
                (value.is_constant() && !value.is_constant_expression()).then(|| value.words())?;
            literal.into_iter().map(|word| shape(b, bits).0.constant(word)).collect()
        };
        Some(Limbs { parts, bits })
    }

    fn rewrite(&mut self, instruction: Value) -> Option<()> {
        let (b, op, ty) = (&Builder::before(instruction), instruction.op()?, instruction.ty());
        let (bits, input) = (ty.bits(), |index| self.of(b, instruction.operand(index)));
        let single = |limbs: Vec<Value>| (limbs.len() == 1).then(|| limbs[0]);
        let plain = match op {
            Op::ICmp => Some(input(0)?.compare(b, instruction.test(), &input(1)?)),
            Op::UiToFp | Op::SiToFp => {
                Some(b.cast(op, single(input(0)?.extended(b, op == Op::SiToFp))?, ty))
            }
            Op::Freeze if !needs_limbs(ty) => Some(self.current(instruction.operand(0))),
            _ => None,
        };
        if let Some(plain) = plain {
            self.plain.insert(instruction, self.current(plain));
            return Some(());
        }
        let (limb, count) = shape(b, bits);
        let limbs = match op {
            Op::Phi => Limbs { parts: (0..count).map(|_| b.phi(limb, &[])).collect(), bits },
            Op::Select => {
                let (condition, arms) = (
                    self.current(instruction.operand(0)),
                    input(1)?.parts.into_iter().zip(input(2)?.parts),
                );
                Limbs { parts: arms.map(|(x, y)| b.select(condition, x, y)).collect(), bits }
            }
            Op::Gep => {
                let (constant, terms) = self.module.gep_terms(instruction);
                let address =
                    terms.into_iter().try_fold(input(0)?.parts[0], |sum, (index, stride)| {
                        Some(b.add(
                            sum,
                            b.mul(self.of(b, index)?.resize(b, 64, true).parts[0], stride),
                        ))
                    })?;
                Limbs { parts: vec![b.add(address, constant as u64)], bits }
            }
            Op::FpToUi | Op::FpToSi if count == 1 => Limbs::wrapping(
                b,
                vec![b.cast(op, self.current(instruction.operand(0)), limb)],
                bits,
            ),
            Op::SExt => input(0)?.resize(b, bits, true),
            Op::ZExt
            | Op::Trunc
            | Op::Freeze
            | Op::PtrToInt
            | Op::PtrToAddr
            | Op::IntToPtr
            | Op::SpaceCast => input(0)?.resize(b, bits, false),
            _ if instruction.operand_count() == 2 && matches!(ty.kind(), Kind::Int(_)) => {
                input(0)?.binary(b, op, &input(1)?)?
            }
            _ => return None,
        };
        if needs_limbs(ty) {
            self.limbs.insert(instruction, limbs);
        } else {
            let plain =
                if bits == 1 { b.compare(Test::Ne, limbs.parts[0], 0) } else { limbs.parts[0] };
            self.plain.insert(instruction, self.current(plain));
        }
        Some(())
    }
}
