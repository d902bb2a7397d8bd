//! Replaces the placeholders by NVVM intrinsics, and refuses what the back end would abort on.

use crate::error::{Error, Result};
use crate::ir::{Builder, Kind, Op, Value};
use crate::job::Job;
use crate::passes::placeholders::{BARRIER, BLOCK_ID, LOCAL_ID, RSQRT, axis};

/// The intrinsics that the back end lowers at any width that Rust has.
const SUPPORTED: &str = "abs assume bitreverse bswap canonicalize ceil copysign ctlz ctpop cttz fabs \
    floor fma fmuladd fptosi.sat fptoui.sat fshl fshr is.fpclass lifetime.end lifetime.start \
    maximum maximumnum maxnum memcpy memmove memset minimum minimumnum minnum nearbyint ptrmask \
    rint round roundeven sadd.sat sadd.with.overflow scmp smax smin smul.with.overflow sqrt sshl.sat \
    ssub.sat ssub.with.overflow trunc uadd.sat uadd.with.overflow ucmp umax umin umul.with.overflow \
    ushl.sat usub.sat usub.with.overflow";

pub fn run(job: &mut Job) -> Result<()> {
    for instruction in job.kernel().instructions() {
        if instruction.op().is_none() || instruction.ty().kind() == Kind::Float(128) {
            return Err(Error::Unsupported(format!("the instruction `{instruction}`")));
        }
        if instruction.is(Op::Call) {
            lower(job, instruction)?;
        }
    }
    Ok(())
}

fn lower(job: &Job, call: Value) -> Result<()> {
    let (builder, name) = (Builder::before(call), call.callee().name());
    let nvvm = |name: &str, inputs: &[_]| {
        builder.call_named(&format!("llvm.nvvm.{name}"), call.ty(), inputs)
    };
    let register =
        |name| nvvm(&format!("read.ptx.sreg.{name}.{}", ["x", "y", "z"][axis(call)]), &[]);
    let replacement = match &*name {
        LOCAL_ID => {
            let id = register("tid");
            id.bound_result(job.signature.block[axis(call)].into());
            id
        }
        BLOCK_ID => register("ctaid"),
        // The aligned form would be undefined where the threads of a warp wait at different places.
        BARRIER => nvvm("barrier.cta.sync.all", &[builder.i32(0)]),
        RSQRT => nvvm("rsqrt.approx.f", &call.arguments()),
        _ => {
            let is_known = call.intrinsic().is_some_and(|intrinsic| {
                intrinsic.starts_with("nvvm.")
                    || intrinsic.starts_with("vector.reduce.")
                    || SUPPORTED.split(' ').any(|known| known == intrinsic)
            });
            return if is_known {
                Ok(())
            } else {
                Err(Error::Unsupported(format!("a call of `{name}`")))
            };
        }
    };
    call.replace_and_erase(replacement);
    Ok(())
}
