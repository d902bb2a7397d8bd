//! Making instructions. Operations on constants fold.

use super::{AtomicOp, Block, FloatTest, Kind, Op, Ordering, Test, Type, UNNAMED, Value};
use inkwell::llvm_sys::{core::*, debuginfo::LLVMInstructionGetDebugLoc, prelude::*};
use std::ffi::CString;

pub struct Builder {
    raw: LLVMBuilderRef,
    context: LLVMContextRef,
}

impl Drop for Builder {
    fn drop(&mut self) {
        llvm!(LLVMDisposeBuilder(self.raw));
    }
}

macro_rules! binary_operations {
    ($($name:ident = $op:ident,)*) => {$(
        pub fn $name(&self, left: Value, right: impl Operand) -> Value {
            self.binary(Op::$op, left, right)
        }
    )*};
}

/// A value, or a number that takes the type of the other operand.
pub trait Operand {
    fn like(self, other: Value) -> Value;
}

impl Operand for Value {
    fn like(self, _: Value) -> Value {
        self
    }
}

impl Operand for u64 {
    fn like(self, other: Value) -> Value {
        other.ty().constant(self)
    }
}

impl Builder {
    /// A builder with no position, for types and constants.
    pub(super) fn detached(context: LLVMContextRef) -> Self {
        Self { raw: llvm!(LLVMCreateBuilderInContext(context)), context }
    }

    pub fn at_end(block: Block) -> Self {
        let builder = Self::detached(block.function().ty().context());
        builder.move_to_end(block);
        builder
    }

    /// New instructions go before `instruction`, and share its source position.
    pub fn before(instruction: Value) -> Self {
        let builder = Self::detached(instruction.ty().context());
        builder.move_before(instruction);
        builder
    }

    /// New instructions go at the first place where `value` is available.
    pub fn after(value: Value) -> Self {
        if value.is_argument() {
            Self::at_start(Value(llvm!(LLVMGetParamParent(value.0))))
        } else if value.is(Op::Phi) {
            Self::before(value.block().body_start())
        } else {
            Self::before(value.next_instruction())
        }
    }

    pub fn at_start(function: Value) -> Self {
        Self::before(function.entry_block().first_instruction())
    }

    pub fn move_to_end(&self, block: Block) {
        llvm!(LLVMPositionBuilderAtEnd(self.raw, block.0));
    }

    pub fn move_before(&self, instruction: Value) {
        llvm!(LLVMPositionBuilderBefore(self.raw, instruction.0));
        llvm!(LLVMSetCurrentDebugLocation2(self.raw, LLVMInstructionGetDebugLoc(instruction.0)));
    }

    pub fn block(&self) -> Block {
        Block(llvm!(LLVMGetInsertBlock(self.raw)))
    }

    /// Moves an existing instruction here.
    pub fn adopt(&self, instruction: Value) {
        llvm!(LLVMInstructionRemoveFromParent(instruction.0));
        self.insert(instruction);
    }

    pub fn copy(&self, instruction: Value) -> Value {
        let copy = Value(llvm!(LLVMInstructionClone(instruction.0)));
        self.insert(copy);
        copy
    }

    pub(super) fn insert(&self, instruction: Value) {
        llvm!(LLVMInsertIntoBuilder(self.raw, instruction.0));
    }

    pub fn void(&self) -> Type {
        Type(llvm!(LLVMVoidTypeInContext(self.context)))
    }

    pub fn int(&self, bits: u32) -> Type {
        Type(llvm!(LLVMIntTypeInContext(self.context, bits)))
    }

    pub fn f32_type(&self) -> Type {
        Type(llvm!(LLVMFloatTypeInContext(self.context)))
    }

    pub fn f16_type(&self) -> Type {
        Type(llvm!(LLVMHalfTypeInContext(self.context)))
    }

    pub fn bf16_type(&self) -> Type {
        Type(llvm!(LLVMBFloatTypeInContext(self.context)))
    }

