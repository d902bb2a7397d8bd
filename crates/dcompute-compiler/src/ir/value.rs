//! What all values have: a type, a name, operands and users.

use super::{Type, list, message, text};
use inkwell::llvm_sys::{core::*, prelude::*};
use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(pub(super) LLVMValueRef);

macro_rules! class_tests {
    ($($name:ident = $test:ident,)*) => {$(
        pub fn $name(self) -> bool {
            !llvm!($test(self.0)).is_null()
        }
    )*};
}

impl Value {
    class_tests! {
        is_argument = LLVMIsAArgument,
        is_constant = LLVMIsAConstant,
        is_constant_expression = LLVMIsAConstantExpr,
        is_function = LLVMIsAFunction,
        is_global = LLVMIsAGlobalValue,
        is_inline_assembly = LLVMIsAInlineAsm,
        is_instruction = LLVMIsAInstruction,
        is_undefined = LLVMIsAUndefValue,
        is_variable = LLVMIsAGlobalVariable,
    }

    pub(super) fn optional(raw: LLVMValueRef) -> Option<Value> {
        (!raw.is_null()).then_some(Value(raw))
    }

    pub fn ty(self) -> Type {
        Type(llvm!(LLVMTypeOf(self.0)))
    }

    pub fn name(self) -> String {
        text(|length| llvm!(LLVMGetValueName2(self.0, length)))
    }

    pub fn set_name(self, name: &str) {
        llvm!(LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()));
    }

    pub fn operand(self, index: usize) -> Value {
        Value(llvm!(LLVMGetOperand(self.0, index as u32)))
    }

    pub fn operand_count(self) -> usize {
        llvm!(LLVMGetNumOperands(self.0)) as usize
    }

    pub fn operands(self) -> impl Iterator<Item = Value> {
        (0..self.operand_count()).map(move |index| self.operand(index))
    }

    pub fn set_operand(self, index: usize, value: Value) {
        llvm!(LLVMSetOperand(self.0, index as u32, value.0));
    }

    pub fn replace_operand(self, old: Value, new: Value) {
        for index in (0..self.operand_count()).filter(|&index| self.operand(index) == old) {
            self.set_operand(index, new);
        }
    }

    /// One entry per use.
    pub fn users(self) -> Vec<Value> {
        let uses = list(llvm!(LLVMGetFirstUse(self.0)), LLVMGetNextUse);
        uses.into_iter().map(|link| Value(llvm!(LLVMGetUser(link)))).collect()
    }

    pub fn is_used(self) -> bool {
        !llvm!(LLVMGetFirstUse(self.0)).is_null()
    }

    pub fn replace_uses(self, new: Value) {
        llvm!(LLVMReplaceAllUsesWith(self.0, new.0));
    }

    /// Of a memory access, a local variable or a global one.
    pub fn align(self) -> u64 {
        llvm!(LLVMGetAlignment(self.0)).max(1).into()
    }

    pub fn with_align(self, align: u64) -> Value {
        llvm!(LLVMSetAlignment(self.0, align as u32));
        self
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(message(llvm!(LLVMPrintValueToString(self.0))).trim())
    }
}
