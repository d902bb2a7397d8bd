//! Reading and changing instructions.

use super::{AtomicOp, Block, Ordering, Slot, Type, Value, text, versions};
use inkwell::llvm_sys::{LLVMIntPredicate, LLVMOpcode, LLVMRealPredicate, core::*};

/// Declares an enum with short names for some variants of one of LLVM's.
macro_rules! mirror {
    ($(#[$docs:meta])* $name:ident: $raw:ident { $($variant:ident = $original:ident,)* }) => {
        $(#[$docs])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant,)* }

        impl $name {
            fn from_raw(number: u32) -> Option<Self> {
                #![expect(non_upper_case_globals, reason = "they are LLVM's names")]
                $(const $original: u32 = $raw::$original as u32;)*
                match number { $($original => Some(Self::$variant),)* _ => None }
            }

            pub(super) fn raw(self) -> $raw {
                match self { $(Self::$variant => $raw::$original,)* }
            }
        }
    };
}

mirror! {
    /// The opcodes that Rust without unwinding leads to.
    Op: LLVMOpcode {
        Return = LLVMRet, Branch = LLVMBr, Switch = LLVMSwitch, Unreachable = LLVMUnreachable,
        Add = LLVMAdd, Sub = LLVMSub, Mul = LLVMMul, UDiv = LLVMUDiv, SDiv = LLVMSDiv,
        URem = LLVMURem, SRem = LLVMSRem, Shl = LLVMShl, LShr = LLVMLShr, AShr = LLVMAShr,
        And = LLVMAnd, Or = LLVMOr, Xor = LLVMXor, FNeg = LLVMFNeg, FAdd = LLVMFAdd,
        FSub = LLVMFSub, FMul = LLVMFMul, FDiv = LLVMFDiv, FRem = LLVMFRem, Alloca = LLVMAlloca,
        Load = LLVMLoad, Store = LLVMStore, Gep = LLVMGetElementPtr, Trunc = LLVMTrunc,
        ZExt = LLVMZExt, SExt = LLVMSExt, FpToUi = LLVMFPToUI, FpToSi = LLVMFPToSI,
        UiToFp = LLVMUIToFP, SiToFp = LLVMSIToFP, FpTrunc = LLVMFPTrunc, FpExt = LLVMFPExt,
        PtrToInt = LLVMPtrToInt, PtrToAddr = LLVMPtrToAddr, IntToPtr = LLVMIntToPtr,
        BitCast = LLVMBitCast, SpaceCast = LLVMAddrSpaceCast, ICmp = LLVMICmp, FCmp = LLVMFCmp,
        Phi = LLVMPHI, Call = LLVMCall, Select = LLVMSelect, ExtractElement = LLVMExtractElement,
        InsertElement = LLVMInsertElement, ExtractValue = LLVMExtractValue,
        InsertValue = LLVMInsertValue, Freeze = LLVMFreeze, Fence = LLVMFence,
        CmpXchg = LLVMAtomicCmpXchg, AtomicRmw = LLVMAtomicRMW, Shuffle = LLVMShuffleVector,
    }
}

mirror! {
    /// A comparison of integers or pointers.
    Test: LLVMIntPredicate {
        Eq = LLVMIntEQ, Ne = LLVMIntNE, Ugt = LLVMIntUGT, Uge = LLVMIntUGE, Ult = LLVMIntULT,
        Ule = LLVMIntULE, Sgt = LLVMIntSGT, Sge = LLVMIntSGE, Slt = LLVMIntSLT, Sle = LLVMIntSLE,
    }
}

mirror! {
    /// A comparison of floats. Those in `O` are false for a NaN, and those in `U` true.
    FloatTest: LLVMRealPredicate {
        False = LLVMRealPredicateFalse, Oeq = LLVMRealOEQ, Ogt = LLVMRealOGT, Oge = LLVMRealOGE,
        Olt = LLVMRealOLT, Ole = LLVMRealOLE, One = LLVMRealONE, Ord = LLVMRealORD,
        Uno = LLVMRealUNO, Ueq = LLVMRealUEQ, Ugt = LLVMRealUGT, Uge = LLVMRealUGE,
        Ult = LLVMRealULT, Ule = LLVMRealULE, Une = LLVMRealUNE, True = LLVMRealPredicateTrue,
    }
}

impl Test {
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Sgt | Self::Sge | Self::Slt | Self::Sle)
    }

    pub fn unsigned(self) -> Self {
        match self {
            Self::Sgt => Self::Ugt,
            Self::Sge => Self::Uge,
            Self::Slt => Self::Ult,
            Self::Sle => Self::Ule,
            other => other,
        }
    }
}

