//! The cycles that have several entries, in a graph whose nodes are numbered in reverse postorder.
//!
//! Without the edges back to a dominator, only such cycles remain. Each strongly connected part is
//! one, and without the edges to its entries it falls into those that lie within it.

use petgraph::algo::{dominators::simple_fast, kosaraju_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashSet;

pub struct Entry {
    pub node: usize,
    /// Its predecessors, but for those that close a loop of its own.
    pub ways_in: Vec<usize>,
}

/// The entries of each such cycle. No node is an entry twice.
pub fn tangles(predecessors: &[Vec<usize>]) -> Vec<Vec<Entry>> {
    let edges_to = |to: usize| predecessors[to].iter().map(move |&from| (from as u32, to as u32));
    let mut graph = DiGraph::<(), ()>::from_edges((0..predecessors.len()).flat_map(edges_to));
    let dominators = simple_fast(&graph, NodeIndex::new(0));
    let goes_back = |from: usize, to: usize| {
        let mut above = dominators.dominators(NodeIndex::new(from)).into_iter().flatten();
        from >= to && above.any(|dominator| dominator.index() == to)
    };
    let entry = |node: usize| {
        let mut ways_in = predecessors[node].clone();
        ways_in.retain(|&from| !goes_back(from, node));
        ways_in.dedup();
        Entry { node, ways_in }
    };
    let (mut tangles, mut entered) = (Vec::new(), FxHashSet::default());
    loop {
        graph.retain_edges(|graph, edge| {
            let (from, to) = graph.edge_endpoints(edge).expect("an edge of this graph");
            !entered.contains(&to.index()) && !goes_back(from.index(), to.index())
        });
        let known = tangles.len();
        for part in kosaraju_scc(&graph).into_iter().filter(|part| part.len() > 1) {
            let members = FxHashSet::from_iter(part.iter().map(|node| node.index()));
            let mut entries = Vec::from_iter(part.iter().map(|node| entry(node.index())));
            entries.retain(|entry| entry.ways_in.iter().any(|from| !members.contains(from)));
            entries.sort_by_key(|entry| entry.node);
            entered.extend(entries.iter().map(|entry| entry.node));
            tangles.push(entries);
        }
        if tangles.len() == known {
            return tangles;
        }
    }
}
