//! Memory accesses, fences and barriers, under the Vulkan memory model.

use super::{Emitter, scratch::word_bytes};
use crate::error::Result;
use crate::ir::{self, Ordering, SHARED, Value};
use crate::spirv::access::Location;
use crate::spirv::calls::{
    ALIGNED_BARRIER, Access, Action, OPEN_ARRAY, Place, SHARED_BARRIER, WRITE_TEXEL,
};
use crate::spirv::opcodes::unsupported;
use crate::spirv::writer::{Writer, ids};
use dcompute_abi::launch::{MASK_LOADS_CONSTANT, PADDING_CONSTANT, SHARED_BYTES_CONSTANT};
use dcompute_manifest::Need;
use rspirv::dr::Operand;
use rspirv::spirv::{
    BuiltIn, Capability, MemoryAccess, MemorySemantics as Semantics, Op, Scope, StorageClass, Word,
};

const ACQUIRE: Semantics = Semantics::ACQUIRE.union(Semantics::MAKE_VISIBLE);
const RELEASE: Semantics = Semantics::RELEASE.union(Semantics::MAKE_AVAILABLE);
pub const BOTH: Semantics =
    Semantics::ACQUIRE_RELEASE.union(Semantics::MAKE_VISIBLE).union(Semantics::MAKE_AVAILABLE);

pub fn on_all_memory(order: Semantics) -> u32 {
    (order | Semantics::UNIFORM_MEMORY | Semantics::WORKGROUP_MEMORY).bits()
}

/// An operation on constants, which the driver evaluates when it makes a pipeline.
fn specialize(out: &mut Writer, op: Op, ty: Word, inputs: &[Word]) -> Word {
    let operands = [vec![Operand::LiteralSpecConstantOpInteger(op)], ids(inputs)];
    out.declare(Op::SpecConstantOp, Some(ty), operands.concat())
}

fn array_length(out: &mut Writer, array: Value, is_paddable: bool) -> Word {
    let (uint, fixed) = (out.uint(32), out.u32(array.value_type().member_count()));
    if array.name() == OPEN_ARRAY {
        let inputs = [out.specialized(SHARED_BYTES_CONSTANT, 0), out.u32(word_bytes(array))];
        let added = specialize(out, Op::UDiv, uint, &inputs);
        specialize(out, Op::IAdd, uint, &[fixed, added])
    } else if is_paddable {
        let (bool, padded) = (out.bool(), out.specialized(PADDING_CONSTANT, 0));
        let is_short = specialize(out, Op::ULessThan, bool, &[fixed, padded]);
        specialize(out, Op::Select, uint, &[is_short, padded, fixed])
    } else {
        fixed
    }
}

