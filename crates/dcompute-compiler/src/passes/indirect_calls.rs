//! Turns calls through function pointers and vtables into direct calls.
//!
//! Each function whose address is taken gets a small number as its address. An indirect call goes to
//! a dispatcher, one per signature, that switches over the functions of that signature.

use super::panics;
use crate::ir::{Builder, GENERIC, Linkage, Op, Slot, Type, Value};
use crate::{error::Result, job::Job};
use rustc_hash::FxHashMap;

pub fn run(job: &mut Job) -> Result<()> {
    job.llvm("globaldce")?;
    let is_indirect = |call: &Value| {
        call.is(Op::Call) && call.called_function().is_none() && !call.callee().is_inline_assembly()
    };
    let instructions = job.module.instructions();
    // A function's number would replace it there too, which is invalid.
    instructions.iter().filter(|it| it.is(Op::Call)).for_each(|call| call.forget_inline_history());
    let indirect: Vec<_> = instructions.into_iter().filter(is_indirect).collect();
    let targets = number_functions(job);
    let mut dispatchers = FxHashMap::default();
    for call in indirect {
        let signature = call.called_type();
        let inputs = [vec![call.callee()], call.arguments()].concat();
        let dispatcher = *dispatchers
            .entry(signature)
            .or_insert_with(|| dispatcher(job, signature, &inputs, &targets));
        call.replace_and_erase(Builder::before(call).call(dispatcher, &inputs));
    }
    job.llvm("globaldce")
}

/// Returns the functions whose addresses were taken. Each one's address is now its position plus 1.
fn number_functions(job: &Job) -> Vec<Value> {
    let (mut targets, constants) = (Vec::new(), job.module.constants());
    for function in job.module.functions() {
        let calls = function.calls();
        if function.users().len() > calls.len() {
            targets.push(function);
            let address = constants.i64(targets.len() as u64);
            function.replace_uses(constants.reinterpret(address, constants.pointer(GENERIC)));
            calls.into_iter().for_each(|call| call.set_callee(function));
        }
    }
    targets
}

fn dispatcher(job: &mut Job, signature: Type, inputs: &[Value], targets: &[Value]) -> Value {
    let types: Vec<_> = inputs.iter().map(|input| input.ty()).collect();
    let dispatcher = job.module.add_function("dispatch", signature.return_type().function(&types));
    dispatcher.set_linkage(Linkage::LLVMInternalLinkage);
    dispatcher.add_attributes(Slot::Function, &["convergent"]);
    let parameters = dispatcher.parameters();
    let (builder, unknown) =
        (Builder::at_end(dispatcher.append_block()), dispatcher.append_block());
    let switch = builder.switch(builder.resize(builder.bits_of(parameters[0]), 32), unknown);
    for (number, &target) in (1..).zip(targets).filter(|(_, f)| f.value_type() == signature) {
        builder.move_to_end(dispatcher.append_block());
        switch.add_case(builder.i32(number), builder.block());
        let call = builder.call(target, &parameters[1..]);
        call.use_plain_convention();
        builder.ret(Some(call));
    }
    builder.move_to_end(unknown);
    panics::raise(
        job,
        &builder,
        "called a function pointer that points to no function of its type",
        None,
    );
    builder.unreachable();
    dispatcher
}