    /// What inline assembly with these results returns.
    pub fn results(&self, types: &[Type]) -> Type {
        let (start, count) = (types.as_ptr().cast_mut().cast(), types.len() as u32);
        match types {
            [] => self.void(),
            [only] => *only,
            _ => Type(llvm!(LLVMStructTypeInContext(self.context, start, count, 0))),
        }
    }

    pub fn pointer(&self, space: u32) -> Type {
        Type(llvm!(LLVMPointerTypeInContext(self.context, space)))
    }

    pub fn i32(&self, value: u64) -> Value {
        self.int(32).constant(value)
    }

    pub fn i64(&self, value: u64) -> Value {
        self.int(64).constant(value)
    }

    binary_operations! {
        add = Add, sub = Sub, mul = Mul, and = And, or = Or, xor = Xor,
        shl = Shl, lshr = LShr, ashr = AShr,
    }

    pub fn binary(&self, op: Op, left: Value, right: impl Operand) -> Value {
        let right = right.like(left);
        match (op, left.as_integer(), right.as_integer()) {
            (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::LShr | Op::AShr, _, Some(0))
            | (Op::And | Op::Mul | Op::Shl | Op::LShr, Some(0), _)
            | (Op::Mul, _, Some(1)) => left,
            (Op::Add | Op::Or | Op::Xor, Some(0), _) | (Op::And | Op::Mul, _, Some(0)) => right,
            _ => Value(llvm!(LLVMBuildBinOp(self.raw, op.raw(), left.0, right.0, UNNAMED))),
        }
    }

    pub fn not(&self, value: Value) -> Value {
        self.xor(value, value.ty().all_ones())
    }

    pub fn negate_float(&self, value: Value) -> Value {
        Value(llvm!(LLVMBuildFNeg(self.raw, value.0, UNNAMED)))
    }

    pub fn compare(&self, test: Test, left: Value, right: impl Operand) -> Value {
        Value(llvm!(LLVMBuildICmp(self.raw, test.raw(), left.0, right.like(left).0, UNNAMED)))
    }

    pub fn compare_floats(&self, test: FloatTest, left: Value, right: Value) -> Value {
        Value(llvm!(LLVMBuildFCmp(self.raw, test.raw(), left.0, right.0, UNNAMED)))
    }

    pub fn select(&self, condition: Value, then: Value, otherwise: Value) -> Value {
        match condition.as_integer() {
            Some(0) => otherwise,
            Some(_) => then,
            None => {
                Value(llvm!(LLVMBuildSelect(self.raw, condition.0, then.0, otherwise.0, UNNAMED)))
            }
        }
    }

    /// `llvm.<name>` on two integers, such as `smin`.
    pub fn llvm_intrinsic(&self, name: &str, left: Value, right: impl Operand) -> Value {
        let name = format!("llvm.{name}.{}", left.ty());
        self.call_named(&name, left.ty(), &[left, right.like(left)])
    }

    /// Whether all of `conditions` hold. One may be poison if an earlier one does not hold.
    pub fn all(&self, conditions: impl IntoIterator<Item = Value>) -> Value {
        let both = |earlier, later| self.select(earlier, later, self.int(1).zero());
        conditions.into_iter().fold(self.int(1).all_ones(), both)
    }

    pub fn freeze(&self, value: Value) -> Value {
        Value(llvm!(LLVMBuildFreeze(self.raw, value.0, UNNAMED)))
    }

    pub fn cast(&self, op: Op, value: Value, to: Type) -> Value {
        Value(llvm!(LLVMBuildCast(self.raw, op.raw(), value.0, to.0, UNNAMED)))
    }

    /// Truncates or zero-extends.
    pub fn resize(&self, value: Value, bits: u32) -> Value {
        Value(llvm!(LLVMBuildIntCast2(self.raw, value.0, self.int(bits).0, 0, UNNAMED)))
    }

    /// Truncates or sign-extends.
    pub fn resize_signed(&self, value: Value, bits: u32) -> Value {
        Value(llvm!(LLVMBuildIntCast2(self.raw, value.0, self.int(bits).0, 1, UNNAMED)))
    }

    /// The `bits` bits of an integer that begin at bit `start`.
    pub fn field(&self, value: Value, start: u32, bits: u32) -> Value {
        self.resize(self.lshr(value, u64::from(start)), bits)
    }

