//! Works out at compile time what each panic would print.
//!
//! Every panic ends in `panic_fmt`. Each call of it becomes a call of [`DRAFT`], whose operands are
//! the parts of the message that are still unknown. A round replaces each part that has become
//! constant by loads of the parts inside it, and LLVM then forwards the stores that those loads see.
//! When that gets no further, helpers such as `expect_failed` are inlined, to meet their callers'
//! constants. What remains, or has a formatter other than a primitive type's, is elided.
//!
//! A debug build offers a function that formats a message on the device. That is much code, so a
//! trial on a copy of the module first finds the calls of `panic_fmt` that would lose something.
//! If the settings decline the offer, every loss shows as [`ELIDED`], even that of a width, so that
//! the host can tell whether a message is whole.

use super::template::{self, ARGUMENT_SIZE, Segment};
use super::{TEXT_INDEX, raise, raise_formatted};
use crate::intrinsic::Portable;
use crate::ir::{Builder, GENERIC, Module, Op, Slot, Value};
use crate::{error::Result, job::Job};
use dcompute_abi::report::PANIC_VALUES;
use dcompute_manifest::panic_table::{ELIDED, Piece, ValueType};
use rustc_hash::FxHashSet;

/// `(draft: i32, location: ptr, operands...) -> !`
const DRAFT: &str = "__dcompute_draft";
const CLEAN_UP: &std::ffi::CStr = c"sroa,early-cse,instsimplify,simplifycfg";
/// Ends the search in a message that holds itself.
const MAX_ROUNDS: usize = 32;
/// Where a vtable has its first method.
const FIRST_METHOD: u64 = 24;

#[derive(Clone)]
enum Part {
    Text(String),
    /// One operand: the bits.
    Value(ValueType, bool),
    /// Two operands: the fields of a `fmt::Arguments`.
    Arguments,
    /// Two operands: a value's address, and the function that formats it.
    Formatted,
    Elided,
    /// Shows nothing, but the next part loses its width or precision.
    LostStyle,
}

impl Part {
    fn elided() -> (Self, Vec<Value>) {
        (Self::Elided, vec![])
    }

    fn is_open(&self) -> bool {
        matches!(self, Self::Arguments | Self::Formatted)
    }
}

type Parts = Vec<(Part, Vec<Value>)>;

struct Drafts {
    function: Value,
    /// Each with the number of the call of `panic_fmt` that it comes from.
    all: Vec<(usize, Vec<Part>)>,
}

impl Drafts {
    fn write(&mut self, old: Value, site: usize, location: Value, parts: Parts) {
        let builder = Builder::before(old);
        let (parts, operands): (_, Vec<_>) = parts.into_iter().unzip();
        let arguments = [vec![builder.i32(self.all.len() as u64), location], operands.concat()];
        self.all.push((site, parts));
        builder.call(self.function, &arguments.concat());
        old.erase();
    }

    fn read(&self, call: Value) -> Parts {
        let mut operands = call.arguments().into_iter().skip(2);
        let with_operands = |part: &Part| {
            let count = if part.is_open() { 2 } else { matches!(part, Part::Value(..)).into() };
            (part.clone(), operands.by_ref().take(count).collect())
        };
        self.of(call).1.iter().map(with_operands).collect()
    }

    fn of(&self, call: Value) -> &(usize, Vec<Part>) {
        &self.all[call.operand(0).as_integer().expect("drafts are never merged") as usize]
    }
}

pub fn run(job: &mut Job) -> Result<()> {
    let offers = job.module.calls_to(Portable::PanicFormatter);
    let formatter = offers.first().map(|offer| offer.operand(0));
    offers.into_iter().for_each(Value::erase);
    match formatter {
        Some(formatter) if job.settings.formats_panics => {
            let sites = decode(&mut job.fork(), None)?;
            decode(job, Some((formatter, sites)))?;
        }
        _ => job.could_format_more = !decode(job, None)?.is_empty() && formatter.is_some(),
    }
    Ok(())
}

