//! Refuses barriers and subgroup operations in the closures of a `#[parallel]` function.
//!
//! Which threads call a closure, and how often, differs among back ends. So `block::sum` there would hang, or give
//! another result on each. The library's algorithms use such operations too. The search therefore goes from each
//! operation up through its callers, and ends at the first that is the user's code or one of those algorithms.

use super::legality::Search;
use crate::error::{Error, Frame, Rejection, Result};
use crate::intrinsic::Native;
use crate::{ir::Value, job::Job, kernel::RUST_ENTRY};
use rustc_hash::FxHashSet;
use std::path::Path;

#[derive(PartialEq)]
enum Caller {
    User,
    Algorithm,
}

/// `library` is the folder of our library's sources. Neither the rest of that nor `core` decides anything.
fn caller(frame: &Frame, library: &Path) -> Option<Caller> {
    // A function that is passed in place of a closure, as in `map(block::sum)`, is called through such a shim.
    let is_shim = frame.file.ends_with("ops/function.rs")
        && frame.function.ends_with(">::call")
        && !frame.function.contains("{closure");
    match frame.file.strip_prefix(library) {
        Ok(file) => file.starts_with("parallel").then_some(Caller::Algorithm),
        Err(_) if !is_shim && frame.file.ancestors().any(|it| it.ends_with("core/src")) => None,
        Err(_) => Some(Caller::User),
    }
}

pub fn run(job: &mut Job) -> Result<()> {
    if job.signature.phase.is_none() {
        return Ok(());
    }
    let operations = [Native::Barrier, Native::Converge].map(|it| job.module.calls_to(it)).concat();
    // Only the library calls intrinsics.
    let file = operations.iter().find_map(|call| Some(call.frames().into_iter().next()?.file));
    let Some(library) = file.iter().flat_map(|it| it.ancestors()).find(|it| it.ends_with("src"))
    else {
        return Ok(());
    };
    let (mut pending, mut seen, mut misuses) = (operations, FxHashSet::default(), Vec::new());
    while let Some(call) = pending.pop() {
        let function = call.block().function();
        match call.frames().iter().find_map(|frame| caller(frame, library)) {
            Some(Caller::User) => misuses.push(call),
            None if seen.insert(function) => pending.extend(function.calls()),
            Some(Caller::Algorithm) | None => {}
        }
    }
    if misuses.is_empty() {
        return Ok(());
    }
    let entry = job.module.function(RUST_ENTRY).expect("every kernel has one");
    let search = Search::from(entry.instructions(), |_| true);
    let is_misuse = |it: &&Value| misuses.contains(it);
    let Some(&misuse) = search.instructions.iter().find(is_misuse) else { return Ok(()) };
    let mut chain = search.chain(misuse);
    // How the algorithm comes to call the closure tells the user nothing.
    let is_algorithm = |frame: &Frame| caller(frame, library) == Some(Caller::Algorithm);
    chain.truncate(chain.iter().position(is_algorithm).unwrap_or(chain.len()));
    Err(Error::Illegal(vec![Rejection {
        message: "the closures of a `#[parallel]` function cannot use barriers, or subgroup or block operations".into(),
        help: "combine items with an ending such as `reduce` or `inclusive_scan`, or write a `#[kernel]`",
        is_static: false,
        chain,
    }]))
}
