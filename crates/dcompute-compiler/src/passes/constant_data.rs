//! Moves a kernel's constants into data that the runtime uploads.

use crate::error::{Error, Result};
use crate::ir::{Builder, Op, SHARED, Value};
use crate::job::{ConstantData, Job};
use rustc_hash::FxHashMap;

/// Gives the offset of each constant in the data.
pub fn lay_out(job: &mut Job) -> Result<FxHashMap<Value, u64>> {
    let mut data = ConstantData { bytes: Vec::new(), align: 8, relocations: Vec::new() };
    let (mut offsets, mut pointers) = (FxHashMap::default(), Vec::new());
    let unsupported = |constant: Value| {
        Error::Unsupported(format!("the constant `{}`", constant.demangled_name()))
    };
    for constant in
        job.module.variables().into_iter().filter(|each| each.ty().address_space() != SHARED)
    {
        let contents = job.module.contents(constant).ok_or_else(|| unsupported(constant))?;
        let align = job.module.extent_of(constant).1 as usize;
        let start = data.bytes.len().next_multiple_of(align);
        offsets.insert(constant, start as u64);
        pointers.extend(contents.pointers.iter().map(|&(at, target)| (start + at, target)));
        data.align = data.align.max(align);
        data.bytes.resize(start, 0);
        data.bytes.extend(contents.bytes);
    }
    for (at, target) in pointers {
        let word = data.bytes[at..].first_chunk_mut().expect("a pointer has 8 bytes");
        let offset = offsets.get(&target).ok_or_else(|| unsupported(target))?;
        *word = u64::from_le_bytes(*word).wrapping_add(*offset).to_le_bytes();
        data.relocations.push(at);
    }
    job.constants = (!offsets.is_empty()).then_some(data);
    Ok(offsets)
}

/// Replaces constant operands by instructions that compute them from the data's address.
pub struct Rewriter<'a, 'c> {
    pub job: &'a Job<'c>,
    /// At the kernel's start.
    pub builder: Builder,
    pub data: Value,
    pub offsets: &'a FxHashMap<Value, u64>,
    /// The replacements so far.
    pub known: FxHashMap<Value, Value>,
}

impl Rewriter<'_, '_> {
    /// Leaves each constant expression alone that `is_wanted` does not pick.
    pub fn rewrite(
        &mut self,
        instructions: &[Value],
        is_wanted: &dyn Fn(Value) -> bool,
    ) -> Result<()> {
        for &instruction in instructions {
            for (index, operand) in instruction.operands().enumerate() {
                instruction.set_operand(index, self.rebuild(operand, is_wanted)?);
            }
        }
        Ok(())
    }

    fn rebuild(&mut self, value: Value, is_wanted: &dyn Fn(Value) -> bool) -> Result<Value> {
        if let Some(&replacement) = self.known.get(&value) {
            return Ok(replacement);
        }
        let replacement = match self.offsets.get(&value) {
            Some(&offset) => {
                self.builder.reinterpret(self.builder.add(self.data, offset), value.ty())
            }
            None if !value.is_constant_expression() || !is_wanted(value) => return Ok(value),
            None => {
                let inputs = value.operands().map(|input| self.rebuild(input, is_wanted));
                let inputs = inputs.collect::<Result<Vec<_>>>()?;
                self.compute(value, &inputs)?
            }
        };
        self.known.insert(value, replacement);
        Ok(replacement)
    }

    fn compute(&self, expression: Value, inputs: &[Value]) -> Result<Value> {
        let (b, module, ty) = (&self.builder, &self.job.module, expression.ty());
        // Freezing keeps the instruction from folding into an expression again.
        let input =
            |at: usize| if inputs[at].is_constant() { b.freeze(inputs[at]) } else { inputs[at] };
        Ok(match expression.op() {
            Some(Op::Gep) if module.gep_terms(expression).1.is_empty() => {
                b.reinterpret(b.add(b.bits_of(input(0)), module.gep_terms(expression).0 as u64), ty)
            }
            Some(Op::SpaceCast) => b.reinterpret(b.bits_of(input(0)), ty),
            Some(op @ (Op::Add | Op::Sub | Op::Xor)) => b.binary(op, input(0), input(1)),
            Some(op) if inputs.len() == 1 => b.cast(op, input(0), ty),
            _ => return Err(Error::Unsupported(format!("the constant `{expression}`"))),
        })
    }
}
