use super::*;
use crate::analysis::graph::reverse_postorder;

const STEPS: usize = 400;

/// Runs structured code with coin tosses for branches, and checks each node against the graph.
struct Walk<'a> {
    graph: &'a [Vec<usize>],
    structure: &'a Structure,
    random: fastrand::Rng,
    expected: Option<usize>,
    took_first: bool,
    next: usize,
    steps: usize,
}

impl Walk<'_> {
    /// Returns the statement that ended the run early, if any.
    fn run<'s>(&mut self, statements: &'s [Statement]) -> Option<&'s Statement> {
        statements.iter().find_map(|statement| match statement {
            _ if self.steps == STEPS => Some(&Statement::Return),
            &Statement::Code(node) => {
                assert_eq!(Some(node), self.expected, "in {:?}", self.graph);
                (self.took_first, self.steps) = (self.random.bool(), self.steps + 1);
                let successors = &self.graph[node];
                self.expected =
                    if self.took_first { successors.first() } else { successors.last() }.copied();
                None
            }
            &Statement::Edge { to, .. } => {
                assert_eq!(Some(to), self.expected);
                self.next = if self.structure.is_announced[to] { to } else { self.next };
                None
            }
            Statement::If(condition, then, otherwise) => {
                let holds = match *condition {
                    Condition::Branch(_) => self.took_first,
                    Condition::Next(node) => self.next == node,
                };
                self.run(if holds { then } else { otherwise })
            }
            Statement::Loop(body) => loop {
                match self.run(body).expect("a loop's body never falls through") {
                    Statement::Continue => {}
                    Statement::Break => break None,
                    last => break Some(last),
                }
            },
            jump => Some(jump),
        })
    }
}

fn check(graph: &[Vec<usize>], structure: &Structure, seed: u64) {
    let random = fastrand::Rng::with_seed(seed);
    let mut walk =
        Walk { graph, structure, random, expected: Some(0), took_first: false, next: 0, steps: 0 };
    assert!(matches!(walk.run(&structure.statements), Some(Statement::Return)));
    assert!(walk.expected.is_none() || walk.steps == STEPS, "ended early in {graph:?}");
}

fn depth(statements: &[Statement]) -> usize {
    let of = |statement: &Statement| match statement {
        Statement::If(_, then, otherwise) => 1 + depth(then).max(depth(otherwise)),
        Statement::Loop(body) => 1 + depth(body),
        _ => 0,
    };
    statements.iter().map(of).max().unwrap_or(0)
}

fn random_graph(random: &mut fastrand::Rng, count: usize) -> Vec<Vec<usize>> {
    let back_edges = random.usize(1..=count / 2);
    let mut target = |node: usize| match random.usize(..count) < back_edges.min(6) {
        true => random.usize(1..=node.max(1)),
        false => (node + random.usize(1..5)).min(count - 1),
    };
    let mut edges: Vec<_> = (0..count).map(|node| vec![node + 1, target(node)]).collect();
    for successors in &mut edges {
        random.shuffle(successors);
        successors.truncate(if random.u8(..4) == 0 { 1 } else { 2 });
    }
    edges[count - 1].clear();
    let order = reverse_postorder(0, |node| edges[node].clone());
    let number = |node: &usize| order.iter().position(|each| each == node).unwrap();
    order.iter().map(|&node| edges[node].iter().map(number).collect()).collect()
}

#[test]
fn random_graphs_take_the_same_paths() {
    let mut reducible = 0;
    for seed in 0..20_000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let count = if seed % 20 == 0 { 200 } else { random.usize(3..24) };
        let graph = random_graph(&mut random, count);
        if let Some(structure) = structure(&graph) {
            reducible += 1;
            (0..4).for_each(|walk| check(&graph, &structure, seed + walk));
        }
    }
    assert!(reducible > 5_000, "only {reducible} graphs were reducible");
}

#[test]
fn thousands_of_checks_in_a_row_stay_shallow() {
    let checks = (0..5_000).map(|node| vec![node + 1, 5_001]);
    let graph: Vec<_> = checks.chain([vec![5_002], vec![5_002], vec![]]).collect();
    let structure = structure(&graph).unwrap();
    assert!(depth(&structure.statements) <= MAX_NESTING + 2);
    check(&graph, &structure, 1);
}

#[test]
fn a_loop_with_two_entries_is_refused() {
    assert!(structure(&[vec![1, 2], vec![2], vec![1]]).is_none());
}
