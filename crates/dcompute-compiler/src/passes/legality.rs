//! Finds everything that a kernel can reach and that cannot run on a GPU.
//!
//! The search is breadth first, so each chain of calls is a shortest one. It follows addresses as
//! well as calls, and runs before optimisation, so that its verdict does not hang on the optimiser.

use super::{intrinsics, libcalls};
use crate::error::{Error, Frame, Rejection, Result};
use crate::intrinsic::{Intrinsic, Native, Portable};
use crate::{ir::Value, job::Job, kernel::RUST_ENTRY};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

const ALLOCATION: &str = "a kernel cannot allocate memory";

pub fn run(job: &mut Job) -> Result<()> {
    let entry = job.module.function(RUST_ENTRY).expect("every kernel has one");
    let has_items = job.signature.parameters.iter().any(|parameter| parameter.kind.is_item());
    let mut reached_by = FxHashMap::from_iter([(entry, None)]);
    let mut pending = VecDeque::from([entry]);
    let (mut rejections, mut harmless) = (Vec::<Rejection>::new(), FxHashSet::default());
    while let Some(function) = pending.pop_front() {
        for instruction in function.instructions() {
            let mut operands: Vec<_> = instruction.operands().collect();
            while let Some(operand) = operands.pop() {
                if !(operand.is_constant() || operand.is_inline_assembly())
                    || harmless.contains(&operand)
                {
                    continue;
                }
                if let Some((message, help)) = objection(operand, has_items) {
                    let (chain, is_static) =
                        (chain(instruction, &reached_by), operand.is_variable());
                    let repeats = |earlier: &Rejection| {
                        earlier.message == message
                            && (is_static || message == ALLOCATION || earlier.chain == chain)
                    };
                    if !rejections.iter().any(repeats) {
                        rejections.push(Rejection { message, help, is_static, chain });
                    }
                    continue;
                }
                harmless.insert(operand);
                if operand.is_function() {
                    reached_by.entry(operand).or_insert(Some(instruction));
                    pending.push_back(operand);
                } else if operand.is_constant() {
                    operands.extend(operand.operands());
                }
            }
        }
    }
    if rejections.is_empty() { Ok(()) } else { Err(Error::Illegal(rejections)) }
}

fn chain(last: Value, reached_by: &FxHashMap<Value, Option<Value>>) -> Vec<Frame> {
    let calls = std::iter::successors(Some(last), |call| reached_by[&call.block().function()]);
    let mut frames: Vec<_> = calls.flat_map(Value::frames).collect();
    // What calls the kernel is the macro's glue.
    let is_glue = |frame: &Frame| frame.function.contains(" as dcompute::kernel::Kernel>::");
    frames.truncate(frames.iter().position(is_glue).unwrap_or(frames.len()));
    frames
}

/// All code that some instructions reach, through calls and addresses.
pub struct Search {
    /// The nearest come first.
    pub instructions: Vec<Value>,
    reached_by: FxHashMap<Value, Option<Value>>,
}

impl Search {
    /// `start` lies in one function. It goes on only from the instructions that `is_followed`.
    pub fn from(start: Vec<Value>, is_followed: impl Fn(Value) -> bool) -> Self {
        let reached_by =
            FxHashMap::from_iter(start.first().map(|first| (first.block().function(), None)));
        let (mut search, mut seen, mut next) =
            (Self { instructions: start, reached_by }, FxHashSet::default(), 0);
        while let Some(&instruction) = search.instructions.get(next) {
            let mut operands =
                Vec::from_iter(instruction.operands().filter(|_| is_followed(instruction)));
            while let Some(operand) = operands.pop() {
                if !operand.is_constant() || !seen.insert(operand) {
                    continue;
                } else if operand.is_function() {
                    search.reached_by.entry(operand).or_insert(Some(instruction));
                    search.instructions.extend(operand.instructions());
                } else {
                    operands.extend(operand.operands());
                }
            }
            next += 1;
        }
        search
    }

    /// The place of `instruction`, and then each call that leads to it.
    pub fn chain(&self, instruction: Value) -> Vec<Frame> {
        chain(instruction, &self.reached_by)
    }
}

/// What is wrong with using `operand`, and what to do about it.
fn objection(operand: Value, has_items: bool) -> Option<(String, &'static str)> {
    const PASS_A_BUFFER: &str =
        "take the data as a parameter: a `Global<T>`, or a slice of atomics";
    const LEAVE_OUT: &str = "use portable Rust instead, or leave the code out with `#[cfg(not(target_arch = \"nvptx64\"))]`";
    const USE_GLOBAL: &str = "threads past the last item skip the body, so blocks cannot cooperate; \
                              take `Global<T>` and index it by `global_id()`";
    if operand.is_inline_assembly() {
        let is_real = !operand.assembly().is_empty();
        return is_real.then(|| ("a kernel cannot use inline assembly".into(), LEAVE_OUT));
    }
    if !operand.is_global() {
        return None;
    }
    let (symbol, name) = (operand.name(), operand.demangled_name());
    Some(if operand.is_variable() {
        let kind = if operand.is_thread_local() {
            "thread-local"
        } else if operand.is_declaration() {
            "foreign static"
        } else if operand.is_read_only() {
            return None;
        } else {
            "mutable static"
        };
        (format!("a kernel cannot use the {kind} `{name}`"), PASS_A_BUFFER)
    } else if !operand.is_declaration() {
        return None;
    } else if has_items && symbol == Native::Barrier.symbol() {
        ("a kernel with `#[item]` parameters cannot wait at a barrier".into(), USE_GLOBAL)
    } else if has_items && symbol == Native::Converge.symbol() {
        ("a kernel with `#[item]` parameters cannot use subgroup operations".into(), USE_GLOBAL)
    } else if has_items
        && matches!(
            Portable::named(&symbol),
            Some(Portable::SharedArray | Portable::PerThreadArray)
        )
    {
        ("a kernel with `#[item]` parameters cannot use shared memory".into(), USE_GLOBAL)
    } else if let Some(intrinsic) = symbol.strip_prefix("llvm.") {
        const ARCHITECTURES: [&str; 8] =
            ["x86.", "aarch64.", "arm.", "riscv.", "wasm.", "ppc.", "amdgcn.", "nvvm."];
        ARCHITECTURES.iter().find(|prefix| intrinsic.starts_with(**prefix))?;
        (format!("a kernel cannot use `{symbol}`, an intrinsic of one architecture"), LEAVE_OUT)
    } else if intrinsics::is_ours(&symbol) || libcalls::MEMORY_FUNCTIONS.contains(&&*symbol) {
        return None;
    } else if name.starts_with("__rustc::__rust_") {
        (
            ALLOCATION.into(),
            "use an array, or a collection of fixed capacity such as `heapless::Vec`",
        )
    } else {
        (
            format!("a kernel cannot call the foreign function `{name}`"),
            "only Rust code is compiled for the device; use a `no_std` crate that does the same",
        )
    })
}
