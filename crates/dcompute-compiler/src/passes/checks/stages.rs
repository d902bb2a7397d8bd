//! The joint test for a run of checks.
//!
//! A condition may need a value from a read-only slice, as in `x[columns[i]]`. That is loaded early
//! too, once a stage before has found its address to lie in the slice.

use super::Check;
use crate::analysis::facts::{Comparison, Fact, plus_constant};
use crate::ir::{Block, Builder, Op, Test, Value};
use crate::job::Job;
use crate::passes::entry::{positions, reads_parameter};
use dcompute_abi::record::ParameterKind;
use rustc_hash::FxHashMap;

/// The most instructions that are moved up for one condition.
const MAX_HOISTED: usize = 24;
const MAX_STAGES: usize = 3;

pub struct Stages<'a, 'c> {
    job: &'a Job<'c>,
    checks: Vec<Check>,
    /// The instructions that the conditions need, each after its inputs.
    order: Vec<Value>,
    stages: FxHashMap<Value, usize>,
}

pub struct JointTest {
    /// The stages. The second successor of each is for failure, and is still to be set.
    pub blocks: Vec<Block>,
    /// Each instruction of the run that the test computes too, with its copy.
    pub computed: Vec<(Value, Value)>,
}

/// Where a load reads in a slice that is a parameter.
struct SliceRead {
    /// From the slice's start to the load's address.
    steps: Vec<Value>,
    start: Value,
    length: Value,
    element_size: u64,
}

impl<'a, 'c> Stages<'a, 'c> {
    pub fn new(job: &'a Job<'c>) -> Self {
        Self { job, checks: Vec::new(), order: Vec::new(), stages: FxHashMap::default() }
    }

    /// Adds the check if its condition can be computed early. After a refusal, nothing may be built.
    pub fn admit(&mut self, check: Check) -> bool {
        self.checks.push(check);
        self.stage_of(check.fact().0, &mut { MAX_HOISTED }).is_some()
    }

    fn stage_of(&mut self, value: Value, budget: &mut usize) -> Option<usize> {
        if !value.is_instruction() || self.checks.iter().all(|check| check.block != value.block()) {
            return Some(0);
        }
        if let Some(&stage) = self.stages.get(&value) {
            return Some(stage);
        }
        *budget = budget.checked_sub(1)?;
        let is_free = value.is_speculatable() || value.is(Op::Load) && reads_parameter(value);
        let wait = if is_free { 0 } else { self.slice_read(value).map(|_| 1)? };
        let inputs =
            value.operands().try_fold(0, |all, input| Some(all.max(self.stage_of(input, budget)?)));
        let stage = Some(inputs? + wait).filter(|&stage| stage < MAX_STAGES)?;
        self.order.push(value);
        self.stages.insert(value, stage);
        Some(stage)
    }

    fn slice_read(&self, load: Value) -> Option<SliceRead> {
        (load.is(Op::Load) && !load.is_atomic() && !load.is_volatile()).then_some(())?;
        let (mut pointer, mut steps) = (load.operand(0), Vec::new());
        while matches!(pointer.op(), Some(Op::Gep | Op::SpaceCast)) {
            steps.extend(pointer.is(Op::Gep).then_some(pointer));
            pointer = pointer.operand(0);
        }
        let inputs = self.job.kernel().parameters();
        let (position, slice) =
            positions(&self.job.signature.parameters).find(|&(at, parameter)| {
                parameter.kind == ParameterKind::Slice && inputs[at] == pointer
            })?;
        // A greater alignment may be what an earlier check is there to find.
        (load.align() <= slice.align as u64).then_some(())?;
        let (start, length) = (pointer, inputs[position + 1]);
        Some(SliceRead { steps, start, length, element_size: slice.size as u64 })
    }

