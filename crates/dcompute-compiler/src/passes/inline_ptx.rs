//! Turns each use of `ptx!` into LLVM's inline assembly.
//!
//! The library passes the text, and for the results and then the arguments a constant list of
//! [`Operands`] with a pointer to the value that holds them.

use crate::error::{Error, Result};
use crate::intrinsic::Portable;
use crate::ir::{Builder, GENERIC, Module, Type, Value};
use crate::job::Job;
use dcompute_abi::ptx::{Operand, Operands};
use std::{mem::offset_of, ops::Range};

/// How LLVM numbers the registers of one operand.
#[derive(Clone, Default)]
struct Registers {
    numbers: Range<usize>,
    is_array: bool,
}

pub fn run(job: &mut Job) -> Result<()> {
    job.module.calls_to(Portable::InlinePtx).into_iter().try_for_each(|call| replace(job, call))
}

fn replace(job: &Job, call: Value) -> Result<()> {
    let (b, unknown) =
        (Builder::before(call), || Error::Bug(format!("inline PTX is not constant: {call}")));
    let text = text(job, call).ok_or_else(unknown)?;
    let [results, arguments] = [2, 4].map(|index| {
        let (list, start) = job.module.constant_address(call.operand(index))?;
        read_operands(&job.module, list?, start as usize)
    });
    let (results, arguments) = results.zip(arguments).ok_or_else(unknown)?;
    let (result_count, all) = (results.len(), [results, arguments].concat());

    // LLVM numbers all that is written, and then what is only read.
    let is_written = |index: usize| index < result_count || all[index].is_borrowed;
    let mut order = Vec::from_iter(0..all.len());
    order.sort_by_key(|&index| !is_written(index));
    let mut names = vec![Registers::default(); all.len()];
    let (mut outputs, mut inputs, mut tied) = (Vec::<(Type, Value)>::new(), Vec::new(), Vec::new());
    for index in order {
        let Operand { offset, register_bytes, length, is_borrowed } = all[index];
        let field = b.offset(call.operand(if index < result_count { 3 } else { 5 }), offset as u64);
        let start = if is_borrowed { b.load(b.pointer(GENERIC), field) } else { field };
        let (ty, first) = (b.int(8 * register_bytes as u32), outputs.len() + inputs.len());
        names[index] = Registers { numbers: first..first + length.max(1), is_array: length > 0 };
        for number in names[index].numbers.clone() {
            let place = b.offset(start, ((number - first) * register_bytes) as u64);
            tied.extend(is_borrowed.then(|| (number.to_string(), b.load(ty, place))));
            match is_written(index) {
                true => outputs.push((ty, place)),
                false => inputs.push((letter(ty).to_owned(), b.load(ty, place))),
            }
        }
    }
    let (read, values): (Vec<_>, Vec<_>) = inputs.into_iter().chain(tied).unzip();
    let constraints = outputs.iter().map(|&(ty, _)| format!("={}", letter(ty))).chain(read);
    let outcome = b.volatile_assembly(
        &to_llvm(&text, &names)?,
        &Vec::from_iter(constraints).join(","),
        b.results(&Vec::from_iter(outputs.iter().map(|&(ty, _)| ty))),
        &values,
    );
    for (index, &(_, place)) in (0..).zip(&outputs) {
        b.store(if outputs.len() == 1 { outcome } else { b.member(outcome, index) }, place);
    }
    call.erase();
    Ok(())
}

fn letter(register: Type) -> &'static str {
    ["h", "r", "l"][register.bits().ilog2() as usize - 4]
}

/// For a target that is not PTX, once the branches for other targets are gone.
pub fn refuse(job: &mut Job) -> Result<()> {
    match job.kernel().instructions().into_iter().find(|each| each.runs_assembly()) {
        None => Ok(()),
        Some(call) => Err(Error::Limit {
            problem: format!(
                "it reaches the inline PTX `{}` on a target that is not PTX",
                call.callee().assembly().trim().replace('$', "%")
            ),
            help: "put it under `if let Target::Nvptx { .. } = dcompute::target()`, and give the \
                   other targets an `else`",
        }),
    }
}

/// The constant text whose address and length are the first two arguments of `call`.
pub fn text(job: &Job, call: Value) -> Option<String> {
    let (global, start) = job.module.constant_address(call.operand(0))?;
    let rest = job.module.bytes_from(global, start)?;
    String::from_utf8(rest.get(..call.operand(1).as_integer()? as usize)?.into()).ok()
}

