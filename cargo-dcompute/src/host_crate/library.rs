//! The root of the host crate's library, which exports what all device crates have added.

use super::{HEAD, Part, arguments, code, launches};
use crate::workspace::DeviceCrate;
use anyhow::{Result, ensure};
use quote::{format_ident, quote};
use std::collections::BTreeMap;

/// One exported type.
struct Export {
    /// Where it comes from, for an error. Two crates that take one struct give the same origin.
    origin: String,
    file: String,
}

pub fn root(host_name: &str, parts: &[(&DeviceCrate, Part)]) -> Result<String> {
    let mut exports = BTreeMap::<String, Export>::new();
    for (DeviceCrate { name, package, .. }, part) in parts {
        let twins = part.files.keys().filter_map(|file| {
            let path = arguments::twin_path(name, file)?;
            Some((
                arguments::twin_name(&path).to_owned(),
                format!("the struct `{path}`"),
                file.clone(),
            ))
        });
        let own = (
            launches::struct_name(name),
            format!("the device crate `{}`", package.name),
            launches::path(name),
        );
        for (ty, origin, file) in [own].into_iter().chain(twins) {
            let first =
                exports.entry(ty.clone()).or_insert(Export { origin: origin.clone(), file });
            ensure!(
                first.origin == origin,
                "{} and {origin} would both be `{host_name}::{ty}`\nhelp: rename one",
                first.origin
            );
        }
    }
    let export = |(ty, Export { file, .. }): (&String, &Export)| {
        let (module, file) = (format_ident!("of_{ty}"), file.trim_start_matches("src/"));
        let ty = code::tokens(ty)?;
        Ok(quote! {
            #[rustfmt::skip]
            #[path = #file]
            mod #module;
            pub use #module::#ty;
        })
    };
    let exports = exports.iter().map(export).collect::<Result<Vec<_>>>()?;
    let source = code::file(quote! {
        //! Launches the workspace's kernels.
        #![allow(clippy::all, clippy::pedantic, nonstandard_style, rustdoc::all)]

        pub use ::dcompute_runtime as runtime;
        #(#exports)*
    })?;
    Ok(format!("{HEAD}\n{source}"))
}