    /// Ends `head` in the first stage. The last leads to the run.
    pub fn build(self, head: Block) -> JointTest {
        let (run, last) = (self.checks[0].block, self.stages.values().copied().max().unwrap_or(0));
        let blocks = Vec::from_iter([head].into_iter().chain((0..last).map(|_| run.new_before())));
        let builders = Vec::from_iter(blocks.iter().map(|&block| Builder::at_end(block)));
        let (mut copies, mut tests) = (FxHashMap::default(), vec![Vec::new(); last + 1]);
        for &original in &self.order {
            let (stage, b) = (self.stages[&original], &builders[self.stages[&original]]);
            let mut copy = b.copy(original);
            for (index, input) in original.operands().enumerate() {
                copy.set_operand(index, *copies.get(&input).unwrap_or(&input));
            }
            if let Some(read) = self.slice_read(copy) {
                let (address, is_safe) = self.locate(&builders[stage - 1], copy, read);
                tests[stage - 1].push(is_safe);
                copy.erase();
                copy = b.load(original.ty(), address).with_align(original.align());
            } else if copy.is(Op::Call) {
                copy.allow_poison();
            }
            copies.insert(original, copy);
        }
        let early = |Fact(value, holds)| Fact(*copies.get(&value).unwrap_or(&value), holds);
        let facts = Vec::from_iter(self.checks.iter().map(|check| early(check.fact())));
        tests[last] = self.conditions(&builders[last], &facts);
        for (stage, (b, tests)) in builders.iter().zip(tests).enumerate() {
            b.branch(b.all(tests), *blocks.get(stage + 1).unwrap_or(&run), run);
        }
        let computed = self.order.iter().map(|original| (*original, copies[original])).collect();
        JointTest { blocks, computed }
    }

    /// The address of `load`, and whether it lies in the slice. If not, a check before it must fail.
    fn locate(&self, b: &Builder, load: Value, read: SliceRead) -> (Value, Value) {
        let (module, align) = (&self.job.module, load.align());
        let (mut varying, mut constant, mut strides) = (b.i64(0), 0u64, align);
        for (bytes, terms) in read.steps.into_iter().map(|step| module.gep_terms(step)) {
            constant = constant.wrapping_add(bytes as u64);
            for (index, stride) in terms {
                // Neighbouring loads then differ by a constant, which the instruction can hold.
                let (index, more) = plus_constant(b.resize_signed(index, 64));
                varying = b.add(varying, b.mul(b.freeze(index), stride));
                constant = constant.wrapping_add(stride.wrapping_mul(more as u64));
                strides |= stride;
            }
        }
        let mut offset = b.add(varying, constant);
        if (strides | constant) % align != 0 {
            offset = b.and(offset, align.wrapping_neg());
        }
        let bytes = b.mul(read.length, read.element_size);
        let starts = b.llvm_intrinsic("usub.sat", bytes, module.size_of(load.ty()) - 1);
        (b.offset(read.start, offset), b.compare(Test::Ult, offset, starts))
    }

    /// Whether `value` is a number of bytes or elements in memory, and so far from wrapping.
    fn is_length(&self, value: Value) -> bool {
        let inputs = self.job.kernel().parameters();
        let mut parameters = positions(&self.job.signature.parameters);
        value.as_signed().is_some_and(|length| length >= 0)
            || parameters.any(|(at, it)| {
                it.kind.is_buffer()
                    && it.kind.has_length()
                    && it.size > 0
                    && inputs[at + 1] == value
            })
    }

    /// Conditions that mean the same as `facts`. Of indices that differ by constants, the least and
    /// the greatest stand for all.
    fn conditions(&self, b: &Builder, facts: &[Fact]) -> Vec<Value> {
        let index = |fact: &Fact| {
            let Comparison { left, test, right } = fact.comparison()?;
            let (base, offset) = plus_constant(left);
            let is_index = test == Test::Ult && left.ty() == b.int(64) && self.is_length(right);
            is_index.then_some(((base, right), i32::try_from(offset).ok()?))
        };
        let (indices, mut conditions) = (Vec::from_iter(facts.iter().map(index)), Vec::new());
        for (position, &Fact(condition, holds)) in facts.iter().enumerate() {
            let key = indices[position].map(|(key, _)| key);
            let is_kin = |other: &&(_, i32)| Some(other.0) == key;
            let mut offsets =
                Vec::from_iter(indices.iter().flatten().filter(is_kin).map(|it| it.1));
            offsets.sort_unstable();
            let (Some((base, length)), &[least, _, .., greatest]) = (key, &*offsets) else {
                conditions.push(if holds { condition } else { b.not(condition) });
                continue;
            };
            // They come first, since a later condition may be poison unless one of them passes.
            if !indices[..position].iter().flatten().any(|earlier| is_kin(&earlier)) {
                let fits = |offset| b.compare(Test::Ult, b.add(base, offset as u64), length);
                conditions.extend([least, greatest].map(fits));
            }
        }
        conditions
    }
}
