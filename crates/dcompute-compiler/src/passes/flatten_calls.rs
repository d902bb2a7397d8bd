//! Merges the functions that were not inlined into the kernel, so that no target needs calls.
//!
//! A call stores its arguments and its own number in the callee's variables, and jumps there. A
//! return switches on that number. Recursive functions keep their locals, and what they need after a
//! recursive call, on a stack of fixed size: a local array. Each push is checked, since a real
//! overflow would ruin the device's context or corrupt memory.

use super::panics;
use super::suspend::{Registers, Suspension, cut, hoist_locals, new_slot};
use crate::analysis::call_graph::{components, defined_callee};
use crate::ir::{Block, Builder, Kind, Module, Op, Test, Value};
use crate::{error::Result, job::Job};
use dcompute_abi::panic_table::Location;
use rustc_hash::FxHashMap;

/// How to call a merged function.
struct Subroutine {
    parameters: Vec<Value>,
    result: Option<Value>,
    caller: Value,
    start: Block,
    /// Where all returns go. It ends in `unreachable` until every caller is known.
    exit: Block,
    /// Where each caller goes on, by its number.
    resumes: Vec<Block>,
    /// The bytes of stack that its locals take.
    frame: u64,
    component: usize,
}

struct Stack {
    memory: Value,
    /// The variable that holds how many bytes are in use.
    top: Value,
    /// Of every frame.
    align: u64,
}

impl Stack {
    fn used(&self, builder: &Builder) -> Value {
        builder.load(builder.int(32), self.top)
    }

    fn addresses(&self, builder: &Builder, base: Value, offsets: &[u64]) -> Vec<Value> {
        let base = builder.offset(self.memory, builder.resize(base, 64));
        offsets.iter().map(|&offset| builder.offset(base, offset)).collect()
    }

    /// The offsets of `variables` in a frame, and its size.
    fn lay_out(&self, module: &Module, variables: &[Value]) -> (Vec<u64>, u64) {
        let mut end = 0u64;
        let place = |&variable: &Value| {
            let (size, align) = module.extent_of(variable);
            end = end.next_multiple_of(align) + size;
            end - size
        };
        (variables.iter().map(place).collect(), end.next_multiple_of(self.align))
    }
}

pub fn run(job: &mut Job) -> Result<()> {
    let (kernel, functions) = (job.kernel(), job.module.definitions());
    let is_call = |call: &Value| defined_callee(*call).is_some();
    let calls = job.module.instructions().into_iter().filter(is_call);
    let positions: FxHashMap<_, _> = calls.map(|call| (call, call.position())).collect();
    job.module.strip_debug_info();
    if positions.is_empty() {
        return Ok(());
    }

    let stack = new_stack(job);
    hoist_locals(kernel, kernel);
    let mut subroutines = FxHashMap::default();
    for (index, component) in components(&job.module).into_iter().enumerate() {
        for function in component.functions.into_iter().filter(|&function| function != kernel) {
            let frame = match component.is_recursive {
                true => move_locals_to_stack(&job.module, function, &stack),
                false => 0,
            };
            hoist_locals(function, kernel);
            subroutines.insert(function, open(function, kernel, frame, index));
        }
    }
    for &function in &functions {
        let calls: Vec<_> = function.instructions().into_iter().filter(is_call).collect();
        for &call in &calls {
            if let Some(result) = subroutines[&call.callee()].result {
                call.replace_uses(Builder::after(call).load(call.ty(), result));
            }
        }
        let mut registers = Registers::default();
        let component = subroutines.get(&function).map(|caller| caller.component);
        for suspension in cut(function, &calls, kernel, |local| local.is(Op::Alloca)) {
            let callee = subroutines.get_mut(&suspension.call.callee()).expect("opened above");
            let homes =
                (component != Some(callee.component)).then(|| registers.homes(&suspension, kernel));
            let position = positions[&suspension.call].clone();
            jump_to(job, callee, &suspension, homes, &stack, position);
        }
    }
    for function in functions.into_iter().filter(|&function| function != kernel) {
        close(&subroutines[&function]);
        function.blocks().into_iter().for_each(|block| block.move_to(kernel));
        function.erase_global();
    }
    job.llvm("function(unreachableblockelim,sroa,simplifycfg)")
}

fn new_stack(job: &Job) -> Stack {
    let locals = job.module.instructions().into_iter().filter(|local| local.is(Op::Alloca));
    let align = locals.map(Value::align).fold(16, u64::max);
    let builder = Builder::at_start(job.kernel());
    let memory =
        builder.alloca(builder.int(8).array(job.settings.stack_size.into())).with_align(align);
    let top = builder.alloca(builder.int(32));
    builder.store(builder.i32(0), top);
    Stack { memory, top, align }
}

