//! Expressions. They change nothing, though they may panic.

use super::Generator;
use super::types::{Int, Type, U32, U64};

pub struct Place {
    pub text: String,
    pub ty: Type,
    /// Whether it may be unaligned, so that no reference can be taken.
    pub is_packed: bool,
}

impl Generator {
    /// A variable, or a part of one. Each step down is taken unless `stops` says so.
    pub fn place(&mut self, stops: impl Fn(&Type, &mut fastrand::Rng) -> bool) -> Place {
        let (text, ty) = self.pick(&self.variables.clone());
        let mut place = Place { text, ty, is_packed: false };
        while !stops(&place.ty, &mut self.random) {
            match place.ty.clone() {
                Type::Array(element, length) => {
                    let modulus = length + usize::from(self.features.panics && self.one_in(8));
                    place.text += &format!("[{} % {modulus}]", self.index());
                    place.ty = (*element).clone();
                }
                Type::Struct { is_packed, fields, .. } => {
                    let field = self.random.usize(..fields.len());
                    place.text += &format!(".{field}");
                    (place.ty, place.is_packed) =
                        (fields[field].clone(), place.is_packed | is_packed);
                }
                _ => break,
            }
        }
        place
    }

    /// A place of the type `ty`, if a few tries find one.
    pub fn place_of(&mut self, ty: &Type) -> Option<Place> {
        (0..6).map(|_| self.place(|found, _| found == ty)).find(|place| place.ty == *ty)
    }

    /// A `usize` that needs no further place.
    pub fn index(&mut self) -> String {
        let (name, ty) = self.pick(&self.variables.clone());
        match ty {
            Type::Int(_) => format!("({name} as usize)"),
            _ => format!("({} as usize)", self.input(&Type::Int(U64))),
        }
    }

