//! Reading constants.

use super::{Builder, Kind, Module, Op, Type, Value};
use inkwell::llvm_sys::core::*;

/// A constant as it lies in memory.
#[derive(Default)]
pub struct Data {
    /// Where a pointer lies, these hold its offset from its target.
    pub bytes: Vec<u8>,
    /// The position of each pointer, and the global that it points into.
    pub pointers: Vec<(usize, Value)>,
}

impl Data {
    /// The little-endian integer of `size` bytes at `offset`.
    pub fn integer(&self, offset: usize, size: usize) -> Option<u64> {
        let bytes = self.bytes.get(offset..offset.checked_add(size)?)?;
        Some(bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }

    /// The target of the pointer at `offset`, and how far into it that points.
    pub fn pointer(&self, offset: usize) -> Option<(Value, usize)> {
        let &(_, target) = self.pointers.iter().find(|(position, _)| *position == offset)?;
        Some((target, self.integer(offset, 8)? as usize))
    }

    /// The string whose address and length lie at `offset`.
    pub fn text(&self, module: &Module, offset: usize) -> Option<String> {
        let length = self.integer(offset + 8, 8)? as usize;
        if length == 0 {
            return Some(String::new());
        }
        let (target, start) = self.pointer(offset)?;
        let bytes = module.contents(target)?.bytes;
        String::from_utf8(bytes.get(start..start.checked_add(length)?)?.into()).ok()
    }
}

impl Value {
    /// The value of an integer constant of at most 64 bits, zero-extended.
    pub fn as_integer(self) -> Option<u64> {
        let fits = !llvm!(LLVMIsAConstantInt(self.0)).is_null() && self.ty().bits() <= 64;
        fits.then(|| llvm!(LLVMConstIntGetZExtValue(self.0)))
    }

    pub fn as_float(self) -> Option<f64> {
        let (is_float, mut is_rounded) = (!llvm!(LLVMIsAConstantFP(self.0)).is_null(), 0);
        is_float.then(|| llvm!(LLVMConstRealGetDouble(self.0, &mut is_rounded)))
    }

    pub fn as_signed(self) -> Option<i64> {
        self.as_integer().map(|_| llvm!(LLVMConstIntGetSExtValue(self.0)))
    }

    pub fn is_zero(self) -> bool {
        llvm!(LLVMIsNull(self.0)) != 0
    }

    /// The bits of an integer or float constant, from the low end.
    pub fn words(self) -> Vec<u64> {
        let (builder, bits) = (Builder::detached(self.ty().context()), self.ty().bits());
        let whole = builder.reinterpret(self, builder.int(bits));
        let word = |index| builder.field(whole, index * 64, 64).as_integer().expect("a literal");
        (0..bits.div_ceil(64)).map(word).collect()
    }

    /// Whether it is a constant expression, or an aggregate whose operands are its members.
    pub fn is_compound_constant(self) -> bool {
        self.is_constant() && !self.is_global() && self.operand_count() > 0
    }

    /// A member of a composite constant.
    pub fn constant_member(self, index: u32) -> Value {
        Value(llvm!(LLVMGetAggregateElement(self.0, index)))
    }
}

impl Module<'_> {
    /// Splits a `getelementptr` into a constant offset, and indices with their strides.
    pub fn gep_terms(&self, gep: Value) -> (i64, Vec<(Value, u64)>) {
        let (mut constant, mut terms) = (0i64, Vec::new());
        let mut ty = gep.gep_source_type().array(0);
        for index in gep.operands().skip(1) {
            if ty.kind() == Kind::Struct {
                let member = index.as_integer().expect("a field is constant") as u32;
                constant = constant.wrapping_add(self.offset_of(ty, member) as i64);
                ty = ty.member(member);
                continue;
            }
            ty = ty.member(0);
            let stride = self.size_of(ty);
            match index.as_signed() {
                Some(index) => constant = constant.wrapping_add(index.wrapping_mul(stride as i64)),
                None => terms.push((index, stride)),
            }
        }
        (constant, terms)
    }

    /// Splits a constant address into the global that it lies in, if any, and an offset.
    pub fn constant_address(&self, value: Value) -> Option<(Option<Value>, u64)> {
        if value.is_global() {
            return Some((Some(value), 0));
        }
        if value.is_undefined() || value.is_constant() && value.is_zero() {
            return Some((None, 0));
        }
        if !value.is_constant_expression() {
            return Some((None, value.as_integer()?));
        }
        let (target, offset) = self.constant_address(value.operand(0))?;
        let step = match value.op()? {
            Op::Gep => self.gep_terms(value).0 as u64,
            Op::Add => value.operand(1).as_integer()?,
            Op::IntToPtr | Op::PtrToInt | Op::SpaceCast if value.ty().bits() == 64 => 0,
            _ => return None,
        };
        Some((target, offset.wrapping_add(step)))
    }

    /// What a global variable starts out as.
    pub fn contents(&self, variable: Value) -> Option<Data> {
        let value = variable.initializer()?;
        let mut data = Data { bytes: vec![0; self.size_of(value.ty()) as usize], pointers: vec![] };
        self.serialize(value, 0, &mut data)?;
        Some(data)
    }

    /// The bytes of a variable from `offset` on. An address in no variable has none.
    pub fn bytes_from(&self, variable: Option<Value>, offset: u64) -> Option<Vec<u8>> {
        let Some(variable) = variable else { return Some(Vec::new()) };
        let mut bytes = self.contents(variable)?.bytes;
        bytes.drain(..bytes.len().min(offset as usize));
        Some(bytes)
    }

    fn serialize(&self, value: Value, offset: usize, data: &mut Data) -> Option<()> {
        let ty: Type = value.ty();
        let mut write = |bytes: &[u8]| data.bytes[offset..][..bytes.len()].copy_from_slice(bytes);
        if value.is_undefined() || value.is_zero() {
        } else if !llvm!(LLVMIsAConstantDataSequential(value.0)).is_null()
            && ty.member(0).bits() == 8
        {
            let mut length = 0;
            let start = llvm!(LLVMGetAsString(value.0, &mut length));
            write(llvm!(std::slice::from_raw_parts(start.cast(), length)));
        } else if ty.is_composite() {
            for index in 0..ty.member_count() {
                let offset = offset + self.offset_of(ty, index) as usize;
                self.serialize(value.constant_member(index), offset, data)?;
            }
        } else if ty.is_pointer() || value.is_constant_expression() {
            let (target, addend) = self.constant_address(value)?;
            write(&addend.to_le_bytes());
            data.pointers.extend(target.map(|target| (offset, target)));
        } else {
            let bytes: Vec<_> = value.words().into_iter().flat_map(u64::to_le_bytes).collect();
            write(&bytes[..ty.bits().div_ceil(8) as usize]);
        }
        Some(())
    }
}
