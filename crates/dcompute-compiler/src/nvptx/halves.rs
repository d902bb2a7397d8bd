//! Lowers the conversions of `f16` and `bf16` to LLVM's own. LLVM then turns an operation between two
//! conversions into one on 16 bits, which gives the same result, and packs pairs of those.

use crate::ir::{Builder, Op};
use crate::passes::half::{Half, ignores_payloads};
use crate::{error::Result, job::Job};
use dcompute_abi::record::FloatMode;

pub fn run(job: &mut Job) -> Result<()> {
    let (is_fast, mut has_changed) = (job.signature.float == FloatMode::Fast, false);
    for (intrinsic, half) in Half::NARROWINGS {
        for call in job.module.calls_to(intrinsic) {
            let (b, x) = (Builder::before(call), call.operand(0));
            let narrowed = b.reinterpret(b.cast(Op::FpTrunc, x, half.ty(&b)), call.ty());
            let is_done = is_fast || ignores_payloads(x);
            call.replace_and_erase(if is_done {
                narrowed
            } else {
                half.keep_narrowed_nan(&b, x, narrowed)
            });
            has_changed = true;
        }
    }
    for (intrinsic, half) in Half::WIDENINGS {
        for call in job.module.calls_to(intrinsic) {
            let (b, bits) = (Builder::before(call), call.operand(0));
            let widened = b.cast(Op::FpExt, b.reinterpret(bits, half.ty(&b)), call.ty());
            for user in call.users().into_iter().filter(|&user| is_fast || ignores_payloads(user)) {
                user.replace_operand(call, widened);
            }
            call.replace_and_erase(half.keep_widened_nan(&b, bits, widened));
            has_changed = true;
        }
    }
    if has_changed && job.is_huge() {
        job.llvm("function(dce)")?;
    } else if has_changed {
        job.llvm("function(instcombine<no-verify-fixpoint>,slp-vectorizer,instcombine<no-verify-fixpoint>)")?;
    }
    Ok(())
}
