//! Modules.

use super::{Builder, Context, Kind, Linkage, Machine, Slot, Type, Value, list};
use inkwell::llvm_sys::debuginfo::{LLVMGetSubprogram, LLVMSetSubprogram};
use inkwell::llvm_sys::transforms::pass_builder::*;
use inkwell::llvm_sys::{bit_reader::*, core::*, linker::LLVMLinkModules2, prelude::*, target::*};
use inkwell::{memory_buffer::MemoryBuffer, passes::PassBuilderOptions};
use std::ffi::{CStr, CString, c_void};

/// About a CPU's. Our own pass inlines the rest.
const INLINE_THRESHOLD: i32 = 275;
/// NVPTX multiplies a threshold by this.
const NVPTX_INLINE_FACTOR: i32 = 11;

pub struct Module<'c> {
    pub(super) inner: inkwell::module::Module<'c>,
    context: &'c Context,
}

impl<'c> Module<'c> {
    pub fn empty(context: &'c Context) -> Self {
        Self { inner: context.create_module("kernel"), context }
    }

    /// Reads bitcode or the text form.
    pub fn parse(context: &'c Context, bytes: &[u8]) -> Result<Self, String> {
        let buffer = MemoryBuffer::create_from_memory_range_copy(bytes, "kernel");
        let inner = context.create_module_from_ir(buffer).map_err(|error| error.to_string())?;
        Ok(Self { inner, context })
    }

    /// Reads the symbols of bitcode. A function's body is read only if linking needs it.
    pub fn parse_lazily(context: &'c Context, bitcode: &'c [u8]) -> Result<Self, String> {
        let (start, mut module) = (bitcode.as_ptr().cast(), std::ptr::null_mut());
        catch_errors(context, || {
            llvm!({
                let buffer =
                    LLVMCreateMemoryBufferWithMemoryRange(start, bitcode.len(), super::UNNAMED, 0);
                LLVMGetBitcodeModuleInContext2(context.raw(), buffer, &mut module)
            })
        })?;
        Ok(Self { inner: llvm!(inkwell::module::Module::new(module)), context })
    }