    pub fn region(&mut self) -> &'static str {
        self.pick(&["p", "p", "q", "q", "cx.private", "cx.shared", "cx.global"])
    }

    /// A value that the optimiser cannot know.
    pub fn input(&mut self, ty: &Type) -> String {
        let [low, high] = [(); 2].map(|()| format!("cx.word({})", self.random.usize(..64)));
        match ty {
            Type::Int(int @ Int(_, 128)) => format!("((({high} as {int}) << 64) ^ {low} as {int})"),
            Type::Int(int) => format!("({low} as {int})"),
            Type::Float(float) => format!("Real({low} as i32 as {float} * 0.3)"),
            Type::Bool => format!("({low} < {high})"),
            _ => self.construct(ty, Self::input),
        }
    }

    fn construct(&mut self, ty: &Type, mut part: impl FnMut(&mut Self, &Type) -> String) -> String {
        match ty {
            Type::Array(element, length) => {
                format!(
                    "[{}]",
                    Vec::from_iter((0..*length).map(|_| part(self, element))).join(", ")
                )
            }
            Type::Struct { name, fields, .. } => {
                format!(
                    "{name}({})",
                    Vec::from_iter(fields.iter().map(|ty| part(self, ty))).join(", ")
                )
            }
            _ => {
                let mut variant = |this: &mut Self| {
                    let (path, inner) = this.pick(&ty.variants());
                    format!("{path}({})", part(this, &inner))
                };
                let first = variant(self);
                let second =
                    if matches!(ty, Type::Option(_)) { "None".into() } else { variant(self) };
                format!("(if {} {{ {first} }} else {{ {second} }})", self.input(&Type::Bool))
            }
        }
    }

    pub fn value(&mut self, ty: &Type, depth: u32) -> String {
        match ty {
            Type::Int(int) => self.int(*int, depth),
            Type::Float(float) => format!("Real({})", self.stored_float(float)),
            Type::Bool => self.condition(depth),
            _ => match self.place_of(ty).filter(|_| !self.one_in(3)) {
                Some(place) => format!("({{ {} }})", place.text),
                None => self.construct(ty, |this, ty| this.value(ty, 0)),
            },
        }
    }

    pub fn condition(&mut self, depth: u32) -> String {
        let (below, int) = (depth.saturating_sub(1), self.any_int());
        match self.random.u8(..if depth == 0 { 5 } else { 13 }) {
            10..=12 if self.features.floats => self.float_condition(),
            5 | 6 => format!(
                "({} {} {})",
                self.condition(below),
                self.pick(&["&&", "||", "^"]),
                self.condition(below)
            ),
            7 => {
                let (operation, place) = (self.pick(&["==", "<"]), self.place(|_, _| true));
                format!("(({{ {} }}) {operation} {})", place.text, self.value(&place.ty, 0))
            }
            8 => format!(
                "{}.overflowing_{}({}).1",
                self.int(int, below),
                self.pick(&["add", "sub", "mul"]),
                self.int(int, below)
            ),
            9 if self.features.regions => {
                format!("p.is_before({}, {})", self.region(), self.index())
            }
            0 => format!("({} >> {} & 1 == 0)", self.int(int, below), self.random.u32(..int.1)),
            _ => format!(
                "({} {} {})",
                self.int(int, below),
                self.pick(&["<", "<=", ">", ">=", "!="]),
                self.int(int, below)
            ),
        }
    }

    fn leaf(&mut self, int: Int) -> String {
        match self.random.u8(..12) {
            0 => format!(
                "({int}::{})",
                self.pick(&["MIN", "MAX", "MIN + 1", "MAX / 2", "MAX / 2 + 1"])
            ),
            1 => format!("({}u128 as {int})", self.random.u128(..) >> self.random.u32(..128)),
            2 => format!("{}{int}", self.random.u8(..9)),
            3 | 4 if self.features.regions => {
                let read = self.any_int();
                let method = if read.1 > 64 || self.one_in(3) { "get_unaligned" } else { "get" };
                format!("({}.{method}::<{read}>({}) as {int})", self.region(), self.index())
            }
            5 => {
                let memories = ["&TABLE[..]", "&cx.input[3..]", "&[cx.word(1), 7, cx.word(2)][..]"];
                let [first, second] = [(); 2].map(|()| self.pick(&memories));
                let choice = self.input(&Type::Bool);
                format!(
                    "(*[{first}, {second}][{choice} as usize].get({} % 4).unwrap_or(&9) as {int})",
                    self.index()
                )
            }
            _ => match self.place(|_, _| false) {
                Place { text, ty: Type::Int(_) | Type::Bool, .. } => format!("({text} as {int})"),
                Place { text, ty: Type::Float(_), .. } => format!("({text}.0.to_bits() as {int})"),
                _ => self.input(&Type::Int(int)),
            },
        }
    }

    pub fn int(&mut self, int: Int, depth: u32) -> String {
        if depth == 0 || self.one_in(5) {
            return self.leaf(int);
        }
        let ([x, y], other) = ([(); 2].map(|()| self.int(int, depth - 1)), self.any_int());
        match self.random.u8(..22) {
            0..=2 => format!("{x}.wrapping_{}({y})", self.pick(&["add", "sub", "mul"])),
            3 | 4 => format!("({x} {} {y})", self.pick(&["&", "|", "^"])),
            5 => format!(
                "{x}.{}({y})",
                self.pick(&[
                    "saturating_add",
                    "saturating_sub",
                    "saturating_mul",
                    "min",
                    "max",
                    "midpoint"
                ])
            ),
            6 | 7 => {
                let amount = if self.one_in(2) {
                    self.random.u32(..128).to_string()
                } else {
                    self.leaf(U32)
                };
                format!(
                    "{x}.{}({amount})",
                    self.pick(&["wrapping_shl", "wrapping_shr", "rotate_left", "rotate_right"])
                )
            }
            8 => format!("{x}.{}()", self.pick(&["swap_bytes", "reverse_bits", "wrapping_neg"])),
            9 => format!(
                "({x}.{}() as {int})",
                self.pick(&["leading_zeros", "trailing_zeros", "count_ones", "leading_ones"])
            ),
            // The widest division is much code, and so is rare.
            10 if int.1 <= 64 || self.one_in(6) => {
                let fallback = if self.features.panics && self.one_in(3) {
                    "unwrap()"
                } else {
                    "unwrap_or(3)"
                };
                format!("{x}.checked_{}({y}).{fallback}", self.pick(&["div", "rem"]))
            }
            11 => format!("(if {} {{ {x} }} else {{ {y} }})", self.condition(depth - 1)),
            12 => format!(
                "({x}.{} as {int})",
                self.pick(&[format!("abs_diff({y})"), format!("cmp(&{y})")])
            ),
            13..=15 if self.features.floats => self.int_from_float(int, depth),
            16 | 17 => {
                let methods = [
                    "wrapping_abs",
                    "wrapping_neg",
                    "saturating_neg",
                    "saturating_abs",
                    "unsigned_abs",
                    "signum",
                ];
                format!("(({x} as {}).{}() as {int})", int.signed(), self.pick(&methods))
            }
            18 => format!("({x} {} {})", self.pick(&["/", "%"]), self.pick(&[2, 3, 7, 8, 10, 127])),
            _ => format!("({} as {int})", self.int(other, depth - 1)),
        }
    }
}
