//! Turns names and text into Rust tokens, and tokens into source files.

use anyhow::{Context, Result, anyhow};
use proc_macro2::TokenStream;
use quote::quote;

/// A name, path or type that rustc has spelled.
pub fn tokens(text: &str) -> Result<TokenStream> {
    text.parse().map_err(|_| anyhow!("`{text}` cannot be written in the host crate"))
}

/// A documentation comment for each line of `text`.
pub fn docs(text: &str) -> TokenStream {
    let lines = text.lines().map(|line| {
        let line = line.strip_prefix(' ').unwrap_or(line).replace('\r', "");
        format!(" {line}").trim_end().to_owned()
    });
    quote!(#(#[doc = #lines])*)
}

pub fn file(items: TokenStream) -> Result<String> {
    Ok(prettyplease::unparse(&syn::parse2(items).context("the generated code is not Rust")?))
}
