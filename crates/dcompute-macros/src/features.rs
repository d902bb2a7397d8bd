//! Finds out with which cargo features a dependency has been compiled.
//!
//! Cargo tells neither a build script nor a macro about other crates' features. But a macro runs inside
//! rustc, whose command line lists the files of its dependencies.
//! Beside each such file, cargo keeps a *fingerprint*, which lists that dependency's features.

use proc_macro2::TokenStream;
use quote::quote;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, thread};
use syn::{LitStr, Token, parse::Parser, punctuated::Punctuated};

/// Cargo starts a crate as soon as its dependencies' metadata is there, but writes their fingerprints only
/// when their code is too. A dependency that fails in between never gets one.
const PATIENCE: Duration = Duration::from_secs(120);

fn command_line() -> Vec<String> {
    let words = env::args_os().filter_map(|word| word.into_string().ok()).flat_map(|word| {
        // Cargo moves a command line that is too long into a file.
        let file = word.strip_prefix('@').and_then(|file| fs::read_to_string(file).ok());
        Vec::from_iter(file.unwrap_or(word).lines().map(String::from))
    });
    words.collect()
}

/// The folder of the fingerprint of `library`, which is a file such as `deps/libshapes-HASH.rmeta`.
fn fingerprint_folder(package: &str, library: &Path) -> Option<PathBuf> {
    let (_, hash) = library.file_stem()?.to_str()?.rsplit_once('-')?;
    let above = library.parent()?.parent()?;
    // Cargo's layouts before Rust 1.100, and since.
    let folders = [above.join(format!(".fingerprint/{package}-{hash}")), above.join("fingerprint")];
    folders.into_iter().find(|folder| folder.is_dir())
}

/// The features of a direct dependency, unless something other than cargo runs this macro.
fn of_dependency(package: &str, name: &str) -> Option<Vec<String>> {
    let prefix = format!("{name}=");
    let library = command_line()
        .into_iter()
        .find_map(|word| Some(PathBuf::from(word.strip_prefix(&prefix)?)))?;
    let file = fingerprint_folder(package, &library)?.join(format!("lib-{name}.json"));
    let started = Instant::now();
    loop {
        // The list is a JSON string of its own: `"features":"[\"big\", \"serde\"]"`.
        let text = fs::read_to_string(&file).unwrap_or_default();
        if let Some((list, _)) =
            text.split_once(r#""features":"["#).and_then(|(_, rest)| rest.split_once(']'))
        {
            return Some(list.split(r#"\""#).skip(1).step_by(2).map(String::from).collect());
        } else if started.elapsed() > PATIENCE {
            return None;
        }
        thread::sleep(Duration::from_millis(20));
    }
}

/// Takes a package's name, its library's name, and features. Gives an error for each that is on.
pub fn forbid(input: TokenStream) -> syn::Result<TokenStream> {
    let words = Punctuated::<LitStr, Token![,]>::parse_terminated.parse2(input)?;
    let [package, name, forbidden @ ..] = &Vec::from_iter(words.iter().map(LitStr::value))[..]
    else {
        return Err(syn::Error::new_spanned(
            words,
            "expected the names of a package and its library",
        ));
    };
    let on = of_dependency(package, name).unwrap_or_default();
    let messages = forbidden.iter().filter(|feature| on.contains(feature)).map(|feature| {
        format!(
            "the feature `{feature}` of `{package}` is on, but the kernels were compiled without it; \
             pass the same features to `cargo dcompute build`, or `-F {package}/{feature}`"
        )
    });
    Ok(quote!(#(::core::compile_error!(#messages);)*))
}
