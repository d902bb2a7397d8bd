//! The libtest program that runs `#[dcompute::test]`s.
//!
//! It is a target of the host crate, which has just the dependencies that it needs. Its code and
//! modules lie in the target directory, so that they are never committed or shipped.

use super::{HEAD, code, launches};
use crate::files::Files;
use anyhow::Result;
use dcompute_compiler::{Signature, Test};
use dcompute_manifest::Manifest;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use std::collections::BTreeMap;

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
    let entry = |index: usize| format_ident!("entry_{index}");
    let indices = (0..tests.len()).chain(formatting.iter().copied());
    let natives = indices.map(entry).map(|entry| quote!(test(#entry)));
    let (embedded, module) =
        (launches::embedding(name, &modules, natives.collect()), code::tokens(name)?);
    let (mut tree, mut entries) = (Module::default(), Vec::new());
    for (index, test) in tests.iter().enumerate() {
        let Test { symbol, ignore, should_panic } = test.test.as_ref().expect("it is a test");
        let ignore = ignore.as_deref().map(|reason| match reason {
            "" => quote!(#[ignore]),
            _ => quote!(#[ignore = #reason]),
        });
        let second = formatting.iter().position(|&it| it == index).map(|it| tests.len() + it);
        let (second, should_panic) = (option(second), option(should_panic.as_ref()));
        let (function, path, entry) = (code::tokens(&test.name)?, path(test), entry(index));
        let threads = test.block.expect("the macro refuses a test with a dynamic block");
        let inner = test.module.split("::").skip(1);
        inner.fold(&mut tree, |outer, name| outer.modules.entry(name).or_default()).tests.extend(
            quote! {
                #[test]
                #ignore
                fn #function() -> Result<(), ::dcompute_runtime::testing::Failure> {
                    ::dcompute_runtime::testing::KernelTest {
                        name: #path,
                        embedded: &crate::#module::EMBEDDED,
                        index: #index,
                        formatting_index: #second,
                        threads: [#(#threads),*],
                        should_panic: #should_panic,
                    }
                    .run()
                }
            },
        );
        entries.push(quote!(#[link_name = #symbol] fn #entry(_: *const generated::RawArgument);));
    }
    let tree = tree.contents()?;
    let source = code::file(quote! {
        #[allow(nonstandard_style, unused)]
        mod #module {
            extern crate #module as _;
            use ::dcompute_runtime::generated;
            #embedded
            #tree
            unsafe extern "Rust" { #(#entries)* }
        }
    })?;
    launches::with_modules(name, source, manifest, modules)
}

fn option(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
}

/// The tests lie in modules named as the device crate's are, so that libtest prints their paths.
#[derive(Default)]
struct Module<'a> {
    tests: TokenStream,
    modules: BTreeMap<&'a str, Module<'a>>,
}

impl Module<'_> {
    fn contents(self) -> Result<TokenStream> {
        let mut contents = self.tests;
        for (name, module) in self.modules {
            let (name, inner) = (code::tokens(name)?, module.contents()?);
            contents.extend(quote!(mod #name { #inner }));
        }
        Ok(contents)
    }
}