/// Reads the [`Operands`] at `start` in the constant `list`.
fn read_operands(module: &Module, list: Value, start: usize) -> Option<Vec<Operand>> {
    let (data, [earlier, own]) = (
        module.contents(list)?,
        [offset_of!(Operands, earlier), offset_of!(Operands, own)].map(|it| start + it),
    );
    let mut operands = match data.integer(earlier + 8, 8)? {
        0 => Vec::new(),
        _ => data.pointer(earlier).and_then(|(list, start)| read_operands(module, list, start))?,
    };
    for index in 0..data.integer(own + 8, 8)? as usize {
        let (array, first) = data.pointer(own)?;
        let (data, start) = (module.contents(array)?, first + index * size_of::<Operand>());
        let number = |offset, size| Some(data.integer(start + offset, size)? as usize);
        operands.push(Operand {
            offset: number(offset_of!(Operand, offset), 8)?,
            register_bytes: number(offset_of!(Operand, register_bytes), 8)?,
            length: number(offset_of!(Operand, length), 8)?,
            is_borrowed: number(offset_of!(Operand, is_borrowed), 1)? != 0,
        });
    }
    Some(operands)
}

/// The digits that `text` begins with, and the rest.
fn split_number(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()))
}

/// Rewrites CUDA's `%0` and `%%`. LLVM would abort on an operand that does not exist.
fn to_llvm(text: &str, operands: &[Registers]) -> Result<String> {
    let refuse = |what: String, help| Error::Limit {
        problem: format!("the inline PTX `{text}` names {what}"),
        help,
    };
    let mut pieces = Vec::new();
    for piece in text.replace('$', "$$").split("%%") {
        let mut parts = piece.split('%');
        let mut rewritten = parts.next().unwrap_or_default().to_owned();
        for (digits, rest) in parts.map(split_number) {
            if digits.is_empty() {
                rewritten += &format!("%{rest}");
                continue;
            }
            let Registers { numbers, is_array } = digits
                .parse()
                .ok()
                .and_then(|index: usize| operands.get(index))
                .ok_or_else(|| {
                    let what = format!("`%{digits}`, but has {} operands", operands.len());
                    refuse(what, "operands count from `%0`: first the results, then the arguments")
                })?;
            let mut registers = numbers.clone().map(|number| format!("${number}"));
            rewritten += &match rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
                _ if !is_array => String::from_iter(registers) + rest,
                None => format!("{{{}}}{rest}", Vec::from_iter(registers).join(", ")),
                Some((element, rest)) => {
                    element.parse().ok().and_then(|index| registers.nth(index)).ok_or_else(
                        || {
                            let what = format!(
                                "`%{digits}[{element}]`, but that array has {} elements",
                                numbers.len()
                            );
                            refuse(what, "an element's index is a number, and counts from 0")
                        },
                    )? + rest
                }
            };
        }
        pieces.push(rewritten);
    }
    // `nvptx/versions.rs` finds the directive in the comment, which ends where the number does.
    let mut text = pieces.join("%");
    if let Some((major, rest)) = text.trim_start().strip_prefix(".version ").map(split_number) {
        let (minor, rest) = split_number(rest.trim_start_matches('.'));
        text = format!("// .version {major}.{minor}\n{}", rest.trim_start_matches(';'));
    }
    // The space keeps an empty text from being dropped as a hint to the optimiser.
    Ok(text + " ")
}

#[test]
fn operands_are_renamed_and_all_else_stays() {
    let operands =
        [(3..4, false), (0..3, true)].map(|(numbers, is_array)| Registers { numbers, is_array });
    let rewrite = |text| to_llvm(text, &operands).unwrap_or_else(|error| error.to_string());
    assert_eq!(
        rewrite("mov.u32 %0, %%tid.x; op %laneid, 5 %%2; $L:"),
        "mov.u32 $3, %tid.x; op %laneid, 5 %2; $$L: "
    );
    assert_eq!(rewrite("op %1, %1[2], [%0];"), "op {$0, $1, $2}, $2, [$3]; ");
    assert_eq!(rewrite(".version 9.1 op;"), "// .version 9.1\n op; ");
    assert!(rewrite("mov.u32 %0, %2;").contains("names `%2`, but has 2 operands"));
    assert!(rewrite("mov.u32 %0, %1[3];").contains("names `%1[3]`, but that array has 3 elements"));
}
