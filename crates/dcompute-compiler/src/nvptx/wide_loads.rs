//! Loads 16 aligned bytes of a read-only buffer at once, where a thread wants most of them.
//!
//! LLVM joins only loads that lie in one block and leave no gap. It would make two instructions of the
//! `x`, `y` and `z` of a point, and a third of its `w` if that is read under a condition. The bytes that
//! are not wanted lie in the same page as those that are.

use crate::analysis::{graph::Graph, graph::predecessors, nest::Nest};
use crate::ir::{Builder, Kind, Op, Slot, Value};
use crate::passes::alignment::{self, WIDEST};
use crate::{error::Result, job::Job};
use rustc_hash::FxHashMap;

/// A load of one word, and which word of its 16 bytes that is.
type Word = (Value, u64);

pub fn run(job: &mut Job) -> Result<()> {
    let (kernel, graph) = (job.kernel(), Graph::of(job.kernel()));
    let Some(nest) = Nest::of(&predecessors(&graph.successors)).filter(|_| !job.is_huge()) else {
        return Ok(());
    };
    let (addresses, inputs) = (alignment::addresses(job), kernel.parameters());
    let is_suited = |base| {
        inputs.iter().position(|&it| it == base).is_some_and(|at| {
            kernel.by_value_type(at).is_none()
                && kernel.argument_align(at) >= WIDEST
                && ["readonly", "noalias"]
                    .iter()
                    .all(|name| kernel.has_attribute(Slot::Parameter(at), name))
        })
    };
    let (mut groups, mut numbers) = (Vec::<Vec<Word>>::new(), FxHashMap::default());
    for load in graph
        .instructions()
        .into_iter()
        .filter(|it| it.is(Op::Load) && !it.is_atomic() && !it.is_volatile())
    {
        let (mut element, is_word) =
            (load.operand(0), matches!(load.ty().kind(), Kind::Int(32) | Kind::Float(32)));
        let Some(address) = addresses.get(&element).filter(|it| is_word && is_suited(it.base))
        else {
            continue;
        };
        let mut offset = 0i64;
        while let Some((more, terms)) = element.is(Op::Gep).then(|| job.module.gep_terms(element))
            && terms.is_empty()
        {
            (element, offset) = (element.operand(0), offset.wrapping_add(more));
        }
        if address.stride % WIDEST == 0 && address.constant % 4 == 0 {
            let byte = address.constant % WIDEST;
            let number =
                *numbers.entry((element, offset.wrapping_sub(byte as i64))).or_insert(groups.len());
            groups.resize(groups.len().max(number + 1), Vec::new());
            groups[number].push((load, byte / 4));
        }
    }
    for mut group in groups {
        let (first, word) = group[0];
        group.retain(|(load, _)| {
            nest.dominates(graph.numbers[&first.block()], graph.numbers[&load.block()])
        });
        let in_block = group.iter().filter(|(load, _)| load.block() == first.block()).count();
        if group.len() < 3 || !(2..4).contains(&in_block) {
            continue;
        }
        let b = Builder::before(first);
        let whole = b
            .load(b.int(32).vector(4), b.offset(first.operand(0), (4 * word).wrapping_neg()))
            .with_align(WIDEST);
        let words = Vec::from_iter(
            group.iter().map(|&(load, word)| b.reinterpret(b.lane(whole, word), load.ty())),
        );
        group.into_iter().zip(words).for_each(|((load, _), word)| load.replace_and_erase(word));
    }
    Ok(())
}
