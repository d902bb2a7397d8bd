//! Compiles the LLVM bitcode of dcompute kernels to PTX and SPIR-V.
//!
//! [`Llvm::load`] comes first. Then [`find_kernels`] gives each kernel of a crate a module of its own. [`compile`] takes one through
//! the passes that all targets share, which leave a single function, and then through each target's. A
//! kernel that asks for its target goes through the shared passes once for each.
//! [`DataLinker`] then joins the constants of all modules into one file.

mod analysis;
mod compile;
mod data;
mod declaration;
mod error;
mod inspect;
mod intrinsic;
mod ir;
mod job;
mod kernel;
mod library;
mod lines;
mod nvptx;
mod opencl;
mod passes;
pub mod self_check;
mod spirv;
#[doc(hidden)]
pub mod testing;
mod variant;
mod vulkan;

pub use compile::{Compiled, Failure, compile};
pub use data::{ConstantData, DataLinker, LinkedData};
pub use declaration::{Contents, Declaration};
pub use error::{Error, Frame, Rejection};
pub use inspect::{Advice, Inspection, Listing, inspect};
pub use ir::{LLVM_VARIABLE, Llvm, NoLlvm};
pub use job::Settings;
pub use kernel::{Kernel, Signature, Test, find_kernels};
pub use library::Library;
pub use variant::Variant;

use dcompute_manifest::target::Target;
use job::Backend;

fn backend(target: Target) -> &'static Backend {
    match target {
        Target::Nvptx { .. } => &nvptx::BACKEND,
        Target::Vulkan { .. } => &vulkan::BACKEND,
        Target::OpenCl { .. } => &opencl::BACKEND,
    }
}
