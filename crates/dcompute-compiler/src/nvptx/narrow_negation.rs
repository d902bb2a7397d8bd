//! Negates 16-bit integers in 32-bit registers.
//!
//! `ptxas` (13.0) computes `neg.s16` and `abs.s16` in 32 bits, and forgets to truncate the result if
//! it is then sign-extended or compared. So `i16::MIN` becomes 32768. LLVM makes these instructions
//! during instruction selection, as for saturating arithmetic, so only the PTX shows them all.

/// Gives nothing unless `line` is one of those two instructions.
pub fn widen(line: &str) -> Option<String> {
    let (opcode, operands) = line.trim_start().split_once(char::is_whitespace)?;
    let operation = opcode.strip_suffix(".s16").filter(|name| ["neg", "abs"].contains(name))?;
    let (result, input) = operands.trim().trim_end_matches(';').split_once(", ")?;
    Some(format!(
        "\t{{ .reg .b32 %wide; cvt.s32.s16 %wide, {input}; {operation}.s32 %wide, %wide; \
         cvt.u16.u32 {result}, %wide; }}"
    ))
}

#[test]
fn only_narrow_negations_are_widened() {
    assert_eq!(
        widen("\tabs.s16 \t%rs2, %rs1;").unwrap(),
        "\t{ .reg .b32 %wide; cvt.s32.s16 %wide, %rs1; abs.s32 %wide, %wide; cvt.u16.u32 %rs2, %wide; }"
    );
    for line in ["neg.s32 %r2, %r1;", "neg.f16 %rs2, %rs1;", "add.s16 %rs3, %rs2, %rs1;"] {
        assert_eq!(widen(line), None);
    }
}