/// Returns the size of the frame, which callers push.
fn move_locals_to_stack(module: &Module, function: Value, stack: &Stack) -> u64 {
    let mut locals = Vec::new();
    for instruction in function.instructions() {
        if instruction.is(Op::Alloca) {
            locals.push(instruction);
        } else if instruction.intrinsic().is_some_and(|name| name.starts_with("lifetime.")) {
            instruction.erase();
        }
    }
    let (offsets, frame) = stack.lay_out(module, &locals);
    if !locals.is_empty() {
        let builder = Builder::at_start(function);
        let addresses =
            stack.addresses(&builder, builder.sub(stack.used(&builder), frame), &offsets);
        locals
            .into_iter()
            .zip(addresses)
            .for_each(|(local, address)| local.replace_and_erase(address));
    }
    frame
}

/// Makes `function` take its arguments, and leave its result, in variables of `kernel`.
fn open(function: Value, kernel: Value, frame: u64, component: usize) -> Subroutine {
    let start = function.entry_block().new_before();
    let builder = Builder::at_end(start);
    let receive = |parameter: Value| {
        let variable = new_slot(kernel, parameter.ty());
        parameter.replace_uses(builder.load(parameter.ty(), variable));
        variable
    };
    let parameters = function.parameters().into_iter().map(receive).collect();
    let caller = new_slot(kernel, builder.int(32));
    let own_caller = builder.load(builder.int(32), caller);
    builder.jump(function.blocks()[1]);

    let returned = function.value_type().return_type();
    let result = (returned.kind() != Kind::Void).then(|| new_slot(kernel, returned));
    let returns = function.instructions().into_iter().filter(|last| last.is(Op::Return));
    let exit = function.append_block();
    for last in returns {
        builder.move_before(last);
        result.map(|result| builder.store(last.operand(0), result));
        builder.store(own_caller, caller);
        builder.jump(exit);
        last.erase();
    }
    builder.move_to_end(exit);
    builder.unreachable();
    Subroutine { parameters, result, caller, start, exit, resumes: Vec::new(), frame, component }
}

/// Sends the returns of `subroutine` back to its callers.
fn close(subroutine: &Subroutine) {
    subroutine.exit.terminator().erase();
    let builder = Builder::at_end(subroutine.exit);
    let switch =
        builder.switch(builder.load(builder.int(32), subroutine.caller), subroutine.resumes[0]);
    for (number, &resume) in (0..).zip(&subroutine.resumes).skip(1) {
        switch.add_case(builder.i32(number), resume);
    }
}

/// Replaces a call. What must outlive it goes to `homes`, or else on the stack.
fn jump_to(
    job: &mut Job,
    callee: &mut Subroutine,
    suspension: &Suspension,
    homes: Option<Vec<Value>>,
    stack: &Stack,
    position: Option<Location>,
) {
    let call = suspension.call;
    let (builder, back) =
        (Builder::at_end(call.block()), Builder::before(suspension.resume.terminator()));
    let stacked = if homes.is_some() { &[][..] } else { &suspension.slots };
    let (offsets, saved) = stack.lay_out(&job.module, stacked);
    let pushed = saved + callee.frame;
    let (old_top, restored_top) = (stack.used(&builder), back.sub(stack.used(&back), pushed));
    if pushed > 0 {
        let size = job.settings.stack_size;
        let (fits, overflows) = (suspension.resume.new_before(), suspension.resume.new_before());
        let new_top = builder.add(builder.resize(old_top, 64), pushed);
        builder.branch(builder.compare(Test::Ule, new_top, u64::from(size)), fits, overflows);
        builder.move_to_end(overflows);
        let message = format!(
            "stack overflow: recursion needs more than {size} bytes; raise `stack-size` under \
             `[package.metadata.dcompute]`"
        );
        panics::raise(job, &builder, &message, position);
        builder.unreachable();
        builder.move_to_end(fits);
        builder.store(builder.resize(new_top, 32), stack.top);
        back.store(restored_top, stack.top);
    }
    let homes =
        |at: &Builder, top| homes.clone().unwrap_or_else(|| stack.addresses(at, top, &offsets));
    suspension.save(&builder, &homes(&builder, old_top));
    suspension.restore(&back, &homes(&back, restored_top));

    for (argument, &parameter) in call.arguments().into_iter().zip(&callee.parameters) {
        builder.store(argument, parameter);
    }
    builder.store(builder.i32(callee.resumes.len() as u64), callee.caller);
    callee.resumes.push(suspension.resume);
    builder.jump(callee.start);
    call.erase();
}
