//! Removes the part of each tile's array that no element lies in.
//!
//! Every tile has room for the largest. Once the elements have moved to registers, the rest is left as local
//! variables that are only copied to each other. LLVM keeps those if the copies form a cycle, as in a loop.
//!
//! It runs again after the optimiser, which may remove the last read of such a variable.

use crate::ir::{Op, Value};
use crate::{error::Result, job::Job};
use rustc_hash::{FxHashMap, FxHashSet};

pub fn run(job: &mut Job) -> Result<()> {
    if !job.signature.has_tiles() {
        return Ok(());
    }
    let instructions = job.kernel().instructions();
    // Each pointer into a local variable, with that variable.
    let mut locals = FxHashMap::from_iter(
        instructions.iter().filter(|it| it.is(Op::Alloca)).map(|&it| (it, it)),
    );
    let mut pending = Vec::from_iter(locals.keys().copied());
    let (mut read, mut sources) = (Vec::new(), FxHashMap::<Value, Vec<Value>>::default());
    let is_copy = |call: Value| {
        call.llvm_intrinsic().is_some_and(|name| name == "memcpy" || name == "memmove")
    };
    while let Some(pointer) = pending.pop() {
        for user in pointer.users() {
            if user.is(Op::Gep) {
                locals.insert(user, locals[&pointer]);
                pending.push(user);
            } else if !is_copy(user)
                && !user.llvm_intrinsic().is_some_and(|name| name.starts_with("lifetime."))
            {
                read.push(locals[&pointer]);
            }
        }
    }
    let copies = Vec::from_iter(instructions.into_iter().filter(|&it| is_copy(it)));
    for copy in &copies {
        match [0, 1].map(|index| locals.get(&copy.operand(index)).copied()) {
            [Some(to), Some(from)] => sources.entry(to).or_default().push(from),
            [None, from] => read.extend(from),
            [_, None] => {}
        }
    }
    let mut needed = FxHashSet::default();
    while let Some(local) = read.pop() {
        if needed.insert(local) {
            read.extend(sources.remove(&local).unwrap_or_default());
        }
    }
    let is_needless =
        |copy: &Value| locals.get(&copy.operand(0)).is_some_and(|to| !needed.contains(to));
    copies.into_iter().filter(is_needless).for_each(Value::erase);
    job.llvm("function(sroa,adce)")
}
