//! Refuses all that could make the threads of a tile kernel's block take different paths, and tiles in other kernels.

use super::reached_from;
use crate::error::{Error, Rejection, Result};
use crate::intrinsic::{Native, Portable, Tiles};
use crate::ir::Value;
use crate::passes::{inline_ptx::text, legality::Search};
use crate::{job::Job, kernel::RUST_ENTRY};
use dcompute_abi::record::ParameterKind;

pub fn run(job: &mut Job) -> Result<()> {
    let entry = job.module.function(RUST_ENTRY).expect("every kernel has one");
    check_shapes(job, entry)?;
    if job.module.calls_to(Tiles::Start).is_empty() {
        let uses_tiles =
            [Tiles::Block, Tiles::Thread].into_iter().any(|it| !job.module.calls_to(it).is_empty());
        return match uses_tiles {
            false => Ok(()),
            true => Err(Error::Limit {
                problem: "it works on tiles, but is no tile kernel".into(),
                help: "write `#[kernel(tiles)]`, and take a `TileMut` for the output",
            }),
        };
    }
    let is_shared_by_threads =
        |kind: ParameterKind| kind.is_writable() || kind == ParameterKind::Shared;
    if let Some(parameter) = job
        .signature
        .parameters
        .iter()
        .find(|it| it.tile.is_none() && is_shared_by_threads(it.kind))
    {
        return Err(Error::Limit {
            problem: format!(
                "it is a tile kernel, and so can write nothing but a `TileMut`, which `{}` is not",
                parameter.name
            ),
            help: "take a `TileMut` for each output, and `Matrix` or `&[T]` for what is only read",
        });
    }
    // The formatter runs only in a thread that has panicked.
    let search =
        Search::from(entry.instructions(), |call| !call.is_call_of(Portable::PanicFormatter));
    let mut rejections = Vec::<Rejection>::new();
    let mut reject = |(message, help): (&str, _), chain| {
        if rejections.iter().all(|earlier| earlier.message != message) {
            rejections.push(Rejection { message: message.into(), help, is_static: false, chain });
        }
    };
    for &instruction in &search.instructions {
        objection(instruction)
            .into_iter()
            .for_each(|objection| reject(objection, search.chain(instruction)));
    }
    for &marker in search.instructions.iter().filter(|it| it.is_call_of(Tiles::EnterClosures)) {
        let within =
            Search::from(reached_from(marker, |it| it.is_call_of(Tiles::LeaveClosures)), |_| true);
        let is_operation =
            |it: &&Value| matches!(it.intrinsic(), Some(Tiles::EnterClosures | Tiles::Barrier));
        if let Some(&inner) = within.instructions.iter().find(is_operation) {
            let message = "the closure of a tile's operation cannot work on tiles itself";
            let help = "each thread runs the closure for its own elements; do that work before the operation, and use `zip`";
            let mut chain = within.chain(inner);
            chain.extend(search.chain(marker).into_iter().skip(marker.frames().len()));
            // How a target spreads a tile over its threads tells the user nothing.
            chain.retain(|frame| !frame.function.contains("dcompute::platform::"));
            reject((message, help), chain);
        }
    }
    if rejections.is_empty() { Ok(()) } else { Err(Error::Illegal(rejections)) }
}

/// Reports the nearest shape that the library has refused. Later ones mostly follow from that one.
fn check_shapes(job: &Job, entry: Value) -> Result<()> {
    if job.module.calls_to(Tiles::RefuseShape).is_empty() {
        return Ok(());
    }
    let search = Search::from(entry.instructions(), |_| true);
    let Some(&call) = search.instructions.iter().find(|it| it.is_call_of(Tiles::RefuseShape))
    else {
        return Ok(());
    };
    Err(Error::Illegal(vec![Rejection {
        message: text(job, call).ok_or_else(|| Error::Bug(format!("it has no text: {call}")))?,
        help: "choose other sizes for the tiles; the matrices may have any",
        is_static: false,
        chain: search.chain(call),
    }]))
}

fn objection(instruction: Value) -> Option<(&'static str, &'static str)> {
    use Native::*;
    let threads = (
        "a tile kernel is one logical thread, and so has no thread indices, barriers, subgroups or shared arrays",
        "get its position from its `TileMut`, and an element's from `map_at`",
    );
    let atomics = (
        "a tile kernel cannot print, or use atomics",
        "all threads of its block would do that; store the values to a `TileMut`",
    );
    match (instruction.intrinsic(), instruction.intrinsic()) {
        (Some(LocalId | BlockId | BlockSize | Barrier | Converge), _) => Some(threads),
        (Some(SubgroupSize | SubgroupCount | SubgroupId | Lane), _) => Some(threads),
        (_, Some(Portable::SharedArray | Portable::PerThreadArray | Portable::Extent)) => {
            Some(threads)
        }
        (_, Some(Portable::AtomicAdd)) => Some(atomics),
        _ => {
            (instruction.is_atomic() && instruction.accessed_pointer().is_some()).then_some(atomics)
        }
    }
}
