//! Turns each use of `ptx!` into LLVM's inline assembly.
//!
//! The library passes the text, the sizes of the results and of the arguments, and an array with a
//! word for each of those in turn.

use crate::error::{Error, Result};
use crate::intrinsic::Portable;
use crate::ir::{Builder, Type, Value};
use crate::job::Job;

pub fn run(job: &mut Job) -> Result<()> {
    for call in job.module.calls_to(Portable::InlinePtx) {
        let unknown = || Error::Bug(format!("inline PTX is not constant: {call}"));
        let builder = Builder::before(call);
        let text = text(job, call).ok_or_else(unknown)?;
        let [results, inputs] = [2, 3].map(|index| registers(&builder, call.operand(index)));
        let (results, inputs) = results.zip(inputs).ok_or_else(unknown)?;
        let word = |index: usize| builder.offset(call.operand(4), 8 * index as u64);
        let letter = |ty: &Type| ["h", "r", "l"][ty.bits().ilog2() as usize - 4];
        let constraints = results.iter().map(|ty| format!("={}", letter(ty)));
        let constraints =
            Vec::from_iter(constraints.chain(inputs.iter().map(|ty| letter(ty).into())));
        let arguments = (results.len()..).zip(inputs).map(|(at, ty)| builder.load(ty, word(at)));
        let outcome = builder.volatile_assembly(
            &to_llvm(&text, constraints.len())?,
            &constraints.join(","),
            builder.results(&results),
            &Vec::from_iter(arguments),
        );
        for index in 0..results.len() {
            let result =
                if results.len() == 1 { outcome } else { builder.member(outcome, index as u32) };
            builder.store(result, word(index));
        }
        call.erase();
    }
    Ok(())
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

fn text(job: &Job, call: Value) -> Option<String> {
    let (global, start) = job.module.constant_address(call.operand(0))?;
    let rest = job.module.bytes_from(global, start)?;
    String::from_utf8(rest.get(..call.operand(1).as_integer()? as usize)?.into()).ok()
}

fn registers(builder: &Builder, sizes: Value) -> Option<Vec<Type>> {
    let sizes = sizes.as_integer()?;
    let bytes = (0..16).map(|index| (sizes >> (4 * index) & 15) as u32);
    Some(bytes.take_while(|&bytes| bytes > 0).map(|bytes| builder.int(8 * bytes)).collect())
}

/// Rewrites CUDA's `%0` and `%%`. LLVM would abort on an operand that does not exist.
fn to_llvm(text: &str, operands: usize) -> Result<String> {
    let mut pieces = Vec::new();
    for piece in text.replace('$', "$$").split("%%") {
        let mut parts = piece.split('%');
        let mut rewritten = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let digits = &part[..part.find(|c: char| !c.is_ascii_digit()).unwrap_or(part.len())];
            if !digits.is_empty() && !digits.parse().is_ok_and(|index: usize| index < operands) {
                return Err(Error::Limit {
                    problem: format!(
                        "the inline PTX `{text}` names `%{digits}`, but has {operands} operands"
                    ),
                    help: "operands count from `%0`: first the results, then the arguments",
                });
            }
            rewritten += if digits.is_empty() { "%" } else { "$" };
            rewritten += part;
        }
        pieces.push(rewritten);
    }
    // The space keeps an empty text from being dropped as a hint to the optimiser.
    Ok(pieces.join("%") + " ")
}

#[test]
fn operands_are_renamed_and_all_else_stays() {
    let rewritten = to_llvm("mov.u32 %0, %%tid.x; add.u32 %1, %laneid, 5 %%2; $L:", 2);
    assert_eq!(rewritten.unwrap(), "mov.u32 $0, %tid.x; add.u32 $1, %laneid, 5 %2; $$L: ");
    assert!(to_llvm("mov.u32 %0, %2;", 2).unwrap_err().to_string().contains("names `%2`"));
}
