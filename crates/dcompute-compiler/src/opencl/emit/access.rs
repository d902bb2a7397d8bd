//! Memory accesses, fences and barriers, under OpenCL's memory model.

use super::Emitter;
use crate::error::Result;
use crate::intrinsic::Native;
use crate::ir::{self, Module, Ordering, PRIVATE, SHARED, Value};
use crate::spirv::access::Location;
use crate::spirv::calls::{Access, Action, OPEN_ARRAY, Place, WRITE_TEXEL};
use crate::spirv::opcodes::unsupported;
use crate::spirv::writer::ids;
use dcompute_manifest::{Need, opencl::Argument};
use rspirv::spirv::{
    Capability, MemoryAccess, MemorySemantics as Semantics, Op, Scope, StorageClass, Word,
};
use rustc_hash::FxHashMap;

/// Gives the offset of each shared array, and their end. The one that the launch extends is last.
pub fn lay_out_shared(module: &Module) -> (FxHashMap<Value, u64>, u64) {
    let (mut arrays, mut end) = (module.variables(), 0u64);
    arrays.retain(|array| array.ty().address_space() == SHARED);
    arrays.sort_by_key(|array| array.name() == OPEN_ARRAY);
    let place = |array| {
        let (size, align) = module.extent_of(array);
        end = end.next_multiple_of(align) + size;
        (array, end - size)
    };
    (arrays.into_iter().map(place).collect(), end)
}

/// A thread's arrays, and the values that it keeps over a barrier, which a driver may store twice.
pub fn private_bytes(module: &Module) -> u64 {
    let arrays = module.variables().into_iter().filter(|it| it.ty().address_space() == PRIVATE);
    let kept = module.calls_to(Native::Barrier).into_iter().flat_map(|call| call.block().phis());
    let sizes = arrays.map(|array| module.extent_of(array).0);
    sizes.chain(kept.map(|value| 2 * module.size_of(value.ty()))).sum()
}

pub fn on_all_memory(order: Semantics) -> u32 {
    (order | Semantics::CROSS_WORKGROUP_MEMORY | Semantics::WORKGROUP_MEMORY).bits()
}

impl Emitter<'_> {
    /// An integer type that may need a capability.
    pub(super) fn narrow_uint(&mut self, bits: u32) -> Word {
        match bits {
            8 => self.out.capabilities.push(Capability::Int8),
            16 => self.out.capabilities.push(Capability::Int16),
            _ => {}
        }
        self.out.uint(bits)
    }

    /// An instruction that has no result.
    pub(super) fn effect(&mut self, instruction: Value) -> Result<()> {
        if let Some(access) = Access::of(instruction) {
            self.access(&access).map(drop)
        } else if let Some(intrinsic) = instruction.intrinsic() {
            self.intrinsic(intrinsic, instruction).map(drop)
        } else if instruction.is(ir::Op::Fence) {
            let order = match instruction.orderings()[0] {
                Ordering::LLVMAtomicOrderingAcquire => Semantics::ACQUIRE,
                Ordering::LLVMAtomicOrderingRelease => Semantics::RELEASE,
                Ordering::LLVMAtomicOrderingAcquireRelease => Semantics::ACQUIRE_RELEASE,
                _ => Semantics::SEQUENTIALLY_CONSISTENT,
            };
            self.out.needs.insert(Need::DeviceFences);
            self.out
                .order(Op::MemoryBarrier, &[Scope::Device as u32, on_all_memory(order)])
                .map(drop)
        } else if instruction.called_name().is_some_and(|name| name == WRITE_TEXEL) {
            let inputs = self.values(instruction.arguments())?;
            self.write_texel(instruction, &inputs);
            Ok(())
        } else {
            Err(unsupported(instruction))
        }
    }

    /// A pointer to the scalar of `bits` bits at `place`.
    fn locate(&mut self, place: Place, bits: u32) -> Result<Word> {
        let scalar = self.narrow_uint(bits);
        Ok(match place {
            Place::Global { address, .. } => {
                let ty = self.out.pointer(StorageClass::CrossWorkgroup, scalar);
                let address = self.value(address)?;
                self.out.compute(Op::ConvertUToPtr, ty, ids(&[address]))
            }
            Place::Element { array, index } if array.ty().address_space() == SHARED => {
                let ty = self.out.pointer(StorageClass::Workgroup, scalar);
                let mut pointer = self.argument(Argument::Shared);
                if bits != 64 {
                    pointer = self.out.compute(Op::Bitcast, ty, ids(&[pointer]));
                }
                let first = self.out.u32(self.shared_offsets[&array] as u32 / (bits / 8));
                [first, self.value(index)?].into_iter().fold(pointer, |pointer, step| {
                    self.out.compute(Op::InBoundsPtrAccessChain, ty, ids(&[pointer, step]))
                })
            }
            Place::Element { array, index } => {
                let variable = *self.ids.entry(array).or_insert_with(|| {
                    let length = self.out.u32(array.value_type().member_count());
                    let ty = self.out.intern(Op::TypeArray, None, ids(&[scalar, length]));
                    self.out.variable(StorageClass::Function, ty)
                });
                let ty = self.out.pointer(StorageClass::Function, scalar);
                let path = [variable, self.out.u32(0), self.value(index)?];
                self.out.compute(Op::InBoundsPtrAccessChain, ty, ids(&path))
            }
        })
    }

    pub(super) fn access(&mut self, access: &Access) -> Result<Option<Word>> {
        let pointer = self.locate(access.place, access.bits)?;
        let (scope, align, need) = match access.place {
            Place::Global { align, .. } => (Scope::Device, align as u32, Need::Atomics64),
            Place::Element { .. } => (Scope::Workgroup, access.bits / 8, Need::SharedAtomics64),
        };
        if access.bits == 64 && !matches!(access.action, Action::Load | Action::Store) {
            self.out.needs.insert(need);
        }
        let inputs = self.values(access.inputs.iter().copied())?;
        let options = vec![MemoryAccess::ALIGNED.into(), align.into()];
        Ok(self.out.access(access, Location { pointer, options, scope }, &inputs))
    }
}