impl Emitter<'_> {
    /// An instruction that has no result.
    pub(super) fn effect(&mut self, instruction: Value) -> Result<()> {
        let [block, device] = [Scope::Workgroup, Scope::QueueFamily].map(|scope| scope as u32);
        let (op, operands) = if let Some(access) = Access::of(instruction) {
            return self.access(&access).map(drop);
        } else if let Some(intrinsic) = instruction.intrinsic() {
            return self.intrinsic(intrinsic, instruction).map(drop);
        } else if let Some(intrinsic) = super::matrices::intrinsic_of(instruction) {
            return self.on_matrices(intrinsic, instruction).map(drop);
        } else if instruction.is(ir::Op::Fence) {
            let order = match instruction.orderings()[0] {
                Ordering::LLVMAtomicOrderingAcquire => ACQUIRE,
                Ordering::LLVMAtomicOrderingRelease => RELEASE,
                // `sequential_fences` has left none that is stronger.
                _ => BOTH,
            };
            (Op::MemoryBarrier, vec![device, on_all_memory(order)])
        } else {
            match instruction.called_name().as_deref() {
                Some(ALIGNED_BARRIER) => {
                    (Op::ControlBarrier, vec![block, block, on_all_memory(BOTH)])
                }
                Some(SHARED_BARRIER) => (
                    Op::ControlBarrier,
                    vec![block, block, (BOTH | Semantics::WORKGROUP_MEMORY).bits()],
                ),
                Some(WRITE_TEXEL) => {
                    let inputs = self.values(instruction.arguments())?;
                    self.write_texel(instruction, &inputs);
                    return Ok(());
                }
                _ => return Err(unsupported(instruction)),
            }
        };
        self.out.order(op, &operands).map(drop)
    }

    /// Computes a zero that is added to each device address. lavapipe loads from an address that it
    /// takes to be the same in all lanes even if none is active, so there the zero seems to vary.
    pub(super) fn start_lane_zero(&mut self) {
        self.out.capabilities.push(Capability::GroupNonUniform);
        let (uint, wide, first) = (self.out.uint(32), self.out.uint(64), self.out.u32(0));
        // The first word is that of an aligned address.
        let bits = [self.push_constant(first), self.out.specialized(MASK_LOADS_CONSTANT, 0)];
        let zero = self.out.compute(Op::BitwiseAnd, uint, ids(&bits));
        let lane = self.out.built_in(BuiltIn::SubgroupLocalInvocationId, uint);
        let zero = self.out.compute(Op::BitwiseAnd, uint, ids(&[zero, lane]));
        self.lane_zero = self.out.compute(Op::UConvert, wide, ids(&[zero]));
    }

    /// A pointer to the scalar, and the operands that a plain access through it takes.
    pub(super) fn locate(&mut self, place: Place, scalar: Word) -> Result<(Word, Vec<Operand>)> {
        match place {
            Place::Element { array, index } if let Some(&column) = self.columns.get(&array) => {
                let index = self.value(index)?;
                let address = self.in_column(column, index);
                Ok(self.at_address(address, scalar, word_bytes(array), false))
            }
            Place::Element { array, index } => {
                let is_shared = array.ty().address_space() == SHARED;
                let class =
                    if is_shared { StorageClass::Workgroup } else { StorageClass::Function };
                let variable = *self.ids.entry(array).or_insert_with(|| {
                    let length = array_length(&mut self.out, array, self.paddable.contains(&array));
                    let ty = self.out.intern(Op::TypeArray, None, ids(&[scalar, length]));
                    self.out.variable(class, ty)
                });
                let (ty, index) = (self.out.pointer(class, scalar), self.value(index)?);
                let pointer = self.out.compute(Op::AccessChain, ty, ids(&[variable, index]));
                Ok((
                    pointer,
                    Vec::from_iter(is_shared.then_some(MemoryAccess::NON_PRIVATE_POINTER.into())),
                ))
            }
            Place::Global { address, align, read_only } => {
                let address = self.value(address)?;
                Ok(self.at_address(address, scalar, align as u32, read_only))
            }
        }
    }

    fn at_address(
        &mut self,
        address: Word,
        scalar: Word,
        align: u32,
        read_only: bool,
    ) -> (Word, Vec<Operand>) {
        let class = StorageClass::PhysicalStorageBuffer;
        let (ty, wide) = (self.out.pointer(class, scalar), self.out.uint(64));
        let address = self.out.compute(Op::IAdd, wide, ids(&[address, self.lane_zero]));
        let aligned =
            |flags: MemoryAccess| vec![(flags | MemoryAccess::ALIGNED).into(), align.into()];
        if !read_only {
            let pointer = self.out.compute(Op::ConvertUToPtr, ty, ids(&[address]));
            return (pointer, aligned(MemoryAccess::NON_PRIVATE_POINTER));
        }
        let block = self.out.read_only_block(scalar);
        let (block_pointer, first) = (self.out.pointer(class, block), self.out.u32(0));
        let block = self.out.compute(Op::ConvertUToPtr, block_pointer, ids(&[address]));
        (self.out.compute(Op::AccessChain, ty, ids(&[block, first])), aligned(MemoryAccess::NONE))
    }

    pub(super) fn load_vector(&mut self, address: Value) -> Result<Word> {
        let uint = self.out.uint(32);
        // If NVIDIA's driver knows that the memory is constant, it moves a load past barriers, to its use.
        let read_only = !self.loads_ahead;
        let (ty, place) =
            (self.out.vector(uint, 4), Place::Global { address, align: 16, read_only });
        let (pointer, options) = self.locate(place, ty)?;
        Ok(self.out.compute(Op::Load, ty, [ids(&[pointer]), options].concat()))
    }

    pub(super) fn access(&mut self, access: &Access) -> Result<Option<Word>> {
        let scalar = self.out.uint(access.bits);
        let is_global = matches!(access.place, Place::Global { .. });
        self.out.needs.extend(match (access.bits, access.action) {
            (8, _) => Some(Need::Storage8),
            (16, _) => Some(Need::Storage16),
            (32, _) | (_, Action::Load | Action::Store) => None,
            _ => Some(if is_global { Need::Atomics64 } else { Need::SharedAtomics64 }),
        });
        let (pointer, options) = self.locate(access.place, scalar)?;
        let inputs = self.values(access.inputs.iter().copied())?;
        let scope = if is_global { Scope::QueueFamily } else { Scope::Workgroup };
        Ok(self.out.access(access, Location { pointer, options, scope }, &inputs))
    }
}
