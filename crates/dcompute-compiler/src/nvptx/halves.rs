//! Lowers the conversions of `f16` and `bf16` to LLVM's own. LLVM then turns an operation between two
//! conversions into one on 16 bits, which gives the same result, and packs pairs of those.

use crate::ir::{Builder, Kind, Op, Value};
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
        job.module.instructions().into_iter().for_each(narrow_in_pairs);
        job.llvm("function(dce)")?;
    }
    Ok(())
}

/// Has one instruction make both halves of `word`, if they are narrowed from `f32`. A single conversion to `bf16`
/// runs on the slow unit that also computes `exp`.
fn narrow_in_pairs(word: Value) {
    let input = |value: Value, op| value.is(op).then(|| value.operand(0));
    let conversion = |half: Value| {
        let narrowed = input(input(half, Op::ZExt)?, Op::BitCast)?;
        let is_from_f32 = input(narrowed, Op::FpTrunc)?.ty().kind() == Kind::Float(32);
        is_from_f32.then_some(narrowed)
    };
    let pair = |[low, shifted]: [Value; 2]| {
        let high = input(shifted, Op::Shl).filter(|_| shifted.operand(1).as_integer() == Some(16));
        Some([conversion(low)?, conversion(high?)?]).filter(|[low, high]| low.ty() == high.ty())
    };
    if !word.is(Op::Or) || word.ty().kind() != Kind::Int(32) {
        return;
    }
    let [first, second] = [0, 1].map(|side| word.operand(side));
    let Some(halves) = pair([first, second]).or_else(|| pair([second, first])) else { return };
    let b = Builder::before(word);
    let wide = b.aggregate(b.f32_type().vector(2), &halves.map(|half| half.operand(0)));
    let narrowed = b.cast(Op::FpTrunc, wide, halves[0].ty().vector(2));
    word.replace_and_erase(b.cast(Op::BitCast, narrowed, word.ty()));
}
