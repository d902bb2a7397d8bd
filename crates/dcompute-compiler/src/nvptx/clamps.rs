//! Keeps `x.min(1.0).max(0.0)` from becoming a saturation, which takes a NaN to 0 and not to 1.
//!
//! `ptxas` (13.0) makes that of comparisons and selections too. It does not look through an addition of
//! a negative zero, which changes no number. LLVM makes such a maximum during instruction selection, for
//! a cast to an integer, so only the PTX shows them all.

use super::statement::split;
use rustc_hash::FxHashSet;

const ONES: [&str; 2] = ["0f3F800000", "1065353216"];
const ZEROS: [&str; 2] = ["0f00000000", "0f80000000"];

/// The register in which `statement` may leave the lesser of a float and 1.
fn capped_at_one(statement: &str) -> Option<&str> {
    let (opcode, operands) = split(statement)?;
    let (result, inputs) = operands.split_once(", ")?;
    let has_one = inputs.split(", ").any(|input| ONES.contains(&input));
    (matches!(opcode, "min.f32" | "selp.f32" | "selp.b32") && has_one).then_some(result)
}

/// Gives a function that rewrites those lines of `ptx` that need it.
pub fn separator(ptx: &str) -> impl Fn(&str) -> Option<String> {
    let capped = FxHashSet::from_iter(ptx.lines().filter_map(capped_at_one));
    move |line| {
        let (opcode, operands) = split(line)?;
        let [result, input, limit] = *Vec::from_iter(operands.split(", ")) else { return None };
        let compares =
            opcode == "max.f32" || opcode.starts_with("setp.") && opcode.ends_with(".f32");
        (compares && capped.contains(input) && ZEROS.contains(&limit)).then(|| {
            format!(
                "\t{{ .reg .b32 %same; add.rn.f32 %same, {input}, 0f80000000; \
                 {opcode} {result}, %same, {limit}; }}"
            )
        })
    }
}

#[test]
fn only_a_lower_limit_after_an_upper_one_gets_the_addition() {
    let separate = |ptx: &str| super::statement::rewrite(ptx, separator(ptx));
    let (upper, lower) =
        ("\tmin.f32 \t%r2, %r1, 0f3F800000;\n", "\tmax.f32 \t%r3, %r2, 0f00000000;\n");
    let separated = "\t{ .reg .b32 %same; add.rn.f32 %same, %r2, 0f80000000; \
        max.f32 %r3, %same, 0f00000000; }\n";
    assert_eq!(separate(&format!("{upper}{lower}")), format!("{upper}{separated}"));
    let saturation = "\tmax.f32 \t%r2, %r1, 0f00000000;\n\tmin.f32 \t%r3, %r2, 0f3F800000;\n";
    assert_eq!(separate(saturation), saturation);
}
