//! Splits a statement of PTX, for the rewrites that work on its text.

/// The opcode and the operands: `cvt.u64.u32` and `%rd1, %r2`.
pub fn split(statement: &str) -> Option<(&str, &str)> {
    let (opcode, operands) = statement.trim().split_once(char::is_whitespace)?;
    Some((opcode, operands.trim_start().trim_end_matches(';')))
}
