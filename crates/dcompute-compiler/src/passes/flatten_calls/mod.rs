//! Merges the functions that were not inlined into the kernel, so that no target needs calls.
//!
//! Calls and returns all jump to one switch, with the number of where to go on and their values in
//! variables that all functions share. What a function needs after a call lies in its frame on the
//! [`Stack`]; so few values are live at the switch, however many functions there are.

mod stack;

use super::suspend::{Registers, Suspension, cut, hoist_locals, new_slot};
use crate::analysis::call_graph::{Component, components, defined_callee};
use crate::ir::{Block, Builder, Op, Value};
use crate::{error::Result, job::Job};
use rustc_hash::FxHashMap;
use stack::Stack;

/// How to call a merged function.
#[derive(Clone, Copy)]
struct Subroutine {
    start: Value,
    /// The bytes of stack that callers push for it.
    frame: u64,
    is_recursive: bool,
}

/// The switch that calls and returns go through.
struct Hub {
    kernel: Value,
    block: Block,
    next: Value,
    registers: Registers,
    /// Where it leads, by number.
    targets: Vec<Block>,
    /// The first instruction of each jump to it.
    jumps: Vec<Value>,
}

impl Hub {
    fn new(kernel: Value) -> Self {
        let builder = Builder::at_end(kernel.append_block());
        builder.unreachable();
        let (block, next) = (builder.block(), new_slot(kernel, builder.int(32)));
        Self { kernel, block, next, registers: Default::default(), targets: vec![], jumps: vec![] }
    }

    fn number(&mut self, builder: &Builder, target: Block) -> Value {
        self.targets.push(target);
        builder.i32(self.targets.len() as u64 - 1)
    }

    fn send(&mut self, builder: &Builder, target: Value, values: &[Value]) {
        self.jumps.push(builder.store(target, self.next));
        let registers = self.registers.of_types(values.iter().map(|each| each.ty()), self.kernel);
        for (&value, register) in values.iter().zip(registers) {
            builder.store(value, register);
        }
        builder.jump(self.block);
    }

    /// What was sent in place of `values`.
    fn receive(&mut self, builder: &Builder, values: &[Value]) -> Vec<Value> {
        let registers = self.registers.of_types(values.iter().map(|each| each.ty()), self.kernel);
        registers.into_iter().map(|each| builder.load(each.allocated_type(), each)).collect()
    }

    fn close(self) {
        // What a jump does not set would otherwise stay live all the way round.
        self.jumps.iter().for_each(|&jump| self.registers.clear(&Builder::before(jump)));
        self.block.terminator().erase();
        let builder = Builder::at_end(self.block);
        let switch = builder.switch(builder.load(builder.int(32), self.next), self.targets[0]);
        for (number, &target) in (0..).zip(&self.targets).skip(1) {
            switch.add_case(builder.i32(number), target);
        }
    }
}

pub fn run(job: &mut Job) -> Result<()> {
    let kernel = job.kernel();
    let is_call = |call: &Value| defined_callee(*call).is_some();
    let calls = job.module.instructions().into_iter().filter(is_call);
    let positions: FxHashMap<_, _> = calls.map(|call| (call, call.position())).collect();
    job.module.strip_debug_info();
    if positions.is_empty() {
        return Ok(());
    }
    let (mut hub, mut returns, mut suspensions) = (Hub::new(kernel), Vec::new(), Vec::new());
    let components = components(&job.module);
    let (mut stack, mut subroutines) = (Stack::new(job, &components), Vec::new());
    hoist_locals(kernel, kernel);
    for Component { functions, is_recursive } in components {
        for function in functions {
            let locals = if is_recursive { stack.take_locals(&job.module, function) } else { 0 };
            hoist_locals(function, kernel);
            let start = (function != kernel).then(|| open(function, &mut hub, &mut returns));
            let calls: Vec<_> = function.instructions().into_iter().filter(is_call).collect();
            for &call in calls.iter().filter(|call| call.is_used()) {
                call.replace_uses(hub.receive(&Builder::after(call), &[call])[0]);
            }
            let own = cut(function, &calls, kernel, |local| local.is(Op::Alloca));
            if let Some(start) = start {
                let size = locals + stack.take_slots(&job.module, &own, locals);
                stack.reserve(size, is_recursive);
                subroutines.push((function, Subroutine { start, frame: size, is_recursive }));
            } else {
                keep_in_registers(&own, kernel);
            }
            suspensions.extend(own);
        }
    }
    let by_function: FxHashMap<_, _> = subroutines.iter().copied().collect();
    for Suspension { call, resume, .. } in suspensions {
        let (builder, callee) = (Builder::at_end(call.block()), by_function[&call.callee()]);
        if callee.is_recursive {
            stack.check(job, &builder, callee.frame, positions[&call].clone());
        }
        stack.advance(&builder, callee.frame);
        stack.advance(&Builder::before(resume.terminator()), callee.frame.wrapping_neg());
        let values = [vec![hub.number(&builder, resume)], call.arguments()].concat();
        hub.send(&builder, callee.start, &values);
        call.erase();
    }
    for marker in returns {
        let values = marker.arguments();
        marker.next_instruction().erase();
        hub.send(&Builder::before(marker), values[0], &values[1..]);
        marker.erase();
    }
    hub.close();
    stack.finish(job);
    for (function, _) in subroutines {
        function.blocks().into_iter().for_each(|block| block.move_to(kernel));
        function.erase_global();
    }
    job.llvm("function(unreachableblockelim,sroa,simplifycfg),globaldce")
}

/// The kernel's own values need no memory, as it runs once.
fn keep_in_registers(suspensions: &[Suspension], kernel: Value) {
    let mut registers = Registers::default();
    for suspension in suspensions {
        suspension.carry(&mut registers, kernel);
    }
}

/// Makes `function` take its arguments from the hub, and returns the number that leads to it.
///
/// Until its calls are cut, no edge may leave it. So each return becomes a marker, which holds where
/// to go on and the result.
fn open(function: Value, hub: &mut Hub, returns: &mut Vec<Value>) -> Value {
    let builder = Builder::at_end(function.entry_block().new_before());
    let (start, parameters) = (hub.number(&builder, builder.block()), function.parameters());
    let received = hub.receive(&builder, &[&[start], &*parameters].concat());
    parameters.iter().zip(&received[1..]).for_each(|(old, &new)| old.replace_uses(new));
    builder.jump(function.blocks()[1]);
    for last in function.instructions().into_iter().filter(|last| last.is(Op::Return)) {
        builder.move_before(last);
        let name = format!("return.{}", function.value_type().return_type());
        let values = Vec::from_iter([received[0]].into_iter().chain(last.operands()));
        returns.push(builder.call_named(&name, builder.void(), &values));
        builder.unreachable();
        last.erase();
    }
    start
}
