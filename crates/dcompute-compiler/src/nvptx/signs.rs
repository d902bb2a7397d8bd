//! Keeps the payload of a NaN through negation and `abs`, as Rust promises and PTX does not.
//!
//! Only a result whose bits can be seen pays for this: arithmetic keeps no payload anyway.

use crate::ir::{Builder, Kind, Op, Value};
use crate::{error::Result, job::Job};

fn only_computes(user: Value) -> bool {
    use Op::*;
    matches!(user.op(), Some(FAdd | FSub | FMul | FDiv | FCmp | FpToSi | FpToUi | FpExt | FpTrunc))
        || user.llvm_intrinsic().is_some_and(|name| matches!(&*name, "fma" | "sqrt"))
}

pub fn run(job: &mut Job) -> Result<()> {
    for instruction in job.kernel().instructions() {
        let Kind::Float(bits @ (32 | 64)) = instruction.ty().kind() else { continue };
        let sign = 1u64 << (bits - 1);
        let (operation, mask) = match instruction.llvm_intrinsic().as_deref() {
            Some("fabs") => ("and", sign - 1),
            _ if instruction.is(Op::FNeg) => ("xor", sign),
            _ => continue,
        };
        if !instruction.users().into_iter().all(only_computes) {
            // LLVM would turn plain logic back into the float operation.
            let text = format!("{operation}.b{bits} $0, $1, {mask:#x}U;");
            let registers = if bits == 32 { "=r,r" } else { "=l,l" };
            let builder = Builder::before(instruction);
            let input = builder.bits_of(instruction.operand(0));
            let output = builder.assembly(&text, registers, input.ty(), &[input]);
            instruction.replace_and_erase(builder.reinterpret(output, instruction.ty()));
        }
    }
    Ok(())
}
