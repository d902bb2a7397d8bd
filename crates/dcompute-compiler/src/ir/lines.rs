//! Line tables of our own making.

use super::{Module, UNNAMED, Value};
use dcompute_manifest::panic_table::Location;
use inkwell::llvm_sys::{core::*, debuginfo::*, prelude::*};
use rustc_hash::FxHashMap;
use std::{ffi::c_char, ptr::null_mut};

/// The one kind of debug information with which `ptxas` still optimises.
const DIRECTIVES_ONLY: u32 = 3;

// llvm-sys gives `kind` an enum that lacks the above.
unsafe extern "C" {
    fn LLVMDIBuilderCreateCompileUnit(
        builder: LLVMDIBuilderRef,
        language: LLVMDWARFSourceLanguage,
        file: LLVMMetadataRef,
        producer: *const c_char,
        producer_length: usize,
        is_optimized: LLVMBool,
        flags: *const c_char,
        flags_length: usize,
        runtime_version: u32,
        split_name: *const c_char,
        split_name_length: usize,
        kind: u32,
        dwo_id: u32,
        split_inlining: LLVMBool,
        for_profiling: LLVMBool,
        sysroot: *const c_char,
        sysroot_length: usize,
        sdk: *const c_char,
        sdk_length: usize,
    ) -> LLVMMetadataRef;
}

impl Value {
    fn saved_position_kind(self) -> u32 {
        let name = "dcompute.position";
        llvm!(LLVMGetMDKindIDInContext(
            self.ty().context(),
            name.as_ptr().cast(),
            name.len() as u32
        ))
    }

    /// Copies an instruction's position to where stripping does not reach.
    pub fn save_position(self) {
        let position = llvm!(LLVMInstructionGetDebugLoc(self.0));
        if !position.is_null() {
            let position = llvm!(LLVMMetadataAsValue(self.ty().context(), position));
            llvm!(LLVMSetMetadata(self.0, self.saved_position_kind(), position));
        }
    }

    /// Removes that copy, which is not valid IR. With `restore`, it becomes the position again.
    pub fn take_saved_position(self, restore: bool) {
        let kind = self.saved_position_kind();
        let saved = llvm!(LLVMGetMetadata(self.0, kind));
        if restore && !saved.is_null() {
            llvm!(LLVMInstructionSetDebugLoc(self.0, LLVMValueAsMetadata(saved)));
        }
        llvm!(LLVMSetMetadata(self.0, kind, null_mut()));
    }
}

impl Module<'_> {
    pub fn has_debug_info(&self) -> bool {
        self.inner.get_global_metadata_size("llvm.dbg.cu") > 0
    }

    /// Replaces all debug information with one place for each of [`Self::instructions`].
    pub fn set_lines(&self, places: Vec<Option<Location>>) {
        self.strip_debug_info();
        let builder = llvm!(LLVMCreateDIBuilderDisallowUnresolved(self.inner.as_mut_ptr()));
        let file = |path: &str| {
            llvm!(LLVMDIBuilderCreateFile(builder, path.as_ptr().cast(), path.len(), UNNAMED, 0))
        };
        let main = file(places.iter().flatten().next().map_or("kernel", |place| &place.file));
        let (rust, none) = (LLVMDWARFSourceLanguage::LLVMDWARFSourceLanguageRust, UNNAMED);
        llvm!(LLVMDIBuilderCreateCompileUnit(
            builder,
            rust,
            main,
            none,
            0,
            1,
            none,
            0,
            0,
            none,
            0,
            DIRECTIVES_ONLY,
            0,
            0,
            0,
            none,
            0,
            none,
            0
        ));
        let ty = llvm!(LLVMDIBuilderCreateSubroutineType(builder, main, null_mut(), 0, 0));
        let mut places = places.into_iter();
        for function in self.definitions() {
            let own = llvm!(LLVMDIBuilderCreateFunction(
                builder, main, none, 0, none, 0, main, 0, ty, 0, 1, 0, 0, 1
            ));
            llvm!(LLVMSetSubprogram(function.0, own));
            let mut scopes = FxHashMap::default();
            for (instruction, place) in function.instructions().into_iter().zip(&mut places) {
                let (scope, line, column) = place.map_or((own, 0, 0), |place| {
                    let scope = scopes.entry(place.file).or_insert_with_key(|path| {
                        llvm!(LLVMDIBuilderCreateLexicalBlockFile(builder, own, file(path), 0))
                    });
                    (*scope, place.line, place.column)
                });
                let context = self.context().raw();
                let position = llvm!(LLVMDIBuilderCreateDebugLocation(
                    context,
                    line,
                    column,
                    scope,
                    null_mut()
                ));
                llvm!(LLVMInstructionSetDebugLoc(instruction.0, position));
            }
        }
        llvm!(LLVMDIBuilderFinalize(builder));
        llvm!(LLVMDisposeDIBuilder(builder));
    }
}
