//! Which functions call each other.

use crate::ir::{Module, Value};
use petgraph::{algo::kosaraju_scc, graph::DiGraph};
use rustc_hash::FxHashMap;

/// The function with a body that `instruction` calls, if any.
pub fn defined_callee(instruction: Value) -> Option<Value> {
    instruction.called_function().filter(|callee| !callee.is_declaration())
}

pub fn callees(function: Value) -> Vec<Value> {
    function.instructions().into_iter().filter_map(defined_callee).collect()
}

/// Functions that can all reach each other, or a single one.
pub struct Component {
    pub functions: Vec<Value>,
    pub is_recursive: bool,
}

/// The components of the call graph, callees first.
pub fn components(module: &Module) -> Vec<Component> {
    let mut graph = DiGraph::<Value, ()>::new();
    let functions = module.definitions();
    let nodes: FxHashMap<_, _> = functions.iter().map(|&f| (f, graph.add_node(f))).collect();
    for &function in &functions {
        for callee in callees(function) {
            graph.add_edge(nodes[&function], nodes[&callee], ());
        }
    }
    let component = |members: Vec<_>| Component {
        is_recursive: members.len() > 1 || graph.contains_edge(members[0], members[0]),
        functions: members.into_iter().map(|node| graph[node]).collect(),
    };
    kosaraju_scc(&graph).into_iter().map(component).collect()
}
