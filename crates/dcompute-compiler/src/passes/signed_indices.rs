//! Keeps LLVM 22 from taking a negative index for a positive one.
//!
//! Its pass `separate-const-offset-from-gep`, which runs for PTX and for Vulkan, assumes that no `inbounds`
//! address has a negative index. It then widens a narrow sum before it wraps, so that
//! `middle.offset(100i8.wrapping_add(100) as isize)` goes up by 200 and not down by 56.

use crate::ir::{Op, Value};
use crate::{error::Result, job::Job};

pub fn run(job: &mut Job) -> Result<()> {
    for address in job.kernel().instructions().into_iter().filter(|it| it.is(Op::Gep)) {
        if address.operands().skip(1).any(may_have_wrapped) {
            address.forget_in_bounds();
        }
    }
    Ok(())
}

fn may_have_wrapped(index: Value) -> bool {
    match index.op() {
        Some(Op::SExt) => may_have_wrapped(index.operand(0)),
        Some(Op::Trunc) => true,
        Some(Op::Add) if index.is_instruction() => {
            index.ty().bits() < 64 && !index.has_no_signed_wrap()
        }
        _ => false,
    }
}
