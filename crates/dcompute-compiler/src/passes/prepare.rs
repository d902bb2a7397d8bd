//! Adjusts what rustc told the optimiser to what holds on a GPU.

use crate::intrinsic::{self, Effect};
use crate::ir::{Kind, Op, Slot};
use crate::{error::Result, job::Job, job::KERNEL};
use dcompute_abi::record::FloatMode;

/// Marks all code `convergent`, so that no pass copies a barrier into the arms of a branch; LLVM clears the
/// mark where no barrier is reached. rustc 1.95 marks nothing so, and 1.100 marks everything. A declaration or a
/// call would keep that mark, and our passes would then take `local_id` for a barrier.
///
/// `noalias` goes, because LLVM takes it to mean that other threads leave the memory alone across a barrier too.
/// Inlining hints go, because everything is inlined in the end.
pub fn run(job: &mut Job) -> Result<()> {
    const HINTS: &[&str] = &["inlinehint", "noinline", "cold", "optnone", "optsize", "minsize"];
    for (alias, target) in job.module.aliases() {
        alias.replace_uses(target);
    }
    for function in job.module.functions() {
        // rustc names a GPU that ptxas has forgotten.
        function.remove_text_attribute("target-cpu");
        function.remove_text_attribute("target-features");
        if intrinsic::effects(function).contains(&Effect::Cooperates) {
            intrinsic::annotate(function);
        } else if !function.name().starts_with("llvm.") {
            function.remove_attributes(Slot::Function, &["convergent"]);
        }
        if function.is_declaration() {
            continue;
        }
        let calls = function.instructions().into_iter().filter(|call| call.is(Op::Call));
        let calls = calls.map(|call| (call, call.arguments().len()));
        // What the kernel function's parameters promise is ours, and holds.
        let own = if function.name() == KERNEL { 0 } else { function.parameters().len() };
        for (holder, parameters) in calls.chain([(function, own)]) {
            holder.remove_attributes(Slot::Function, HINTS);
            (0..parameters)
                .for_each(|at| holder.remove_attributes(Slot::Parameter(at), &["noalias"]));
            holder.use_plain_convention();
            match holder.called_function() {
                None => holder.add_attributes(Slot::Function, &["convergent"]),
                Some(_) => holder.remove_attributes(Slot::Function, &["convergent"]),
            }
        }
    }
    Ok(())
}

/// Applies `float = "contract"` and `"fast"`.
pub fn relax_floats(job: &mut Job) -> Result<()> {
    let mode = job.signature.float;
    for each in job.module.instructions().into_iter().filter(|_| mode != FloatMode::Strict) {
        if matches!(each.op(), Some(Op::FAdd | Op::FSub | Op::FMul)) {
            each.allow_contraction();
        } else if mode == FloatMode::Fast
            && each.ty().kind() == Kind::Float(32)
            && (each.is(Op::FDiv) || each.llvm_intrinsic().is_some_and(|name| name == "sqrt"))
        {
            each.allow_approximation();
        }
    }
    Ok(())
}

/// Removes what only spoke to the optimiser, such as the empty assembly of `black_box`.
pub fn drop_hints(job: &mut Job) -> Result<()> {
    const HINTS: &[&str] =
        &["assume", "experimental.noalias.scope.decl", "sideeffect", "donothing"];
    for each in job.module.instructions() {
        if each.is_compiler_fence()
            || each.is(Op::Call) && each.callee().is_inline_assembly() && !each.runs_assembly()
            || each.llvm_intrinsic().is_some_and(|name| HINTS.contains(&&*name))
        {
            each.erase();
        }
    }
    job.llvm("function(dce),globaldce")
}
