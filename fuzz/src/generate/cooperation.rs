//! Atomics, and barriers that pass data. The order in which threads run changes no result.

use super::Generator;
use super::types::{Int, Type, U64};
use crate::program::Node;

impl Generator {
    /// An update of a tally that all threads share, or any atomic operation on this thread's own memory.
    pub fn atomic(&mut self) -> String {
        if self.one_in(3) {
            return format!("cx.tally.add::<{}>({});", self.random.usize(..8), self.int(U64, 1));
        }
        let int = std::iter::repeat_with(|| self.any_int())
            .find(|int| int.1 <= 64)
            .expect("it is endless");
        let atomic = format!(
            "{}.atomic::<Atomic{}{}>({})",
            self.region(),
            int.0[..1].to_uppercase(),
            &int.0[1..],
            self.index()
        );
        let (value, order) =
            (self.int(int, 1), self.pick(&["Relaxed", "Relaxed", "Acquire", "AcqRel", "SeqCst"]));
        let old = match self.random.u8(..5) {
            0 => {
                let expected = format!("{atomic}.load(Relaxed) ^ ({} & 1)", self.int(int, 0));
                format!(
                    "{atomic}.compare_exchange({expected}, {value}, {order}, Relaxed).unwrap_or(5)"
                )
            }
            1 => format!("{atomic}.swap({value}, {order})"),
            _ => {
                let operation =
                    self.pick(&["add", "sub", "and", "or", "xor", "nand", "min", "max"]);
                format!("{atomic}.fetch_{operation}({value}, {order})")
            }
        };
        self.assign_to_int(&old)
    }

    fn assign_to_int(&mut self, value: &str) -> String {
        let place = self.place(|_, _| false);
        match place.ty {
            Type::Int(Int(name, _)) => format!("{} ^= {value} as {name};", place.text),
            _ => format!("cx.global.set(2, {value} as u64);"),
        }
    }

    /// A statement with barriers, which all living threads of the block reach together.
    pub fn meeting(&mut self, depth: u32) -> Node {
        let uniform = format!("cx.input[{}] % 3", self.random.usize(..64));
        let opening = match self.random.u8(..if depth == 0 { 2 } else { 4 }) {
            2 => format!("for _ in 0..{uniform} {{"),
            3 => format!("if {uniform} != 0 {{"),
            kind => {
                let call = match kind {
                    0 => format!("exchange({}, {})", self.int(U64, 1), self.index()),
                    _ => format!(
                        "tally_in_block::<{}>({})",
                        self.random.usize(..8),
                        self.int(U64, 1)
                    ),
                };
                return Node::Statement(vec![self.assign_to_int(&call).into()]);
            }
        };
        Node::Statement(vec![
            opening.into(),
            self.statement(1),
            self.meeting(depth - 1),
            "}".into(),
        ])
    }
}
