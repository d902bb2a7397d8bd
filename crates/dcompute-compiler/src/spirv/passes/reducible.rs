//! Gives every cycle one entry, and every branch at most two targets.
//!
//! All ways into a cycle's entries go through one switch instead. No value but a phi's input lives
//! across such an edge, so the switch needs only as many phis as one entry has. LLVM's
//! `fix-irreducible` loses phis among nested cycles, and without phis it makes all values seem live.

use crate::analysis::graph::{Graph, predecessors};
use crate::analysis::nest::Nest;
use crate::analysis::tangles::{Entry, tangles};
use crate::ir::{Block, Builder, Value};
use crate::passes::suspend::{Registers, new_slot};
use crate::{error::Result, job::Job};

pub fn run(job: &mut Job) -> Result<()> {
    job.llvm("function(lower-switch),globaldce")?;
    let graph = Graph::of(job.kernel());
    let predecessors = predecessors(&graph.successors);
    if Nest::of(&predecessors).is_some() {
        return Ok(());
    }
    for entries in tangles(&predecessors) {
        join_entries(job.kernel(), &graph, &entries);
    }
    job.llvm("function(mem2reg,lower-switch)")
}

fn join_entries(kernel: Value, graph: &Graph, entries: &[Entry]) {
    let (hub, mut registers) = (kernel.append_block(), Registers::default());
    let builder = Builder::at_end(hub);
    let next = new_slot(kernel, builder.int(32));
    let (mut arrivals, mut jumps) = (Vec::new(), Vec::new());
    for (number, Entry { node, ways_in }) in (0..).zip(entries) {
        let entry = graph.blocks[*node];
        let phis = Vec::from_iter(entry.phis());
        let homes = registers.of_types(phis.iter().map(|phi| phi.ty()), kernel);
        let sources = Vec::from_iter(ways_in.iter().map(|&from| graph.blocks[from]));
        for &source in &sources {
            builder.move_to_end(entry.new_before());
            source.redirect(entry, builder.block());
            jumps.push(builder.store(builder.i32(number), next));
            for (phi, &home) in phis.iter().zip(&homes) {
                builder.store(phi.incoming_from(source), home);
            }
            builder.jump(hub);
        }
        let arrival = *arrivals.push_mut(entry.new_before());
        builder.move_to_end(arrival);
        for (phi, home) in phis.into_iter().zip(homes) {
            replace_inputs(phi, &sources, (builder.load(phi.ty(), home), arrival));
        }
        builder.jump(entry);
    }
    // What a jump does not set would otherwise stay live all the way round.
    jumps.into_iter().for_each(|jump| registers.clear(&Builder::before(jump)));
    builder.move_to_end(hub);
    let switch = builder.switch(builder.load(builder.int(32), next), arrivals[0]);
    for (number, &arrival) in (0..).zip(&arrivals).skip(1) {
        switch.add_case(builder.i32(number), arrival);
    }
}

/// Gives `phi` one input in place of those from `sources`.
fn replace_inputs(phi: Value, sources: &[Block], input: (Value, Block)) {
    let kept = phi.incoming().into_iter().filter(|(_, from)| !sources.contains(from));
    phi.replace_and_erase(match Vec::from_iter(kept.chain([input]))[..] {
        [(only, _)] => only,
        ref inputs => Builder::before(phi).phi(phi.ty(), inputs),
    });
}
