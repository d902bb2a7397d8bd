//! What only a Vulkan module declares.

use crate::spirv::writer::{Dialect, Extended, Writer, ids};
use dcompute_manifest::Need;
use rspirv::spirv::*;

pub const DIALECT: Dialect = Dialect {
    capabilities: &[
        Capability::Shader,
        Capability::Int64,
        Capability::PhysicalStorageBufferAddresses,
        Capability::VulkanMemoryModel,
    ],
    extended_instructions: "GLSL.std.450",
    addressing: AddressingModel::PhysicalStorageBuffer64,
    memory: MemoryModel::Vulkan,
    execution: ExecutionModel::GLCompute,
};

impl Extended for GlslStd450Op {
    fn number(self) -> u32 {
        self as u32
    }
}

impl Writer {
    /// A block whose only member is `member`, which nothing writes.
    pub(super) fn read_only_block(&mut self, member: Word) -> Word {
        self.once(format!("block {member}"), |out| {
            let block = out.declare(Op::TypeStruct, None, ids(&[member]));
            out.decorate(block, Decoration::Block, None);
            out.decorate_first_member(block, vec![Decoration::Offset.into(), 0u32.into()]);
            out.decorate_first_member(block, vec![Decoration::NonWritable.into()]);
            block
        })
    }

    /// The specialisation constant `number`.
    pub(super) fn specialized(&mut self, number: u32, default: u32) -> Word {
        self.once(format!("specialized {number}"), |out| {
            let uint = out.uint(32);
            let id = out.declare(Op::SpecConstant, Some(uint), vec![default.into()]);
            out.decorate(id, Decoration::SpecId, Some(number.into()));
            id
        })
    }

    /// The bytes of a module of SPIR-V 1.`minor`.
    pub(super) fn finish(mut self, minor: u8, entry: &str, block: Option<[u32; 3]>) -> Vec<u8> {
        if block.is_none() {
            let (uint, axes) = (self.uint(32), [0, 1, 2].map(|axis| self.specialized(axis, 1)));
            let triple = self.vector(uint, 3);
            let size = self.declare(Op::SpecConstantComposite, Some(triple), ids(&axes));
            self.decorate(size, Decoration::BuiltIn, Some(BuiltIn::WorkgroupSize.into()));
        }
        let mut modes = vec![(ExecutionMode::LocalSize, block.unwrap_or([1; 3]).into())];
        let capabilities = &mut self.capabilities;
        for &need in &self.needs {
            let capability = match need {
                Need::Float64 => Capability::Float64,
                Need::Storage8 => Capability::StorageBuffer8BitAccess,
                Need::Storage16 => Capability::StorageBuffer16BitAccess,
                Need::Atomics64 | Need::SharedAtomics64 => Capability::Int64Atomics,
                Need::ByteSurfaces => Capability::StorageImageExtendedFormats,
                Need::DeviceFences => continue,
                Need::MatricesF16 => {
                    self.extensions.push("SPV_KHR_cooperative_matrix");
                    capabilities.push(Capability::Float16);
                    Capability::CooperativeMatrixKHR
                }
                Need::MatricesBf16 => {
                    self.extensions.push("SPV_KHR_bfloat16");
                    capabilities.push(Capability::BFloat16TypeKHR);
                    Capability::BFloat16CooperativeMatrixKHR
                }
                Need::MatricesI8 => Capability::Int8,
                Need::Subgroups => {
                    capabilities
                        .extend([Capability::GroupNonUniform, Capability::GroupNonUniformBallot]);
                    Capability::GroupNonUniformShuffle
                }
                Need::ExactFloat32 | Need::ExactFloat64 => {
                    let bits = if need == Need::ExactFloat32 { 32 } else { 64 };
                    let exact =
                        [ExecutionMode::SignedZeroInfNanPreserve, ExecutionMode::RoundingModeRTE];
                    modes.extend(exact.map(|each| (each, vec![bits])));
                    capabilities.push(Capability::RoundingModeRTE);
                    Capability::SignedZeroInfNanPreserve
                }
            };
            capabilities.push(capability);
        }
        self.assemble(minor, entry, modes)
    }
}
