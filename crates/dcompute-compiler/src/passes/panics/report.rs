//! Makes a panicking thread write the panic record and return.
//!
//! The first thread to panic claims the record, by swapping its launch's serial number in.

use super::{PANIC, TEXT_INDEX, Tables};
use crate::intrinsic::Native;
use crate::ir::{Block, Builder, GLOBAL, Module, Op, Slot, Test, Value};
use crate::passes::intrinsics::{block_size, local_id};
use crate::passes::launch_header::field;
use crate::{error::Result, job::Job};
use dcompute_abi::launch::LaunchHeader;
use dcompute_abi::report::{PANIC_VALUES, PanicRecord};
use dcompute_manifest::panic_table::Location;
use rustc_hash::FxHashMap;
use std::mem::offset_of;

/// An index that no table has.
const UNKNOWN: u64 = u32::MAX as u64;

/// LLVM takes time that is quadratic in the number of a phi's inputs.
const PANICS_PER_REPORT: usize = 128;

/// Whether `pointer` points into the panic record. Users' pointers are generic when they are made.
pub fn is_in_record(pointer: Value) -> bool {
    let base = if pointer.is(Op::Gep) { pointer.operand(0) } else { pointer };
    base.is(Op::IntToPtr) && base.ty().address_space() == GLOBAL
}

/// Whether `access` is the claim of the record, which orders nothing else.
pub fn is_claim(access: Value) -> bool {
    access.is(Op::CmpXchg) && is_in_record(access.operand(0))
}

/// Whether a thread that enters `block` goes straight on to report a panic.
pub fn leads_to_claim(block: Block) -> bool {
    let next = |block: &Block| <[Block; 1]>::try_from(block.successors()).ok().map(|[only]| only);
    let mut path = std::iter::successors(Some(block), next).take(8);
    path.any(|block| block.instructions().into_iter().any(is_claim))
}

/// Whether `block` runs only in a thread that has panicked.
pub fn is_report(block: Block) -> bool {
    let is_store = |access: &Value| access.is(Op::Store) && is_in_record(access.operand(1));
    leads_to_claim(block) || block.instructions().iter().any(is_store)
}

pub fn run(job: &mut Job) -> Result<()> {
    let kernel = job.kernel();
    let calls_of = |name| {
        let is_wanted = move |call: &Value| call.called_name().is_some_and(|called| called == name);
        kernel.instructions().into_iter().filter(is_wanted).collect::<Vec<_>>()
    };
    let mut texts = Indexer::new(&job.module, text_index, false);
    for call in calls_of(TEXT_INDEX) {
        call.replace_and_erase(texts.index(&mut job.panics, call.operand(0), call));
    }
    let mut locations = Indexer::new(&job.module, location_index, true);
    for calls in calls_of(PANIC).chunks(PANICS_PER_REPORT) {
        let (report, inputs) = write_report(job);
        for &call in calls {
            let mut arguments = call.arguments();
            arguments[1] = locations.index(&mut job.panics, arguments[1], call);
            // What followed the call becomes unreachable.
            let block = call.split_before();
            Builder::at_end(block).jump(report);
            inputs
                .iter()
                .zip(arguments)
                .for_each(|(phi, argument)| phi.add_incoming(argument, block));
            call.erase();
        }
    }
    job.llvm("function(unreachableblockelim,dce),globaldce")
}

/// The address of the panic record, and this launch's serial number.
pub fn record(builder: &Builder) -> (Value, Value) {
    let address = field(builder, offset_of!(LaunchHeader, report), 64);
    let serial = field(builder, offset_of!(LaunchHeader, serial), 32);
    (builder.reinterpret(address, builder.pointer(GLOBAL)), serial)
}

