//! Gives each thread of a short `#[item]` kernel the items of several blocks.
//!
//! Such a kernel waits for memory, and one load per thread does not keep the bus full. Threads promise
//! each other no order, so the copies of each instruction stand together, and all their loads overlap.
//! Where a copy fails a test, as at the end of the launch, the items take turns in the original code.

use super::entry::reads_parameter;
use super::intrinsics::axis;
use super::panics::report::leads_to_claim;
use crate::analysis::graph::Graph;
use crate::intrinsic::Native;
use crate::ir::{Block, Builder, Op, Test, Value};
use crate::{error::Result, job::Job};
use rustc_hash::FxHashMap;

pub const ITEMS: u32 = 4;
/// A thread that moves more has enough under way.
const MAX_BYTES: u64 = 32;
/// A longer kernel hides the wait behind its arithmetic.
const MAX_INSTRUCTIONS: usize = 120;

/// About how many instructions a GPU takes for a division or a square root.
const DIVISION_COST: usize = 10;

enum Step {
    Run(Value),
    /// A condition, and the value of it that goes on.
    Test(Value, bool),
}

pub fn run(job: &mut Job) -> Result<()> {
    let kernel = job.kernel();
    let has_items = job.signature.parameters.iter().any(|parameter| parameter.kind.is_item());
    let Some(steps) = has_items.then(|| main_path(job)).flatten() else { return Ok(()) };
    let (original, instructions) = (kernel.entry_block(), kernel.instructions());
    let (entry, turn) = (original.new_before(), original.new_before());
    let b = Builder::at_end(entry);
    let own = b.call_intrinsic(Native::BlockId, &[b.i32(0)]);
    let first = b.mul(own, u64::from(ITEMS));
    let is_block_id = |call: Value| call.is_call_of(Native::BlockId) && axis(call) == 0;

    let (mut copies, mut failures) = (vec![FxHashMap::default(); ITEMS as usize], Vec::new());
    let of = |copies: &FxHashMap<Value, Value>, value| *copies.get(&value).unwrap_or(&value);
    for step in steps {
        match step {
            Step::Run(instruction) => {
                for (item, copies) in (0..).zip(&mut copies) {
                    let copy = match is_block_id(instruction) {
                        true => b.add(first, item),
                        false => {
                            let copy = b.copy(instruction);
                            let inputs = instruction.operands().enumerate();
                            inputs.for_each(|(index, input)| {
                                copy.set_operand(index, of(copies, input))
                            });
                            copy.forget_alias_scopes();
                            copy
                        }
                    };
                    copies.insert(instruction, copy);
                }
            }
            Step::Test(condition, passes) => {
                let passed = |copies| b.compare(Test::Eq, of(copies, condition), u64::from(passes));
                let next = turn.new_before();
                b.branch(b.all(copies.iter().map(passed)), next, turn);
                failures.push((b.i32(0), b.block()));
                b.move_to_end(next);
            }
        }
    }
    b.ret(None);

    let (again, leave) = (kernel.append_block(), kernel.append_block());
    b.move_to_end(turn);
    let item = b.phi(b.int(32), &failures);
    let block_id = b.add(first, item);
    b.jump(original);
    for instruction in instructions {
        if is_block_id(instruction) {
            instruction.replace_and_erase(block_id);
        } else if instruction.is(Op::Return) {
            Builder::before(instruction).jump(again);
            instruction.erase();
        } else {
            instruction.forget_alias_scopes();
        }
    }
    b.move_to_end(again);
    let next = b.add(item, 1);
    item.add_incoming(next, again);
    b.branch(b.compare(Test::Ult, next, u64::from(ITEMS)), turn, leave);
    b.move_to_end(leave);
    b.ret(None);
    job.items_per_thread = ITEMS;
    job.llvm("function(early-cse,instsimplify,simplifycfg,adce)")
}

/// What a thread does that passes all tests, if that is short, and has no effect before the last test.
fn main_path(job: &Job) -> Option<Vec<Step>> {
    let graph = Graph::of(job.kernel());
    let has_loop =
        graph.successors.iter().enumerate().any(|(node, next)| next.iter().any(|&to| to <= node));
    let is_end = |block: Block| block.first_instruction().is(Op::Return);
    let (mut steps, mut block, mut bytes, mut has_stored) = (Vec::new(), graph.blocks[0], 0, false);
    let mut cost = 0;
    while !is_end(block) {
        for instruction in block.instructions().into_iter().filter(|&it| it != block.terminator()) {
            let is_call = instruction.is(Op::Call) && !instruction.is_speculatable();
            let is_access = instruction.accessed_pointer().is_some();
            let is_ordered = is_access && (instruction.is_atomic() || instruction.is_volatile());
            if is_call
                || is_ordered
                || matches!(instruction.op()?, Op::Phi | Op::Alloca | Op::Fence)
            {
                return None;
            }
            if is_access && !(instruction.is(Op::Load) && reads_parameter(instruction)) {
                bytes += job.module.size_of(instruction.accessed_type());
            }
            let is_root = instruction.llvm_intrinsic().is_some_and(|name| name == "sqrt");
            let is_long = is_root
                || matches!(
                    instruction.op()?,
                    Op::FDiv | Op::UDiv | Op::SDiv | Op::URem | Op::SRem
                );
            cost += if is_long && !instruction.operand(1).is_constant() || is_root {
                DIVISION_COST
            } else {
                1
            };
            has_stored |= instruction.is(Op::Store);
            steps.push(Step::Run(instruction));
        }
        block = match block.successors()[..] {
            _ if has_loop || cost > MAX_INSTRUCTIONS => return None,
            [] => break,
            [next] => next,
            [then, otherwise] if block.terminator().is(Op::Branch) && !has_stored => {
                let leaves = [then, otherwise].map(|next| is_end(next) || leads_to_claim(next));
                (leaves[0] != leaves[1]).then_some(())?;
                steps.push(Step::Test(block.terminator().operand(0), leaves[1]));
                if leaves[1] { then } else { otherwise }
            }
            _ => return None,
        };
    }
    let has_test = steps.iter().any(|step| matches!(step, Step::Test(..)));
    (has_test && has_stored && bytes <= MAX_BYTES).then_some(steps)
}
