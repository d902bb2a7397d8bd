//! What the runtime and a running kernel exchange through memory.

/// The most bytes that the header and a kernel's arguments may take together.
pub const MAX_PARAMETER_BYTES: usize = 4096;

/// Vulkan guarantees this many bytes of push constants. A longer parameter block lies in a buffer,
/// and only its address is pushed.
pub const PUSH_CONSTANT_BYTES: usize = 128;

/// The constant memory of a kernel. Its `Constant<T>` parameters get equal parts of it.
pub const CONSTANT_BYTES: usize = 64 << 10;

/// The most shared memory that a block has on any device: that of NVIDIA's H100 and B200.
pub const MAX_SHARED_BYTES: usize = 227 << 10;

/// The most shared memory that a PTX module may declare, and that a block gets unless the host asks for more.
pub const STATIC_SHARED_BYTES: usize = 48 << 10;

/// Each launch-sized shared array takes a multiple of this, which is also their largest alignment.
pub const SHARED_GRANULE: usize = 16;

/// The SPIR-V specialisation constant for the bytes of launch-sized shared memory. Those before it
/// are the axes of a block whose size the launch chooses.
pub const SHARED_BYTES_CONSTANT: u32 = 3;

/// The specialisation constant that is 1 for a driver that would load for lanes that are not active.
pub const MASK_LOADS_CONSTANT: u32 = 4;

/// The specialisation constant for the low half of the scratch memory's address. The next has the rest.
pub const SCRATCH_CONSTANT: u32 = 5;

/// The specialisation constant that is 1 for a driver whose `Fma` is known to round only once.
pub const FUSES_CONSTANT: u32 = 7;

/// The specialisation constant that is 1 for a driver whose subgroups are known to be runs of 32 threads.
pub const WARPS_CONSTANT: u32 = 8;

/// The specialisation constant for the length to which a thread's arrays are padded, for a driver that
/// would keep a short one in registers and index it by comparing with every position.
pub const PADDING_CONSTANT: u32 = 9;

/// The first specialisation constant for a [`MatrixSize`](crate::tiles::MatrixSize).
pub const MATRIX_CONSTANTS: u32 = 10;

/// The most scratch memory that one dispatch may take. The largest block fits, with the most locals.
pub const SCRATCH_BYTES: usize = 512 << 20;

/// The start of every parameter block.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct LaunchHeader {
    /// The device address of the [`Report`](crate::report::Report).
    pub report: u64,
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
