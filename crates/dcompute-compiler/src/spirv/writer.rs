//! A SPIR-V module with one function, under construction.

use crate::error::{Error, Result};
use crate::ir::{Kind, Type, Value};
use dcompute_manifest::Need;
use rspirv::binary::Assemble;
use rspirv::dr::{Block, Function, Instruction, Module, ModuleHeader, Operand};
use rspirv::spirv::*;
use std::collections::{BTreeSet, HashMap};

pub struct Writer {
    dialect: &'static Dialect,
    module: Module,
    last_id: Word,
    /// What [`Self::once`] has made.
    made: HashMap<String, Word>,
    interface: Vec<Word>,
    parameters: Vec<Instruction>,
    locals: Vec<Instruction>,
    blocks: Vec<Block>,
    /// The imported set of extended instructions.
    imported: Word,
    pub needs: BTreeSet<Need>,
    pub capabilities: Vec<Capability>,
    pub extensions: Vec<&'static str>,
}

/// What sets the modules of one API apart.
pub struct Dialect {
    /// Those of every module.
    pub capabilities: &'static [Capability],
    pub extended_instructions: &'static str,
    pub addressing: AddressingModel,
    pub memory: MemoryModel,
    pub execution: ExecutionModel,
}

/// An opcode of a set of extended instructions.
pub trait Extended {
    fn number(self) -> u32;
}

pub fn ids(words: &[Word]) -> Vec<Operand> {
    words.iter().copied().map(Operand::IdRef).collect()
}

impl Writer {
    pub fn new(dialect: &'static Dialect) -> Self {
        Self {
            dialect,
            module: Module::new(),
            last_id: 1,
            made: HashMap::new(),
            interface: Vec::new(),
            parameters: Vec::new(),
            locals: Vec::new(),
            blocks: Vec::new(),
            imported: 1,
            needs: BTreeSet::new(),
            capabilities: dialect.capabilities.into(),
            extensions: Vec::new(),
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

    pub fn decorate_first_member(&mut self, target: Word, decoration: Vec<Operand>) {
        let operands = [vec![Operand::IdRef(target), 0u32.into()], decoration].concat();
        self.module.annotations.push(Instruction::new(Op::MemberDecorate, None, None, operands));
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

    pub fn constant(&mut self, value: Value) -> Result<Word> {
        let ty = self.scalar(value.ty())?;
        if !value.is_constant() || value.is_constant_expression() {
            return Err(Error::Unsupported(format!("the operand `{value}`")));
        }
        let bits = if value.is_undefined() { 0 } else { value.words()[0] };
        Ok(match value.ty().bits() {
            1 => self.intern(
                if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue },
                Some(ty),
                vec![],
            ),
            32 => self.intern(Op::Constant, Some(ty), vec![(bits as u32).into()]),
            _ => self.intern(Op::Constant, Some(ty), vec![bits.into()]),
        })
    }

    /// Adds a parameter to the function.
    pub fn parameter(&mut self, ty: Word) -> Word {
        let id = self.id();
        self.parameters.push(Instruction::new(Op::FunctionParameter, Some(ty), Some(id), vec![]));
        id
    }

    /// A variable of the function.
    pub fn local(&mut self, holds: Word, initial: Option<Word>) -> Word {
        let (ty, id) = (self.pointer(StorageClass::Function, holds), self.id());
        let operands = [vec![StorageClass::Function.into()], ids(initial.as_slice())].concat();
        self.locals.push(Instruction::new(Op::Variable, Some(ty), Some(id), operands));
        id
    }

    pub fn variable(&mut self, class: StorageClass, holds: Word) -> Word {
        if class == StorageClass::Function {
            return self.local(holds, None);
        }
        let ty = Some(self.pointer(class, holds));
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

    /// Defines `id` at the start of the block that was begun as number `block`.
    pub fn add_phi(&mut self, block: usize, ty: Word, id: Word, values_and_labels: &[Word]) {
        let phi = Instruction::new(Op::Phi, Some(ty), Some(id), ids(values_and_labels));
        self.blocks[block].instructions.insert(0, phi);
    }

    /// Adds an instruction that has no result.
    pub fn perform(&mut self, op: Op, operands: Vec<Operand>) {
        self.push(Instruction::new(op, None, None, operands));
    }

    /// Adds a barrier or a fence, all of whose operands are constants. It has no result.
    pub fn order(&mut self, op: Op, operands: &[u32]) -> Result<Option<Word>> {
        let operands = Vec::from_iter(operands.iter().map(|&number| self.u32(number)));
        self.perform(op, ids(&operands));
        Ok(None)
    }

    pub fn compute(&mut self, op: Op, ty: Word, operands: Vec<Operand>) -> Word {
        let id = self.id();
        self.push(Instruction::new(op, Some(ty), Some(id), operands));
        id
    }

    /// An instruction of the dialect's extended set.
    pub fn extended(&mut self, op: impl Extended, ty: Word, inputs: &[Word]) -> Word {
        let which =
            vec![Operand::IdRef(self.imported), Operand::LiteralExtInstInteger(op.number())];
        self.compute(Op::ExtInst, ty, [which, ids(inputs)].concat())
    }

    /// The bytes of a module of SPIR-V 1.`minor`.
    pub fn assemble(
        mut self,
        minor: u8,
        entry: &str,
        modes: Vec<(ExecutionMode, Vec<u32>)>,
    ) -> Vec<u8> {
        let void = self.intern(Op::TypeVoid, None, vec![]);
        let inputs = self.parameters.iter().filter_map(|parameter| parameter.result_type);
        let types = Vec::from_iter([void].into_iter().chain(inputs));
        let (signature, main) = (self.intern(Op::TypeFunction, None, ids(&types)), self.id());
        let plain = |op, operands| Instruction::new(op, None, None, operands);
        let (dialect, mut module, mut capabilities) =
            (self.dialect, self.module, self.capabilities);
        for (mode, values) in modes {
            let operands = [Operand::IdRef(main), mode.into()].into_iter();
            let operands = operands.chain(values.into_iter().map(Operand::from));
            module.execution_modes.push(plain(Op::ExecutionMode, operands.collect()));
        }
        capabilities.sort();
        capabilities.dedup();
        module.capabilities =
            capabilities.into_iter().map(|each| plain(Op::Capability, vec![each.into()])).collect();
        module.extensions = self
            .extensions
            .into_iter()
            .map(|name| plain(Op::Extension, vec![name.into()]))
            .collect();
        module.ext_inst_imports.push(Instruction::new(
            Op::ExtInstImport,
            None,
            Some(self.imported),
            vec![dialect.extended_instructions.into()],
        ));
        let model = vec![dialect.addressing.into(), dialect.memory.into()];
        module.memory_model = Some(plain(Op::MemoryModel, model));
        let entry = vec![dialect.execution.into(), Operand::IdRef(main), entry.into()];
        module.entry_points.push(plain(Op::EntryPoint, [entry, ids(&self.interface)].concat()));

        self.blocks[0].instructions.splice(..0, self.locals);
        let operands = vec![FunctionControl::NONE.into(), Operand::IdRef(signature)];
        module.functions.push(Function {
            def: Some(Instruction::new(Op::Function, Some(void), Some(main), operands)),
            end: Some(plain(Op::FunctionEnd, vec![])),
            parameters: self.parameters,
            blocks: self.blocks,
        });
        module.header.insert(ModuleHeader::new(self.last_id + 1)).set_version(1, minor);
        module.assemble().into_iter().flat_map(u32::to_le_bytes).collect()
    }
}
