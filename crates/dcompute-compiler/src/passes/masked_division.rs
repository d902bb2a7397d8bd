//! Rewrites the masked divisions that LLVM 23's loop vectoriser makes of a division under a condition.
//!
//! The lanes that the mask leaves out divide by 1 instead, as in earlier versions of LLVM.

use crate::ir::{Builder, Op};
use crate::{error::Result, job::Job};

const DIVISIONS: [(&str, Op); 4] = [
    ("llvm.masked.udiv.", Op::UDiv),
    ("llvm.masked.sdiv.", Op::SDiv),
    ("llvm.masked.urem.", Op::URem),
    ("llvm.masked.srem.", Op::SRem),
];

pub fn run(job: &mut Job) -> Result<()> {
    for function in job.module.functions() {
        let name = function.name();
        let Some(&(_, op)) = DIVISIONS.iter().find(|it| name.starts_with(it.0)) else { continue };
        for call in function.calls() {
            let (b, [dividend, divisor, mask]) =
                (Builder::before(call), [0, 1, 2].map(|index| call.operand(index)));
            let ones = b.sub(call.ty().zero(), call.ty().all_ones());
            call.replace_and_erase(b.binary(op, dividend, b.select(mask, divisor, ones)));
        }
    }
    Ok(())
}
