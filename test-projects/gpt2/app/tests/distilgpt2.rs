#![cfg(feature = "slow")]

use std::process::Command;

/// The texts are from greedy generation by PyTorch in `f32`, with transformers 5.9. Each of their tokens leads the
/// next likeliest by over 0.4, so rounding to `bf16` does not change them.
#[test]
fn the_published_model_continues_texts_as_in_pytorch() {
    let counting = "One, two, three, four, five, six, seven, eight, nine, ten. ".repeat(3);
    for (prompt, tokens, expected) in [
        ("The best way to learn a programming language is", "5", " to learn it from the"),
        (&(counting + "Monday, Tuesday, Wednesday,"), "8", " Thursday, Friday, Saturday, Sunday,"),
    ] {
        let output =
            Command::new(env!("CARGO_BIN_EXE_generate")).args([prompt, tokens]).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        assert_eq!(String::from_utf8_lossy(&output.stdout), format!("{prompt}{expected}\n"));
    }
}
