//! The operations that SPIR-V has and LLVM lacks, written as calls.

use crate::ir::{AtomicOp, Builder, Value};

/// `(index: i32) -> i32`: one word of the push constants.
pub const PUSH_CONSTANT: &str = "vk.push_constant";
/// An [`Access`] to the parameter block. Unlike other loads, it may run anywhere.
pub const LOAD_PARAMETER: &str = "vk.load.parameter.32";
/// A barrier that all threads of a block are sure to reach together.
pub const ALIGNED_BARRIER: &str = "vk.barrier";
/// An [`ALIGNED_BARRIER`] that orders only shared memory.
pub const SHARED_BARRIER: &str = "vk.shared_barrier";
/// `(a, b, c) -> a * b + c`, followed by the width.
pub const FMA: &str = "vk.fma.";
/// `() -> i1`: whether [`FMA`] is known to round only once. It may still flush subnormal numbers.
pub const FUSES: &str = "vk.fuses";
/// `(x) -> x`, followed by the width: the driver's absolute value, which may flush a subnormal number.
pub const MAGNITUDE: &str = "vk.abs.";
/// `(x) -> x`, followed by `floor`, `ceil`, `trunc` or `even`, and the width.
pub const ROUNDING: &str = "vk.round_";
/// `(a: f32, b: f32) -> f32`, which is a NaN only if both are.
pub const MIN: &str = "vk.min";
pub const MAX: &str = "vk.max";
/// `(address: i64) -> i32`: stands for 16 aligned bytes of read-only memory, loaded at once.
pub const LOAD_VECTOR: &str = "vk.load_vector";
/// `(vector, index) -> i32`: one word of a [`LOAD_VECTOR`].
pub const WORD: &str = "vk.word";
/// `(parameter, channel, x, y, z) -> i32`, on the texture that is the kernel's parameter at an index.
pub const SAMPLE: &str = "vk.sample";
/// `(parameter, word, x, y, z) -> i32`
pub const READ_TEXEL: &str = "vk.read_texel";
/// `(parameter, x, y, z, four words)`
pub const WRITE_TEXEL: &str = "vk.write_texel";
/// `(x: f32) -> i32`: an `f16`, rounded in any direction.
pub const PACK_HALF: &str = "vk.pack_half";
/// `(bits: i32) -> f32`, which may be zero for a subnormal `f16`.
pub const UNPACK_HALF: &str = "vk.unpack_half";

/// Followed by the symbol of an intrinsic that loads a cooperative matrix. It takes a shared array and the index of
/// a word in place of the intrinsic's pointer.
pub const MATRIX_IN_ARRAY: &str = "vk.in_array";

/// The name of the shared array that grows by the launch-sized memory.
pub const OPEN_ARRAY: &str = "vk.open_array";

/// Where one scalar lies.
#[derive(Clone, Copy)]
pub enum Place {
    /// An element of a private or shared array, which is a global variable.
    Element {
        array: Value,
        index: Value,
    },
    Global {
        address: Value,
        align: u64,
        read_only: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Load,
    Store,
    AtomicLoad,
    AtomicStore,
    CompareExchange,
    Modify(AtomicOp),
}

const ACTIONS: [(Action, &str); 15] = {
    use {Action::*, AtomicOp::*};
    [
        (Load, "load"),
        (Store, "store"),
        (AtomicLoad, "atomic_load"),
        (AtomicStore, "atomic_store"),
        (CompareExchange, "compare_exchange"),
        (Modify(LLVMAtomicRMWBinOpXchg), "exchange"),
        (Modify(LLVMAtomicRMWBinOpAdd), "add"),
        (Modify(LLVMAtomicRMWBinOpSub), "sub"),
        (Modify(LLVMAtomicRMWBinOpAnd), "and"),
        (Modify(LLVMAtomicRMWBinOpOr), "or"),
        (Modify(LLVMAtomicRMWBinOpXor), "xor"),
        (Modify(LLVMAtomicRMWBinOpMax), "max"),
        (Modify(LLVMAtomicRMWBinOpMin), "min"),
        (Modify(LLVMAtomicRMWBinOpUMax), "umax"),
        (Modify(LLVMAtomicRMWBinOpUMin), "umin"),
    ]
};

/// One aligned access to memory. Values of 8 and 16 bits travel zero-extended to 32.
pub struct Access {
    pub action: Action,
    pub place: Place,
    pub bits: u32,
    pub inputs: Vec<Value>,
}

impl Place {
    /// Calls `vk.<action>.<memory>.<bits>`.
    pub fn access(self, builder: &Builder, action: Action, bits: u32, inputs: &[Value]) -> Value {
        let (memory, location) = match self {
            Self::Element { array, index } => (
                if array.ty().address_space() == crate::ir::SHARED { "shared" } else { "private" },
                [array, index],
            ),
            Self::Global { address, align, read_only } => {
                (if read_only { "read_only" } else { "global" }, [address, builder.i32(align)])
            }
        };
        let (_, verb) =
            ACTIONS.iter().find(|(known, _)| *known == action).expect("nand is expanded");
        let is_store = matches!(action, Action::Store | Action::AtomicStore);
        let result = if is_store { builder.void() } else { builder.int(bits.max(32)) };
        builder.call_named(
            &format!("vk.{verb}.{memory}.{bits}"),
            result,
            &[&location, inputs].concat(),
        )
    }
}

impl Access {
    /// Reads back what [`Place::access`] wrote.
    pub fn of(call: Value) -> Option<Self> {
        let name = call.called_name()?;
        let ["vk", verb, memory, bits] = name.split('.').collect::<Vec<_>>()[..] else {
            return None;
        };
        let mut location = call.arguments();
        let inputs = location.split_off(2);
        let place = match memory {
            "shared" | "private" => Place::Element { array: location[0], index: location[1] },
            _ => Place::Global {
                address: location[0],
                align: location[1].as_integer()?,
                read_only: memory != "global",
            },
        };
        let &(action, _) = ACTIONS.iter().find(|(_, known)| *known == verb)?;
        Some(Self { action, place, bits: bits.parse().ok()?, inputs })
    }
}
