//! Keeps the wrap of the least integer, whose negation and magnitude are itself.
//!
//! `ptxas` (13.0) has two faults here:
//!
//! - It takes the result of `abs` to be positive, at any width. So it folds away a test of its sign,
//!   and converts it to a float as a signed number. The unsigned minimum of `x` and `-x` is the same
//!   value, of which it assumes nothing.
//! - It computes `neg.s16` in 32 bits, and forgets to truncate the result if that is then sign-extended
//!   or compared. So `i16::MIN` becomes 32768.
//!
//! LLVM makes these instructions during instruction selection, as for saturating arithmetic, so only the
//! PTX shows them all.

/// Gives nothing unless `line` is one of those instructions.
pub fn keep_wrap(line: &str) -> Option<String> {
    let (opcode, operands) = super::statement::split(line)?;
    let (operation, bits) = opcode.split_once(".s")?;
    let (result, input) = operands.split_once(", ")?;
    match (operation, bits) {
        ("neg" | "abs", "16") => Some(format!(
            "\t{{ .reg .b32 %wide; cvt.s32.s16 %wide, {input}; {operation}.s32 %wide, %wide; \
             cvt.u16.u32 {result}, %wide; }}"
        )),
        ("abs", "32" | "64") => Some(format!(
            "\t{{ .reg .b{bits} %negated; neg.s{bits} %negated, {input}; \
             min.u{bits} {result}, {input}, %negated; }}"
        )),
        _ => None,
    }
}

#[test]
fn only_magnitudes_and_narrow_negations_are_rewritten() {
    assert_eq!(
        keep_wrap("\tabs.s16 \t%rs2, %rs1;").unwrap(),
        "\t{ .reg .b32 %wide; cvt.s32.s16 %wide, %rs1; abs.s32 %wide, %wide; cvt.u16.u32 %rs2, %wide; }"
    );
    assert_eq!(
        keep_wrap("\tabs.s64 \t%rd2, %rd1;").unwrap(),
        "\t{ .reg .b64 %negated; neg.s64 %negated, %rd1; min.u64 %rd2, %rd1, %negated; }"
    );
    for line in ["neg.s32 %r2, %r1;", "abs.f32 %r2, %r1;", "add.s16 %rs3, %rs2, %rs1;"] {
        assert_eq!(keep_wrap(line), None);
    }
}
