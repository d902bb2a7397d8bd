//! Finds the checks that optimisation has left, by the locations that can reach the panic record.

use crate::ir::{Op, Value};
use crate::{job::Job, passes::panics::report::is_claim};
use dcompute_abi::report::PanicRecord;
use dcompute_manifest::panic_table::Location;
use rustc_hash::FxHashSet;
use std::{collections::BTreeSet, mem::offset_of};

/// If it cannot tell, it gives all that the kernel had before optimisation.
pub fn remaining(job: &Job, all: &[Location]) -> BTreeSet<Location> {
    let claims = Vec::from_iter(job.module.instructions().into_iter().filter(|&it| is_claim(it)));
    let offset = Some(offset_of!(PanicRecord, location) as u64);
    let fields = claims.iter().flat_map(|claim| claim.operand(0).users());
    let fields =
        fields.filter(|field| field.is(Op::Gep) && field.operand(1).as_integer() == offset);
    let stores = fields.flat_map(Value::users).filter(|user| user.is(Op::Store));
    match numbers(stores.map(|store| store.operand(0)).collect()) {
        Some(indices) if indices.is_empty() == claims.is_empty() => {
            indices.into_iter().filter_map(|index| all.get(index as usize).cloned()).collect()
        }
        _ => all.iter().cloned().collect(),
    }
}

/// The numbers that any of `pending` can be.
fn numbers(mut pending: Vec<Value>) -> Option<BTreeSet<u64>> {
    let (mut found, mut seen) = (BTreeSet::new(), FxHashSet::default());
    while let Some(value) = pending.pop() {
        match value.op() {
            _ if !seen.insert(value) || value.is_undefined() => {}
            _ if value.is_constant() => _ = found.insert(value.as_integer()?),
            // LLVM turns a choice between 0 and 1 into the condition itself.
            _ if value.ty().bits() == 1 => found.extend([0, 1]),
            Some(Op::Phi | Op::ZExt | Op::Freeze) => pending.extend(value.operands()),
            Some(Op::Select) => pending.extend(value.operands().skip(1)),
            _ => return None,
        }
    }
    Some(found)
}
