//! Replaces our intrinsics by NVVM's, and refuses what the back end would abort on.

use crate::analysis::floats::is_never_subnormal;
use crate::error::{Error, Result};
use crate::intrinsic::Native;
use crate::ir::{Builder, Kind, Op, Test, Value};
use crate::job::Job;
use crate::passes::intrinsics::{axis, block_size, local_id, threads_per_block};
use dcompute_abi::record::FloatMode;

const WARP_SIZE: u64 = 32;
/// Threads that have exited take no part in an operation, even if its mask names them.
const ALL_LANES: u64 = u32::MAX as u64;

/// The intrinsics that the back end lowers at any width that Rust has.
const SUPPORTED: &str = "abs assume bitreverse bswap canonicalize ceil copysign ctlz ctpop cttz fabs \
    floor fma fmuladd fptosi.sat fptoui.sat fshl fshr is.fpclass lifetime.end lifetime.start \
    maximum maximumnum maxnum memcpy memmove memset minimum minimumnum minnum nearbyint ptrmask \
    rint round roundeven sadd.sat sadd.with.overflow scmp smax smin smul.with.overflow sqrt sshl.sat \
    ssub.sat ssub.with.overflow trunc uadd.sat uadd.with.overflow ucmp umax umin umul.with.overflow \
    ushl.sat usub.sat usub.with.overflow";

pub fn run(job: &mut Job) -> Result<()> {
    let asks_about_warps = [Native::SubgroupSize, Native::SubgroupCount, Native::Ballot]
        .map(|it| job.module.calls_to(it));
    number_warps(job);
    job.module.calls_to(Native::Converge).into_iter().for_each(Value::erase);
    for instruction in job.kernel().instructions() {
        if instruction.op().is_none() || instruction.ty().kind() == Kind::Float(128) {
            return Err(Error::Unsupported(format!("the instruction `{instruction}`")));
        }
        if instruction.is(Op::Call) && !instruction.runs_assembly() {
            lower(job, instruction)?;
        }
    }
    // Only now are the size and number of warps constants.
    if asks_about_warps.iter().any(|calls| !calls.is_empty()) && !job.is_huge() {
        job.llvm("function(sccp,instsimplify,simplifycfg,loop(loop-unroll-full),instsimplify,simplifycfg,adce)")?;
    }
    Ok(())
}

/// Warps take a block's threads in order. The register `%warpid` is a hardware slot, which may change.
fn number_warps(job: &Job) {
    let block = job.signature.block;
    for call in job.module.calls_to(Native::SubgroupId) {
        let b = Builder::before(call);
        let index = (0..3).rev().fold(b.i32(0), |outer, axis| {
            b.add(b.mul(outer, block_size(&b, block, axis)), local_id(&b, block, axis))
        });
        call.replace_and_erase(b.binary(Op::UDiv, index, WARP_SIZE));
    }
    for call in job.module.calls_to(Native::SubgroupCount) {
        let b = Builder::before(call);
        let padded = b.add(threads_per_block(&b, block), WARP_SIZE - 1);
        call.replace_and_erase(b.binary(Op::UDiv, padded, WARP_SIZE));
    }
}

fn lower(job: &Job, call: Value) -> Result<()> {
    let Some(intrinsic) = call.intrinsic() else { return check_llvm_call(call) };
    let builder = Builder::before(call);
    let nvvm = |name: &str, inputs: &[_]| {
        builder.call_named(&format!("llvm.nvvm.{name}"), call.ty(), inputs)
    };
    let register =
        |name| nvvm(&format!("read.ptx.sreg.{name}.{}", ["x", "y", "z"][axis(call)]), &[]);
    let on_float = |text| {
        let output =
            builder.assembly(text, "=r,r", builder.int(32), &[builder.bits_of(call.operand(0))]);
        builder.reinterpret(output, call.ty())
    };
    let all_lanes = builder.i32(ALL_LANES);
    let replacement = match intrinsic {
        Native::LocalId => {
            let id = register("tid");
            job.signature.block.inspect(|size| id.bound_result(0..size[axis(call)].into()));
            id
        }
        Native::BlockId => register("ctaid"),
        // The aligned form would be undefined where the threads of a warp wait at different places.
        Native::Barrier => nvvm("barrier.cta.sync.all", &[builder.i32(0)]),
        Native::AlignedBarrier => nvvm("barrier.cta.sync.aligned.all", &[builder.i32(0)]),
        Native::FenceBlock => nvvm("membar.cta", &[]),
        Native::BlockSize => register("ntid"),
        Native::SubgroupSize => builder.i32(WARP_SIZE),
        Native::HasWarps | Native::Fuses => builder.i32(1),
        Native::Lane => nvvm("read.ptx.sreg.laneid", &[]),
        Native::SubgroupBarrier => nvvm("bar.warp.sync", &[all_lanes]),
        Native::Ballot if !call.operand(0).is_zero() => builder.i32(0),
        Native::Ballot => {
            nvvm("vote.ballot.sync", &[all_lanes, builder.compare(Test::Ne, call.operand(1), 0)])
        }
        Native::Shuffle => {
            let last_lane = builder.i32(WARP_SIZE - 1);
            nvvm("shfl.sync.idx.i32", &[all_lanes, call.operand(0), call.operand(1), last_lane])
        }
        Native::Fused => builder.call_named("llvm.fma.f32", call.ty(), &call.arguments()),
        Native::Rsqrt
            if job.signature.float == FloatMode::Fast || is_never_subnormal(call.operand(0)) =>
        {
            on_float("rsqrt.approx.ftz.f32 $0, $1;")
        }
        Native::Rsqrt => nvvm("rsqrt.approx.f", &call.arguments()),
        Native::FastSin => on_float("sin.approx.f32 $0, $1;"),
        Native::FastCos => on_float("cos.approx.f32 $0, $1;"),
        Native::FastExp2 => on_float("ex2.approx.ftz.f32 $0, $1;"),
        Native::FastLog2 => on_float("lg2.approx.ftz.f32 $0, $1;"),
        Native::FastReciprocal => on_float("rcp.approx.ftz.f32 $0, $1;"),
        Native::FastTanh => on_float("tanh.approx.f32 $0, $1;"),
        Native::DotSigned => nvvm("idp4a.s.s", &call.arguments()),
        Native::DotUnsigned => nvvm("idp4a.u.u", &call.arguments()),
        Native::NarrowToF16 | Native::WidenF16 | Native::NarrowToBf16 | Native::WidenBf16 => {
            return Err(intrinsic.missed_by("nvptx-halves"));
        }
        Native::Converge | Native::SubgroupId | Native::SubgroupCount => {
            return Err(intrinsic.missed_by("nvptx-intrinsics"));
        }
        Native::Sample | Native::ReadTexel | Native::WriteTexel => {
            return Err(intrinsic.missed_by("nvptx-images"));
        }
    };
    call.replace_and_erase(replacement);
    Ok(())
}

fn check_llvm_call(call: Value) -> Result<()> {
    let is_known = call.llvm_intrinsic().is_some_and(|name| {
        name.starts_with("nvvm.")
            || name.starts_with("vector.reduce.")
            || SUPPORTED.split(' ').any(|known| known == name)
    });
    is_known
        .then_some(())
        .ok_or_else(|| Error::Unsupported(format!("a call of `{}`", call.callee().name())))
}
