//! Why a kernel did not compile.

use std::path::PathBuf;

/// A failure of the compiler.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// The kernel reaches code that cannot run on any GPU. Each such place is listed.
    #[error("{}", .0.iter().map(|each| &*each.message).collect::<Vec<_>>().join("\n"))]
    Illegal(Vec<Rejection>),
    /// The kernel is valid, but a target cannot take it yet.
    #[error("{0} is not supported on this target yet")]
    Unsupported(String),
    /// The kernel exceeds a documented limit.
    #[error("{problem}")]
    Limit {
        /// What is too large, and the limit.
        problem: String,
        /// What to do about it.
        help: &'static str,
    },
    /// A library is not bitcode that this compiler can read.
    #[error("{0}")]
    Input(String),
    /// A bug in this compiler.
    #[error("internal compiler error: {0}")]
    Bug(String),
}

/// Something that a kernel reaches and that cannot run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rejection {
    /// What it is.
    pub message: String,
    /// What to do about it.
    pub help: &'static str,
    /// Whether it is a static, which is reported once however many places use it.
    pub is_static: bool,
    /// The place, then each call that leads to it, ending in the kernel.
    pub chain: Vec<Frame>,
}

/// A place in a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The function's demangled path.
    pub function: String,
    /// The source file.
    pub file: PathBuf,
    /// The line, from 1; zero if it is unknown.
    pub line: u32,
    /// The column, from 1; zero if it is unknown.
    pub column: u32,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;
