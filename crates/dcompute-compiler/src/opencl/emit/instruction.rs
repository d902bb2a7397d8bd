//! Instructions that compute a value.

use super::Emitter;
use crate::error::Result;
use crate::ir::{self, FloatTest, Value};
use crate::opencl::passes::arguments::ARGUMENT;
use crate::spirv::calls::{self, Access};
use crate::spirv::opcodes::{counterpart, unsupported};
use crate::spirv::writer::{Extended, ids};
use dcompute_manifest::opencl::Argument;
use rspirv::spirv::{Op, OpenclStd100Op as Std, Word};

impl Extended for Std {
    fn number(self) -> u32 {
        self as u32
    }
}

/// The function of OpenCL's library that `call` stands for, and how many arguments it takes.
fn library_function(call: Value, name: &str) -> Option<(Std, usize)> {
    Some(match call.llvm_intrinsic().as_deref().unwrap_or(name) {
        calls::MIN => (Std::fmin, 2),
        calls::MAX => (Std::fmax, 2),
        "sqrt" => (Std::sqrt, 1),
        "floor" => (Std::floor, 1),
        "ceil" => (Std::ceil, 1),
        "trunc" => (Std::trunc, 1),
        "round" => (Std::round, 1),
        "rint" | "nearbyint" | "roundeven" => (Std::rint, 1),
        "fma" => (Std::fma, 3),
        "ctpop" => (Std::popcount, 1),
        "ctlz" => (Std::clz, 1),
        "cttz" => (Std::ctz, 1),
        // It fuses only where that is fast.
        _ if name.starts_with(calls::FMA) => (Std::mad, 3),
        _ => return None,
    })
}

impl Emitter<'_> {
    pub(super) fn instruction(&mut self, instruction: Value) -> Result<Word> {
        let ty = self.out.scalar(instruction.ty())?;
        if instruction.is(ir::Op::Call) {
            return self.call(instruction, ty);
        }
        let mut inputs = self.values(instruction.operands())?;
        let op = match instruction.op() {
            Some(ir::Op::ZExt) if instruction.operand(0).ty().bits() == 1 => {
                inputs.extend(self.values([1, 0].map(|number| instruction.ty().constant(number)))?);
                Op::Select
            }
            Some(ir::Op::FCmp) if instruction.float_test() == FloatTest::Ord => Op::Ordered,
            Some(ir::Op::FCmp) if instruction.float_test() == FloatTest::Uno => Op::Unordered,
            _ => counterpart(instruction).ok_or_else(|| unsupported(instruction))?,
        };
        Ok(self.out.compute(op, ty, ids(&inputs)))
    }

    fn call(&mut self, call: Value, ty: Word) -> Result<Word> {
        if let Some(access) = Access::of(call) {
            return Ok(self.access(&access)?.expect("the call has a result"));
        } else if let Some(intrinsic) = call.intrinsic() {
            return Ok(self.intrinsic(intrinsic, call)?.expect("the call has a result"));
        }
        let (name, inputs) = (call.callee().name(), self.values(call.arguments())?);
        Ok(match &*name {
            ARGUMENT => {
                let position = call.operand(0).as_integer().expect("the pass writes a literal");
                match self.arguments[position as usize] {
                    (Argument::Value { .. }, id) => id,
                    (_, pointer) => self.out.compute(Op::ConvertPtrToU, ty, ids(&[pointer])),
                }
            }
            calls::SAMPLE => self.sample(call, &inputs),
            calls::READ_TEXEL => self.read_texel(call, &inputs),
            _ => {
                let (op, count) = library_function(call, &name).ok_or_else(|| unsupported(call))?;
                self.out.extended(op, ty, &inputs[..count])
            }
        })
    }
}
