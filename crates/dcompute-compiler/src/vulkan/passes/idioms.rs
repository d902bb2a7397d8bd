//! Keeps a driver from recognising idioms that it then compiles wrongly.
//!
//! NVIDIA's driver (580) rebuilds LLVM's intrinsics from plain instructions. It fails to compile a
//! three-way comparison, and gives 64-bit saturating arithmetic a wrong upper half. Every way to write
//! those chooses a constant, or takes a minimum or maximum. So what is chosen gets mixed with a zero
//! that no driver can know.

use super::parameters::read;
use crate::analysis::graph::Graph;
use crate::ir::{Builder, Kind, Op, Value};
use crate::{error::Result, job::Job};
use dcompute_abi::launch::LaunchHeader;
use std::mem::offset_of;

pub fn hide(job: &mut Job) -> Result<()> {
    let (graph, start) = (Graph::of(job.kernel()), Builder::at_start(job.kernel()));
    let instructions = graph.instructions();
    // The low bit of an aligned address.
    let zero = start.and(read(job, &start, offset_of!(LaunchHeader, panic_record) as u64, 1), 1);
    let hidden = |b: &Builder, value: Value| b.xor(b.resize(zero, value.ty().bits()), value);
    for instruction in instructions {
        let (b, ty) = (&Builder::before(instruction), instruction.ty());
        match (instruction.op(), ty.kind()) {
            (Some(Op::ZExt), _) if instruction.operand(0).ty().bits() == 1 => {
                let [one, none] = [1, 0].map(|number| hidden(b, ty.constant(number)));
                instruction.replace_and_erase(b.select(instruction.operand(0), one, none));
            }
            (Some(Op::Select), Kind::Int(32 | 64)) => {
                for arm in [1, 2] {
                    let value = instruction.operand(arm);
                    if value.is_constant() || (arm == 2 && is_wide_extreme(instruction)) {
                        instruction.set_operand(arm, hidden(b, value));
                    }
                }
            }
            // The driver may turn it into a select. A loop's counter stays plain, to be unrolled.
            (Some(Op::Phi), Kind::Int(32 | 64)) if !starts_loop(&graph, instruction) => {
                for (index, (value, _)) in instruction.incoming().into_iter().enumerate() {
                    if matches!(value.as_signed(), Some(-1 | 0)) {
                        instruction.set_operand(index, hidden(&start, value));
                    }
                }
            }
            _ => {}
        }
    }
    job.llvm("function(early-cse,dce)")
}

/// Whether `select` takes the minimum or maximum of two 64-bit values.
fn is_wide_extreme(select: Value) -> bool {
    let test = select.operand(0);
    let is_compared = |arm| test.operands().any(|side| side == select.operand(arm));
    select.ty().bits() == 64 && test.is(Op::ICmp) && is_compared(1) && is_compared(2)
}

fn starts_loop(graph: &Graph, phi: Value) -> bool {
    let here = graph.numbers[&phi.block()];
    phi.incoming().iter().any(|(_, from)| graph.numbers[from] >= here)
}
