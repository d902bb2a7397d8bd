//! Scopes atomics to the device, and keeps them off local memory, where PTX has none.

use crate::analysis::origins::{Origin, Origins};
use crate::ir::{Builder, Op, Test, Value};
use crate::passes::atomics::{check, updated};
use crate::{error::Result, job::Job};

pub fn run(job: &mut Job) -> Result<()> {
    let (kernel, origins) = (job.kernel(), Origins::of(&job.module, job.kernel()));
    let mut private = Vec::new();
    for access in kernel.instructions().into_iter().filter(|access| access.is_atomic()) {
        access.set_sync_scope("device");
        if let Some(pointer) = access.accessed_pointer() {
            check(access)?;
            let origin = origins.of_pointer(pointer);
            let is_certain = origin == Origin { private: origin.private, ..Origin::default() };
            private.extend(origin.private.map(|_| (access, is_certain)));
        }
    }
    for (access, is_certain) in private {
        let (builder, pointer) =
            (Builder::before(access), access.accessed_pointer().expect("seen above"));
        let test = || builder.call_named("llvm.nvvm.isspacep.local", builder.int(1), &[pointer]);
        let is_local = Vec::from_iter((!is_certain).then(test));
        let outcome = access.choose_before(&is_local, |builder, arm| {
            Some(if arm == 0 { plain(builder, access, pointer) } else { builder.copy(access) })
        });
        outcome.into_iter().for_each(|outcome| access.replace_uses(outcome));
        access.erase();
    }
    Ok(())
}

/// No other thread can see local memory, so plain accesses do.
fn plain(builder: &Builder, access: Value, pointer: Value) -> Value {
    if access.is(Op::Store) {
        return builder.store(access.operand(0), pointer);
    }
    let old = builder.load(builder.int(access.accessed_type().bits()), pointer);
    if !access.is(Op::Load) {
        builder.store(updated(builder, access, old), pointer);
    }
    let found = builder.reinterpret(old, access.accessed_type());
    match access.is(Op::CmpXchg) {
        true => builder
            .aggregate(access.ty(), &[found, builder.compare(Test::Eq, found, access.operand(1))]),
        false => found,
    }
}
