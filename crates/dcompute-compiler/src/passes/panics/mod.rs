//! Panics. Their text stays on the host, in tables; a device sends indices and a few values.
//!
//! [`decode`] turns calls into `core`'s panic machinery into calls of [`PANIC`], before the
//! optimiser would spend time on the formatting code. [`report`] turns those into a write of the
//! panic record and a return, once all code lies in the kernel function.

pub mod decode;
pub mod report;
pub mod skip;
mod template;

use crate::ir::{Builder, GENERIC, Slot, Value};
use crate::job::Job;
use dcompute_abi::report::PANIC_VALUES;
use dcompute_manifest::panic_table::{Location, PanicTable, Piece};
use rustc_hash::FxHashMap;
use std::hash::Hash;

/// `(message: i32, location: ptr, values: i64...) -> !`. The location is a `core::panic::Location`,
/// or one more than an index into the table.
const PANIC: &str = "__dcompute_panic";
/// `(text: ptr) -> i64`: the string's index in the table.
const TEXT_INDEX: &str = "__dcompute_text_index";

/// Numbers distinct items in the order of their arrival.
struct Numbering<T>(FxHashMap<T, u64>);

impl<T> Default for Numbering<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T: Eq + Hash> Numbering<T> {
    fn index(&mut self, item: T) -> u64 {
        let next = self.0.len() as u64;
        *self.0.entry(item).or_insert(next)
    }

    fn finish(self) -> Vec<T> {
        let mut items: Vec<_> = self.0.into_iter().collect();
        items.sort_by_key(|&(_, index)| index);
        items.into_iter().map(|(item, _)| item).collect()
    }
}

#[derive(Default)]
pub struct Tables {
    messages: Numbering<Vec<Piece>>,
    locations: Numbering<Location>,
    texts: Numbering<String>,
}

impl Tables {
    pub fn finish(self) -> PanicTable {
        let Self { messages, locations, texts } = self;
        PanicTable {
            messages: messages.finish(),
            locations: locations.finish(),
            texts: texts.finish(),
        }
    }
}

/// Panics with a fixed message.
pub fn raise(job: &mut Job, builder: &Builder, message: &str, location: Option<Location>) {
    let number = location.map_or(0, |location| job.panics.locations.index(location) + 1);
    let location = builder.reinterpret(builder.i64(number), builder.pointer(GENERIC));
    raise_formatted(job, builder, vec![Piece::Literal(message.into())], location, &[]);
}

fn raise_formatted(
    job: &mut Job,
    builder: &Builder,
    message: Vec<Piece>,
    location: Value,
    values: &[Value],
) {
    let mut arguments =
        [&[builder.i32(job.panics.messages.index(message)), location], values].concat();
    arguments.resize(2 + PANIC_VALUES, builder.int(64).undef());
    let call = builder.call_named(PANIC, builder.void(), &arguments);
    // Merged calls would take their constants through phis, and keep them in registers.
    call.callee().add_attributes(Slot::Function, &["noreturn", "nounwind", "cold", "nomerge"]);
}
