//! What the runtime and a running kernel exchange through memory.

/// The most bytes that the header and a kernel's arguments may take together.
pub const MAX_PARAMETER_BYTES: usize = 4096;

/// Vulkan guarantees this many bytes of push constants. A longer parameter block lies in a buffer,
/// and only its address is pushed.
pub const PUSH_CONSTANT_BYTES: usize = 128;

/// The most values that one panic message can carry to the host.
pub const PANIC_VALUES: usize = 4;

/// The start of every parameter block.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct LaunchHeader {
    /// The device address of the [`PanicRecord`].
    pub panic_record: u64,
    /// The device address of the module's constant data, where it has any.
    pub constants: u64,
    /// The threads requested along x.
    pub extent_x: u64,
    /// The threads requested along y and z.
    pub extent_yz: [u32; 2],
    /// Added to the driver's block index, since a large launch goes out in parts.
    pub first_block: [u32; 3],
    /// Tells this launch from the others in the queue. Never zero.
    pub serial: u32,
    /// Tells the host whose tables explain a panic.
    pub kernel: u64,
}

/// Where the first thread to panic describes its panic.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct PanicRecord {
    /// Zero, or the [`LaunchHeader::serial`] of the launch that panicked.
    pub serial: u32,
    /// An index into the kernel's messages.
    pub message: u32,
    /// An index into the kernel's locations; any other value is an unknown location.
    pub location: u64,
    /// The [`LaunchHeader::kernel`] of that launch.
    pub kernel: u64,
    /// The thread's global position.
    pub thread: [u64; 3],
    /// The values that the message shows.
    pub values: [u64; PANIC_VALUES],
}
