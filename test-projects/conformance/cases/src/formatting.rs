//! The larger parts of `core::fmt`.

use crate::digest::*;
use core::fmt::{self, Write};

struct Text([u8; 64], usize, u32);

impl Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes() {
            self.0[self.1 % 64] = byte;
            (self.1, self.2) = (self.1 + 1, mix(self.2, byte.into()));
        }
        Ok(())
    }
}

/// Prints a float in its shortest form, and reads it back.
pub fn float_formatting_and_parsing(input: &[u32], seed: u32) -> u32 {
    let (mut text, number) =
        (Text([0; 64], 0, seed), f32::from_bits(word(input, seed, 0) >> 2 | 1 << 28));
    write!(text, "{number:e}").unwrap();
    let parsed: f32 = str::from_utf8(&text.0[..text.1]).unwrap().parse().unwrap();
    mix(text.2, parsed.to_bits())
}

/// `{:#?}` of nested derived types, which recurses through `dyn Write` and `dyn Debug`.
pub fn derived_debug_output(input: &[u32], seed: u32) -> u32 {
    #[derive(Debug)]
    #[expect(dead_code, reason = "only printed")]
    enum Shape<'a> {
        Point,
        Pair(i8, u128),
        Group { name: &'a str, parts: &'a [Shape<'a>] },
    }
    let parts = [Shape::Pair(seed as i8, u128::from(word64(input, seed, 0)) << 30), Shape::Point];
    let group = Shape::Group { name: "a\té", parts: &parts[..seed as usize % 3] };
    let mut text = Text([0; 64], 0, 0);
    write!(text, "{group:#?}").unwrap();
    text.2
}