    /// The integer of `bits` bits that has `words` from the low end, and then zeros.
    pub fn join_words(&self, words: impl IntoIterator<Item = Value>, bits: u32) -> Value {
        (0u64..).zip(words).fold(self.int(bits).zero(), |low, (index, word)| {
            self.or(low, self.shl(self.resize(word, bits), 32 * index))
        })
    }

    /// The same bits as another scalar type of the same width.
    pub fn reinterpret(&self, value: Value, to: Type) -> Value {
        match (value.ty().kind(), to.kind()) {
            (Kind::Pointer, Kind::Pointer) => self.cast(Op::SpaceCast, value, to),
            (Kind::Pointer, _) => {
                self.reinterpret(self.cast(Op::PtrToInt, value, self.int(64)), to)
            }
            (_, Kind::Pointer) => {
                self.cast(Op::IntToPtr, self.reinterpret(value, self.int(64)), to)
            }
            _ => self.cast(Op::BitCast, value, to),
        }
    }

    /// The bits of a scalar, as an integer.
    pub fn bits_of(&self, value: Value) -> Value {
        self.reinterpret(value, self.int(value.ty().bits()))
    }

    /// A structure, array or vector of `members`.
    pub fn aggregate(&self, ty: Type, members: &[Value]) -> Value {
        (0..).zip(members).fold(ty.undef(), |whole, (index, member)| {
            let lane = self.i32(index.into()).0;
            Value(llvm!(match ty.kind() {
                Kind::Vector => LLVMBuildInsertElement(self.raw, whole.0, member.0, lane, UNNAMED),
                _ => LLVMBuildInsertValue(self.raw, whole.0, member.0, index, UNNAMED),
            }))
        })
    }

    pub fn member(&self, whole: Value, index: u32) -> Value {
        Value(llvm!(LLVMBuildExtractValue(self.raw, whole.0, index, UNNAMED)))
    }

    pub fn lane(&self, vector: Value, index: u64) -> Value {
        Value(llvm!(LLVMBuildExtractElement(self.raw, vector.0, self.i32(index).0, UNNAMED)))
    }

    pub fn alloca(&self, ty: Type) -> Value {
        Value(llvm!(LLVMBuildAlloca(self.raw, ty.0, UNNAMED)))
    }

    /// `pointer` moved on by `bytes`, within its allocation.
    pub fn offset(&self, pointer: Value, bytes: impl Operand) -> Value {
        let mut bytes = bytes.like(self.i64(0));
        if bytes.as_integer() == Some(0) {
            return pointer;
        }
        let byte = self.int(8).0;
        Value(llvm!(LLVMBuildInBoundsGEP2(self.raw, byte, pointer.0, &mut bytes.0, 1, UNNAMED)))
    }

    pub fn load(&self, ty: Type, pointer: Value) -> Value {
        Value(llvm!(LLVMBuildLoad2(self.raw, ty.0, pointer.0, UNNAMED)))
    }

    pub fn store(&self, value: Value, pointer: Value) -> Value {
        Value(llvm!(LLVMBuildStore(self.raw, value.0, pointer.0)))
    }

    /// A relaxed read-modify-write.
    pub fn atomic(&self, op: AtomicOp, pointer: Value, value: Value) -> Value {
        let relaxed = Ordering::LLVMAtomicOrderingMonotonic;
        Value(llvm!(LLVMBuildAtomicRMW(self.raw, op, pointer.0, value.0, relaxed, 0)))
    }

    /// A relaxed compare-and-swap. Gives the old value.
    pub fn compare_exchange(&self, pointer: Value, expected: Value, new: Value) -> Value {
        let relaxed = Ordering::LLVMAtomicOrderingMonotonic;
        let pair = llvm!(LLVMBuildAtomicCmpXchg(
            self.raw, pointer.0, expected.0, new.0, relaxed, relaxed, 0
        ));
        self.member(Value(pair), 0)
    }

    pub fn fence(&self, ordering: Ordering) {
        llvm!(LLVMBuildFence(self.raw, ordering, 0, UNNAMED));
    }

