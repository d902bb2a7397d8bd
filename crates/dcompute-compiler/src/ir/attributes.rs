//! Attributes of functions and calls.

use super::{Type, Value};
use inkwell::llvm_sys::{core::*, prelude::*};
use std::ops::Range;

/// What an attribute describes.
#[derive(Clone, Copy)]
pub enum Slot {
    Function,
    Return,
    Parameter(usize),
}

impl Slot {
    fn index(self) -> u32 {
        match self {
            Self::Function => u32::MAX,
            Self::Return => 0,
            Self::Parameter(index) => index as u32 + 1,
        }
    }
}

fn kind(name: &str) -> u32 {
    let kind = llvm!(LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()));
    assert!(kind != 0, "LLVM has no attribute `{name}`");
    kind
}

impl Value {
    fn attach(self, slot: Slot, attribute: LLVMAttributeRef) {
        if self.is_function() {
            llvm!(LLVMAddAttributeAtIndex(self.0, slot.index(), attribute));
        } else {
            llvm!(LLVMAddCallSiteAttribute(self.0, slot.index(), attribute));
        }
    }

    pub fn add_attributes(self, slot: Slot, names: &[&str]) {
        names.iter().for_each(|name| self.add_number_attribute(slot, name, 0));
    }

    pub fn add_number_attribute(self, slot: Slot, name: &str, number: u64) {
        self.attach(slot, llvm!(LLVMCreateEnumAttribute(self.ty().context(), kind(name), number)));
    }

    pub fn add_type_attribute(self, slot: Slot, name: &str, ty: Type) {
        self.attach(slot, llvm!(LLVMCreateTypeAttribute(ty.context(), kind(name), ty.0)));
    }

    pub fn add_text_attribute(self, key: &str, value: &str) {
        let [key, value] = [key, value].map(|text| (text.as_ptr().cast(), text.len() as u32));
        let context = self.ty().context();
        let attribute = llvm!(LLVMCreateStringAttribute(context, key.0, key.1, value.0, value.1));
        self.attach(Slot::Function, attribute);
    }

    /// Gives this function the attributes that the function `original` has in `slot`.
    pub(super) fn copy_attributes(self, original: Value, slot: Slot) {
        let count = llvm!(LLVMGetAttributeCountAtIndex(original.0, slot.index()));
        let mut attributes = vec![std::ptr::null_mut(); count as usize];
        llvm!(LLVMGetAttributesAtIndex(original.0, slot.index(), attributes.as_mut_ptr()));
        attributes.into_iter().for_each(|attribute| self.attach(slot, attribute));
    }

    /// Promises that this call returns a number in the range.
    pub fn bound_result(self, Range { start, end }: Range<u64>) {
        let (context, bits) = (self.ty().context(), self.ty().bits());
        let range =
            llvm!(LLVMCreateConstantRangeAttribute(context, kind("range"), bits, &start, &end));
        self.attach(Slot::Return, range);
    }

    /// Promises that this function computes its result from its arguments alone.
    pub fn mark_pure(self) {
        // `memory` with the value 0 is `memory(none)`.
        let promises = ["memory", "nounwind", "willreturn", "speculatable", "nosync"];
        self.add_attributes(Slot::Function, &promises);
    }

    /// Of a function. Inline assembly has none.
    pub fn has_attribute(self, slot: Slot, name: &str) -> bool {
        self.is_function()
            && !llvm!(LLVMGetEnumAttributeAtIndex(self.0, slot.index(), kind(name))).is_null()
    }

    /// The alignment that a call promises for an argument, or a function takes for granted.
    pub fn argument_align(self, index: usize) -> u64 {
        let read = if self.is_function() {
            LLVMGetEnumAttributeAtIndex
        } else {
            LLVMGetCallSiteEnumAttribute
        };
        let attribute = llvm!(read(self.0, Slot::Parameter(index).index(), kind("align")));
        if attribute.is_null() { 1 } else { llvm!(LLVMGetEnumAttributeValue(attribute)) }
    }

    /// The type of a function's parameter that is passed `byval`.
    pub fn by_value_type(self, index: usize) -> Option<Type> {
        let slot = Slot::Parameter(index).index();
        let attribute = llvm!(LLVMGetEnumAttributeAtIndex(self.0, slot, kind("byval")));
        (!attribute.is_null()).then(|| Type(llvm!(LLVMGetTypeAttributeValue(attribute))))
    }

    pub fn remove_attributes(self, slot: Slot, names: &[&str]) {
        for name in names {
            if self.is_function() {
                llvm!(LLVMRemoveEnumAttributeAtIndex(self.0, slot.index(), kind(name)));
            } else {
                llvm!(LLVMRemoveCallSiteEnumAttribute(self.0, slot.index(), kind(name)));
            }
        }
    }

    /// Of a function.
    pub fn remove_text_attribute(self, key: &str) {
        let (slot, length) = (Slot::Function.index(), key.len() as u32);
        llvm!(LLVMRemoveStringAttributeAtIndex(self.0, slot, key.as_ptr().cast(), length));
    }
}
