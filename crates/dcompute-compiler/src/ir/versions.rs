//! Where the C API of a later LLVM differs from LLVM 22's, which llvm-sys declares.
//!
//! LLVM adds values to its enums, and a Rust enum must never hold a value that it lacks. So the
//! functions that may return a new value are declared here again, to return plain numbers.
//!
//! | LLVM | Change |
//! | --- | --- |
//! | 23 | The opcode `LLVMBr` is split into `LLVMUncondBr` and `LLVMCondBr` |
//! | 23 | There is a type kind for untyped bytes |

use inkwell::llvm_sys::{LLVMOpcode, LLVMTypeKind, prelude::*};

const UNCONDITIONAL_BRANCH: u32 = 70;
const CONDITIONAL_BRANCH: u32 = 71;

unsafe extern "C" {
    fn LLVMGetInstructionOpcode(instruction: LLVMValueRef) -> u32;
    fn LLVMGetConstOpcode(expression: LLVMValueRef) -> u32;
    fn LLVMGetTypeKind(ty: LLVMTypeRef) -> u32;
}

/// An instruction's opcode, as LLVM 22 numbers it.
pub fn instruction_opcode(instruction: LLVMValueRef) -> u32 {
    match llvm!(LLVMGetInstructionOpcode(instruction)) {
        UNCONDITIONAL_BRANCH | CONDITIONAL_BRANCH => LLVMOpcode::LLVMBr as u32,
        other => other,
    }
}

pub fn expression_opcode(expression: LLVMValueRef) -> u32 {
    llvm!(LLVMGetConstOpcode(expression))
}

/// The kind of a type, if it is one that Rust code leads to.
pub fn type_kind(ty: LLVMTypeRef) -> Option<LLVMTypeKind> {
    use LLVMTypeKind::*;
    const KNOWN: [LLVMTypeKind; 11] = [
        LLVMIntegerTypeKind,
        LLVMPointerTypeKind,
        LLVMVoidTypeKind,
        LLVMFloatTypeKind,
        LLVMDoubleTypeKind,
        LLVMStructTypeKind,
        LLVMArrayTypeKind,
        LLVMVectorTypeKind,
        LLVMHalfTypeKind,
        LLVMBFloatTypeKind,
        LLVMFP128TypeKind,
    ];
    let number = llvm!(LLVMGetTypeKind(ty));
    KNOWN.into_iter().find(|&kind| kind as u32 == number)
}
