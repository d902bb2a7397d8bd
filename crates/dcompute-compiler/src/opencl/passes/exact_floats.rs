//! Divides `f32` values and takes their square roots in software, unless the kernel has
//! `float = "fast"`.
//!
//! OpenCL allows errors of 2.5 and 3 ULP there. It rounds every other basic operation correctly.

use crate::ir::{Builder, Kind, Op};
use crate::spirv::passes::exact_floats::software;
use crate::{error::Result, job::Job};

pub fn run(job: &mut Job) -> Result<()> {
    for each in
        job.kernel().instructions().into_iter().filter(|it| it.ty().kind() == Kind::Float(32))
    {
        let b = &Builder::before(each);
        if each.is(Op::FDiv) && !each.may_approximate() {
            each.replace_and_erase(software::divide(b, each.operand(0), each.operand(1)));
        } else if each.llvm_intrinsic().is_some_and(|name| name == "sqrt")
            && !each.may_approximate()
        {
            each.replace_and_erase(software::square_root(b, each.operand(0)));
        }
    }
    Ok(())
}
