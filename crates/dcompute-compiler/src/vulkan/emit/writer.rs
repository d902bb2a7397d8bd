//! A SPIR-V module with one function, under construction.

use crate::error::{Error, Result};
use crate::ir::{Kind, Type};
use dcompute_abi::manifest::Need;
use rspirv::binary::Assemble;
use rspirv::dr::{Block, Function, Instruction, Module, ModuleHeader, Operand};
use rspirv::spirv::*;
use std::collections::{BTreeSet, HashMap};

pub struct Writer {
    module: Module,
    last_id: Word,
    /// What [`Self::once`] has made.
    made: HashMap<String, Word>,
    interface: Vec<Word>,
    locals: Vec<Instruction>,
    blocks: Vec<Block>,
    /// The imported `GLSL.std.450`.
    glsl: Word,
    pub needs: BTreeSet<Need>,
    /// Those that every device has.
    pub capabilities: Vec<Capability>,
}

pub fn ids(words: &[Word]) -> Vec<Operand> {
    words.iter().copied().map(Operand::IdRef).collect()
}

impl Writer {
    pub fn new() -> Self {
        Self {
            module: Module::new(),
            last_id: 1,
            made: HashMap::new(),
            interface: Vec::new(),
            locals: Vec::new(),
            blocks: Vec::new(),
            glsl: 1,
            needs: BTreeSet::new(),
            capabilities: vec![
                Capability::Shader,
                Capability::Int64,
                Capability::PhysicalStorageBufferAddresses,
                Capability::VulkanMemoryModel,
            ],
        }
    }

    pub fn id(&mut self) -> Word {
        self.last_id += 1;
        self.last_id
    }

    /// Makes what `key` describes, unless it exists.
    pub fn once(&mut self, key: String, make: impl FnOnce(&mut Self) -> Word) -> Word {
        if let Some(&id) = self.made.get(&key) {
            return id;
        }
        let id = make(self);
        self.made.insert(key, id);
        id
    }

    /// Declares a type, a constant or a global variable.
    pub fn declare(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let id = self.id();
        self.module.types_global_values.push(Instruction::new(op, ty, Some(id), operands));
        id
    }

    pub fn intern(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        self.once(format!("{op:?} {ty:?} {operands:?}"), |out| out.declare(op, ty, operands))
    }

    pub fn decorate(&mut self, target: Word, decoration: Decoration, extra: Option<Operand>) {
        let operands = [Operand::IdRef(target), decoration.into()].into_iter().chain(extra);
        self.module.annotations.push(Instruction::new(
            Op::Decorate,
            None,
            None,
            operands.collect(),
        ));
    }

    /// A block whose only member is `member`, which nothing writes.
    pub fn read_only_block(&mut self, member: Word) -> Word {
        self.once(format!("block {member}"), |out| {
            let block = out.declare(Op::TypeStruct, None, ids(&[member]));
            out.decorate(block, Decoration::Block, None);
            for decoration in
                [vec![Decoration::Offset.into(), 0u32.into()], vec![Decoration::NonWritable.into()]]
            {
                let operands = [vec![Operand::IdRef(block), 0u32.into()], decoration].concat();
                out.module.annotations.push(Instruction::new(
                    Op::MemberDecorate,
                    None,
                    None,
                    operands,
                ));
            }
            block
        })
    }

    pub fn bool(&mut self) -> Word {
        self.intern(Op::TypeBool, None, vec![])
    }

    pub fn uint(&mut self, bits: u32) -> Word {
        self.intern(Op::TypeInt, None, vec![bits.into(), 0u32.into()])
    }

    pub fn scalar(&mut self, ty: Type) -> Result<Word> {
        Ok(match ty.kind() {
            Kind::Int(1) => self.bool(),
            Kind::Int(bits @ (32 | 64)) => self.uint(bits),
            Kind::Float(bits @ (32 | 64)) => {
                let needs = if bits == 32 {
                    &[Need::ExactFloat32][..]
                } else {
                    &[Need::Float64, Need::ExactFloat64]
                };
                self.needs.extend(needs);
                self.intern(Op::TypeFloat, None, vec![bits.into()])
            }
            _ => return Err(Error::Unsupported(format!("the type `{ty}`"))),
        })
    }

    pub fn f32(&mut self) -> Word {
        self.intern(Op::TypeFloat, None, vec![32u32.into()])
    }

    pub fn vector(&mut self, of: Word, count: u32) -> Word {
        self.intern(Op::TypeVector, None, vec![Operand::IdRef(of), count.into()])
    }

    /// The specialisation constant `number`.
    pub fn specialized(&mut self, number: u32, default: u32) -> Word {
        self.once(format!("specialized {number}"), |out| {
            let uint = out.uint(32);
            let id = out.declare(Op::SpecConstant, Some(uint), vec![default.into()]);
            out.decorate(id, Decoration::SpecId, Some(number.into()));
            id
        })
    }

    pub fn built_in(&mut self, which: BuiltIn, ty: Word) -> Word {
        let variable = self.once(format!("{which:?}"), |out| {
            let variable = out.variable(StorageClass::Input, ty);
            out.decorate(variable, Decoration::BuiltIn, Some(which.into()));
            variable
        });
        self.compute(Op::Load, ty, ids(&[variable]))
    }

    pub fn component(&mut self, ty: Word, vector: Word, index: u32) -> Word {
        self.compute(Op::CompositeExtract, ty, vec![Operand::IdRef(vector), index.into()])
    }

