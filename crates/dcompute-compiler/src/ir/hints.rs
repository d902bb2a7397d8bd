//! What a block's branch tells the optimiser about its loop and its successors.

use super::{Block, Value};
use inkwell::llvm_sys::{core::*, debuginfo::*};

#[derive(Clone, Copy)]
pub enum Unrolling {
    /// LLVM chooses.
    Free,
    Never,
    /// If the number of iterations is constant, however large the result.
    Full,
    /// This many copies of the body.
    Times(u64),
}

impl Block {
    fn metadata_kind(self, key: &str) -> u32 {
        let context = self.terminator().ty().context();
        llvm!(LLVMGetMDKindIDInContext(context, key.as_ptr().cast(), key.len() as u32))
    }

    /// The one of two successors that `llvm.expect` has called unlikely.
    pub fn unlikely_successor(self) -> Option<Block> {
        let node = llvm!(LLVMGetMetadata(self.terminator().0, self.metadata_kind("prof")));
        let node = (!node.is_null()).then_some(Value(node))?;
        let weights = Vec::from_iter(node.operands().filter_map(Value::as_integer));
        let (&[first, second], &[then, otherwise]) = (&*weights, &*self.successors()) else {
            return None;
        };
        let lesser = if first < second { then } else { otherwise };
        (first.min(second) < first.max(second) / 1000).then_some(lesser)
    }

    /// Whether the loop that this block closes has been given a hint about unrolling.
    pub fn has_unrolling(self) -> bool {
        let node = llvm!(LLVMGetMetadata(self.terminator().0, self.metadata_kind("llvm.loop")));
        let hints = Value::optional(node).into_iter().flat_map(|node| node.operands().skip(1));
        hints.into_iter().any(|hint| hint.to_string().contains("llvm.loop.unroll."))
    }

    /// For the loop that this block closes.
    pub fn set_unrolling(self, unrolling: Unrolling) {
        let branch = self.terminator();
        let (context, kind) = (branch.ty().context(), self.metadata_kind("llvm.loop"));
        let hint = match unrolling {
            Unrolling::Free => return llvm!(LLVMSetMetadata(branch.0, kind, std::ptr::null_mut())),
            Unrolling::Never => "llvm.loop.unroll.disable",
            Unrolling::Full => "llvm.loop.unroll.full",
            Unrolling::Times(_) => "llvm.loop.unroll.count",
        };
        llvm!({
            let mut words = vec![LLVMMDStringInContext2(context, hint.as_ptr().cast(), hint.len())];
            if let Unrolling::Times(copies) = unrolling {
                words.push(LLVMValueAsMetadata(LLVMConstInt(
                    LLVMInt32TypeInContext(context),
                    copies,
                    0,
                )));
            }
            // The first member of a loop's node is that node itself.
            let itself = LLVMTemporaryMDNode(context, std::ptr::null_mut(), 0);
            let mut members =
                [itself, LLVMMDNodeInContext2(context, words.as_mut_ptr(), words.len())];
            let node = LLVMMDNodeInContext2(context, members.as_mut_ptr(), members.len());
            LLVMMetadataReplaceAllUsesWith(itself, node);
            LLVMSetMetadata(branch.0, kind, LLVMMetadataAsValue(context, node));
        });
    }
}
