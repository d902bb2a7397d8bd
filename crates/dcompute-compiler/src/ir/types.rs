//! Types.

use super::{Value, message, versions};
use inkwell::llvm_sys::{LLVMTypeKind::*, core::*, prelude::*};
use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Type(pub(super) LLVMTypeRef);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Void,
    Int(u32),
    Float(u32),
    Pointer,
    Struct,
    Array,
    Vector,
    Other,
}

impl Type {
    pub fn kind(self) -> Kind {
        let Some(kind) = versions::type_kind(self.0) else { return Kind::Other };
        match kind {
            LLVMVoidTypeKind => Kind::Void,
            LLVMIntegerTypeKind => Kind::Int(llvm!(LLVMGetIntTypeWidth(self.0))),
            LLVMHalfTypeKind | LLVMBFloatTypeKind => Kind::Float(16),
            LLVMFloatTypeKind => Kind::Float(32),
            LLVMDoubleTypeKind => Kind::Float(64),
            LLVMFP128TypeKind => Kind::Float(128),
            LLVMPointerTypeKind => Kind::Pointer,
            LLVMStructTypeKind => Kind::Struct,
            LLVMArrayTypeKind => Kind::Array,
            LLVMVectorTypeKind => Kind::Vector,
            _ => Kind::Other,
        }
    }

    /// The width of a scalar or a vector; zero for any other type.
    pub fn bits(self) -> u32 {
        match self.kind() {
            Kind::Int(bits) | Kind::Float(bits) => bits,
            Kind::Pointer => 64,
            Kind::Vector => self.member_count() * self.member(0).bits(),
            _ => 0,
        }
    }

    pub fn is_pointer(self) -> bool {
        self.kind() == Kind::Pointer
    }

    pub fn is_composite(self) -> bool {
        matches!(self.kind(), Kind::Struct | Kind::Array | Kind::Vector)
    }

    pub fn address_space(self) -> u32 {
        llvm!(LLVMGetPointerAddressSpace(self.0))
    }

    pub fn member_count(self) -> u32 {
        match self.kind() {
            Kind::Struct => llvm!(LLVMCountStructElementTypes(self.0)),
            Kind::Array => llvm!(LLVMGetArrayLength2(self.0)) as u32,
            Kind::Vector => llvm!(LLVMGetVectorSize(self.0)),
            _ => 0,
        }
    }

    pub fn member(self, index: u32) -> Type {
        match self.kind() {
            Kind::Struct => Type(llvm!(LLVMStructGetTypeAtIndex(self.0, index))),
            _ => Type(llvm!(LLVMGetElementType(self.0))),
        }
    }

    pub fn vector(self, length: u32) -> Type {
        Type(llvm!(LLVMVectorType(self.0, length)))
    }

    pub fn array(self, length: u64) -> Type {
        Type(llvm!(LLVMArrayType2(self.0, length)))
    }

    /// The type of a function that returns this one.
    pub fn function(self, parameters: &[Type]) -> Type {
        let start = parameters.as_ptr().cast_mut().cast();
        Type(llvm!(LLVMFunctionType(self.0, start, parameters.len() as u32, 0)))
    }

    /// The type of a function that takes anything and returns this one.
    pub fn variadic_function(self) -> Type {
        Type(llvm!(LLVMFunctionType(self.0, std::ptr::null_mut(), 0, 1)))
    }

    pub fn return_type(self) -> Type {
        Type(llvm!(LLVMGetReturnType(self.0)))
    }

    /// An integer of this type. `value` is truncated or zero-extended.
    pub fn constant(self, value: u64) -> Value {
        let value = value & (u64::MAX >> 64u32.saturating_sub(self.bits()));
        Value(llvm!(LLVMConstInt(self.0, value, 0)))
    }

    pub fn float(self, value: f64) -> Value {
        Value(llvm!(LLVMConstReal(self.0, value)))
    }

    pub fn zero(self) -> Value {
        Value(llvm!(LLVMConstNull(self.0)))
    }

    pub fn all_ones(self) -> Value {
        Value(llvm!(LLVMConstAllOnes(self.0)))
    }

    pub fn undef(self) -> Value {
        Value(llvm!(LLVMGetUndef(self.0)))
    }

    pub(super) fn context(self) -> LLVMContextRef {
        llvm!(LLVMGetTypeContext(self.0))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&message(llvm!(LLVMPrintTypeToString(self.0))))
    }
}
