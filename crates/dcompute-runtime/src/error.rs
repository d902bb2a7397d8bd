//! What can go wrong.

use crate::Backend;
use dcompute_manifest::panic_table::Location;
use std::fmt;

/// The result of an operation on a device.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure of the runtime, of a driver or of a kernel.
#[derive(Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A kernel panicked. The device stays usable.
    #[error(transparent)]
    Panic(Box<Panic>),
    /// The sanitizer found faults in a kernel. The device stays usable.
    #[error("the sanitizer found faults in kernel `{kernel}`:\n{}", findings.join("\n"))]
    #[non_exhaustive]
    Sanitizer {
        /// The kernel's name.
        kernel: String,
        /// Each fault, with its source lines.
        findings: Vec<String>,
    },
    /// The arguments of a call do not fit each other, or the device. Nothing was done.
    #[error("{reason}")]
    #[non_exhaustive]
    Invalid {
        /// Why.
        reason: String,
    },
    /// A name is not that of a back end.
    #[error("unknown back end `{name}`; use `cuda`, `vulkan`, `opencl` or `cpu`")]
    #[non_exhaustive]
    UnknownBackend {
        /// The name.
        name: String,
    },
    /// The back end that was asked for cannot run here.
    #[error(
        "the {backend} back end is not available: {reason}; or set DCOMPUTE_BACKEND to another"
    )]
    #[non_exhaustive]
    Unavailable {
        /// The back end.
        backend: Backend,
        /// Why, and what would mend it.
        reason: String,
    },
    /// A launch was refused before anything ran.
    #[error("cannot launch kernel `{kernel}`: {reason}")]
    #[non_exhaustive]
    Launch {
        /// The kernel's name.
        kernel: String,
        /// Why.
        reason: String,
    },
    /// The host crate does not fit its kernels, or this runtime.
    #[error("{reason}; run `cargo dcompute build`")]
    #[non_exhaustive]
    Outdated {
        /// How it does not fit.
        reason: String,
    },
    /// The device has no room, even with the pool's memory given back. It stays usable.
    #[error("the device has no room{}", for_bytes(*bytes))]
    #[non_exhaustive]
    OutOfMemory {
        /// The size that was asked for, or zero if the driver lacked room for something of its own.
        bytes: u128,
        /// The `CUresult`, `VkResult` or OpenCL error code, if a driver gave one.
        code: Option<i32>,
    },
    /// The device has crashed, hung or gone, with all of its memory. Every later call on it gives this error.
    #[error("the {backend} device is lost: {reason}")]
    #[non_exhaustive]
    DeviceLost {
        /// Whose driver.
        backend: Backend,
        /// The `CUresult`, `VkResult` or OpenCL error code.
        code: i32,
        /// What the driver said.
        reason: String,
    },
    /// A driver reported another error.
    #[error("the {backend} driver failed: {reason}")]
    #[non_exhaustive]
    Driver {
        /// Whose driver.
        backend: Backend,
        /// The `CUresult`, `VkResult` or OpenCL error code, if it gave one.
        code: Option<i32>,
        /// What it said.
        reason: String,
    },
}

fn for_bytes(bytes: u128) -> String {
    if bytes == 0 { " for the driver's own data".into() } else { format!(" for {bytes} bytes") }
}

impl Error {
    pub(crate) fn invalid(reason: String) -> Self {
        Self::Invalid { reason }
    }

    pub(crate) fn no_room(bytes: usize) -> Self {
        Self::OutOfMemory { bytes: bytes as u128, code: None }
    }

    pub(crate) fn no_thread(backend: Backend, error: impl fmt::Display) -> Self {
        Self::Driver { backend, code: None, reason: format!("cannot start a thread: {error}") }
    }

    /// If it is a lack of memory, says how much the user asked for.
    pub(crate) fn wanting(self, bytes: u128) -> Self {
        match self {
            Self::OutOfMemory { code, .. } => Self::OutOfMemory { bytes, code },
            other => other,
        }
    }

    /// If it is a driver's plain error, puts `explain` around what the driver said.
    pub(crate) fn explained(self, explain: impl FnOnce(String) -> String) -> Self {
        match self {
            Self::Driver { backend, code, reason } => {
                Self::Driver { backend, code, reason: explain(reason) }
            }
            other => other,
        }
    }
}

/// The same as `Display`, since this is what `unwrap` and `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The first panic of a launch.
#[derive(Clone, Debug)]
pub struct Panic {
    pub(crate) kernel: String,
    pub(crate) message: String,
    pub(crate) location: Option<Location>,
    pub(crate) thread: [usize; 3],
}

impl Panic {
    /// The name of the kernel.
    pub fn kernel(&self) -> &str {
        &self.kernel
    }

    /// The message. `{..}` stands for a part that a GPU sends only in a debug build.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The source file, as `file!()` gives it.
    pub fn file(&self) -> Option<&str> {
        self.location.as_ref().map(|location| &*location.file)
    }

    /// The line, from 1.
    pub fn line(&self) -> Option<u32> {
        self.location.as_ref().map(|location| location.line)
    }

    /// The `global_id()` of the thread. In a tile kernel, x is the number of the block.
    pub fn thread(&self) -> [usize; 3] {
        self.thread
    }
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "thread {:?} of kernel `{}` panicked", self.thread, self.kernel)?;
        if let Some(location) = &self.location {
            write!(f, " at {location}")?;
        }
        write!(f, ": {}", self.message)
    }
}

impl std::error::Error for Panic {}
