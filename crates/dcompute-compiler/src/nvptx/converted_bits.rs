//! Keeps a conversion to a float apart from a later change in the width of that float's bits.
//!
//! LLVM's registers have no type, so `(x as f32).to_bits() as u64` is just two `cvt` instructions.
//! `ptxas` (13.0) can merge them into one that never makes a float. An addition of zero between them
//! stops that, and changes nothing, since no integer converts to a negative zero.

use rustc_hash::FxHashSet;

/// The types and the registers of a `cvt`, each with the result first.
fn conversion(statement: &str) -> Option<([&str; 2], [&str; 2])> {
    let (opcode, operands) = super::statement::split(statement)?;
    let mut types = opcode.strip_prefix("cvt.")?.rsplit('.');
    let (from, to) = (types.next()?, types.next()?);
    Some(([to, from], operands.split_once(", ")?.into()))
}

/// Gives a function that rewrites those lines of `ptx` that need it.
pub fn separator(ptx: &str) -> impl Fn(&str) -> Option<String> {
    let is_integer = |ty: &str| ty.starts_with(['s', 'u']);
    let conversions = ptx.split([';', '\n']).filter_map(conversion);
    let read_as_integers = FxHashSet::from_iter(
        conversions.filter(|([_, from], _)| is_integer(from)).map(|(_, [_, input])| input),
    );
    move |line| match conversion(line) {
        Some(([to @ ("f32" | "f64"), from], [result, _]))
            if is_integer(from) && read_as_integers.contains(result) =>
        {
            Some(format!("{line} add.rn.{to} {result}, {result}, 0.0;"))
        }
        _ => None,
    }
}

#[test]
fn only_a_float_whose_bits_are_converted_gets_the_addition() {
    let separate = |ptx: &str| super::statement::rewrite(ptx, separator(ptx));
    let (first, second) = ("\tcvt.rn.f32.u32 \t%r2, %r1;", "\tcvt.u64.u32 \t%rd1, %r2;\n");
    let separated = format!("{first} add.rn.f32 %r2, %r2, 0.0;\n{second}");
    assert_eq!(separate(&format!("{first}\n{second}")), separated);
    let plain = format!("{first}\n\tcvt.f64.f32 \t%rd1, %r2;\n");
    assert_eq!(separate(&plain), plain);
}
