//! Code as text, with the place of each instruction.

use super::Listing;
use crate::error::{Error, Result};
use crate::ir::{self, Builder};
use crate::{backend, job::Job, lines};
use dcompute_manifest::{panic_table::Location, target::Target};
use rspirv::{binary::Disassemble, dr, spirv::Op};
use rustc_hash::{FxHashMap, FxHashSet};

/// `MARKER ^ n` stands before the instruction `n`. It is computed for nobody.
const MARKER: u32 = 0xdc11_4e5a;

fn places(job: &Job) -> Vec<Option<Location>> {
    match job.settings.lines_under {
        Some(root) => lines::places(&job.module, root),
        None => vec![None; job.module.instructions().len()],
    }
}

pub fn ir(job: &Job) -> Listing {
    let (mut places, plain) = (places(job).into_iter(), job.module.duplicate());
    plain.strip_debug_info();
    // A switch has further lines, for its cases and for its end.
    let is_instruction =
        |line: &str| line.strip_prefix("  ").is_some_and(|rest| !rest.starts_with([' ', ']']));
    let placed = |line: &str| (is_instruction(line).then(|| places.next()?).flatten(), line.into());
    plain.to_text().lines().map(placed).collect()
}

/// Each instruction's number goes through the back end as its line.
pub fn ptx(job: &mut Job, target: Target) -> Result<Listing> {
    const FOR_DEBUGGERS: [&str; 4] = [".file", ".section", "$L__tmp", "$L__func_"];
    let places = places(job);
    let numbered = |(line, place): (_, &Option<Location>)| {
        place.as_ref().map(|_| Location { file: "numbers".into(), line, column: 0 })
    };
    job.module.set_lines((1..).zip(&places).map(numbered).collect());
    let (mut listing, mut place) = (Listing::new(), None);
    for line in String::from_utf8_lossy(&(backend(target).emit)(job, target)?).lines() {
        match Vec::from_iter(line.split_whitespace())[..] {
            [".loc", _, number, ..] => {
                let index = number.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
                place = index.and_then(|index| places.get(index)?.clone());
            }
            [first, ..] if FOR_DEBUGGERS.iter().any(|start| first.starts_with(start)) => {}
            _ => listing.push((place.clone().filter(|_| line.starts_with('\t')), line.into())),
        }
    }
    Ok(listing)
}

/// The emitters know no lines, but translate plainly. So markers go through them, and come out again.
pub fn spirv(job: &mut Job, target: Target) -> Result<Listing> {
    let places = places(job);
    for (index, instruction) in (0..).zip(job.module.instructions()) {
        if !instruction.is(ir::Op::Phi) && !instruction.is(ir::Op::Alloca) {
            let builder = Builder::before(instruction);
            // The builder would fold two constants.
            let unknown = builder.freeze(builder.i32(0));
            builder.xor(unknown, builder.i32(index)).set_operand(0, builder.i32(MARKER.into()));
            unknown.erase();
        }
    }
    let module = dr::load_bytes((backend(target).emit)(job, target)?);
    let mut module = module.map_err(|error| Error::Bug(format!("bad SPIR-V: {error}")))?;
    let constants = module.types_global_values.iter().filter(|it| it.class.opcode == Op::Constant);
    let constants = FxHashMap::from_iter(constants.filter_map(|it| match it.operands[0] {
        dr::Operand::LiteralBit32(number) => Some((it.result_id?, number)),
        _ => None,
    }));
    let marked = |instruction: &dr::Instruction| {
        let number = |at: usize| constants.get(&instruction.operands[at].id_ref_any()?).copied();
        (instruction.class.opcode == Op::BitwiseXor && number(0)? == MARKER).then(|| number(1))?
    };

    let (mut in_blocks, mut place) = (Vec::new(), None);
    for block in module.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        let mut own = vec![None];
        block.instructions.retain(|instruction| {
            match marked(instruction) {
                Some(index) => place = places[index as usize].clone(),
                None => own.push(place.clone()),
            }
            marked(instruction).is_none()
        });
        in_blocks.push(own);
    }
    let operands = module.all_inst_iter().flat_map(|instruction| &instruction.operands);
    let used = FxHashSet::from_iter(operands.filter_map(dr::Operand::id_ref_any));
    let is_spare = |id| constants.contains_key(&id) && !used.contains(&id);
    module.types_global_values.retain(|it| !it.result_id.is_some_and(is_spare));

    let (mut blocks, mut places) = (in_blocks.into_iter(), Vec::new().into_iter());
    let placed = |line: &str| {
        if line.trim_end().ends_with("= OpLabel") {
            places = blocks.next().unwrap_or_default().into_iter();
        }
        (places.next().flatten(), line.into())
    };
    Ok(module.disassemble().lines().map(placed).collect())
}
