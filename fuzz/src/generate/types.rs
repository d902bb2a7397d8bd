//! The types of a program's variables.

use fastrand::Rng;
use std::{fmt, rc::Rc};

#[derive(Clone, Copy, PartialEq)]
pub struct Int(pub &'static str, pub u32);

pub const USIZE: Int = Int("usize", 64);
pub const U8: Int = Int("u8", 8);
pub const U32: Int = Int("u32", 32);
pub const U64: Int = Int("u64", 64);
const INTS: [Int; 12] = [
    U8,
    Int("i8", 8),
    Int("u16", 16),
    Int("i16", 16),
    U32,
    Int("i32", 32),
    U64,
    Int("i64", 64),
    Int("u128", 128),
    Int("i128", 128),
    USIZE,
    Int("isize", 64),
];

impl Int {
    pub fn random(random: &mut Rng) -> Self {
        // Drivers have had most faults at 8 and 16 bits, so those come twice as often.
        INTS[random.usize(..INTS.len() + 4) % INTS.len()]
    }

    pub fn signed(self) -> Self {
        *INTS.iter().find(|it| it.1 == self.1 && it.0.starts_with('i')).expect("each width has one")
    }
}

#[derive(Clone, PartialEq)]
pub enum Type {
    Int(Int),
    /// `f32` or `f64`, in a wrapper that can be hashed.
    Float(&'static str),
    Bool,
    Array(Rc<Type>, usize),
    Option(Rc<Type>),
    Struct {
        name: String,
        is_packed: bool,
        fields: Vec<Type>,
    },
    /// Each variant holds one value.
    Enum {
        name: String,
        variants: Vec<Type>,
    },
}

impl Type {
    /// A new aggregate of numbers, `bool` and `known` types.
    pub fn aggregate(random: &mut Rng, known: &[Type]) -> Self {
        let (name, kind, count) = (format!("T{}", known.len()), random.u8(..7), random.usize(2..5));
        let mut part = || match random.choice(known).filter(|ty| ty.scalars() <= 4 && random.bool())
        {
            Some(known) => known.clone(),
            None if random.u8(..6) == 0 => Self::Bool,
            None if random.u8(..4) == 0 => Self::Float(if random.bool() { "f32" } else { "f64" }),
            None => Self::Int(Int::random(random)),
        };
        match kind {
            0 | 1 => Self::Array(part().into(), count),
            2 => Self::Option(part().into()),
            3 => Self::Enum { name, variants: (0..count).map(|_| part()).collect() },
            _ => Self::Struct {
                name,
                is_packed: kind == 4,
                fields: (0..count).map(|_| part()).collect(),
            },
        }
    }

    fn scalars(&self) -> usize {
        match self {
            Self::Int(_) | Self::Float(_) | Self::Bool => 1,
            Self::Array(element, length) => element.scalars() * length,
            Self::Option(inner) => 1 + inner.scalars(),
            Self::Struct { fields: parts, .. } | Self::Enum { variants: parts, .. } => {
                parts.iter().map(Self::scalars).sum()
            }
        }
    }

    /// Each variant's path, with the type that it holds.
    pub fn variants(&self) -> Vec<(String, Type)> {
        match self {
            Self::Option(inner) => vec![("Some".into(), (**inner).clone())],
            Self::Enum { name, variants } => (0..)
                .zip(variants)
                .map(|(index, ty)| (format!("{name}::V{index}"), ty.clone()))
                .collect(),
            _ => Vec::new(),
        }
    }

    pub fn definition(&self) -> Option<String> {
        const DERIVE: &str = "#[derive(Clone, Copy, PartialEq, PartialOrd, Hash)]";
        match self {
            Self::Struct { name, is_packed, fields } => {
                let repr = if *is_packed { "#[repr(C, packed)]" } else { "" };
                let fields: String = fields.iter().map(|ty| format!("{ty}, ")).collect();
                Some(format!("{DERIVE} {repr} struct {name}({fields});"))
            }
            Self::Enum { name, variants } => {
                let variants: String =
                    (0..).zip(variants).map(|(index, ty)| format!("V{index}({ty}), ")).collect();
                Some(format!("{DERIVE} enum {name} {{ {variants} }}"))
            }
            _ => None,
        }
    }
}

impl fmt::Display for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(int) => int.fmt(f),
            Self::Float(float) => write!(f, "Real<{float}>"),
            Self::Bool => f.write_str("bool"),
            Self::Array(element, length) => write!(f, "[{element}; {length}]"),
            Self::Option(inner) => write!(f, "Option<{inner}>"),
            Self::Struct { name, .. } | Self::Enum { name, .. } => f.write_str(name),
        }
    }
}
