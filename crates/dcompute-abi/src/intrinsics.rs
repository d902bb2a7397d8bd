//! The intrinsics: functions that the device library declares, and whose calls the compiler replaces.

/// The kinds of GPU target, as a kernel learns of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Family {
    /// PTX for CUDA.
    Nvptx,
    /// SPIR-V for Vulkan.
    Vulkan,
    /// SPIR-V for OpenCL.
    OpenCl,
}

/// The symbol of the intrinsic `$name`. With `llvm`, it stands for one of LLVM's own intrinsics,
/// which stable Rust cannot name.
#[macro_export]
macro_rules! intrinsic_symbol {
    (llvm $($name:tt)*) => { concat!("__dcompute_llvm.", $($name)*) };
    ($name:ident) => { concat!("__dcompute_", stringify!($name)) };
}

/// Calls the macro `$reader` with the table of all intrinsics. The device library makes its declarations
/// from the table, and the compiler makes an enum of each group.
///
/// A row holds a variant's name, a signature, the effects, and what a device needs to run it. The
/// compiler's `intrinsic::Effect` says what each effect means. The shared passes replace the
/// `Portable` intrinsics and those of `Tiles`, and each target lowers the `Native` ones. Only a Vulkan module
/// for cooperative matrices has those of `Matrices`.
#[macro_export]
macro_rules! with_intrinsics {
    ($reader:ident) => {
        $reader! {
            Portable {
                /// The threads that the launch asked for along an axis.
                Extent: safe fn extent(axis: u32) -> u64, [Pure, LiteralFirst];
                /// Where panics and printed lines go.
                Report: safe fn report() -> *mut $crate::report::Report, [Pure];
                /// The kind of target.
                TargetFamily: safe fn target_family() -> $crate::intrinsics::Family, [];
                /// The target's version, in the form that its family uses.
                TargetVersion: safe fn target_version() -> u32, [];
                /// Whether the target runs on one architecture alone, as `sm_90a` does.
                TargetIsSpecific: safe fn target_is_specific() -> bool, [];
                /// Whether the kernel has `float = "fast"`.
                IsFast: safe fn is_fast() -> bool, [];
                /// Whether the kernel has no `float` option.
                IsStrict: safe fn is_strict() -> bool, [];
                /// Says that the kernel calls a float method whose namesake in `std` is far off.
                FarOffInStd: safe fn far_off_in_std(only_under_mingw: bool), [LiteralFirst];
                /// Adds with relaxed ordering, and gives the old value.
                AtomicAdd: unsafe fn atomic_add(target: *mut f32, value: f32) -> f32, [];
                /// The shared array that the `TypeId` at `identity` stands for.
                SharedArray: safe fn shared(identity: *const u8, size: usize, align: usize) -> *mut u8, [];
                /// As `shared`, with `size` bytes for each thread of the block.
                PerThreadArray: safe fn per_thread(identity: *const u8, size: usize, align: usize) -> *mut u8, [];
                /// Runs inline PTX. Each list says where its operands lie in the value after it.
                InlinePtx: unsafe fn ptx(text: *const u8, length: usize, outputs: &$crate::ptx::Operands, results: *mut u8, inputs: &$crate::ptx::Operands, arguments: *mut u8), [];
                /// Offers a function that formats the panic messages that the host cannot rebuild.
                PanicFormatter: safe fn panic_formatter(format: fn(core::fmt::Arguments, &core::panic::Location)), [];
                /// Asks for `copies` copies of the body of the loop around it, or with 0 for all.
                Unroll: safe fn unroll(copies: u32), [LiteralFirst];
                /// Makes a plain value of 8 bits that a racy read gave.
                Freeze8: safe fn freeze_8(word: core::mem::MaybeUninit<u8>) -> u8, [];
                /// Makes a plain value of 16 bits that a racy read gave.
                Freeze16: safe fn freeze_16(word: core::mem::MaybeUninit<u16>) -> u16, [];
                /// Makes a plain value of 32 bits that a racy read gave.
                Freeze32: safe fn freeze_32(word: core::mem::MaybeUninit<u32>) -> u32, [];
                /// Makes a plain value of 64 bits that a racy read gave.
                Freeze64: safe fn freeze_64(word: core::mem::MaybeUninit<u64>) -> u64, [];
            }
            Tiles {
                /// Begins a tile kernel, and sets what `tile_places` gives.
                Start: safe fn tile_start(places: u64), [];
                /// With cooperative matrices, a byte for each of the 8 sums that this thread has of 16 × 16: its index.
                Places: safe fn tile_places() -> u64, [Pure];
                /// Fails the build, with this constant text and the calls that lead here.
                RefuseShape: safe fn refuse_shape(text: *const u8, length: usize), [LiteralFirst];
                /// This block's position in the launch.
                Block: safe fn tile_block() -> u32, [Pure];
                /// This thread's position in its block. The lanes of a subgroup have neighbouring ones.
                Thread: safe fn tile_thread() -> u32, [Pure];
                /// The threads of a block.
                Threads: safe fn tile_threads() -> u32, [Pure];
                /// `barrier`, which the kernel itself may not call.
                Barrier: safe fn tile_barrier(), [Cooperates];
                /// Whether this is the module for cooperative matrices.
                UsesMatrices: safe fn tile_uses_matrices() -> bool, [Pure];
                /// Says that the kernel multiplies tiles of this format, into sums of this shape, and whether `wgmma` could.
                Product: safe fn tile_product(format: $crate::tiles::Format, rows: u32, columns: u32, suits_wgmma: bool), [LiteralFirst];
                /// How many warps share each row of a tile: 1, 2 or 4.
                Ways: safe fn tile_ways() -> u32, [Pure];
                /// Says that `tile_ways` must divide this number.
                DivideWays: safe fn divide_ways(multiple: u32), [LiteralFirst];
                /// The memory of this call alone, with either no stages of `bytes` or from `least` to `most`.
                Staging: safe fn tile_staging(bytes: usize, least: u32, most: u32, uses_tma: bool) -> *mut $crate::tiles::Ring, [Cooperates, LiteralFirst];
                /// Shared memory of `bytes` or more. All calls give the same.
                Scratch: safe fn tile_scratch(bytes: usize) -> *mut u8, [Pure, LiteralFirst];
                /// The parameter that follows the kernel's own in a module that uses TMA.
                TensorMaps: safe fn tensor_maps() -> *mut $crate::tiles::TensorMap, [Pure];
                /// What PTX instructions on shared memory take for `pointer`.
                SharedAddress: safe fn shared_address(pointer: *mut u8) -> u32, [Pure];
                /// From here to `leave_closures`, threads work on their own elements, and so may panic alone.
                EnterClosures: safe fn enter_closures(), [Cooperates];
                /// Ends that stretch.
                LeaveClosures: safe fn leave_closures(), [Cooperates];
            }
            Matrices {
                /// One of the device's sizes.
                Size: safe fn matrix_size(which: $crate::tiles::MatrixSize) -> u32, [Pure, Uniform, LiteralFirst];
                /// How many sums each lane has of one matrix.
                Length: safe fn matrix_length() -> u32, [Pure, Uniform];
                /// Sets one of this lane's current sums.
                SetSum: safe fn set_sum(format: $crate::tiles::Format, index: u32, bits: u32), [Cooperates, LiteralFirst];
                /// The bits of one of this lane's current sums.
                Sum: safe fn sum(format: $crate::tiles::Format, index: u32) -> u32, [Cooperates, LiteralFirst];
                /// Loads the current sums from shared memory. `pitch` counts words from one row, or one column, to the next.
                LoadSums: unsafe fn load_sums(format: $crate::tiles::Format, is_row_major: bool, pitch: u32, start: *mut u8), [Cooperates, LiteralFirst];
                /// Loads one of the current left factors likewise. `which` is a literal.
                LoadLeft: unsafe fn load_left(format: $crate::tiles::Format, is_row_major: bool, pitch: u32, which: u32, start: *mut u8), [Cooperates, LiteralFirst];
                /// Loads the current right factor likewise.
                LoadRight: unsafe fn load_right(format: $crate::tiles::Format, is_row_major: bool, pitch: u32, start: *mut u8), [Cooperates, LiteralFirst];
                /// Adds the product of one of the left factors and the right one to the sums.
                Multiply: unsafe fn multiply(format: $crate::tiles::Format, which: u32), [Cooperates, LiteralFirst];
            }
            Native {
                /// This thread's position in its block along an axis.
                LocalId: safe fn local_id(axis: u32) -> u32, [Pure, LiteralFirst];
                /// This block's position in the grid along an axis.
                BlockId: safe fn block_id(axis: u32) -> u32, [Pure, Uniform, LiteralFirst];
                /// The threads of a block along an axis.
                BlockSize: safe fn block_size(axis: u32) -> u32, [Pure, Uniform, LiteralFirst];
                /// Waits for the living threads of the block, and orders their memory accesses.
                Barrier: safe fn barrier(), [Cooperates];
                /// A barrier that all threads of the block are known to reach together. It orders only shared memory.
                AlignedBarrier: safe fn aligned_barrier(), [Cooperates];
                /// Orders this thread's memory accesses, as its block sees them.
                FenceBlock: safe fn fence_block(), [];

                /// The lanes of a subgroup.
                SubgroupSize: safe fn subgroup_size() -> u32, [Pure, Uniform], needs Subgroups;
                /// The subgroups of a block.
                SubgroupCount: safe fn subgroup_count() -> u32, [Pure, Uniform], needs Subgroups;
                /// This subgroup's position in its block.
                SubgroupId: safe fn subgroup_id() -> u32, [Pure], needs Subgroups;
                /// This thread's position in its subgroup.
                Lane: safe fn lane() -> u32, [Pure], needs Subgroups;
                /// Nonzero if each run of 32 threads of a block, in order, is known to be a subgroup.
                HasWarps: safe fn has_warps() -> u32, [Pure, Uniform];
                /// Brings the living lanes of a subgroup together. The next three rely on that.
                Converge: safe fn converge(), [Cooperates];
                /// Orders the memory accesses of a subgroup's lanes.
                SubgroupBarrier: safe fn subgroup_barrier(), [Cooperates], needs Subgroups;
                /// The lanes from `32 * word` on whose `condition` is not zero, as bits.
                Ballot: safe fn ballot(word: u32, condition: u32) -> u32, [Cooperates, LiteralFirst], needs Subgroups;
                /// The `value` of the lane `from`.
                Shuffle: safe fn shuffle(value: u32, from: u32) -> u32, [Cooperates], needs Subgroups;

                /// The four channels of a texture. `ty` is a packed `ImageType`, and the coordinates go from 0 to 1.
                Sample: unsafe fn sample(ty: u32, image: usize, x: f32, y: f32, z: f32) -> u128, [ReadsTexture, LiteralFirst];
                /// The bits of one texel of a surface.
                ReadTexel: unsafe fn read_texel(ty: u32, image: usize, x: u32, y: u32, z: u32) -> u128, [LiteralFirst];
                /// Sets the bits of one texel of a surface.
                WriteTexel: unsafe fn write_texel(ty: u32, image: usize, x: u32, y: u32, z: u32, bits: u128), [LiteralFirst];

                /// The hardware's `x * y + z`.
                Fused: safe fn fused(x: f32, y: f32, z: f32) -> f32, [Pure];
                /// 1 if `fused` is known to round only once and to keep the operand `x`, and otherwise 0.
                Fuses: safe fn fuses(x: f32) -> u32, [Pure];
                /// The hardware's approximation of `1 / sqrt(x)`.
                Rsqrt: safe fn rsqrt(x: f32) -> f32, [Pure];
                /// The hardware's approximation of the sine.
                FastSin: safe fn fast_sin(x: f32) -> f32, [Pure];
                /// The hardware's approximation of the cosine.
                FastCos: safe fn fast_cos(x: f32) -> f32, [Pure];
                /// The hardware's approximation of 2 to the power `x`.
                FastExp2: safe fn fast_exp2(x: f32) -> f32, [Pure];
                /// The hardware's approximation of the logarithm to base 2.
                FastLog2: safe fn fast_log2(x: f32) -> f32, [Pure];
                /// The hardware's approximation of `1 / x`, for an `x` from 2^-126 to 2^126.
                FastReciprocal: safe fn fast_reciprocal(x: f32) -> f32, [Pure];
                /// The hardware's approximation of the hyperbolic tangent.
                FastTanh: safe fn fast_tanh(x: f32) -> f32, [Pure];
                /// The bits that `half::f16::from_f32` gives.
                NarrowToF16: safe fn narrow_to_f16(x: f32) -> u16, [Pure];
                /// What `half::f16::to_f32` gives.
                WidenF16: safe fn widen_f16(bits: u16) -> f32, [Pure];
                /// The bits that `half::bf16::from_f32` gives.
                NarrowToBf16: safe fn narrow_to_bf16(x: f32) -> u16, [Pure];
                /// What `half::bf16::to_f32` gives.
                WidenBf16: safe fn widen_bf16(bits: u16) -> f32, [Pure];
                /// `sum` plus the products of the four `i8` in `a` with those in `b`. It wraps.
                DotSigned: safe fn dot_signed(a: u32, b: u32, sum: u32) -> u32, [Pure];
                /// The same for four `u8`.
                DotUnsigned: safe fn dot_unsigned(a: u32, b: u32, sum: u32) -> u32, [Pure];
            }
        }
    };
}