impl Value {
    /// The opcode of an instruction or a constant expression.
    pub fn op(self) -> Option<Op> {
        if self.is_instruction() {
            Op::from_raw(versions::instruction_opcode(self.0))
        } else if self.is_constant_expression() {
            Op::from_raw(versions::expression_opcode(self.0))
        } else {
            None
        }
    }

    pub fn is(self, op: Op) -> bool {
        self.op() == Some(op)
    }

    /// Whether it is an `add`, or an `or` of values that have no bit in common.
    pub fn is_sum(self) -> bool {
        self.is(Op::Add) || self.is(Op::Or) && llvm!(LLVMGetIsDisjoint(self.0)) != 0
    }

    /// Of an `add`, `sub`, `mul` or `shl`.
    pub fn has_no_unsigned_wrap(self) -> bool {
        self.is_instruction() && llvm!(LLVMGetNUW(self.0)) != 0
    }

    /// Of an `add`, `sub`, `mul` or `shl` instruction.
    pub fn promise_no_signed_wrap(self) {
        llvm!(LLVMSetNSW(self.0, 1));
    }

    /// Of the same instructions.
    pub fn has_no_signed_wrap(self) -> bool {
        llvm!(LLVMGetNSW(self.0)) != 0
    }

    /// Whether it calls something that other threads must call too, so that a copy would differ.
    pub fn is_convergent(self) -> bool {
        let callee = self.called_function();
        self.runs_assembly()
            || callee.is_some_and(|callee| callee.has_attribute(Slot::Function, "convergent"))
    }

    /// Whether it computes a value from its operands alone, and any operands do no harm.
    pub fn is_speculatable(self) -> bool {
        use Op::*;
        match self.op() {
            Some(Add | Sub | Mul | Shl | LShr | AShr | And | Or | Xor) => true,
            Some(Trunc | ZExt | SExt | Gep | SpaceCast | ICmp | Select | Freeze) => true,
            Some(UDiv | URem) => self.operand(1).as_integer().is_some_and(|divisor| divisor != 0),
            Some(Call) => (self.called_function())
                .is_some_and(|callee| callee.has_attribute(Slot::Function, "speculatable")),
            _ => false,
        }
    }

    /// Lets a call take and give poison, which it may meet where it is moved to.
    pub fn allow_poison(self) {
        let slots = (0..self.arguments().len()).map(Slot::Parameter).chain([Slot::Return]);
        slots.for_each(|slot| self.remove_attributes(slot, &["noundef"]));
    }

    /// Drops what it promises about other accesses of the same call, which a copy is not part of.
    pub fn forget_alias_scopes(self) {
        self.remove_metadata("alias.scope");
        self.remove_metadata("noalias");
    }

    /// Drops LLVM 23's list of the functions from which this call was inlined.
    pub fn forget_inline_history(self) {
        self.remove_metadata("inline_history");
    }

    fn remove_metadata(self, key: &str) {
        let context = self.ty().context();
        let kind = llvm!(LLVMGetMDKindIDInContext(context, key.as_ptr().cast(), key.len() as u32));
        llvm!(LLVMSetMetadata(self.0, kind, std::ptr::null_mut()));
    }

    /// Promises that nothing writes to the memory that this load reads.
    pub fn mark_invariant(self) {
        let (context, key) = (self.ty().context(), "invariant.load");
        llvm!({
            let kind = LLVMGetMDKindIDInContext(context, key.as_ptr().cast(), key.len() as u32);
            let empty = LLVMMDNodeInContext2(context, std::ptr::null_mut(), 0);
            LLVMSetMetadata(self.0, kind, LLVMMetadataAsValue(context, empty));
        });
    }

