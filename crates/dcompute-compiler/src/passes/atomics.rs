//! What targets share in lowering atomic operations.

use crate::error::{Error, Result};
use crate::ir::{AtomicOp, Builder, Op, Ordering, Test, Value};
use crate::job::Job;

/// Makes every atomic access relaxed, and puts its ordering into fences around it.
///
/// LLVM's NVPTX back end would drop the ordering of a read-modify-write.
pub fn separate_fences(job: &mut Job) -> Result<()> {
    use Ordering::{
        LLVMAtomicOrderingAcquire as Acquire, LLVMAtomicOrderingAcquireRelease as Both,
        LLVMAtomicOrderingMonotonic as Relaxed, LLVMAtomicOrderingRelease as Release,
        LLVMAtomicOrderingSequentiallyConsistent as Sequential,
    };
    for access in job.module.instructions() {
        if !access.is_atomic() || access.is(Op::Fence) {
            continue;
        }
        let orderings = access.orderings();
        let has = |wanted: &[Ordering]| orderings.iter().any(|ordering| wanted.contains(ordering));
        if has(&[Sequential]) {
            Builder::before(access).fence(Sequential);
        } else if has(&[Release, Both]) {
            Builder::before(access).fence(Release);
        }
        if has(&[Acquire, Both, Sequential]) && !access.is(Op::Store) {
            Builder::after(access).fence(Acquire);
        }
        access.with_ordering(Relaxed);
    }
    Ok(())
}

/// Refuses read-modify-writes that neither `core` nor `AtomicF32` has.
pub fn check(access: Value) -> Result<()> {
    let is_known = !access.is(Op::AtomicRmw)
        || access.atomic_op() as u32 <= AtomicOp::LLVMAtomicRMWBinOpUMin as u32
        || access.atomic_op() == AtomicOp::LLVMAtomicRMWBinOpFAdd;
    match is_known && access.accessed_type().bits() <= 64 {
        true => Ok(()),
        false => Err(Error::Unsupported(format!("the atomic operation `{access}`"))),
    }
}

/// What an `atomicrmw` or `cmpxchg` stores if it finds `old`. All values are integers.
pub fn updated(builder: &Builder, access: Value, old: Value) -> Value {
    use AtomicOp::*;
    let operand = builder.bits_of(access.operand(1));
    let keep_if = |test| builder.select(builder.compare(test, old, operand), old, operand);
    if access.is(Op::CmpXchg) {
        let new = builder.bits_of(access.operand(2));
        return builder.select(builder.compare(Test::Eq, old, operand), new, old);
    }
    match access.atomic_op() {
        LLVMAtomicRMWBinOpXchg => operand,
        LLVMAtomicRMWBinOpAdd => builder.add(old, operand),
        LLVMAtomicRMWBinOpSub => builder.sub(old, operand),
        LLVMAtomicRMWBinOpAnd => builder.and(old, operand),
        LLVMAtomicRMWBinOpNand => builder.not(builder.and(old, operand)),
        LLVMAtomicRMWBinOpOr => builder.or(old, operand),
        LLVMAtomicRMWBinOpXor => builder.xor(old, operand),
        LLVMAtomicRMWBinOpMax => keep_if(Test::Sgt),
        LLVMAtomicRMWBinOpMin => keep_if(Test::Slt),
        LLVMAtomicRMWBinOpUMax => keep_if(Test::Ugt),
        LLVMAtomicRMWBinOpUMin => keep_if(Test::Ult),
        LLVMAtomicRMWBinOpFAdd => {
            let old = builder.reinterpret(old, access.accessed_type());
            builder.bits_of(builder.binary(Op::FAdd, old, access.operand(1)))
        }
        other => unreachable!("`check` refuses {other:?}"),
    }
}
