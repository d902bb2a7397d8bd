//! Reads the encoding of `core::fmt::Arguments`, which `library/core/src/fmt/mod.rs` documents.

/// The size of one element of the arguments array: a value's address, then its formatter's.
pub const ARGUMENT_SIZE: u64 = 16;

#[derive(Debug, PartialEq)]
pub enum Segment {
    Text(String),
    /// The index of an argument.
    Argument(u64),
    /// The index of one that has a width, a precision or flags, which are not kept.
    Styled(u64),
    /// An argument as `{:x?}` shows it, which the host would get wrong.
    HexadecimalDebug,
}

/// Gives `None` unless `bytes` begins with a whole template.
pub fn parse(mut bytes: &[u8]) -> Option<Vec<Segment>> {
    const DEBUG_HEX_FLAGS: usize = 0b11 << 25;
    fn number(bytes: &mut &[u8], size: usize) -> Option<usize> {
        Some(
            bytes
                .split_off(..size)?
                .iter()
                .rev()
                .fold(0, |sum, &byte| sum << 8 | usize::from(byte)),
        )
    }
    let (mut segments, mut next_argument) = (Vec::new(), 0);
    loop {
        match number(&mut bytes, 1)? {
            0 => return Some(segments),
            short @ ..=0x80 => {
                let length = if short == 0x80 { number(&mut bytes, 2)? } else { short };
                segments
                    .push(Segment::Text(str::from_utf8(bytes.split_off(..length)?).ok()?.into()));
            }
            present @ 0xc0.. => {
                let mut field = |bit: usize, size| match present >> bit & 1 {
                    0 => Some(None),
                    _ => number(&mut bytes, size).map(Some),
                };
                let [flags, _width, _precision, index] =
                    [field(0, 4)?, field(1, 2)?, field(2, 2)?, field(3, 2)?];
                let index = index.unwrap_or(next_argument);
                next_argument = index + 1;
                segments.push(match flags.unwrap_or(0) & DEBUG_HEX_FLAGS {
                    0 if present & 0b111 != 0 => Segment::Styled(index as u64),
                    0 => Segment::Argument(index as u64),
                    _ => Segment::HexadecimalDebug,
                });
            }
            _ => return None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Segment::*, parse};

    #[test]
    fn reads_text_and_implicit_and_explicit_arguments() {
        let template = b"\x02a \xc0\xc8\x03\x00\xc0\x80\x01\x00!\x00";
        let expected = [Text("a ".into()), Argument(0), Argument(3), Argument(4), Text("!".into())];
        assert_eq!(parse(template).unwrap(), expected);
    }

    #[test]
    fn refuses_a_truncated_template() {
        assert_eq!(parse(b"\x05ab"), None);
    }
}