    pub fn context(&self) -> &'c Context {
        self.context
    }

    fn raw(&self) -> LLVMModuleRef {
        self.inner.as_mut_ptr()
    }

    pub fn link(&self, other: Self) -> Result<(), String> {
        let consumed = std::mem::ManuallyDrop::new(other).raw();
        catch_errors(self.context, || llvm!(LLVMLinkModules2(self.raw(), consumed)))
    }

    pub fn duplicate(&self) -> Self {
        let inner = llvm!(inkwell::module::Module::new(LLVMCloneModule(self.raw())));
        Self { inner, context: self.context }
    }

    pub fn to_bitcode(&self) -> Vec<u8> {
        self.inner.write_bitcode_to_memory().as_slice().into()
    }

    pub fn to_text(&self) -> String {
        self.inner.print_to_string().to_string()
    }

    pub fn verify(&self) -> Result<(), String> {
        self.inner.verify().map_err(|error| error.to_string())
    }

    /// Runs a pipeline of LLVM's own passes, written as for `opt -passes`.
    ///
    /// With no `machine` it takes branches to be cheap, as on a CPU, and unrolls nothing.
    pub fn run(&self, pipeline: &str, machine: Option<&Machine>) {
        let options = PassBuilderOptions::create();
        // A thread is one lane already.
        options.set_loop_vectorization(false);
        options.set_loop_slp_vectorization(false);
        options.set_loop_interleaving(false);
        options.set_call_graph_profile(false);
        options.set_loop_unrolling(machine.is_some());
        let threshold = INLINE_THRESHOLD / machine.map_or(1, |_| NVPTX_INLINE_FACTOR);
        llvm!(LLVMPassBuilderOptionsSetInlinerThreshold(options.as_mut_ptr(), threshold));
        let text = CString::new(pipeline).expect("pipelines have no NUL");
        let machine = machine.map_or(std::ptr::null_mut(), |machine| machine.0.as_mut_ptr());
        // LLVM would warn on standard error of each wish to unroll that it could not meet.
        let context = llvm!(LLVMGetModuleContext(self.raw()));
        llvm!(LLVMContextSetDiagnosticHandler(context, Some(drop_warnings), std::ptr::null_mut()));
        let error = llvm!(LLVMRunPasses(self.raw(), text.as_ptr(), machine, options.as_mut_ptr()));
        llvm!(LLVMContextSetDiagnosticHandler(context, None, std::ptr::null_mut()));
        assert!(error.is_null(), "LLVM refused the pipeline `{pipeline}`");
    }

    /// Runs a pipeline of function passes on one function.
    pub fn run_on(&self, function: Value, pipeline: &CStr, machine: &Machine) {
        let (options, machine) = (PassBuilderOptions::create(), machine.0.as_mut_ptr());
        let error = llvm!(LLVMRunPassesOnFunction(
            function.0,
            pipeline.as_ptr(),
            machine,
            options.as_mut_ptr()
        ));
        assert!(error.is_null(), "LLVM refused the pipeline {pipeline:?}");
    }

    pub fn strip_debug_info(&self) {
        self.inner.strip_debug_info();
    }

    /// A builder for types and constants only.
    pub fn constants(&self) -> Builder {
        Builder::detached(self.context.raw())
    }

    pub fn functions(&self) -> Vec<Value> {
        let first = llvm!(LLVMGetFirstFunction(self.raw()));
        list(first, LLVMGetNextFunction).into_iter().map(Value).collect()
    }

    pub fn definitions(&self) -> Vec<Value> {
        self.functions().into_iter().filter(|function| !function.is_declaration()).collect()
    }

    pub fn instructions(&self) -> Vec<Value> {
        self.functions().into_iter().flat_map(Value::instructions).collect()
    }

    pub fn variables(&self) -> Vec<Value> {
        let first = llvm!(LLVMGetFirstGlobal(self.raw()));
        list(first, LLVMGetNextGlobal).into_iter().map(Value).collect()
    }

    /// Each alias, with what it stands for.
    pub fn aliases(&self) -> Vec<(Value, Value)> {
        let aliases = list(llvm!(LLVMGetFirstGlobalAlias(self.raw())), LLVMGetNextGlobalAlias);
        aliases.into_iter().map(|alias| (Value(alias), Value(alias).operand(0))).collect()
    }

    pub fn globals(&self) -> Vec<Value> {
        let aliases = self.aliases().into_iter().map(|(alias, _)| alias).collect();
        [self.functions(), self.variables(), aliases].concat()
    }

    pub fn function(&self, name: &str) -> Option<Value> {
        let (start, length) = (name.as_ptr().cast(), name.len());
        Value::optional(llvm!(LLVMGetNamedFunctionWithLength(self.raw(), start, length)))
    }

    /// The direct calls of the function `name`, if the module has one.
    pub fn calls_of(&self, name: &str) -> Vec<Value> {
        self.function(name).map(Value::calls).unwrap_or_default()
    }

    pub fn add_function(&self, name: &str, signature: Type) -> Value {
        let name = CString::new(name).expect("names have no NUL");
        Value(llvm!(LLVMAddFunction(self.raw(), name.as_ptr(), signature.0)))
    }

    /// Replaces `function`, which nothing may call, by one that takes a `ty` last. Gives the new one.
    pub fn add_parameter(&self, function: Value, ty: Type) -> Value {
        let (name, old) = (function.name(), function.parameters());
        let types = Vec::from_iter(old.iter().map(|parameter| parameter.ty()).chain([ty]));
        let longer = self.add_function("", function.value_type().return_type().function(&types));
        longer.set_linkage(function.linkage());
        let slots = (0..old.len()).map(Slot::Parameter).chain([Slot::Function, Slot::Return]);
        slots.for_each(|slot| longer.copy_attributes(function, slot));
        llvm!(LLVMSetSubprogram(longer.0, LLVMGetSubprogram(function.0)));
        function.blocks().into_iter().for_each(|block| block.move_to(longer));
        old.into_iter().zip(longer.parameters()).for_each(|(old, new)| old.replace_uses(new));
        function.erase_global();
        longer.set_name(&name);
        longer
    }

    /// Adds a variable whose contents start unspecified.
    pub fn add_variable(&self, ty: Type, space: u32) -> Value {
        let array = llvm!(LLVMAddGlobalInAddressSpace(self.raw(), ty.0, c"array".as_ptr(), space));
        llvm!(LLVMSetInitializer(array, ty.undef().0));
        // Otherwise LLVM would conclude that a thread can only read what it wrote itself.
        llvm!(LLVMSetExternallyInitialized(array, 1));
        Value(array).set_linkage(Linkage::LLVMInternalLinkage);
        Value(array)
    }

    /// Adds a variable that is defined outside the module.
    pub fn declare_variable(&self, name: &CStr, ty: Type, space: u32) -> Value {
        Value(llvm!(LLVMAddGlobalInAddressSpace(self.raw(), ty.0, name.as_ptr(), space)))
    }

    pub fn variable(&self, name: &CStr) -> Option<Value> {
        Value::optional(llvm!(LLVMGetNamedGlobal(self.raw(), name.as_ptr())))
    }

    fn layout(&self) -> LLVMTargetDataRef {
        llvm!(LLVMGetModuleDataLayout(self.raw()))
    }

    pub fn size_of(&self, ty: Type) -> u64 {
        llvm!(LLVMABISizeOfType(self.layout(), ty.0))
    }

    pub fn align_of(&self, ty: Type) -> u64 {
        llvm!(LLVMABIAlignmentOfType(self.layout(), ty.0)).into()
    }

    pub fn offset_of(&self, composite: Type, member: u32) -> u64 {
        match composite.kind() {
            Kind::Struct => llvm!(LLVMOffsetOfElement(self.layout(), composite.0, member)),
            _ => u64::from(member) * self.size_of(composite.member(0)),
        }
    }

    /// The size and alignment of a local or global variable.
    pub fn extent_of(&self, variable: Value) -> (u64, u64) {
        let (ty, count) = match variable.is_variable() {
            true => (variable.value_type(), 1),
            false => (variable.allocated_type(), variable.operand(0).as_integer().unwrap_or(1)),
        };
        let align = match llvm!(LLVMGetAlignment(variable.0)) {
            0 => self.align_of(ty),
            align => align.into(),
        };
        (self.size_of(ty) * count, align)
    }
}

/// An error still ends the process, as it does by default.
extern "C" fn drop_warnings(diagnostic: LLVMDiagnosticInfoRef, _: *mut c_void) {
    let severity = llvm!(LLVMGetDiagInfoSeverity(diagnostic));
    if severity == inkwell::llvm_sys::LLVMDiagnosticSeverity::LLVMDSError {
        panic!("LLVM failed: {}", super::message(llvm!(LLVMGetDiagInfoDescription(diagnostic))));
    }
}

/// Runs a call that reports its errors through the context, where by default they end the process.
fn catch_errors(context: &Context, call: impl FnOnce() -> LLVMBool) -> Result<(), String> {
    extern "C" fn record(diagnostic: LLVMDiagnosticInfoRef, last: *mut c_void) {
        llvm!(*last.cast::<String>() = super::message(LLVMGetDiagInfoDescription(diagnostic)));
    }
    let mut last = String::new();
    llvm!(LLVMContextSetDiagnosticHandler(context.raw(), Some(record), (&raw mut last).cast()));
    let failed = call();
    llvm!(LLVMContextSetDiagnosticHandler(context.raw(), None, std::ptr::null_mut()));
    if failed == 0 { Ok(()) } else { Err(last) }
}
