//! Divides `f32` values and takes their square roots in software, unless the kernel has
//! `float = "fast"`.
//!
//! OpenCL allows errors of 2.5 and 3 ULP there. It rounds every other basic operation correctly.

use crate::ir::{Kind, Op, Value};
use crate::{error::Result, job::Job, passes::libcalls};

pub fn run(job: &mut Job) -> Result<()> {
    libcalls::replace(job, builtin)?;
    libcalls::inline_all(job)
}

fn builtin(instruction: Value) -> Option<String> {
    let name = match instruction.op()? {
        Op::FDiv => "__divsf3",
        Op::Call if instruction.llvm_intrinsic()? == "sqrt" => "sqrtf",
        _ => return None,
    };
    (instruction.ty().kind() == Kind::Float(32) && !instruction.may_approximate())
        .then(|| name.into())
}