    pub fn pointer(&mut self, class: StorageClass, to: Word) -> Word {
        self.intern(Op::TypePointer, None, vec![class.into(), Operand::IdRef(to)])
    }

    pub fn u32(&mut self, value: u32) -> Word {
        let ty = self.uint(32);
        self.intern(Op::Constant, Some(ty), vec![value.into()])
    }

    pub fn variable(&mut self, class: StorageClass, holds: Word) -> Word {
        let ty = Some(self.pointer(class, holds));
        if class == StorageClass::Function {
            let id = self.id();
            self.locals.push(Instruction::new(Op::Variable, ty, Some(id), vec![class.into()]));
            return id;
        }
        let id = self.declare(Op::Variable, ty, vec![class.into()]);
        self.interface.push(id);
        id
    }

    pub fn begin_block(&mut self, label: Word) {
        let label = Some(Instruction::new(Op::Label, None, Some(label), vec![]));
        self.blocks.push(Block { label, instructions: Vec::new() });
    }

    fn push(&mut self, instruction: Instruction) {
        self.blocks.last_mut().expect("a block was begun").instructions.push(instruction);
    }

    /// Adds an instruction that has no result.
    pub fn perform(&mut self, op: Op, operands: Vec<Operand>) {
        self.push(Instruction::new(op, None, None, operands));
    }

    pub fn compute(&mut self, op: Op, ty: Word, operands: Vec<Operand>) -> Word {
        let id = self.id();
        self.push(Instruction::new(op, Some(ty), Some(id), operands));
        id
    }

    pub fn extended(&mut self, op: GlslStd450Op, ty: Word, inputs: &[Word]) -> Word {
        let which = vec![Operand::IdRef(self.glsl), Operand::LiteralExtInstInteger(op as u32)];
        self.compute(Op::ExtInst, ty, [which, ids(inputs)].concat())
    }

    /// The bytes of a module of SPIR-V 1.`minor`.
    pub fn finish(mut self, minor: u8, entry: &str, block: Option<[u32; 3]>) -> Vec<u8> {
        if block.is_none() {
            let (uint, axes) = (self.uint(32), [0, 1, 2].map(|axis| self.specialized(axis, 1)));
            let triple = self.vector(uint, 3);
            let size = self.declare(Op::SpecConstantComposite, Some(triple), ids(&axes));
            self.decorate(size, Decoration::BuiltIn, Some(BuiltIn::WorkgroupSize.into()));
        }
        let void = self.intern(Op::TypeVoid, None, vec![]);
        let (signature, main) = (self.intern(Op::TypeFunction, None, ids(&[void])), self.id());
        let plain = |op, operands| Instruction::new(op, None, None, operands);
        let mode = |mode: ExecutionMode, values: &[u32]| {
            let values = values.iter().map(|&value| value.into());
            plain(
                Op::ExecutionMode,
                [Operand::IdRef(main), mode.into()].into_iter().chain(values).collect(),
            )
        };
        let mut module = self.module;
        let mut capabilities = self.capabilities;
        module.execution_modes.push(mode(ExecutionMode::LocalSize, &block.unwrap_or([1; 3])));
        for need in self.needs {
            let capability = match need {
                Need::Float64 => Capability::Float64,
                Need::Storage8 => Capability::StorageBuffer8BitAccess,
                Need::Storage16 => Capability::StorageBuffer16BitAccess,
                Need::Atomics64 | Need::SharedAtomics64 => Capability::Int64Atomics,
                Need::ByteSurfaces => Capability::StorageImageExtendedFormats,
                Need::Subgroups => {
                    capabilities
                        .extend([Capability::GroupNonUniform, Capability::GroupNonUniformBallot]);
                    Capability::GroupNonUniformShuffle
                }
                Need::ExactFloat32 | Need::ExactFloat64 => {
                    let bits = if need == Need::ExactFloat32 { 32 } else { 64 };
                    let modes =
                        [ExecutionMode::SignedZeroInfNanPreserve, ExecutionMode::RoundingModeRTE];
                    module.execution_modes.extend(modes.map(|each| mode(each, &[bits])));
                    capabilities.push(Capability::RoundingModeRTE);
                    Capability::SignedZeroInfNanPreserve
                }
            };
            capabilities.push(capability);
        }
        capabilities.sort();
        capabilities.dedup();
        module.capabilities =
            capabilities.into_iter().map(|each| plain(Op::Capability, vec![each.into()])).collect();
        module.ext_inst_imports.push(Instruction::new(
            Op::ExtInstImport,
            None,
            Some(self.glsl),
            vec!["GLSL.std.450".into()],
        ));
        let model =
            vec![AddressingModel::PhysicalStorageBuffer64.into(), MemoryModel::Vulkan.into()];
        module.memory_model = Some(plain(Op::MemoryModel, model));
        let entry = vec![ExecutionModel::GLCompute.into(), Operand::IdRef(main), entry.into()];
        module.entry_points.push(plain(Op::EntryPoint, [entry, ids(&self.interface)].concat()));

        self.blocks[0].instructions.splice(..0, self.locals);
        let operands = vec![FunctionControl::NONE.into(), Operand::IdRef(signature)];
        module.functions.push(Function {
            def: Some(Instruction::new(Op::Function, Some(void), Some(main), operands)),
            end: Some(plain(Op::FunctionEnd, vec![])),
            parameters: Vec::new(),
            blocks: self.blocks,
        });
        module.header.insert(ModuleHeader::new(self.last_id + 1)).set_version(1, minor);
        module.assemble().into_iter().flat_map(u32::to_le_bytes).collect()
    }
}
