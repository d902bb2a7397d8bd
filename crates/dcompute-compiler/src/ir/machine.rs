//! LLVM's NVPTX back end, whose cost model also guides the optimiser for the other targets.

use super::Module;
use inkwell::OptimizationLevel;
use inkwell::llvm_sys::support::LLVMParseCommandLineOptions;
use inkwell::targets::*;
use std::{ffi::CStr, sync::Once};

const OPTIONS: [&CStr; 8] = [
    c"dcompute",
    // Straight-line strength reduction takes quadratic time in a long kernel, and so does
    // `codegenprepare` unless it takes the kernel to be huge.
    c"-opt-disable=slsr",
    c"-cgpp-huge-func=500",
    // Once a pass is disabled, LLVM 23 would print each pass that it runs.
    c"-opt-bisect-verbose=false",
    // A search loop would become vector code with `llvm.experimental.cttz.elts`, which no target has.
    c"-enable-early-exit-vectorization=false",
    // A check is a second exit, and its loop gains most from being unrolled.
    c"-unroll-runtime-multi-exit",
    // Lanes with different counts then start their long rounds together.
    c"-unroll-runtime-epilog",
    c"-pragma-unroll-threshold=4096",
];

pub struct Machine(pub(super) TargetMachine);

/// LLVM cannot go on after such an error. This at least names it as our fault, and does not abort.
extern "C" fn exit_on_fatal_error(reason: *const std::ffi::c_char) {
    let reason = llvm!(CStr::from_ptr(reason)).to_string_lossy();
    eprintln!("error: internal compiler error: LLVM cannot go on: {reason}");
    eprintln!("  = help: this is a bug in cargo-dcompute; please report it with the kernel");
    std::process::exit(101);
}

impl Machine {
    /// For an architecture such as `sm_75`, and a PTX version such as 78.
    pub fn new(architecture: &str, ptx_version: u32, optimizes: bool) -> Self {
        static INITIALIZE: Once = Once::new();
        INITIALIZE.call_once(|| {
            Target::initialize_nvptx(&InitializationConfig::default());
            let words = OPTIONS.map(CStr::as_ptr);
            llvm!(LLVMParseCommandLineOptions(words.len() as i32, words.as_ptr(), c"".as_ptr()));
            llvm!(inkwell::support::error_handling::install_fatal_error_handler(
                exit_on_fatal_error
            ));
        });
        let triple = TargetTriple::create("nvptx64-nvidia-cuda");
        let machine = Target::from_triple(&triple).ok().and_then(|target| {
            target.create_target_machine(
                &triple,
                architecture,
                &format!("+ptx{ptx_version}"),
                if optimizes { OptimizationLevel::Aggressive } else { OptimizationLevel::None },
                RelocMode::Default,
                CodeModel::Default,
            )
        });
        Self(machine.expect("LLVM is built with NVPTX"))
    }

    /// The machine that target-independent passes optimise for.
    pub fn generic() -> Self {
        Self::new("sm_75", 78, true)
    }

    pub fn assemble(&self, module: &Module) -> Result<String, String> {
        let text = self.0.write_to_memory_buffer(&module.inner, FileType::Assembly);
        Ok(String::from_utf8_lossy(text.map_err(|error| error.to_string())?.as_slice()).into())
    }
}
