//! Instructions that compute a value.

use super::Emitter;
use crate::error::Result;
use crate::ir::{self, FloatTest, Kind, Value};
use crate::spirv::calls::{Access, FMA, PACK_HALF, PUSH_CONSTANT, READ_TEXEL, SAMPLE, UNPACK_HALF};
use crate::spirv::calls::{FUSES, LOAD_VECTOR, MAGNITUDE, MAX, MIN, ROUNDING, WORD};
use crate::spirv::opcodes::{counterpart, unsupported};
use crate::spirv::writer::ids;
use dcompute_abi::launch::{FUSES_CONSTANT, PUSH_CONSTANT_BYTES};
use rspirv::spirv::{BuiltIn, Decoration, GlslStd450Op as Glsl, Op, StorageClass, Word};

impl Emitter<'_> {
    pub(super) fn values(&mut self, values: impl IntoIterator<Item = Value>) -> Result<Vec<Word>> {
        values.into_iter().map(|value| self.value(value)).collect()
    }

    pub(super) fn instruction(&mut self, instruction: Value, ty: Word) -> Result<Word> {
        if instruction.is(ir::Op::Call) {
            return self.call(instruction, ty);
        }
        let inputs = self.values(instruction.operands())?;
        if instruction.is(ir::Op::ZExt) && instruction.operand(0).ty().bits() == 1 {
            let arms = self.values([1, 0].map(|number| instruction.ty().constant(number)))?;
            return Ok(self.out.compute(Op::Select, ty, ids(&[inputs, arms].concat())));
        }
        let Some(op) = counterpart(instruction) else {
            let test = instruction.is(ir::Op::FCmp).then(|| instruction.float_test());
            let Some(test @ (FloatTest::Ord | FloatTest::Uno)) = test else {
                return Err(unsupported(instruction));
            };
            let nans = [0, 1].map(|side| self.out.compute(Op::IsNan, ty, ids(&[inputs[side]])));
            let either = self.out.compute(Op::LogicalOr, ty, ids(&nans));
            return Ok(if test == FloatTest::Uno {
                either
            } else {
                self.out.compute(Op::LogicalNot, ty, ids(&[either]))
            });
        };
        let id = self.out.compute(op, ty, ids(&inputs));
        // On conversions too: Mesa would otherwise fold `x as f32 as f64` to `x`.
        let is_float = |value: Value| matches!(value.ty().kind(), Kind::Float(_));
        if matches!(op, Op::FAdd | Op::FSub | Op::FMul) && instruction.may_contract() {
            self.fusible.push(id);
        } else if (is_float(instruction) || is_float(instruction.operand(0)))
            && !matches!(op, Op::Bitcast | Op::Select)
        {
            self.out.decorate(id, Decoration::NoContraction, None);
        }
        Ok(id)
    }

    fn call(&mut self, call: Value, ty: Word) -> Result<Word> {
        if let Some(access) = Access::of(call) {
            return Ok(self.access(&access)?.expect("the call has a result"));
        } else if let Some(intrinsic) = call.intrinsic() {
            return Ok(self.intrinsic(intrinsic, call)?.expect("the call has a result"));
        } else if let Some(intrinsic) = super::matrices::intrinsic_of(call) {
            return Ok(self.on_matrices(intrinsic, call)?.expect("the call has a result"));
        }
        let (name, inputs) = (call.callee().name(), self.values(call.arguments())?);
        Ok(match &*name {
            PUSH_CONSTANT => self.push_constant(inputs[0]),
            SAMPLE => self.sample(call, &inputs),
            READ_TEXEL => self.read_texel(call, &inputs),
            MIN => self.out.extended(Glsl::NMin, ty, &inputs),
            MAX => self.out.extended(Glsl::NMax, ty, &inputs),
            LOAD_VECTOR => self.load_vector(call.operand(0))?,
            WORD => self.out.component(ty, inputs[0], call.operand(1).words()[0] as u32),
            "llvm.sqrt.f32" if call.may_approximate() => self.out.extended(Glsl::Sqrt, ty, &inputs),
            FUSES => {
                let operands = [self.out.specialized(FUSES_CONSTANT, 0), self.out.u32(0)];
                self.out.compute(Op::INotEqual, ty, ids(&operands))
            }
            _ if name.starts_with(MAGNITUDE) => self.out.extended(Glsl::FAbs, ty, &inputs),
            _ if let Some(rest) = name.strip_prefix(ROUNDING) => {
                let function = match rest.split('.').next() {
                    Some("floor") => Glsl::Floor,
                    Some("ceil") => Glsl::Ceil,
                    Some("trunc") => Glsl::Trunc,
                    _ => Glsl::RoundEven,
                };
                self.out.extended(function, ty, &inputs)
            }
            PACK_HALF => {
                let float = self.out.f32();
                let (pair, zero) = (
                    self.out.vector(float, 2),
                    self.out.intern(Op::ConstantNull, Some(float), vec![]),
                );
                let both = self.out.compute(Op::CompositeConstruct, pair, ids(&[inputs[0], zero]));
                self.out.extended(Glsl::PackHalf2x16, ty, &[both])
            }
            UNPACK_HALF => {
                let pair = self.out.vector(ty, 2);
                let both = self.out.extended(Glsl::UnpackHalf2x16, pair, &inputs);
                self.out.component(ty, both, 0)
            }
            _ if name.starts_with(FMA) => {
                let id = self.out.extended(Glsl::Fma, ty, &inputs);
                self.out.decorate(id, Decoration::NoContraction, None);
                id
            }
            "llvm.ctpop.i32" => self.out.compute(Op::BitCount, ty, ids(&inputs)),
            "llvm.bitreverse.i32" => self.out.compute(Op::BitReverse, ty, ids(&inputs)),
            // Both searches give -1 for zero.
            "llvm.ctlz.i32" => {
                let operands =
                    [self.out.u32(31), self.out.extended(Glsl::FindUMsb, ty, &inputs[..1])];
                self.out.compute(Op::ISub, ty, ids(&operands))
            }
            "llvm.cttz.i32" => {
                let operands =
                    [self.out.u32(32), self.out.extended(Glsl::FindILsb, ty, &inputs[..1])];
                self.out.extended(Glsl::UMin, ty, &operands)
            }
            _ => return Err(unsupported(call)),
        })
    }

    pub(super) fn built_in(&mut self, which: BuiltIn, axis: usize) -> Word {
        let uint = self.out.uint(32);
        let triple = self.out.vector(uint, 3);
        let all = self.out.built_in(which, triple);
        self.out.component(uint, all, axis as u32)
    }

    pub(super) fn push_constant(&mut self, index: Word) -> Word {
        let uint = self.out.uint(32);
        let variable = self.out.once(PUSH_CONSTANT.into(), |out| {
            let length = out.u32(PUSH_CONSTANT_BYTES as u32 / 4);
            let words = out.declare(Op::TypeArray, None, ids(&[uint, length]));
            out.decorate(words, Decoration::ArrayStride, Some(4u32.into()));
            let block = out.read_only_block(words);
            out.variable(StorageClass::PushConstant, block)
        });
        let (ty, first) = (self.out.pointer(StorageClass::PushConstant, uint), self.out.u32(0));
        let pointer = self.out.compute(Op::AccessChain, ty, ids(&[variable, first, index]));
        self.out.compute(Op::Load, uint, ids(&[pointer]))
    }
}
