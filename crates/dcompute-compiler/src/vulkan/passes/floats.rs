//! Keeps floats meaning what they mean in Rust, where Vulkan promises less.

use crate::ir::{Kind, Op};
use crate::passes::libcalls::{self, libm_name};
use crate::{error::Result, job::Job};

/// Vulkan's division may be off by 2.5 ULP, its `sqrt` is inexact and its `Fma` may round
/// twice, so these are done in software, unless the kernel has `float = "fast"`.
pub fn call_exact_functions(job: &mut Job) -> Result<()> {
    libcalls::replace(job, |instruction| {
        match (instruction.op()?, instruction.ty().kind()) {
            (Op::FDiv | Op::Call, Kind::Float(32)) if instruction.may_approximate() => return None,
            (Op::FDiv, Kind::Float(32)) => return Some("__divsf3".into()),
            (Op::FDiv, Kind::Float(64)) => return Some("__divdf3".into()),
            _ => {}
        }
        let name = match &*instruction.intrinsic()? {
            "nearbyint" | "roundeven" => "rint".into(),
            name @ ("sqrt" | "fma" | "floor" | "ceil" | "trunc" | "round" | "rint") => {
                name.to_owned()
            }
            _ => return None,
        };
        libm_name(&name, instruction.ty())
    })?;
    libcalls::inline_all(job)
}
