//! Expressions with floats.
//!
//! Their leaves are edge values from the runner, and integers of at most 32 bits. They are two
//! operations deep at most, so that they make no subnormal number from the moderate values that the
//! runner gives to a device that would flush it. `settle` hides which NaN an operation made.

use super::Generator;
use super::types::{Int, Type, U32};

const FLOATS: [&str; 2] = ["f32", "f64"];

impl Generator {
    fn float_leaf(&mut self, float: &str) -> String {
        match self.random.u8(..8) {
            0 => format!("({}{float})", self.pick(&["0.0", "-0.0", "0.5", "1.0", "-1.0", "3.0"])),
            1 | 2 => {
                let int = self.pick(&[U32, Int("i32", 32), Int("i16", 16), Int("i8", 8)]);
                format!("({} as {float})", self.int(int, 1))
            }
            _ => {
                let table = if (float == "f32") != self.one_in(8) { "single" } else { "double" };
                format!("(cx.{table}({}) as {float})", self.random.usize(..64))
            }
        }
    }

    fn float(&mut self, float: &str, depth: u32) -> String {
        if depth == 0 || self.one_in(6) {
            return self.float_leaf(float);
        }
        let x = self.float(float, depth - 1);
        match self.random.u8(..16) {
            0..=5 => {
                format!("({x} {} {})", self.pick(&["+", "-", "*"]), self.float(float, depth - 1))
            }
            6 => format!("({x} {} {})", self.pick(&["/", "/", "%"]), self.float(float, depth - 1)),
            // Either zero may be the minimum of two, until `0.0` is added.
            7 | 8 => format!(
                "({x}.{}({}) + 0.0)",
                self.pick(&["min", "max"]),
                self.float(float, depth - 1)
            ),
            9 => format!("(-{x})"),
            10 => format!("{x}.abs()"),
            11 => format!("{x}.copysign(settle({}))", self.float_leaf(float)),
            12 | 13 => {
                let functions = ["floor", "ceil", "trunc", "round", "round_ties_even", "sqrt"];
                format!("dcompute::math::{}({x})", self.pick(&functions))
            }
            14 => {
                let [y, z] = [(); 2].map(|()| self.float_leaf(float));
                format!("dcompute::math::mul_add({x}, {y}, {z})")
            }
            _ => format!("({x} as f32 as {float})"),
        }
    }

    pub fn float_condition(&mut self) -> String {
        let float = self.pick(&FLOATS);
        let x = self.float(float, 2);
        match self.random.u8(..4) {
            0 => format!("{x}.is_{}()", self.pick(&["nan", "finite", "normal", "infinite"])),
            _ => format!(
                "({x} {} {})",
                self.pick(&["<", "<=", "==", "!=", ">"]),
                self.float(float, 1)
            ),
        }
    }

    pub fn int_from_float(&mut self, int: Int, depth: u32) -> String {
        let (float, source) = (self.pick(&FLOATS), self.any_int());
        match self.random.u8(..5) {
            0 => format!("(({} as {float}).to_bits() as {int})", self.int(source, depth - 1)),
            1 | 2 => format!("({} as {int})", self.float(float, 2)),
            _ => format!("(settle({}).to_bits() as {int})", self.float(float, 2)),
        }
    }

    /// A float to keep in memory. What is done to one that was kept makes no NaN, and nothing tiny.
    pub fn stored_float(&mut self, float: &'static str) -> String {
        match self.place_of(&Type::Float(float)).filter(|_| self.random.bool()) {
            Some(place) => format!("({}.0 {})", place.text, self.pick(&["+ 0.7", "* -3.0", ""])),
            None if self.features.floats => format!("settle({})", self.float(float, 2)),
            None => format!("({} as {float} * 0.3)", self.int(U32, 0)),
        }
    }
}
