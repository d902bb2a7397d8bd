//! A guard under construction, and what it gives for two made-up launches.
//!
//! The real launches are unknown while a kernel is compiled. So these samples decide what is worth
//! demanding: a demand that fails for them would most likely send every launch to the general module.
//! A wrong guess costs speed, but never makes a result wrong.

use dcompute_manifest::guard::{Guard, Id, Input, Interval, Node};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Every length and argument of each sample. The second reaches code that small sizes skip.
const SAMPLE_SIZES: [u64; 2] = [40, 1100];
/// Past this many nodes, each further one is unknown.
const MAX_NODES: usize = 20_000;

/// What is known of a node while the kernel is compiled.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    /// Whether it is the same in all threads of a launch.
    pub is_uniform: bool,
    /// Whether it depends on the launch at all. If not, LLVM may well know its range too.
    pub has_input: bool,
    /// Whether it follows from a buffer's length.
    pub has_length: bool,
    /// Whether its greatest number is likely one that no thread sees, as for a byte that is loaded.
    pub is_loose: bool,
}

pub struct Program {
    nodes: Vec<Node>,
    ids: FxHashMap<Node, Id>,
    traits: Vec<Traits>,
    samples: [Vec<Interval>; 2],
    block: [u32; 3],
    demands: Vec<(Id, i64, i64)>,
}

impl Program {
    pub fn new(block: Option<[u32; 3]>) -> Self {
        let (nodes, ids, traits, samples, demands) = Default::default();
        let mut program =
            Self { nodes, ids, traits, samples, block: block.unwrap_or([16, 4, 2]), demands };
        program.add(Node::Unknown);
        program
    }

    pub fn add(&mut self, mut node: Node) -> Id {
        if let Some(&known) = self.ids.get(&node).or((self.nodes.len() == MAX_NODES).then_some(&0))
        {
            return known;
        }
        let mut operands = Vec::new();
        node.visit_operands(|id| operands.push(*id));
        let [small, large] = [0, 1].map(|index| {
            node.evaluate(&self.samples[index], |input| match input {
                Input::Blocks(_) => Some(3),
                Input::BlockSize(axis) => Some(self.block[axis].into()),
                Input::Misalignment(_) => Some(0),
                _ => Some(SAMPLE_SIZES[index]),
            })
        });
        let is_constant = |&id: &Id| matches!(self.nodes[usize::from(id)], Node::Constant(_));
        if let Some([low, high]) = small
            && let Ok(number) = i64::try_from(low)
            && low == high
            && !operands.is_empty()
            && operands.iter().all(is_constant)
        {
            return self.constant(number);
        }
        let id = self.nodes.len() as Id;
        self.traits.push(self.traits_of(node, &operands));
        self.nodes.push(node);
        self.samples[0].push(small);
        self.samples[1].push(large);
        self.ids.insert(node, id);
        id
    }

    fn traits_of(&self, node: Node, operands: &[Id]) -> Traits {
        let of = || operands.iter().map(|&id| self.traits(id));
        let high = |id| self.sample(id).map(|[_, high]| high);
        let varies = matches!(
            node,
            Node::Unknown
                | Node::Span(..)
                | Node::Union(..)
                | Node::Rounds { .. }
                | Node::Steps(..)
        );
        let is_loose = match node {
            Node::Unknown => true,
            Node::Meet(one, other, _) | Node::Min(one, other) => {
                self.traits(if high(one) < high(other) { one } else { other }).is_loose
            }
            Node::Rem(_, bound) | Node::Span(_, bound) | Node::Provided(_, bound) => {
                self.traits(bound).is_loose
            }
            // The thread that loops longest is seldom the one whose indices are the greatest.
            Node::Rounds { last: end, .. } | Node::Steps(end, _) => !self.traits(end).is_uniform,
            _ => of().any(|it| it.is_loose),
        };
        let is_uniform = match node {
            Node::Meet(..) => of().any(|it| it.is_uniform),
            Node::Except(whole, _) => self.traits(whole).is_uniform,
            _ => !varies && of().all(|it| it.is_uniform),
        };
        let has_length = match node {
            Node::Meet(whole, ..) | Node::Except(whole, _) => self.traits(whole).has_length,
            _ => matches!(node, Node::Input(Input::Length(_))) || of().any(|it| it.has_length),
        };
        let has_input = matches!(node, Node::Input(_)) || of().any(|it| it.has_input);
        Traits { is_uniform, has_input, has_length, is_loose }
    }

