//! Which values are still needed at the start of some blocks.

use super::graph::{Graph, predecessors};
use crate::ir::{Block, Op, Value};
use rustc_hash::FxHashMap;

/// For each of `blocks`, the arguments and instructions that are defined before it and may be used
/// in or after it, in the order of their definitions. Values that `is_exempt` picks are left out.
pub fn live_into(
    function: Value,
    blocks: &[Block],
    is_exempt: impl Fn(Value) -> bool,
) -> Vec<Vec<Value>> {
    let graph = Graph::of(function);
    let predecessors = predecessors(&graph.successors);
    let wanted: FxHashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
    let mut live = vec![Vec::new(); blocks.len()];
    let mut last_seen = vec![None; graph.blocks.len()];
    let values = function.parameters().into_iter().chain(graph.instructions());
    for value in values.filter(|&value| !is_exempt(value)) {
        let home = if value.is_argument() { 0 } else { graph.numbers[&value.block()] };
        let number = |block| graph.numbers.get(&block).copied();
        let mut pending: Vec<_> = use_blocks(value).into_iter().filter_map(number).collect();
        while let Some(node) = pending.pop() {
            if node != home && last_seen[node].replace(value) != Some(value) {
                pending.extend(&predecessors[node]);
                if let Some(&index) = wanted.get(&graph.blocks[node]) {
                    live[index].push(value);
                }
            }
        }
    }
    live
}

/// The blocks that need `value`. A phi needs it at the end of a predecessor.
pub fn use_blocks(value: Value) -> Vec<Block> {
    let mut blocks = Vec::new();
    for user in distinct_users(value) {
        if user.is(Op::Phi) {
            let incoming = user.incoming().into_iter();
            blocks.extend(incoming.filter(|(input, _)| *input == value).map(|(_, from)| from));
        } else {
            blocks.push(user.block());
        }
    }
    blocks
}

pub fn distinct_users(value: Value) -> Vec<Value> {
    let (mut users, mut seen) = (value.users(), rustc_hash::FxHashSet::default());
    users.retain(|&user| seen.insert(user));
    users
}
