//! Our intrinsics on Vulkan. The barriers pass has brought the lanes together for subgroup operations.

use super::Emitter;
use super::access::{BOTH, on_all_memory};
use crate::intrinsic::{Intrinsic, Native};
use crate::passes::intrinsics::axis;
use crate::spirv::writer::ids;
use crate::{error::Result, ir::Value};
use dcompute_abi::launch::WARPS_CONSTANT;
use rspirv::spirv::{BuiltIn, GlslStd450Op as Glsl, MemorySemantics, Op, Scope, Word};

impl Emitter<'_> {
    /// Gives the call's result, if it has one.
    pub(super) fn intrinsic(&mut self, intrinsic: Native, call: Value) -> Result<Option<Word>> {
        let (inputs, uint) = (self.values(call.arguments())?, self.out.uint(32));
        let [lanes, block] = [Scope::Subgroup, Scope::Workgroup].map(|scope| scope as u32);
        let memory = on_all_memory(BOTH);
        self.out.needs.extend(intrinsic.need());
        Ok(Some(match intrinsic {
            Native::LocalId => self.built_in(BuiltIn::LocalInvocationId, axis(call)),
            Native::BlockId => self.built_in(BuiltIn::WorkgroupId, axis(call)),
            Native::BlockSize => self.out.specialized(axis(call) as u32, 1),
            Native::SubgroupSize => self.out.built_in(BuiltIn::SubgroupSize, uint),
            Native::SubgroupCount => self.out.built_in(BuiltIn::NumSubgroups, uint),
            Native::SubgroupId => self.out.built_in(BuiltIn::SubgroupId, uint),
            Native::Lane => self.out.built_in(BuiltIn::SubgroupLocalInvocationId, uint),
            Native::HasWarps => self.out.specialized(WARPS_CONSTANT, 0),
            Native::Shuffle => {
                let operands = [self.out.u32(lanes), inputs[0], inputs[1]];
                self.out.compute(Op::GroupNonUniformShuffle, uint, ids(&operands))
            }
            Native::Ballot => self.ballot(call, inputs[1]),
            Native::Rsqrt => self.approximate(Glsl::InverseSqrt, &inputs),
            Native::FastSin => self.approximate(Glsl::Sin, &inputs),
            Native::FastCos => self.approximate(Glsl::Cos, &inputs),
            Native::FastExp2 => self.approximate(Glsl::Exp2, &inputs),
            Native::FastLog2 => self.approximate(Glsl::Log2, &inputs),
            Native::FastTanh => {
                // A driver may divide two exponentials, which must not overflow.
                let limits = self.values([-10.0, 10.0].map(|limit| call.ty().float(limit)))?;
                let (float, bool) = (self.out.f32(), self.out.bool());
                let clamped = self.approximate(Glsl::NClamp, &[inputs[0], limits[0], limits[1]]);
                let arms = [
                    self.out.compute(Op::IsNan, bool, ids(&inputs)),
                    inputs[0],
                    self.approximate(Glsl::Tanh, &[clamped]),
                ];
                self.out.compute(Op::Select, float, ids(&arms))
            }
            Native::Barrier => return self.out.order(Op::ControlBarrier, &[block, block, memory]),
            Native::AlignedBarrier => {
                return self.out.order(
                    Op::ControlBarrier,
                    &[block, block, (BOTH | MemorySemantics::WORKGROUP_MEMORY).bits()],
                );
            }
            Native::FenceBlock => return self.out.order(Op::MemoryBarrier, &[block, memory]),
            Native::SubgroupBarrier => {
                return self.out.order(Op::ControlBarrier, &[lanes, lanes, memory]);
            }
            Native::Fused | Native::Fuses | Native::FastReciprocal => {
                return Err(intrinsic.missed_by("vulkan-exact-floats"));
            }
            Native::Converge => return Err(intrinsic.missed_by("vulkan-barriers")),
            Native::Sample | Native::ReadTexel | Native::WriteTexel => {
                return Err(intrinsic.missed_by("spirv-images"));
            }
            Native::DotSigned | Native::DotUnsigned => {
                return Err(intrinsic.missed_by("spirv-dots"));
            }
            Native::NarrowToF16 | Native::WidenF16 | Native::NarrowToBf16 | Native::WidenBf16 => {
                return Err(intrinsic.missed_by("spirv-halves"));
            }
        }))
    }

    fn approximate(&mut self, function: Glsl, inputs: &[Word]) -> Word {
        let float = self.out.f32();
        self.out.extended(function, float, inputs)
    }

    fn ballot(&mut self, call: Value, condition: Word) -> Word {
        let (uint, bool, zero) = (self.out.uint(32), self.out.bool(), self.out.u32(0));
        let (words, scope) = (self.out.vector(uint, 4), self.out.u32(Scope::Subgroup as u32));
        let condition = self.out.compute(Op::INotEqual, bool, ids(&[condition, zero]));
        let all = self.out.compute(Op::GroupNonUniformBallot, words, ids(&[scope, condition]));
        let word = call.operand(0).as_integer().expect("the library passes a literal");
        self.out.component(uint, all, word as u32)
    }
}