    pub fn call(&self, function: Value, arguments: &[Value]) -> Value {
        let (start, count) = (arguments.as_ptr().cast_mut().cast(), arguments.len() as u32);
        let signature = function.value_type().0;
        Value(llvm!(LLVMBuildCall2(self.raw, signature, function.0, start, count, UNNAMED)))
    }

    /// Calls the function `name`, and declares it first if the module lacks it.
    pub fn call_named(&self, name: &str, result: Type, arguments: &[Value]) -> Value {
        let module = llvm!(LLVMGetGlobalParent(self.block().function().0));
        let name = CString::new(name).expect("names have no NUL");
        let function = Value::optional(llvm!(LLVMGetNamedFunction(module, name.as_ptr())));
        let function = function.unwrap_or_else(|| {
            let parameters: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
            Value(llvm!(LLVMAddFunction(module, name.as_ptr(), result.function(&parameters).0)))
        });
        self.call(function, arguments)
    }

    /// As [`Self::call_named`], for a function that computes its result from its arguments alone.
    pub fn call_pure(&self, name: &str, result: Type, arguments: &[Value]) -> Value {
        let call = self.call_named(name, result, arguments);
        call.callee().mark_pure();
        call
    }

    /// Runs inline assembly that has no effect but its result.
    pub fn assembly(&self, text: &str, constraints: &str, result: Type, inputs: &[Value]) -> Value {
        self.call_assembly(text, constraints, result, inputs, false)
    }

    /// Runs inline assembly that may access any memory, or wait for other threads.
    pub fn volatile_assembly(
        &self,
        text: &str,
        constraints: &str,
        result: Type,
        inputs: &[Value],
    ) -> Value {
        let constraints = format!("{constraints},~{{memory}}");
        let call =
            self.call_assembly(text, constraints.trim_start_matches(','), result, inputs, true);
        call.add_attributes(super::Slot::Function, &["convergent", "nounwind", "nomerge"]);
        call
    }

    fn call_assembly(
        &self,
        text: &str,
        constraints: &str,
        result: Type,
        inputs: &[Value],
        has_effects: bool,
    ) -> Value {
        let signature = result.function(&Vec::from_iter(inputs.iter().map(|input| input.ty()))).0;
        let dialect = inkwell::llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT;
        let [text, constraints] =
            [text, constraints].map(|each| (each.as_ptr().cast(), each.len()));
        let code = llvm!(LLVMGetInlineAsm(
            signature,
            text.0,
            text.1,
            constraints.0,
            constraints.1,
            has_effects.into(),
            0,
            dialect,
            0
        ));
        let (start, count) = (inputs.as_ptr().cast_mut().cast(), inputs.len() as u32);
        Value(llvm!(LLVMBuildCall2(self.raw, signature, code, start, count, UNNAMED)))
    }

    pub fn phi(&self, ty: Type, incoming: &[(Value, Block)]) -> Value {
        let phi = Value(llvm!(LLVMBuildPhi(self.raw, ty.0, UNNAMED)));
        incoming.iter().for_each(|&(value, from)| phi.add_incoming(value, from));
        phi
    }

    pub fn jump(&self, target: Block) {
        llvm!(LLVMBuildBr(self.raw, target.0));
    }

    pub fn branch(&self, condition: Value, then: Block, otherwise: Block) {
        llvm!(LLVMBuildCondBr(self.raw, condition.0, then.0, otherwise.0));
    }

    pub fn switch(&self, value: Value, default: Block) -> Value {
        Value(llvm!(LLVMBuildSwitch(self.raw, value.0, default.0, 0)))
    }

    /// Returns `value`, which may be the result of a call of a void function.
    pub fn ret(&self, value: Option<Value>) {
        match value.filter(|value| value.ty().kind() != Kind::Void) {
            Some(value) => llvm!(LLVMBuildRet(self.raw, value.0)),
            None => llvm!(LLVMBuildRetVoid(self.raw)),
        };
    }

    pub fn unreachable(&self) {
        llvm!(LLVMBuildUnreachable(self.raw));
    }
}
