//! Where running kernels leave their panics and their output for the host.

/// The most values that one panic message can carry to the host.
pub const PANIC_VALUES: usize = 4;

/// The most bytes of a formatted panic message, together with its file's name.
pub const PANIC_TEXT_BYTES: usize = 4096;

/// The most bytes that kernels can print between two waits.
pub const OUTPUT_BYTES: usize = 1 << 20;

/// A byte that no UTF-8 has. In printed output it begins a value that the host is to format:
/// this, a [`ValueTag`], the format specification, this again, a 32-bit length, and that many bytes.
pub const VALUE_MARK: u8 = 0xff;

/// What the bytes of a printed value mean.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum ValueTag {
    /// An unsigned integer of any width.
    Unsigned,
    /// A signed one.
    Signed,
    /// An `f32` or an `f64`.
    Float,
    /// A `bool`.
    Bool,
    /// A `char`.
    Char,
    /// A `str`.
    Text,
}

impl ValueTag {
    /// Every tag, at the index of its discriminant.
    pub const ALL: [Self; 6] =
        [Self::Unsigned, Self::Signed, Self::Float, Self::Bool, Self::Char, Self::Text];
}

/// One for each device. Its status is all zeros while there is nothing to deliver.
#[repr(C)]
pub struct Report {
    /// What the host reads at every wait.
    pub status: Status,
    /// A panic that the device has formatted.
    pub text: PanicText,
    /// Printed lines.
    pub output: [u8; OUTPUT_BYTES],
    /// On Vulkan each `SeqCst` fence adds to it, which puts all of them in one order. Nothing reads it.
    pub fence_count: u32,
}

/// Says which parts of the [`Report`] are in use.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Status {
    /// The first panic.
    pub panic: PanicRecord,
    /// Not zero once a thread has taken [`Report::text`].
    pub text_is_claimed: u32,
    /// Not zero once that thread has filled it.
    pub text_is_complete: u32,
    /// The bytes of output that threads have asked for. It stops growing once it is too large.
    pub output_wanted: u32,
    /// The room that was left when a line first did not fit.
    pub output_left: u32,
    /// The lines that did not fit.
    pub lost_lines: u32,
}

/// Where the first thread to panic describes its panic.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct PanicRecord {
    /// Zero, or the serial number of the launch that panicked.
    pub serial: u32,
    /// An index into the kernel's messages.
    pub message: u32,
    /// An index into the kernel's locations; any other value is an unknown location.
    pub location: u64,
    /// The `kernel` of that launch's header.
    pub kernel: u64,
    /// The thread's global position.
    pub thread: [u64; 3],
    /// The values that the message shows.
    pub values: [u64; PANIC_VALUES],
}

/// A panic of a debug build whose message is more than a [`PanicRecord`] can carry.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct PanicText {
    /// The thread's global position.
    pub thread: [u64; 3],
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
    /// Where the message begins in `bytes`.
    pub file_length: u32,
    /// Where it ends, or would end if there were room.
    pub length: u32,
    /// The file's name, then the message.
    pub bytes: [u8; PANIC_TEXT_BYTES],
}
