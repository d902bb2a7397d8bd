//! Gives each loop one back edge, before LLVM sees it.
//!
//! A `continue` is a second back edge. If a variable stays the same along one of two, LLVM makes an inner
//! loop of that one. On a GPU, lanes that leave the inner loop then wait for those that stay in it.

use crate::analysis::graph::Graph;
use crate::ir::Builder;
use crate::{error::Result, job::Job};
use std::collections::BTreeMap;

pub fn run(job: &mut Job) -> Result<()> {
    for function in job.module.definitions() {
        let (graph, mut latches) = (Graph::of(function), BTreeMap::<_, Vec<_>>::new());
        for (node, targets) in graph.successors.iter().enumerate() {
            let headers = targets.iter().filter(|&&target| target <= node);
            headers.for_each(|&header| latches.entry(header).or_default().push(graph.blocks[node]));
        }
        for (header, latches) in
            latches.into_iter().map(|(header, from)| (graph.blocks[header], from))
        {
            // rustc keeps a loop's variables in memory, so its headers have no phis.
            if latches.len() > 1 && header.phis().next().is_none() {
                let single = function.append_block();
                Builder::at_end(single).jump(header);
                latches.into_iter().for_each(|latch| latch.redirect(header, single));
            }
        }
    }
    Ok(())
}
