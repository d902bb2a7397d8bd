//! Writes random programs that end, and have one defined result.
//!
//! A function declares all its variables first and digests them last, so any statement in between
//! can be left out. All functions but `main` have one signature, so that they fit in one table.

mod cooperation;
mod expression;
mod floats;
mod indexing;
mod statement;
mod types;

use crate::program::{Node, Program};
use fastrand::Rng;
use types::{Int, Type};

#[derive(Clone, Copy, PartialEq)]
enum Barriers {
    None,
    /// In any code, where threads may wait at different ones. They pass no data.
    Anywhere,
    /// Only where all living threads come together, so that they can pass data.
    Uniform,
}

/// What a program may do. Each leaves some out, so that the rest occur more densely.
struct Features {
    recursion: bool,
    panics: bool,
    barriers: Barriers,
    atomics: bool,
    floats: bool,
    regions: bool,
}

struct Generator {
    random: Rng,
    features: Features,
    aggregates: Vec<Type>,
    /// What the functions take by reference, and what they take and return by value.
    signature: [Type; 2],
    /// How many functions the current one may call.
    callable: usize,
    /// Each variable in scope, as a place expression.
    variables: Vec<(String, Type)>,
    open_loops: usize,
    /// What the current function returns.
    result: Type,
}

pub fn program(seed: u64) -> Program {
    let (name, mut random) = (format!("seed_{seed}"), Rng::with_seed(seed));
    if seed % 4 == 3 {
        return Program { name, nodes: indexing::Nest::program(random) };
    }
    let mut aggregates = Vec::new();
    for _ in 0..3 {
        aggregates.push(Type::aggregate(&mut random, &aggregates));
    }
    let [recursion, panics, atomics, floats, regions] =
        [15, 30, 35, 40, 50].map(|percent| random.u8(..100) < percent);
    let barriers = match random.u8(..100) {
        ..12 => Barriers::Anywhere,
        12..35 => Barriers::Uniform,
        _ => Barriers::None,
    };
    let mut generator = Generator {
        features: Features { recursion, panics, barriers, atomics, floats, regions },
        random,
        aggregates,
        signature: [Type::Bool, Type::Bool],
        callable: 0,
        variables: Vec::new(),
        open_loops: 0,
        result: Type::Bool,
    };
    generator.signature = [generator.any_type(), generator.any_type()];
    Program { name, nodes: generator.items() }
}

impl Generator {
    fn one_in(&mut self, count: u32) -> bool {
        self.random.u32(..count) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn any_int(&mut self) -> Int {
        Int::random(&mut self.random)
    }

    fn any_type(&mut self) -> Type {
        if self.random.bool() {
            Type::Int(self.any_int())
        } else {
            self.pick(&self.aggregates.clone())
        }
    }

    fn items(&mut self) -> Vec<Node> {
        let mut nodes =
            vec!["use crate::support::*;\nuse core::sync::atomic::{*, Ordering::*};".into()];
        nodes.extend(self.aggregates.iter().filter_map(Type::definition).map(Node::from));
        let ([borrowed, value], count) = (self.signature.clone(), self.random.usize(..3));
        let parameters = format!("cx: &Context, fuel: u32, a: &mut {borrowed}, mut b: {value}");
        for index in 0..count {
            self.callable = if self.features.recursion { count } else { index };
            self.variables = vec![("(*a)".into(), borrowed.clone()), ("b".into(), value.clone())];
            self.result = value.clone();
            nodes.push(format!("fn f{index}({parameters}) -> {value} {{").into());
            nodes.extend(self.body(2, 3, false));
            nodes.push("cx.global.set(7, hash ^ cx.global.get::<u64>(7));\nb\n}".into());
        }
        (self.callable, self.variables, self.result) = (count, Vec::new(), Type::Int(types::U64));
        nodes.push("pub fn main(cx: &Context) -> u64 {\nlet fuel = 2u32;".into());
        self.declare(borrowed, &mut nodes);
        self.declare(value, &mut nodes);
        nodes.extend(self.body(3, 7, self.features.barriers == Barriers::Uniform));
        nodes.push("hash\n}".into());
        nodes
    }

    fn declare(&mut self, ty: Type, nodes: &mut Vec<Node>) {
        let name = format!("v{}", self.variables.len());
        nodes.push(format!("let mut {name}: {ty} = {};", self.input(&ty)).into());
        self.variables.push((name, ty));
    }

    /// Leaves the digest of all variables in `hash`.
    fn body(&mut self, variables: usize, statements: usize, cooperates: bool) -> Vec<Node> {
        let mut nodes = vec!["let (mut p, mut q) = (cx.private, cx.shared);".into()];
        nodes.extend(cooperates.then(|| "start_cooperating(cx);".into()));
        for index in 0..variables {
            let ty = if index == 0 { Type::Int(self.any_int()) } else { self.any_type() };
            self.declare(ty, &mut nodes);
        }
        for _ in 0..statements {
            nodes.push(if cooperates && self.one_in(3) {
                self.meeting(2)
            } else {
                self.statement(2)
            });
        }
        nodes.push("let mut hash = 0;".into());
        let digest = |(name, _): &(String, Type)| {
            Node::Statement(vec![format!("hash = digest((hash, {name}));").into()])
        };
        nodes.extend(self.variables.iter().map(digest));
        nodes
    }
}

#[test]
fn a_seed_always_gives_the_same_program() {
    assert_eq!(program(7).source(), program(7).source());
    assert_ne!(program(7).source(), program(8).source());
}