    pub fn constant(&mut self, number: i64) -> Id {
        self.add(Node::Constant(number))
    }

    pub fn plus(&mut self, id: Id, number: i64) -> Id {
        let term = self.constant(number);
        if number == 0 { id } else { self.add(Node::Add(id, term)) }
    }

    pub fn negated(&mut self, id: Id) -> Id {
        let zero = self.constant(0);
        self.add(Node::Sub(zero, id))
    }

    /// From zero to the greatest number of `id`.
    pub fn up_to(&mut self, id: Id) -> Id {
        let zero = self.constant(0);
        self.add(Node::Span(zero, id))
    }

    pub fn cast(&mut self, id: Id, bits: u32, is_signed: bool) -> Id {
        let is_done = matches!(self.nodes[usize::from(id)], Node::Cast(_, narrower, was_signed)
            if (u32::from(narrower), was_signed) == (bits, is_signed) || !was_signed && u32::from(narrower) < bits);
        if is_done { id } else { self.add(Node::Cast(id, bits as u8, is_signed)) }
    }

    /// `id`, but empty if `condition` is.
    pub fn given(&mut self, id: Id, condition: Id) -> Id {
        let zero = self.constant(0);
        let nothing = self.add(Node::Mul(condition, zero));
        let sum = self.add(Node::Add(id, nothing));
        if sum != 0 && id != sum {
            self.traits[usize::from(sum)] = self.traits(id);
        }
        sum
    }

    pub fn mark_uniform(&mut self, id: Id) {
        self.traits[usize::from(id)].is_uniform |= id != 0;
    }

    pub fn mark_loose(&mut self, id: Id) {
        self.traits[usize::from(id)].is_loose = true;
    }

    pub fn traits(&self, id: Id) -> Traits {
        self.traits[usize::from(id)]
    }

    /// Its interval in the first sample in which a thread comes to compute it.
    pub fn sample(&self, id: Id) -> Interval {
        self.samples.iter().find_map(|sample| sample[usize::from(id)])
    }

    pub fn seems_within(&self, id: Id, least: i64, most: i64) -> bool {
        self.sample(id)
            .is_some_and(|[low, high]| i128::from(least) <= low && high <= i128::from(most))
    }

    /// Tries launches whose lengths and arguments all differ, so that no coincidence passes for a rule.
    pub fn seems_never_negative(&self, id: Id) -> bool {
        let guard = self.guard(vec![(id, 0, i64::MAX)], Vec::new());
        let inputs = Vec::from_iter(guard.inputs());
        let numbers: [fn(u64) -> u64; 3] =
            [|rank| 2 + rank, |rank| 50 + 30 * rank, |rank| 9000 / (1 + rank)];
        numbers.iter().all(|number| {
            let rank = |input| inputs.iter().position(|&it| it == input);
            guard.admit(|input| Some(number(rank(input)? as u64))).is_some()
        })
    }

    pub fn demand(&mut self, id: Id, least: i64, most: i64) {
        if !matches!(self.nodes[usize::from(id)], Node::Constant(number) if (least..=most).contains(&number))
        {
            self.demands.push((id, least, most));
        }
    }

    pub fn finish(&self, divisors: Vec<Id>) -> Guard {
        self.guard(self.demands.clone(), divisors)
    }

    /// A guard with only the nodes that `demands` and `divisors` need.
    fn guard(&self, mut demands: Vec<(Id, i64, i64)>, mut divisors: Vec<Id>) -> Guard {
        let mut pending =
            Vec::from_iter(demands.iter().map(|demand| demand.0).chain(divisors.clone()));
        let mut needed = BTreeMap::new();
        while let Some(id) = pending.pop() {
            let mut node = self.nodes[usize::from(id)];
            if needed.insert(id, node).is_none() {
                node.visit_operands(|operand| pending.push(*operand));
            }
        }
        let numbers = FxHashMap::from_iter(needed.keys().copied().zip(0..));
        let renumber = |id: &mut Id| *id = numbers[id];
        needed.values_mut().for_each(|node| node.visit_operands(renumber));
        demands.iter_mut().map(|demand| &mut demand.0).chain(&mut divisors).for_each(renumber);
        demands.sort_unstable();
        demands.dedup();
        Guard { nodes: needed.into_values().collect(), demands, divisors }
    }
}