    pub fn block(self) -> Block {
        Block(llvm!(LLVMGetInstructionParent(self.0)))
    }

    pub fn next_instruction(self) -> Value {
        Value::optional(llvm!(LLVMGetNextInstruction(self.0))).expect("not a terminator")
    }

    /// Deletes the instruction. What still uses it gets an undefined value.
    pub fn erase(self) {
        if self.is_used() {
            self.replace_uses(self.ty().undef());
        }
        llvm!(LLVMInstructionEraseFromParent(self.0));
    }

    pub fn replace_and_erase(self, new: Value) {
        if self.is_used() {
            self.replace_uses(new);
        }
        self.erase();
    }

    pub fn test(self) -> Test {
        Test::from_raw(llvm!(LLVMGetICmpPredicate(self.0)) as u32).expect("all are mirrored")
    }

    pub fn float_test(self) -> FloatTest {
        FloatTest::from_raw(llvm!(LLVMGetFCmpPredicate(self.0)) as u32).expect("all are mirrored")
    }

    pub fn callee(self) -> Value {
        Value(llvm!(LLVMGetCalledValue(self.0)))
    }

    pub fn set_callee(self, callee: Value) {
        self.set_operand(self.operand_count() - 1, callee);
    }

    /// The function that this calls directly, if it is such a call.
    pub fn called_function(self) -> Option<Value> {
        let callee = self.is(Op::Call).then(|| self.callee())?;
        (callee.is_function() && callee.value_type() == self.called_type()).then_some(callee)
    }

    pub fn called_name(self) -> Option<String> {
        self.called_function().map(Value::name)
    }

    /// For a call of `llvm.umul.with.overflow.i32`, gives `umul.with.overflow`.
    pub fn llvm_intrinsic(self) -> Option<String> {
        let id = llvm!(LLVMGetIntrinsicID(self.called_function()?.0));
        (id != 0).then(|| text(|length| llvm!(LLVMIntrinsicGetName(id, length))).split_off(5))
    }

    pub fn called_type(self) -> Type {
        Type(llvm!(LLVMGetCalledFunctionType(self.0)))
    }

    pub fn arguments(self) -> Vec<Value> {
        self.operands().take(llvm!(LLVMGetNumArgOperands(self.0)) as usize).collect()
    }

    pub fn incoming(self) -> Vec<(Value, Block)> {
        let block = |index| Block(llvm!(LLVMGetIncomingBlock(self.0, index)));
        self.operands().zip((0..).map(block)).collect()
    }

    pub fn incoming_from(self, from: Block) -> Value {
        let is_wanted =
            |&index: &usize| llvm!(LLVMGetIncomingBlock(self.0, index as u32)) == from.0;
        self.operand((0..self.operand_count()).find(is_wanted).expect("a predecessor"))
    }

    pub fn add_incoming(self, mut value: Value, mut from: Block) {
        llvm!(LLVMAddIncoming(self.0, &mut value.0, &mut from.0, 1));
    }

    pub fn add_case(self, value: Value, target: Block) {
        llvm!(LLVMAddCase(self.0, value.0, target.0));
    }

    pub fn branch_condition(self) -> Option<Value> {
        (llvm!(LLVMGetNumSuccessors(self.0)) == 2).then(|| Value(llvm!(LLVMGetCondition(self.0))))
    }

    pub fn allocated_type(self) -> Type {
        Type(llvm!(LLVMGetAllocatedType(self.0)))
    }

    pub fn is_in_bounds(self) -> bool {
        llvm!(LLVMIsInBounds(self.0)) != 0
    }

    pub fn forget_in_bounds(self) {
        llvm!(LLVMSetIsInBounds(self.0, 0));
    }

    pub fn gep_source_type(self) -> Type {
        Type(llvm!(LLVMGetGEPSourceElementType(self.0)))
    }

