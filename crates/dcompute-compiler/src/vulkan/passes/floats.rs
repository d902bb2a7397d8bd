//! Keeps floats meaning what they mean in Rust, where Vulkan promises less.

use crate::ir::{Builder, FloatTest, Kind, Op, Value};
use crate::passes::libcalls::{self, libm_name};
use crate::{error::Result, job::Job};

/// Vulkan's division may be off by 2.5 ULP, its `sqrt` is inexact and its `Fma` may round
/// twice, so these are done in software, unless the kernel has `float = "fast"`.
pub fn call_exact_functions(job: &mut Job) -> Result<()> {
    for instruction in job.kernel().instructions() {
        if exact_function(instruction).is_some() {
            flush_as_the_device_does(instruction);
        }
    }
    libcalls::replace(job, exact_function)?;
    libcalls::inline_all(job)
}

/// The software mixes float comparisons with tests of bits. On a device that takes subnormal numbers
/// for zero, those would disagree. So an operand that compares equal to zero becomes zero.
fn flush_as_the_device_does(instruction: Value) {
    let b = Builder::before(instruction);
    for (index, operand) in instruction.operands().enumerate().filter(|(_, it)| !it.is_constant()) {
        let (ty, bits) = (operand.ty(), b.bits_of(operand));
        let is_zero = b.compare_floats(FloatTest::Oeq, operand, ty.float(0.0));
        let flushed = b.select(is_zero, b.and(bits, 1 << (ty.bits() - 1)), bits);
        instruction.set_operand(index, b.reinterpret(flushed, ty));
    }
}

fn exact_function(instruction: Value) -> Option<String> {
    match (instruction.op()?, instruction.ty().kind()) {
        (Op::FDiv | Op::Call, Kind::Float(32)) if instruction.may_approximate() => return None,
        (Op::FDiv, Kind::Float(32)) => return Some("__divsf3".into()),
        (Op::FDiv, Kind::Float(64)) => return Some("__divdf3".into()),
        _ => {}
    }
    let name = match &*instruction.llvm_intrinsic()? {
        "nearbyint" | "roundeven" => "rint".into(),
        name @ ("sqrt" | "fma" | "floor" | "ceil" | "trunc" | "round" | "rint") => name.to_owned(),
        _ => return None,
    };
    libm_name(&name, instruction.ty())
}
