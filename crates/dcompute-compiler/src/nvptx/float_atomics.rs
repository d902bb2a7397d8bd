//! Keeps subnormal numbers in an atomic addition of `f32`, which the hardware flushes to zero.
//!
//! Flushing cannot change a sum whose operand is at least 2^-100 in magnitude. A subnormal old value
//! is then under half of the operand's last place, and a sum that cancels is a multiple of 2^-124,
//! which is normal. Only a smaller operand takes a loop of compare-and-swap.

use crate::ir::{AtomicOp, Builder, Kind, Op, Test, Value};
use crate::{error::Result, job::Job};

/// The bits of 2^-100.
const LEAST_SAFE: u64 = (127 - 100) << 23;

pub fn run(job: &mut Job) -> Result<()> {
    let is_addition = |access: &Value| {
        access.is(Op::AtomicRmw)
            && access.atomic_op() == AtomicOp::LLVMAtomicRMWBinOpFAdd
            && access.ty().kind() == Kind::Float(32)
    };
    job.kernel().instructions().into_iter().filter(is_addition).for_each(guard);
    Ok(())
}

fn guard(access: Value) {
    let (b, pointer, operand) = (Builder::before(access), access.operand(0), access.operand(1));
    let is_safe = b.compare(Test::Uge, b.and(b.bits_of(operand), i32::MAX as u64), LEAST_SAFE);
    if is_safe.as_integer() == Some(1) {
        return;
    }
    b.move_to_end(access.split_before());
    let join = access.block();
    let [hardware, read, add, swap] = [(); 4].map(|()| join.new_before());
    b.branch(is_safe, hardware, read);
    b.move_to_end(hardware);
    let from_hardware = b.copy(access);
    b.jump(join);

    // This is a read-modify-write, so that an addition that changes nothing still is one.
    b.move_to_end(read);
    let first = b.atomic(AtomicOp::LLVMAtomicRMWBinOpOr, pointer, b.i32(0));
    b.jump(add);
    b.move_to_end(add);
    let old_bits = b.phi(b.int(32), &[(first, read)]);
    let old = b.reinterpret(old_bits, access.ty());
    let new_bits = b.bits_of(b.binary(Op::FAdd, old, operand));
    b.branch(b.compare(Test::Eq, new_bits, old_bits), join, swap);
    b.move_to_end(swap);
    let found = b.compare_exchange(pointer, old_bits, new_bits);
    old_bits.add_incoming(found, swap);
    b.branch(b.compare(Test::Eq, found, old_bits), join, add);

    b.move_before(access);
    if access.is_used() {
        access.replace_uses(
            b.phi(access.ty(), &[(from_hardware, hardware), (old, add), (old, swap)]),
        );
    }
    access.erase();
}
