//! Fuses what `float = "contract"` allows. Leaving that to the driver would also let it reorder.

use crate::ir::{Builder, Op, Value};
use crate::spirv::calls::FMA;
use crate::{error::Result, job::Job};

pub fn run(job: &mut Job) -> Result<()> {
    let is_product =
        |term: Value| term.is(Op::FMul) && term.may_contract() && term.users().len() == 1;
    for sum in job.kernel().instructions() {
        if !matches!(sum.op(), Some(Op::FAdd | Op::FSub)) || !sum.may_contract() {
            continue;
        }
        let Some(side) = sum.operands().position(is_product) else { continue };
        let (builder, product) = (Builder::before(sum), sum.operand(side));
        let mut inputs = [product.operand(0), product.operand(1), sum.operand(1 - side)];
        if sum.is(Op::FSub) {
            let negated = if side == 0 { 2 } else { 0 };
            inputs[negated] = builder.negate_float(inputs[negated]);
        }
        let fused = builder.call_pure(&format!("{FMA}{}", sum.ty().bits()), sum.ty(), &inputs);
        sum.replace_and_erase(fused);
    }
    job.llvm("function(dce)")
}