    /// The path of an `extractvalue` or `insertvalue`.
    pub fn indices(self) -> Vec<u32> {
        llvm!(std::slice::from_raw_parts(
            LLVMGetIndices(self.0),
            LLVMGetNumIndices(self.0) as usize
        ))
        .to_vec()
    }

    /// The lane that a shuffle puts at `position`, unless it is undefined.
    pub fn shuffle_source(self, position: u32) -> Option<usize> {
        llvm!(LLVMGetMaskValue(self.0, position)).try_into().ok()
    }

    /// The pointer that a load, store or atomic operation goes through.
    pub fn accessed_pointer(self) -> Option<Value> {
        match self.op()? {
            Op::Load | Op::AtomicRmw | Op::CmpXchg => Some(self.operand(0)),
            Op::Store => Some(self.operand(1)),
            _ => None,
        }
    }

    /// The type of the value that a memory access moves.
    pub fn accessed_type(self) -> Type {
        match self.op() {
            Some(Op::Load) => self.ty(),
            Some(Op::Store) => self.operand(0).ty(),
            _ => self.operand(1).ty(),
        }
    }

    pub fn is_atomic(self) -> bool {
        llvm!(LLVMIsAtomic(self.0)) != 0
    }

    pub fn is_volatile(self) -> bool {
        self.accessed_pointer().is_some() && llvm!(LLVMGetVolatile(self.0)) != 0
    }

    pub fn atomic_op(self) -> AtomicOp {
        llvm!(LLVMGetAtomicRMWBinOp(self.0))
    }

    /// One ordering, or two for a `cmpxchg`.
    pub fn orderings(self) -> Vec<Ordering> {
        if self.is(Op::CmpXchg) {
            llvm!(vec![
                LLVMGetCmpXchgSuccessOrdering(self.0),
                LLVMGetCmpXchgFailureOrdering(self.0)
            ])
        } else {
            vec![llvm!(LLVMGetOrdering(self.0))]
        }
    }

    pub fn with_ordering(self, ordering: Ordering) -> Value {
        if self.is(Op::CmpXchg) {
            llvm!(LLVMSetCmpXchgSuccessOrdering(self.0, ordering));
            llvm!(LLVMSetCmpXchgFailureOrdering(self.0, ordering));
        } else {
            llvm!(LLVMSetOrdering(self.0, ordering));
        }
        self
    }

    /// Whether it is a fence that orders only its own thread.
    pub fn is_compiler_fence(self) -> bool {
        self.is(Op::Fence) && llvm!(LLVMIsAtomicSingleThread(self.0)) != 0
    }

    /// Sets among which threads an atomic operation holds.
    pub fn set_sync_scope(self, name: &str) {
        let id = llvm!(LLVMGetSyncScopeID(self.ty().context(), name.as_ptr().cast(), name.len()));
        llvm!(LLVMSetAtomicSyncScopeID(self.0, id));
    }

    pub fn may_contract(self) -> bool {
        llvm!(LLVMGetFastMathFlags(self.0)) & inkwell::llvm_sys::LLVMFastMathAllowContract != 0
    }

    pub fn allow_contraction(self) {
        llvm!(LLVMSetFastMathFlags(self.0, inkwell::llvm_sys::LLVMFastMathAllowContract));
    }

    pub fn may_approximate(self) -> bool {
        llvm!(LLVMGetFastMathFlags(self.0)) & inkwell::llvm_sys::LLVMFastMathApproxFunc != 0
    }

    /// Does nothing to an operation that was folded as it was built.
    pub fn allow_approximation(self) -> Value {
        if self.is_instruction() {
            llvm!(LLVMSetFastMathFlags(self.0, inkwell::llvm_sys::LLVMFastMathApproxFunc));
        }
        self
    }

    /// Whether it calls inline assembly that has any text.
    pub fn runs_assembly(self) -> bool {
        self.is(Op::Call)
            && self.callee().is_inline_assembly()
            && !self.callee().assembly().is_empty()
    }

    /// The text of inline assembly.
    pub fn assembly(self) -> String {
        text(|length| llvm!(LLVMGetInlineAsmAsmString(self.0, length)))
    }
}