/// Takes the formatter, with the sites that are to call it. Gives the sites that lose something.
fn decode(
    job: &mut Job,
    formatting: Option<(Value, FxHashSet<usize>)>,
) -> Result<FxHashSet<usize>> {
    let function =
        job.module.add_function(DRAFT, job.module.constants().void().variadic_function());
    function.add_attributes(Slot::Function, &["noreturn", "nounwind", "nomerge"]);
    let mut drafts = Drafts { function, all: Vec::new() };
    let is_sink = |function: &Value| {
        let name = function.demangled_name();
        matches!(&*name, "core::panicking::panic_fmt" | "core::panicking::panic_nounwind_fmt")
    };
    let sinks = Vec::from_iter(job.module.functions().into_iter().filter(is_sink));
    for (site, call) in calls_in_order(&job.module, &sinks).into_iter().enumerate() {
        let arguments = call.arguments();
        let (message, location) = (&arguments[..2], arguments[arguments.len() - 1]);
        let mut part = (Part::Arguments, message.into());
        if let Some((formatter, _)) = formatting.as_ref().filter(|(_, sites)| sites.contains(&site))
        {
            Builder::before(call).call(*formatter, &[message, &[location]].concat());
            part = Part::elided();
        }
        drafts.write(call, site, location, vec![part]);
    }
    job.llvm(&format!("globaldce,function({})", CLEAN_UP.to_string_lossy()))?;
    for _ in 0..MAX_ROUNDS {
        if !refine(job, &mut drafts) && !inline_helpers(job, &drafts)? {
            break;
        }
    }
    let mut lossy = FxHashSet::default();
    for call in calls_in_order(&job.module, job.module.function(DRAFT).as_slice()) {
        let parts = drafts.read(call);
        lossy.extend(is_lossy(&parts).then_some(drafts.of(call).0));
        finish(job, call, parts);
    }
    for trap in job.module.calls_of("llvm.trap") {
        raise(job, &Builder::before(trap), "the thread aborted", trap.position());
        trap.erase();
    }
    job.llvm("function(sroa,dce),globaldce").map(|()| lossy)
}

fn is_lossy(parts: &Parts) -> bool {
    let mut others = parts.iter().filter(|(part, _)| !matches!(part, Part::Text(_)));
    others.clone().count() > PANIC_VALUES
        || others.any(|part| !matches!(part.0, Part::Value(..)) || is_unknown_string(part))
}

/// Only a constant string reaches the host.
fn is_unknown_string((part, operands): &(Part, Vec<Value>)) -> bool {
    fn is_constant(pointer: Value, depth: usize) -> bool {
        let all = |skipped| pointer.operands().skip(skipped).all(|it| is_constant(it, depth - 1));
        match pointer.op() {
            Some(Op::Phi) if depth > 0 => all(0),
            Some(Op::Select) if depth > 0 => all(1),
            _ => pointer.is_constant(),
        }
    }
    let Part::Value(ValueType::Text, _) = part else { return false };
    // Its bits are an index, joined with a length unless that is zero.
    let index = if operands[0].is(Op::Or) { operands[0].operand(0) } else { operands[0] };
    index.called_name().is_none_or(|name| name != TEXT_INDEX) || !is_constant(index.operand(0), 4)
}

/// In the order of the code, so that the tables do not depend on how uses are listed.
fn calls_in_order(module: &Module, callees: &[Value]) -> Vec<Value> {
    let calls: FxHashSet<_> = callees.iter().flat_map(|callee| callee.calls()).collect();
    module.instructions().into_iter().filter(|call| calls.contains(call)).collect()
}

/// Opens each part that has become constant. Returns whether there was one.
fn refine(job: &Job, drafts: &mut Drafts) -> bool {
    let mut changed = FxHashSet::default();
    for call in job.module.calls_of(DRAFT) {
        let (builder, mut parts, mut is_new) = (Builder::before(call), Vec::new(), false);
        for (part, operands) in drafts.read(call) {
            let opened = match part {
                Part::Arguments => open_arguments(&job.module, &builder, operands[0], operands[1]),
                Part::Formatted if operands[1].is_function() => Some(vec![
                    open_value(&builder, operands[0], operands[1]).unwrap_or_else(Part::elided),
                ]),
                _ => None,
            };
            is_new |= opened.is_some();
            parts.extend(opened.unwrap_or_else(|| vec![(part, operands)]));
        }
        if is_new {
            changed.insert(call.block().function());
            drafts.write(call, drafts.of(call).0, call.operand(1), parts);
        }
    }
    changed.iter().for_each(|&function| job.module.run_on(function, CLEAN_UP, &job.machine));
    !changed.is_empty()
}

/// Inlines the functions that only panic, and whose message is still open. Returns whether any was.
fn inline_helpers(job: &Job, drafts: &Drafts) -> Result<bool> {
    let open = job.module.calls_of(DRAFT).into_iter();
    let is_open = |part: &(Part, _)| part.0.is_open() || is_unknown_string(part);
    let open = open.filter(|&call| drafts.read(call).iter().any(is_open));
    let holders: FxHashSet<_> = open.map(|call| call.block().function()).collect();
    let mut callers = FxHashSet::default();
    for helper in holders.into_iter().filter(|f| f.has_attribute(Slot::Function, "noreturn")) {
        helper.add_attributes(Slot::Function, &["alwaysinline"]);
        callers.extend(helper.calls().into_iter().map(|call| call.block().function().name()));
    }
    if !callers.is_empty() {
        job.llvm("always-inline")?;
    }
    for caller in callers.iter().filter_map(|name| job.module.function(name)) {
        job.module.run_on(caller, CLEAN_UP, &job.machine);
    }
    Ok(!callers.is_empty())
}

