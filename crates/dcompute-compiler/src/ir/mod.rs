//! Copyable handles to LLVM IR. Every raw `llvm-sys` call of the compiler lies in this folder.
//!
//! The passes treat instructions uniformly, by opcode and operand list, which inkwell's typed values
//! do not allow. inkwell still owns contexts, modules, target machines and pass pipelines.
//!
//! A handle is valid while its module lives and until it is erased, as in C++. That is not checked,
//! so handles never leave this crate.

/// Calls a function of LLVM's C API.
macro_rules! llvm {
    ($($call:tt)*) => {
        // SAFETY: handles are valid (see the module's docs), and each caller passes the kind of
        // value that the function expects.
        unsafe { $($call)* }
    };
}

mod attributes;
mod block;
mod builder;
mod constant;
mod control;
mod copy;
mod debug;
mod global;
mod hints;
mod instruction;
mod lines;
mod loading;
mod machine;
mod module;
mod types;
mod value;
mod versions;

pub use attributes::Slot;
pub use block::Block;
pub use builder::Builder;
pub use constant::Data;
pub use copy::Copies;
pub use hints::Unrolling;
pub use inkwell::context::Context;
pub use inkwell::llvm_sys::{
    LLVMAtomicOrdering as Ordering, LLVMAtomicRMWBinOp as AtomicOp, LLVMLinkage as Linkage,
};
pub use instruction::{FloatTest, Op, Test};
pub use loading::{LLVM_VARIABLE, Llvm, NoLlvm};
pub use machine::Machine;
pub use module::Module;
pub use types::{Kind, Type};
pub use value::Value;

/// The address space of ordinary pointers.
pub const GENERIC: u32 = 0;
/// The address space of buffers.
pub const GLOBAL: u32 = 1;
/// The address space of a block's arrays.
pub const SHARED: u32 = 3;
/// The address space of PTX's constant bank.
pub const CONSTANT: u32 = 4;
/// The address space of a thread's own arrays.
pub const PRIVATE: u32 = 5;

const UNNAMED: *const std::ffi::c_char = c"".as_ptr();

/// Copies the string that `read` returns, given where to put its length.
fn text<N: Default + TryInto<usize>>(
    read: impl FnOnce(&mut N) -> *const std::ffi::c_char,
) -> String {
    let mut length = N::default();
    let start = read(&mut length);
    match length.try_into() {
        Ok(length @ 1..) => {
            let bytes = llvm!(std::slice::from_raw_parts(start.cast(), length));
            String::from_utf8_lossy(bytes).into_owned()
        }
        _ => String::new(),
    }
}

/// Takes over a string that LLVM allocated.
fn message(owned: *mut std::ffi::c_char) -> String {
    let copy = llvm!(std::ffi::CStr::from_ptr(owned)).to_string_lossy().into_owned();
    llvm!(inkwell::llvm_sys::core::LLVMDisposeMessage(owned));
    copy
}

/// Collects one of LLVM's linked lists, so that the caller may change it while walking.
fn list<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> Vec<*mut T> {
    let present = |link: *mut T| (!link.is_null()).then_some(link);
    std::iter::successors(present(first), |&link| present(llvm!(next(link)))).collect()
}
