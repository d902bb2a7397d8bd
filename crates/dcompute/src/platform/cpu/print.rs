//! What `println!` expands to.

use super::{scheduler::BLOCK, with_block};

/// Keeps the line for the next wait, or outside a kernel prints it.
pub fn line(text: core::fmt::Arguments) {
    match BLOCK.get() {
        Some(_) => with_block(|block| block.print(&std::format!("{text}\n"))),
        None => std::println!("{text}"),
    }
}
