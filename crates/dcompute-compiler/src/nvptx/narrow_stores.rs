//! Truncates a register before a store that is narrower than it.
//!
//! PTX says that such a store takes the low bits. But if a float instruction wrote the register,
//! `ptxas` (13.0) converts its value to an integer instead. LLVM makes these stores during
//! instruction selection, as when it splits an unaligned one, so only the PTX shows them all.

/// The widths of LLVM's registers, by prefix.
const REGISTERS: [(&str, u32); 3] = [("%rd", 64), ("%rs", 16), ("%r", 32)];

/// Gives nothing unless `line` is a store from a wider register.
pub fn truncate_first(line: &str) -> Option<String> {
    let (opcode, operands) = super::statement::split(line)?;
    let (_, stored) = opcode.strip_prefix("st.").and(opcode.rsplit_once(".b"))?;
    // There is no narrower register.
    let bits = stored.parse::<u32>().ok()?.max(16);
    let (address, values) = operands.split_once("], ")?;
    let (mut truncations, mut narrowed) = (String::new(), Vec::new());
    for (index, value) in values.trim_matches(['{', '}']).split(", ").enumerate() {
        match REGISTERS.iter().find(|(prefix, _)| value.starts_with(prefix)) {
            Some(&(_, wide)) if wide > bits => {
                let low = format!("%low{index}");
                truncations +=
                    &format!(".reg .b{bits} {low}; cvt.u{bits}.u{wide} {low}, {value}; ");
                narrowed.push(low);
            }
            _ => narrowed.push(value.into()),
        }
    }
    let list = narrowed.join(", ");
    let values = if values.starts_with('{') { format!("{{{list}}}") } else { list };
    (!truncations.is_empty())
        .then(|| format!("\t{{ {truncations}{opcode} {address}], {values}; }}"))
}

#[test]
fn only_wider_registers_are_truncated() {
    assert_eq!(
        truncate_first("\tst.global.v2.b8 \t[%rd1+2], {7, %r3};").unwrap(),
        "\t{ .reg .b16 %low1; cvt.u16.u32 %low1, %r3; st.global.v2.b8 [%rd1+2], {7, %low1}; }"
    );
    for line in
        ["st.b8 [%rd1], %rs1;", "st.b32 [%rd1], %r1;", "st.b8 [%rd1], 1;", "ld.b8 %r1, [%rd1];"]
    {
        assert_eq!(truncate_first(line), None);
    }
}