fn load_word(builder: &Builder, base: Value, offset: u64) -> Value {
    builder.load(builder.pointer(GENERIC), builder.offset(base, offset))
}

fn open_arguments(
    module: &Module,
    builder: &Builder,
    template: Value,
    array: Value,
) -> Option<Parts> {
    let (global, start) = module.constant_address(template)?;
    let bytes = module.bytes_from(global, start)?;
    match module.constant_address(array) {
        // An odd address is the length of a plain string.
        Some((None, tagged)) if tagged & 1 == 1 => {
            let text = str::from_utf8(bytes.get(..tagged as usize >> 1)?).ok()?;
            return Some(vec![(Part::Text(text.into()), vec![])]);
        }
        None if !array.is(Op::Alloca) && !array.is(Op::Gep) => return None,
        _ => {}
    }
    let argument = |index: u64| {
        let field = |offset| load_word(builder, array, index * ARGUMENT_SIZE + offset);
        (Part::Formatted, vec![field(0), field(8)])
    };
    let parts = |segment| match segment {
        Segment::Text(text) => vec![(Part::Text(text), vec![])],
        Segment::HexadecimalDebug => vec![Part::elided()],
        Segment::Argument(index) => vec![argument(index)],
        Segment::Styled(index) => vec![(Part::LostStyle, vec![]), argument(index)],
    };
    Some(template::parse(&bytes)?.into_iter().flat_map(parts).collect())
}

fn open_value(
    builder: &Builder,
    mut address: Value,
    formatter: Value,
) -> Option<(Part, Vec<Value>)> {
    let name = formatter.demangled_name();
    let (mut ty, style) =
        name.strip_prefix('<')?.strip_suffix(">::fmt")?.rsplit_once(" as core::fmt::")?;
    let debug = ["Display", "Debug"].iter().position(|known| *known == style)? == 1;
    while let Some(target) = ty.strip_prefix("&mut ").or(ty.strip_prefix('&')) {
        let (start, extra) = (load_word(builder, address, 0), builder.offset(address, 8));
        if target == "str" {
            let index = builder.call_pure(TEXT_INDEX, builder.int(64), &[start]);
            let length = builder.shl(builder.load(builder.int(64), extra), 32);
            return Some((Part::Value(ValueType::Text, debug), vec![builder.or(index, length)]));
        }
        if target.strip_prefix("dyn core::fmt::") == Some(style) {
            let method = load_word(builder, load_word(builder, extra, 0), FIRST_METHOD);
            return Some((Part::Formatted, vec![start, method]));
        }
        (address, ty) = (start, target);
    }
    let (value_type, bits) = match ty {
        "core::fmt::Arguments" => {
            return Some((
                Part::Arguments,
                [0, 8].map(|at| load_word(builder, address, at)).into(),
            ));
        }
        "bool" => (ValueType::Bool, 8),
        "char" => (ValueType::Char, 32),
        "f32" => (ValueType::F32, 32),
        "f64" => (ValueType::F64, 64),
        "usize" => (ValueType::Unsigned, 64),
        "isize" => (ValueType::Signed, 64),
        "u8" | "u16" | "u32" | "u64" => (ValueType::Unsigned, ty[1..].parse().ok()?),
        "i8" | "i16" | "i32" | "i64" => (ValueType::Signed, ty[1..].parse().ok()?),
        _ => return None,
    };
    let value = builder.load(builder.int(bits), address);
    let widen =
        if value_type == ValueType::Signed { Builder::resize_signed } else { Builder::resize };
    Some((Part::Value(value_type, debug), vec![widen(builder, value, 64)]))
}

fn finish(job: &mut Job, call: Value, parts: Parts) {
    let (mut pieces, mut values) = (Vec::new(), Vec::new());
    for (part, operands) in parts {
        let text = match part {
            Part::Value(value, debug) if values.len() < PANIC_VALUES => {
                pieces.push(Piece::Value { value, debug });
                values.extend(operands);
                continue;
            }
            Part::Text(text) => text,
            Part::LostStyle if job.settings.formats_panics => continue,
            _ => ELIDED.into(),
        };
        match pieces.last_mut() {
            Some(Piece::Literal(earlier)) => earlier.push_str(&text),
            _ => pieces.push(Piece::Literal(text)),
        }
    }
    raise_formatted(job, &Builder::before(call), pieces, call.operand(1), &values);
    call.erase();
}
