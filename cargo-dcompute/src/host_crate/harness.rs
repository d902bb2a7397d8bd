//! The libtest program that runs `#[dcompute::test]`s.
//!
//! It is a target of the host crate, which has just the dependencies that it needs. Its code and
//! modules lie in the target directory, so that they are never committed or shipped.

use super::{HEAD, launches};
use crate::files::Files;
use anyhow::Result;
use dcompute_abi::manifest::Manifest;
use dcompute_compiler::Signature;
use std::fmt::Write;

/// The host crate's target that includes the file which [`SOURCE_VARIABLE`] names.
pub const TESTS_TARGET: &str = "kernel-tests";
/// Its target that runs an archive's tests.
pub const SUPERVISOR_TARGET: &str = "supervisor";
pub const SOURCE_VARIABLE: &str = "DCOMPUTE_KERNEL_TESTS";

/// The tables for both targets in the host crate's manifest. Plain cargo builds neither.
pub fn tables() -> String {
    format!(
        "[[test]]\nname = \"{TESTS_TARGET}\"\ntest = false\n\n\
         [[test]]\nname = \"{SUPERVISOR_TARGET}\"\ntest = false\nharness = false\n"
    )
}

/// Their sources.
pub fn targets() -> Files {
    let supervisor = "fn main() -> std::process::ExitCode {\n    \
                      dcompute_runtime::testing::supervise(std::env::args_os().skip(1))\n}";
    let sources = [
        (TESTS_TARGET, format!("include!(env!({SOURCE_VARIABLE:?}));")),
        (SUPERVISOR_TARGET, supervisor.into()),
    ];
    let file = |(name, code)| (format!("tests/{name}.rs"), format!("{HEAD}\n{code}\n").into());
    sources.map(file).into()
}

/// A test's path, from its crate on.
pub fn path(test: &Signature) -> String {
    format!("{}::{}", test.module, test.name)
}

/// One crate's part of the program: a module with the crate's name, and what that embeds.
///
/// The manifest has a kernel for each of `tests`. Then it has a second one, which formats panic
/// messages on the device, for each test whose index is in `formatting`.
pub fn files(
    name: &str,
    tests: &[&Signature],
    formatting: &[usize],
    manifest: &Manifest,
    modules: Files,
) -> Result<Files> {
    let indices = (0..tests.len()).chain(formatting.iter().copied());
    let natives = indices.map(|index| format!("test(entry_{index})"));
    let mut code = format!(
        "#[allow(nonstandard_style, unused)]\nmod {name} {{\nextern crate {name} as _;\n\
         use ::dcompute_runtime::generated;\n{}\n",
        launches::embedding(name, &modules, natives)
    );
    let mut by_module = Vec::from_iter(tests.iter().enumerate());
    by_module.sort_by_key(|(_, test)| Vec::from_iter(test.module.split("::")));
    let (mut open, mut entries) = (Vec::new(), String::new());
    for (index, test) in by_module {
        let (wanted, marks) =
            (Vec::from_iter(test.module.split("::").skip(1)), test.test.as_ref().expect("a test"));
        let shared = open.iter().zip(&wanted).take_while(|(a, b)| a == b).count();
        code += &"}\n".repeat(open.len() - shared);
        wanted[shared..].iter().try_for_each(|module| writeln!(code, "mod {module} {{"))?;
        open = wanted;
        let ignore = match marks.ignore.as_deref() {
            None => String::new(),
            Some("") => "#[ignore]".into(),
            Some(reason) => format!("#[ignore = {reason:?}]"),
        };
        writeln!(
            code,
            "#[test] {ignore}
fn {}() -> Result<(), ::dcompute_runtime::testing::Failure> {{
    ::dcompute_runtime::testing::KernelTest {{
        name: {:?}, embedded: &crate::{name}::EMBEDDED, index: {index}, formatting_index: {:?},
        threads: {:?}, should_panic: {:?},
    }}.run()
}}",
            test.name,
            path(test),
            formatting.iter().position(|&it| it == index).map(|position| tests.len() + position),
            test.block.expect("the macro sees to it"),
            marks.should_panic,
        )?;
        writeln!(
            entries,
            "#[link_name = {:?}] fn entry_{index}(_: *const generated::RawArgument);",
            marks.symbol
        )?;
    }
    write!(code, "{}unsafe extern \"Rust\" {{\n{entries}}}\n}}\n", "}\n".repeat(open.len()))?;
    launches::with_modules(name, code, manifest, modules)
}