/// Returns the block that reports a panic, and its phis for the arguments of [`PANIC`].
fn write_report(job: &Job) -> (Block, Vec<Value>) {
    let [claim, write, leave] = [(); 3].map(|()| job.kernel().append_block());
    let builder = Builder::at_end(claim);
    let widths = [32].into_iter().chain([64; 1 + PANIC_VALUES]);
    let inputs: Vec<_> = widths.map(|bits| builder.phi(builder.int(bits), &[])).collect();
    let (record, serial) = record(&builder);
    let at = |offset: usize| builder.offset(record, offset as u64);
    let earlier =
        builder.compare_exchange(at(offset_of!(PanicRecord, serial)), builder.i32(0), serial);
    builder.branch(builder.compare(Test::Eq, earlier, 0), write, leave);

    builder.move_to_end(write);
    builder.store(inputs[0], at(offset_of!(PanicRecord, message)));
    builder.store(inputs[1], at(offset_of!(PanicRecord, location)));
    builder.store(
        field(&builder, offset_of!(LaunchHeader, kernel), 64),
        at(offset_of!(PanicRecord, kernel)),
    );
    for (index, &value) in inputs[2..].iter().enumerate() {
        builder.store(value, at(offset_of!(PanicRecord, values) + 8 * index));
    }
    let size = job.signature.block;
    for axis in 0..3 {
        let block = builder.call_intrinsic(Native::BlockId, &[builder.i32(axis as u64)]);
        block.callee().add_attributes(Slot::Function, &["nomerge"]);
        let first = builder
            .mul(builder.resize(block, 64), builder.resize(block_size(&builder, size, axis), 64));
        let thread = builder.add(first, builder.resize(local_id(&builder, size, axis), 64));
        builder.store(thread, at(offset_of!(PanicRecord, thread) + 8 * axis));
    }
    builder.jump(leave);
    builder.move_to_end(leave);
    builder.ret(None);
    (claim, inputs)
}

type Lookup = fn(&Module, &mut Tables, Option<Value>, u64) -> Option<u64>;

fn text_index(
    module: &Module,
    tables: &mut Tables,
    global: Option<Value>,
    offset: u64,
) -> Option<u64> {
    let bytes = module.bytes_from(global, offset)?;
    let text = bytes.utf8_chunks().next();
    Some(tables.texts.index(text.map_or("", |chunk| chunk.valid()).into()))
}

fn location_index(
    module: &Module,
    tables: &mut Tables,
    global: Option<Value>,
    offset: u64,
) -> Option<u64> {
    let Some(global) = global else { return offset.checked_sub(1) };
    let data = Some(global)
        .filter(|&global| module.extent_of(global).0 == 24)
        .and_then(|g| module.contents(g))?;
    let [line, column] = [data.integer(16, 4)? as u32, data.integer(20, 4)? as u32];
    let file = data.text(module, 0).filter(|file| !file.is_empty())?;
    Some(tables.locations.index(Location { file, line, column }))
}

/// Computes, beside a pointer to a constant, that constant's index in a table.
struct Indexer<'a, 'c> {
    module: &'a Module<'c>,
    lookup: Lookup,
    /// Whether a pointer of unknown descent is compared with every constant that could be meant.
    searches: bool,
    known: FxHashMap<Value, Value>,
}

impl<'a, 'c> Indexer<'a, 'c> {
    fn new(module: &'a Module<'c>, lookup: Lookup, searches: bool) -> Self {
        Self { module, lookup, searches, known: FxHashMap::default() }
    }

    fn index(&mut self, tables: &mut Tables, pointer: Value, user: Value) -> Value {
        let unknown = Builder::before(user).i64(UNKNOWN);
        if let Some(&index) = self.known.get(&pointer) {
            return index;
        }
        let index = if let Some((global, offset)) = self.module.constant_address(pointer) {
            unknown
                .ty()
                .constant((self.lookup)(self.module, tables, global, offset).unwrap_or(UNKNOWN))
        } else if pointer.is(Op::Phi) {
            let phi = Builder::before(pointer).phi(unknown.ty(), &[]);
            self.known.insert(pointer, phi);
            for (input, from) in pointer.incoming() {
                phi.add_incoming(self.index(tables, input, user), from);
            }
            phi
        } else if pointer.is(Op::Select) {
            let [then, otherwise] =
                [1, 2].map(|arm| self.index(tables, pointer.operand(arm), user));
            Builder::before(pointer).select(pointer.operand(0), then, otherwise)
        } else if self.searches && !pointer.is_constant() {
            let builder = Builder::after(pointer);
            let candidates = self.module.variables().into_iter().filter_map(|global| {
                Some((global, (self.lookup)(self.module, tables, Some(global), 0)?))
            });
            candidates.fold(unknown, |otherwise, (global, index)| {
                builder.select(
                    builder.compare(Test::Eq, pointer, global),
                    builder.i64(index),
                    otherwise,
                )
            })
        } else {
            unknown
        };
        self.known.insert(pointer, index);
        index
    }
}
