//! Programs of loops over slices, whose checks the compiler hoists, merges and moves to the host.
//!
//! Most indices are in range and some are just past it. The stores and the panic then show whether a
//! check has moved too far.

use crate::program::Node;
use fastrand::Rng;

const COUNTERS: [&str; 8] = ["usize", "usize", "usize", "u32", "i32", "i32", "u8", "i64"];

pub struct Nest {
    random: Rng,
    /// The counters of the open loops, as `usize`.
    counters: Vec<String>,
    /// Whether all threads that are still running come here together.
    is_uniform: bool,
    has_barriers: bool,
    /// Whether no size comes from loaded data, so that a guard can bound the indices.
    is_plain: bool,
}

impl Nest {
    pub fn program(mut random: Rng) -> Vec<Node> {
        let has_barriers = random.u8(..3) == 0;
        let is_plain = random.bool();
        let mut nest =
            Self { random, counters: Vec::new(), is_uniform: true, has_barriers, is_plain };
        let mut nodes = vec![
            "use crate::support::*;\nuse core::sync::atomic::Ordering::*;\nuse dcompute::prelude::*;".into(),
            "pub fn main(cx: &Context) -> u64 {".into(),
            "let (input, own, mut sum, mut local) = (cx.input, local_id().x, 0u64, [1u64; 12]);".into(),
            // The input has 64 words. A length that follows from it leaves the checks to the host's guard.
            format!("let out = &cx.global.words()[..{} - {}];", nest.pick(&["16", "input.len() / 4"]), nest.small(3, is_plain)).into(),
        ];
        if has_barriers {
            nodes.push(
                "let ring = shared!([u64; THREADS]);\nring.store(own, 0);\nbarrier();".into(),
            );
        }
        nodes.extend((0..3).map(|_| nest.statement(3, 70)));
        nodes.push("digest((sum, local))\n}".into());
        nodes
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    /// A `usize` below `limit` that no loop changes.
    fn small(&mut self, limit: usize, is_uniform: bool) -> String {
        match self.random.u8(..if is_uniform { 2 } else { 4 - u8::from(self.is_plain) }) {
            0 => format!("{}usize", self.random.usize(..limit)),
            1 => format!("(input.len() / {} % {limit})", self.random.usize(3..20)),
            2 => format!("(own % {limit})"),
            _ => format!("(cx.word({}) as usize % {limit})", self.random.usize(..64)),
        }
    }

    fn index(&mut self, depth: u32) -> String {
        if depth == 0 {
            return match self.counters.is_empty() || self.random.u8(..5) == 0 {
                true => self.small(4, false),
                false => self.pick(&self.counters.clone()),
            };
        }
        let [inner, other] = [self.index(depth - 1), self.index(0)];
        let (small, limit) = (self.small(4, false), self.random.usize(9..18));
        match self.random.u8(..18) {
            0 | 1 => format!("{inner}.wrapping_add({other})"),
            2 | 3 => format!("{inner}.wrapping_mul({small}).wrapping_add({other})"),
            4 => format!("{inner}.wrapping_add({})", self.random.usize(1..4)),
            5 => format!("({limit} + {small}).wrapping_sub({inner})"),
            6 => format!("({inner} / ({small} + 1))"),
            7 => format!("({inner} % ({small} + {limit}))"),
            8 => format!("({inner} {})", self.pick(&["& 7", "& 15", ">> 1", "<< 1", "& !1"])),
            9 => format!("{inner}.min({small} + {limit})"),
            10 => format!(
                "(({inner} as i32).wrapping_sub(2).clamp(0, {small} as i32 + {limit}) as usize)"
            ),
            11 => format!("{inner}.saturating_sub({small})"),
            12 => format!("({inner} as {} as usize)", self.pick(&["u8", "i8", "u32", "i32"])),
            13 => format!("(input[{inner}] as usize % {limit})"),
            14 => format!("(if {other} % 2 == 0 {{ {inner} }} else {{ {small} }})"),
            15 => format!(
                "input[..{small} + {limit}].partition_point(|&x| x as usize % {limit} < {inner})"
            ),
            16 => self.search(&inner, &format!("{small} + {limit}")),
            _ => inner,
        }
    }

    /// A binary search, or a loop that looks like one but lets its range move past `end`.
    fn search(&mut self, key: &str, end: &str) -> String {
        let middle = self.pick(&["(low + high) / 2", "low + (high - low) / 2"]);
        let rise = self.pick(&[
            "low = middle + 1",
            "low = middle + 1",
            "(low, high) = (middle + 9, high + 4)",
        ]);
        format!(
            "({{ let (key, mut low, mut high) = ({key}, 0, {end});\n\
             while low < high {{ let middle = {middle};\n\
             if (input[middle] as usize % 8) < key {{ {rise} }} else {{ high = middle }} }}\nlow }})"
        )
    }

    fn statement(&mut self, depth: u32, loop_percent: u8) -> Node {
        if depth > 0 && self.random.u8(..100) < loop_percent {
            return Node::Statement(self.repetition(depth));
        }
        let steps = self.random.u32(..3);
        let (index, fold) = (self.index(steps), "sum = sum.wrapping_mul(31) ^");
        let text = match self.random.u8(..12) {
            0 | 1 => format!("out[{index}].store(sum as u32 ^ {}, Relaxed);", self.random.u8(..)),
            2 => format!("{fold} u64::from(out[{index}].load(Relaxed));"),
            3 => format!("local[{index}] ^= sum;"),
            4 => format!(
                "{{ let at = {index};\n{fold} input[at.wrapping_add(1)];\nout[0].store(sum as u32, Relaxed);\n\
                 {fold} input[at];\n{fold} input[at.wrapping_add({})]; }}",
                self.pick(&["3", "50", "usize::MAX"])
            ),
            5 => format!("if {} % 3 == 0 {{ out[{index}].store(7, Relaxed); }}", self.index(0)),
            6 => format!("if {index} == 9 {{ return sum; }}"),
            7..=9 if self.has_barriers && self.is_uniform => {
                format!("ring.store(own, sum);\nbarrier();\n{fold} ring.load(own ^ 1);\nbarrier();")
            }
            _ => format!("{fold} input[{index}];"),
        };
        Node::Statement(vec![text.into()])
    }

    fn repetition(&mut self, depth: u32) -> Vec<Node> {
        let (name, ty) = (format!("i{}", self.counters.len()), self.pick(&COUNTERS));
        let was_uniform = self.is_uniform;
        self.is_uniform &= self.has_barriers && self.random.u8(..4) > 0;
        let [from, count, step] = [3, 11, 3].map(|limit| self.small(limit, self.is_uniform));
        let (start, counter) = match self.random.u8(..8) {
            0 => (
                format!("({ty}::MAX - {count} as {ty})"),
                format!("(({ty}::MAX - {name}) as usize)"),
            ),
            1 if ty.starts_with('i') => ("-2".into(), format!("(({name} + 2) as usize)")),
            _ => (format!("({from} as {ty})"), format!("({name} as usize)")),
        };
        let bounds = format!("let start: {ty} = {start};\nlet end = start + {count} as {ty};");
        let (opening, counter) = match self.random.u8(..11) {
            0 | 1 => (format!("for {name} in start..=end {{"), counter),
            2 => (format!("for {name} in (start..end).rev() {{"), counter),
            3 => (format!("for {name} in (start..end).step_by({step} + 1) {{"), counter),
            4 => (format!("for {name} in (start..=end).rev().step_by(2) {{"), counter),
            5 => (format!("let mut {name} = end;\nwhile {name} != start {{ {name} -= 1;"), counter),
            6 => (
                format!("for ({name}, x) in input[..{count}].iter().enumerate() {{ sum ^= x;"),
                name,
            ),
            7 => (
                format!(
                    "for ({name}, x) in input[..{count}].chunks_exact({step} + 1).enumerate() {{ sum ^= x[0];"
                ),
                name,
            ),
            8 => (
                format!(
                    "for ({name}, x) in input[..{count}].iter().skip({from}).step_by({}).enumerate() {{ sum ^= x;",
                    self.random.u8(1..5)
                ),
                name,
            ),
            _ => (format!("for {name} in start..end {{"), counter),
        };
        self.counters.push(counter);
        let mut nodes = vec![format!("{{ {bounds}\n{opening}").into()];
        nodes.extend((0..self.random.usize(1..=3)).map(|_| self.statement(depth - 1, 30)));
        nodes.push("} }".into());
        self.counters.pop();
        self.is_uniform = was_uniform;
        nodes
    }
}
