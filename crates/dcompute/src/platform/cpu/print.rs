//! What `println!` expands to.

use super::scheduler::worker;
use core::ffi::{c_int, c_void};
use core::fmt::{self, Write};

unsafe extern "C" {
    safe fn putchar(byte: c_int) -> c_int;
    fn fflush(stream: *mut c_void) -> c_int;
}

/// The C library's standard output, since this crate must not link `std`.
struct Output;

impl Write for Output {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().all(|byte| putchar(byte.into()) >= 0).then_some(()).ok_or(fmt::Error)
    }
}

/// Keeps the line for the next wait, or outside a kernel prints it.
pub fn line(text: fmt::Arguments) {
    if worker().is_some_and(|worker| worker.block.get().is_some()) {
        return super::with_block(|block| block.print(text));
    }
    writeln!(Output, "{text}").expect("the standard output takes the line");
    // SAFETY: a null pointer stands for all streams.
    unsafe { fflush(core::ptr::null_mut()) };
}
