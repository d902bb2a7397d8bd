//! Functions and global variables.

use super::{Block, Linkage, Type, UNNAMED, Value, list};
use inkwell::llvm_sys::{LLVMCallConv, comdat::LLVMSetComdat, core::*};

impl Value {
    pub fn is_declaration(self) -> bool {
        llvm!(LLVMIsDeclaration(self.0)) != 0
    }

    /// A function's signature, or the type of what a variable holds.
    pub fn value_type(self) -> Type {
        Type(llvm!(LLVMGlobalGetValueType(self.0)))
    }

    pub fn linkage(self) -> Linkage {
        llvm!(LLVMGetLinkage(self.0))
    }

    pub fn is_local(self) -> bool {
        matches!(self.linkage(), Linkage::LLVMInternalLinkage | Linkage::LLVMPrivateLinkage)
    }

    pub fn set_linkage(self, linkage: Linkage) {
        llvm!(LLVMSetLinkage(self.0, linkage));
        if self.is_function() || self.is_variable() {
            llvm!(LLVMSetComdat(self.0, std::ptr::null_mut()));
        }
    }

    pub fn section(self) -> String {
        let name = llvm!(LLVMGetSection(self.0));
        if name.is_null() {
            return String::new();
        }
        llvm!(std::ffi::CStr::from_ptr(name)).to_string_lossy().into_owned()
    }

    pub fn initializer(self) -> Option<Value> {
        self.is_variable().then(|| Value::optional(llvm!(LLVMGetInitializer(self.0))))?
    }

    pub fn is_read_only(self) -> bool {
        llvm!(LLVMIsGlobalConstant(self.0)) != 0
    }

    pub fn is_thread_local(self) -> bool {
        llvm!(LLVMIsThreadLocal(self.0)) != 0
    }

    /// Deletes a function or a variable that nothing uses.
    pub fn erase_global(self) {
        if self.is_function() {
            llvm!(LLVMDeleteFunction(self.0));
        } else {
            llvm!(LLVMDeleteGlobal(self.0));
        }
    }

    pub fn parameters(self) -> Vec<Value> {
        list(llvm!(LLVMGetFirstParam(self.0)), LLVMGetNextParam).into_iter().map(Value).collect()
    }

    pub fn blocks(self) -> Vec<Block> {
        let first = llvm!(LLVMGetFirstBasicBlock(self.0));
        list(first, LLVMGetNextBasicBlock).into_iter().map(Block).collect()
    }

    pub fn entry_block(self) -> Block {
        Block(llvm!(LLVMGetEntryBasicBlock(self.0)))
    }

    pub fn append_block(self) -> Block {
        Block(llvm!(LLVMAppendBasicBlockInContext(self.ty().context(), self.0, UNNAMED)))
    }

    pub fn instructions(self) -> Vec<Value> {
        self.blocks().into_iter().flat_map(Block::instructions).collect()
    }

    /// The direct calls of this function.
    pub fn calls(self) -> Vec<Value> {
        let mut calls = self.users();
        let mut seen = rustc_hash::FxHashSet::default();
        calls.retain(|&user| user.called_function() == Some(self) && seen.insert(user));
        calls
    }

    /// Gives a function, or a call, the default calling convention.
    pub fn use_plain_convention(self) {
        if self.is_function() {
            llvm!(LLVMSetFunctionCallConv(self.0, LLVMCallConv::LLVMCCallConv as u32));
        } else {
            llvm!(LLVMSetInstructionCallConv(self.0, LLVMCallConv::LLVMCCallConv as u32));
        }
    }

    pub fn use_ptx_kernel_convention(self) {
        llvm!(LLVMSetFunctionCallConv(self.0, LLVMCallConv::LLVMPTXKernelCallConv as u32));
    }
}
