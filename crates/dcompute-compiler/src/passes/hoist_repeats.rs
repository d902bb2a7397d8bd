//! Computes once, at the start, what many branches each compute from the thread's position.
//!
//! LLVM's value numbering compares each such copy with all the others, so a kernel that asks for its
//! position in thousands of branches would take quadratic time.

use crate::analysis::graph::Graph;
use crate::intrinsic::Native;
use crate::ir::{Builder, Op, Value};
use crate::{error::Result, job::Job};
use rustc_hash::{FxHashMap, FxHashSet};

/// Fewer copies cost LLVM little, and are better left where they need no register for long.
const MIN_COPIES: usize = 32;

pub fn run(job: &mut Job) -> Result<()> {
    let (kernel, mut singles, mut hoisted) = (job.kernel(), FxHashSet::default(), Vec::new());
    let builder = Builder::at_start(kernel);
    for copies in groups(kernel).into_iter().filter(|copies| copies.len() >= MIN_COPIES) {
        // Arithmetic is built anew, as one copy's promises about overflow need not hold for another.
        let first = copies[0];
        if first.operands().any(|input| input.is_instruction() && !singles.contains(&input)) {
            continue;
        }
        let single = match first.op().expect("a candidate") {
            op @ (Op::ZExt | Op::Trunc) => builder.cast(op, first.operand(0), first.ty()),
            Op::Gep | Op::Load | Op::Call => builder.copy(first),
            op => builder.binary(op, first.operand(0), first.operand(1)),
        };
        copies.iter().for_each(|copy| copy.replace_uses(single));
        singles.insert(single);
        hoisted.extend(copies);
    }
    hoisted.into_iter().for_each(Value::erase);
    Ok(())
}

/// The instructions that depend on nothing but the position, grouped by their values.
fn groups(kernel: Value) -> Vec<Vec<Value>> {
    let header = kernel.parameters()[0];
    let is_candidate = |instruction: &Value| match instruction.op() {
        Some(Op::Add | Op::Mul | Op::Shl | Op::Or | Op::ZExt | Op::Trunc) => true,
        Some(Op::Gep) => instruction.operand(0) == header,
        Some(Op::Load) => {
            instruction.operand(0).is(Op::Gep) && instruction.operand(0).operand(0) == header
        }
        _ => matches!(
            instruction.intrinsic(),
            Some(Native::BlockId | Native::BlockSize | Native::LocalId)
        ),
    };
    let (mut firsts, mut by_form) = (FxHashMap::<Value, Value>::default(), FxHashMap::default());
    let mut groups = Vec::<Vec<Value>>::new();
    for instruction in Graph::of(kernel).instructions().into_iter().filter(is_candidate) {
        let first = |input: Value| match input.is_constant() || input == header {
            true => Some(input),
            false => firsts.get(&input).copied(),
        };
        if let Some(inputs) = instruction.operands().map(first).collect::<Option<Vec<_>>>() {
            let form = (instruction.op().map(|op| op as u8), instruction.ty(), inputs);
            let index = *by_form.entry(form).or_insert(groups.len());
            groups.resize(groups.len().max(index + 1), Vec::new());
            groups[index].push(instruction);
            firsts.insert(instruction, groups[index][0]);
        }
    }
    groups
}
