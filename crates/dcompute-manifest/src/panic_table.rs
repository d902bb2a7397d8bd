//! The text of a kernel's panics. It stays on the host; a device sends only indices and values.

use serde::{Deserialize, Serialize};
use std::fmt;

/// Stands for a part of a message that the device does not send.
pub const ELIDED: &str = "{..}";

/// Everything that a kernel's panic records refer to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PanicTable {
    /// The messages.
    pub messages: Vec<Vec<Piece>>,
    /// The places that can panic.
    pub locations: Vec<Location>,
    /// The constant strings that messages may show.
    pub texts: Vec<String>,
}

/// A place in the source.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Location {
    /// The file, as `file!()` gives it.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A part of a message.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Piece {
    /// Fixed text.
    Literal(String),
    /// The record's next value.
    Value {
        /// What its bits mean.
        value: ValueType,
        /// Whether it is shown as by `{:?}`.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        debug: bool,
    },
}

/// What the 64 bits of a value mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ValueType {
    /// A zero-extended integer.
    Unsigned,
    /// A sign-extended integer.
    Signed,
    /// A `bool`.
    Bool,
    /// A `char`.
    Char,
    /// The bits of an `f32`.
    F32,
    /// The bits of an `f64`.
    F64,
    /// An index into [`PanicTable::texts`] in the low half, and a length in the high half.
    Text,
}

impl PanicTable {
    /// Fills `values` into the message at `index`.
    pub fn message(&self, index: u32, values: &[u64]) -> String {
        let Some(pieces) = self.messages.get(index as usize) else { return ELIDED.into() };
        let mut values = values.iter();
        let render = |piece: &Piece| match *piece {
            Piece::Literal(ref text) => text.clone(),
            Piece::Value { value, debug } => values
                .next()
                .and_then(|&bits| self.value(value, debug, bits))
                .unwrap_or_else(|| ELIDED.into()),
        };
        pieces.iter().map(render).collect()
    }

    fn value(&self, value: ValueType, debug: bool, bits: u64) -> Option<String> {
        fn show(value: impl fmt::Display + fmt::Debug, debug: bool) -> String {
            if debug { format!("{value:?}") } else { value.to_string() }
        }
        Some(match value {
            ValueType::Unsigned => bits.to_string(),
            ValueType::Signed => (bits as i64).to_string(),
            ValueType::Bool => (bits != 0).to_string(),
            ValueType::Char => show(char::from_u32(bits as u32)?, debug),
            ValueType::F32 => show(f32::from_bits(bits as u32), debug),
            ValueType::F64 => show(f64::from_bits(bits), debug),
            ValueType::Text => {
                show(self.texts.get(bits as u32 as usize)?.get(..(bits >> 32) as usize)?, debug)
            }
        })
    }
}
