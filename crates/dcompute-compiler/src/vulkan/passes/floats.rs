//! Keeps floats meaning what they mean in Rust, where Vulkan promises less.

use crate::ir::{Builder, Kind, Op, Value};
use crate::passes::libcalls::{self, libm_name};
use crate::vulkan::calls::FMA;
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

/// Fuses what `float = "contract"` allows. Leaving that to the driver would also let it reorder.
pub fn fuse(job: &mut Job) -> Result<()> {
    let is_product =
        |term: Value| term.is(Op::FMul) && term.may_contract() && term.users().len() == 1;
    for sum in job.kernel().instructions() {
        if !matches!(sum.op(), Some(Op::FAdd | Op::FSub)) || !sum.may_contract() {
            continue;
        }
        let Some(side) = sum.operands().position(is_product) else { continue };
        let (builder, product) = (Builder::before(sum), sum.operand(side));
        let mut inputs = [product.operand(0), product.operand(1), sum.operand(1 - side)];
        if sum.is(Op::FSub) {
            let negated = if side == 0 { 2 } else { 0 };
            inputs[negated] = builder.negate_float(inputs[negated]);
        }
        let fused = builder.call_pure(&format!("{FMA}{}", sum.ty().bits()), sum.ty(), &inputs);
        sum.replace_and_erase(fused);
    }
    job.llvm("function(dce)")
}
