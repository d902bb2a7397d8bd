//! What a loop's last branch tells the optimiser about it.

use super::Block;
use inkwell::llvm_sys::{core::*, debuginfo::*};

#[derive(Clone, Copy)]
pub enum Unrolling {
    /// LLVM chooses.
    Free,
    Never,
    /// Where the number of rounds is constant, and the result not huge.
    Full,
}

impl Block {
    /// For the loop that this block closes.
    pub fn set_unrolling(self, unrolling: Unrolling) {
        let (branch, key) = (self.terminator(), "llvm.loop");
        let context = branch.ty().context();
        let kind = llvm!(LLVMGetMDKindIDInContext(context, key.as_ptr().cast(), key.len() as u32));
        let hint = match unrolling {
            Unrolling::Free => return llvm!(LLVMSetMetadata(branch.0, kind, std::ptr::null_mut())),
            Unrolling::Never => "llvm.loop.unroll.disable",
            Unrolling::Full => "llvm.loop.unroll.full",
        };
        llvm!({
            let mut name = LLVMMDStringInContext2(context, hint.as_ptr().cast(), hint.len());
            // The first member of a loop's node is that node itself.
            let itself = LLVMTemporaryMDNode(context, std::ptr::null_mut(), 0);
            let mut members = [itself, LLVMMDNodeInContext2(context, &mut name, 1)];
            let node = LLVMMDNodeInContext2(context, members.as_mut_ptr(), members.len());
            LLVMMetadataReplaceAllUsesWith(itself, node);
            LLVMSetMetadata(branch.0, kind, LLVMMetadataAsValue(context, node));
        });
    }
}
