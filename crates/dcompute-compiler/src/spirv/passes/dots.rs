//! Expands the dot products of four bytes. SPIR-V's own instruction for them is optional.

use crate::intrinsic::Native;
use crate::ir::Builder;
use crate::{error::Result, job::Job};

pub fn run(job: &mut Job) -> Result<()> {
    for intrinsic in [Native::DotSigned, Native::DotUnsigned] {
        for call in job.module.calls_to(intrinsic) {
            let b = Builder::before(call);
            let byte = |operand, index: u64| {
                let at_top = b.shl(call.operand(operand), 24 - 8 * index);
                if intrinsic == Native::DotSigned { b.ashr(at_top, 24) } else { b.lshr(at_top, 24) }
            };
            let add_product = |sum, index| b.add(sum, b.mul(byte(0, index), byte(1, index)));
            call.replace_and_erase((0..4).fold(call.operand(2), add_product));
        }
    }
    Ok(())
}
