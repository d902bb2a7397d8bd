//! Source positions.

use super::{Value, text};
use crate::Frame;
use dcompute_manifest::panic_table::Location;
use inkwell::llvm_sys::{core::*, debuginfo::*, prelude::*};
use std::path::PathBuf;

/// Where a `DISubprogram` keeps its names, and a lexical block its parent. The C API has no getters.
const SCOPE_OPERAND: usize = 1;
const NAME_OPERAND: usize = 2;
const LINKAGE_NAME_OPERAND: usize = 3;

fn operand(context: LLVMContextRef, node: LLVMMetadataRef, index: usize) -> LLVMValueRef {
    llvm!(LLVMGetOperand(LLVMMetadataAsValue(context, node), index as u32))
}

fn function_name(context: LLVMContextRef, mut scope: LLVMMetadataRef) -> String {
    let is_function = |scope| {
        matches!(llvm!(LLVMGetMetadataKind(scope)), LLVMMetadataKind::LLVMDISubprogramMetadataKind)
    };
    while !is_function(scope) {
        scope = llvm!(LLVMValueAsMetadata(operand(context, scope, SCOPE_OPERAND)));
    }
    let names = [LINKAGE_NAME_OPERAND, NAME_OPERAND].map(|index| operand(context, scope, index));
    let name = names.into_iter().find(|name| !name.is_null());
    demangle(&name.map_or(String::new(), |name| text(|n| llvm!(LLVMGetMDString(name, n)))))
}

fn demangle(symbol: &str) -> String {
    format!("{:#}", rustc_demangle::demangle(symbol))
}

fn file(scope: LLVMMetadataRef) -> (PathBuf, String) {
    let file = llvm!(LLVMDIScopeGetFile(scope));
    let directory = text(|length| llvm!(LLVMDIFileGetDirectory(file, length)));
    (directory.into(), text(|length| llvm!(LLVMDIFileGetFilename(file, length))))
}

impl Value {
    /// The Rust path of a function or a static.
    pub fn demangled_name(self) -> String {
        demangle(&self.name())
    }

    /// Where an instruction was written, then each call through which it was inlined.
    pub fn frames(self) -> Vec<Frame> {
        let mut frames = Vec::new();
        let mut location = llvm!(LLVMInstructionGetDebugLoc(self.0));
        while !location.is_null() {
            let scope = llvm!(LLVMDILocationGetScope(location));
            let (directory, file) = file(scope);
            frames.push(Frame {
                function: function_name(self.ty().context(), scope),
                file: directory.join(file),
                line: llvm!(LLVMDILocationGetLine(location)),
                column: llvm!(LLVMDILocationGetColumn(location)),
            });
            location = llvm!(LLVMDILocationGetInlinedAt(location));
        }
        frames
    }

    /// Where an instruction was written, with no path of the machine that compiled it.
    pub fn position(self) -> Option<Location> {
        let Frame { line, column, .. } = self.frames().into_iter().next()?;
        let (_, mut file) = file(llvm!(LLVMDILocationGetScope(LLVMInstructionGetDebugLoc(self.0))));
        if let Some(sources) = file.rfind("/src/").filter(|_| file.starts_with('/')) {
            file = file.split_off(file[..sources].rfind('/').map_or(0, |slash| slash + 1));
        }
        Some(Location { file, line, column })
    }
}
