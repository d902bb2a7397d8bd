//! What the rewrites that work on the text of PTX share.

use std::borrow::Cow;

/// The opcode and the operands: `cvt.u64.u32` and `%rd1, %r2`.
pub fn split(statement: &str) -> Option<(&str, &str)> {
    let (opcode, operands) = statement.trim().split_once(char::is_whitespace)?;
    Some((opcode, operands.trim_start().trim_end_matches(';')))
}

/// Replaces each line for which `mend` gives another.
pub fn rewrite(ptx: &str, mend: impl Fn(&str) -> Option<String>) -> String {
    let lines = ptx.lines().map(|line| mend(line).map_or(line.into(), Cow::Owned));
    lines.fold(String::with_capacity(ptx.len()), |text, line| text + &line + "\n")
}
