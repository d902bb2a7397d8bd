//! Our intrinsics on OpenCL.

use super::{Emitter, access::on_all_memory};
use crate::passes::intrinsics::axis;
use crate::spirv::writer::ids;
use crate::{error::Result, intrinsic::Native, ir::Value};
use rspirv::spirv::{BuiltIn, MemorySemantics, Op, OpenclStd100Op as Std, Scope, Word};

impl Emitter<'_> {
    /// Gives the call's result, if it has one.
    pub(super) fn intrinsic(&mut self, intrinsic: Native, call: Value) -> Result<Option<Word>> {
        let inputs = self.values(call.arguments())?;
        let (block, memory) =
            (Scope::Workgroup as u32, on_all_memory(MemorySemantics::ACQUIRE_RELEASE));
        Ok(Some(match intrinsic {
            Native::LocalId => self.built_in(BuiltIn::LocalInvocationId, axis(call)),
            Native::BlockId => self.built_in(BuiltIn::WorkgroupId, axis(call)),
            Native::BlockSize => self.built_in(BuiltIn::WorkgroupSize, axis(call)),
            // The `native_` forms of these functions promise no accuracy at all.
            Native::Fused => self.approximate(Std::mad, &inputs),
            Native::Fuses => self.out.u32(0),
            Native::Rsqrt => self.approximate(Std::rsqrt, &inputs),
            Native::FastSin => self.approximate(Std::sin, &inputs),
            Native::FastCos => self.approximate(Std::cos, &inputs),
            Native::FastExp2 => self.approximate(Std::exp2, &inputs),
            Native::FastLog2 => self.approximate(Std::log2, &inputs),
            Native::FastTanh => self.approximate(Std::tanh, &inputs),
            Native::FastReciprocal => {
                let (float, one) = (self.out.f32(), self.values([call.ty().float(1.0)])?[0]);
                self.out.compute(Op::FDiv, float, ids(&[one, inputs[0]]))
            }
            Native::Barrier => {
                return self.out.order(Op::ControlBarrier, &[block, block, memory]);
            }
            Native::FenceBlock => return self.out.order(Op::MemoryBarrier, &[block, memory]),
            Native::SubgroupSize
            | Native::SubgroupCount
            | Native::SubgroupId
            | Native::Lane
            | Native::HasWarps
            | Native::Converge
            | Native::SubgroupBarrier
            | Native::Ballot
            | Native::Shuffle => return Err(intrinsic.missed_by("opencl-subgroups")),
            Native::Sample | Native::ReadTexel | Native::WriteTexel => {
                return Err(intrinsic.missed_by("spirv-images"));
            }
            Native::AlignedBarrier => return Err(intrinsic.missed_by("opencl-barriers")),
            Native::DotSigned | Native::DotUnsigned => {
                return Err(intrinsic.missed_by("spirv-dots"));
            }
            Native::NarrowToF16 | Native::WidenF16 | Native::NarrowToBf16 | Native::WidenBf16 => {
                return Err(intrinsic.missed_by("spirv-halves"));
            }
        }))
    }

    fn approximate(&mut self, function: Std, inputs: &[Word]) -> Word {
        let float = self.out.f32();
        self.out.extended(function, float, inputs)
    }

    fn built_in(&mut self, which: BuiltIn, axis: usize) -> Word {
        let (uint, long) = (self.out.uint(32), self.out.uint(64));
        let triple = self.out.vector(long, 3);
        let all = self.out.built_in(which, triple);
        let one = self.out.component(long, all, axis as u32);
        self.out.compute(Op::UConvert, uint, ids(&[one]))
    }
}
