//! The struct whose methods launch one device crate's kernels.

use super::arguments::{self, KernelTypes, Lifetime};
use super::names::{self, Resolved};
use super::{NOTICE, code, parallel, sources, tiles};
use crate::files::Files;
use crate::front_end::Forbidden;
use anyhow::Result;
use dcompute_abi::record::ParameterKind;
use dcompute_compiler::{Declaration, Signature};
use dcompute_manifest::Manifest;
use heck::ToUpperCamelCase;
use proc_macro2::{Literal, TokenStream};
use quote::quote;
use std::collections::BTreeSet;

pub fn path(crate_name: &str) -> String {
    format!("src/{crate_name}_crate.rs")
}

pub fn manifest_file(crate_name: &str) -> String {
    format!("{crate_name}.json")
}

pub fn struct_name(crate_name: &str) -> String {
    crate_name.to_upper_camel_case()
}

/// The crate's source files, its manifest and its `modules`, each under its path in the host crate.
pub fn files(
    name: &str,
    kernels: &[&Signature],
    resolved: &Resolved,
    forbidden: &[Forbidden],
    manifest: &Manifest,
    modules: Files,
) -> Result<Files> {
    let (mut methods, mut natives, mut twins) = (Vec::new(), Vec::new(), Files::new());
    for (index, (signature, types)) in kernels.iter().zip(&resolved.types).enumerate() {
        let (kernel, handle) =
            (KernelTypes { signature, types }, code::tokens(&names::handle(signature))?);
        natives.push(quote!(of::<#handle>()));
        methods.push(match signature.phase {
            None if signature.has_tiles() => tiles::methods(index, &kernel, kernels)?,
            None => method(index, &kernel)?,
            Some(phase) => parallel::methods(phase, &kernel, kernels)?,
        });
        kernel.add_twins(name, &mut twins)?;
    }
    methods.extend(has_stream_method(kernels).then(|| {
        quote! {
            /// The same kernels and functions, whose work goes to `stream` and not to the main stream.
            pub fn on(&self, stream: &runtime::Stream) -> Self {
                Self(self.0.on(stream))
            }
        }
    }));
    let (ty, embedded) = (code::tokens(&struct_name(name))?, embedding(name, &modules, natives));
    let docs = code::docs(&format!("The kernels of the crate `{name}`, on one device."));
    let proofs = proofs(kernels, resolved)?;
    let features = forbidden.iter().map(feature_proof);
    let source = code::file(quote! {
        use ::dcompute_runtime::{self as runtime, generated};

        #docs
        #[derive(Clone)]
        pub struct #ty(#[allow(dead_code)] generated::Program);

        impl #ty {
            /// Makes the kernels ready to launch on `device`.
            pub fn load(device: &runtime::Device) -> runtime::Result<Self> {
                #embedded
                generated::Program::load(device, &EMBEDDED).map(Self)
            }
            #(#methods)*
        }

        /// The methods' types are those of the natively compiled kernels, and are laid out as on the device.
        const _: () = { #proofs };
        #(#features)*
    })?;
    let mut files = with_modules(name, format!("// {NOTICE}\n\n{source}"), manifest, modules)?;
    files.append(&mut twins);
    Ok(files)
}

/// Whether the struct has the method `on`. It does if some method takes no `Launch` that could name a stream.
pub fn has_stream_method(kernels: &[&Signature]) -> bool {
    kernels.iter().any(|kernel| kernel.phase.is_some() || kernel.has_tiles())
}

/// The static `EMBEDDED`. Each of `natives` is a call of a constructor of `Native`.
pub fn embedding(name: &str, modules: &Files, natives: Vec<TokenStream>) -> TokenStream {
    let path = |file: &String| format!("../modules/{file}");
    let (manifest, names, paths) =
        (path(&manifest_file(name)), modules.keys(), modules.keys().map(path));
    quote! {
        static EMBEDDED: generated::Embedded = generated::Embedded {
            manifest: include_str!(#manifest),
            files: &[#((#names, include_bytes!(#paths))),*],
            natives: &[#(generated::Native::#natives),*],
        };
    }
}

/// Puts `code`, and all that its [`embedding`] includes, under their paths.
pub fn with_modules(
    name: &str,
    code: String,
    manifest: &Manifest,
    mut modules: Files,
) -> Result<Files> {
    modules.insert(manifest_file(name), manifest_text(manifest)?.into());
    modules.extend([sources::checksums(name, &modules)]);
    let modules = modules.into_iter().map(|(file, contents)| (format!("modules/{file}"), contents));
    Ok(modules.chain([(path(name), code.into())]).collect())
}

/// Each field of a module gets one line. A guard has hundreds of nodes, and with a line for each number most
/// of the file would be spaces, which every application would embed and parse.
fn manifest_text(manifest: &Manifest) -> Result<String> {
    const INDENT_OF_A_MODULES_FIELD: usize = 10;
    let mut text = String::new();
    for line in serde_json::to_string_pretty(manifest)?.lines() {
        let rest = line.trim_start();
        let closes = rest.starts_with([']', '}']);
        if line.len() - rest.len() + usize::from(closes) > INDENT_OF_A_MODULES_FIELD {
            text.pop();
            text += rest;
        } else {
            text += line;
        }
        text.push('\n');
    }
    Ok(text)
}

pub fn takes_pointer(kernel: &Signature) -> bool {
    kernel.parameters.iter().any(|parameter| parameter.kind == ParameterKind::Pointer)
}

/// `name`, with as many underscores after it as keep it apart from the kernel's parameters.
pub fn unused_name(name: &str, kernel: &Signature) -> String {
    let mut name = String::from(name);
    while kernel.declarations.iter().any(|it| it.name.trim_start_matches("r#") == name) {
        name += "_";
    }
    name
}

/// A method's parameters for `declarations`, and a call of a constructor of `generated::Argument` for each leaf.
pub fn parameters(
    kernel: &KernelTypes,
    declarations: &[Declaration],
) -> Result<(Vec<TokenStream>, Vec<TokenStream>)> {
    let (mut parameters, mut leaves) = (Vec::new(), Vec::new());
    for declaration in declarations {
        let (name, ty) =
            (code::tokens(&declaration.name)?, kernel.host_type(declaration, Lifetime::Elided)?);
        parameters.push(quote!(#name: #ty));
        arguments::unpack(kernel.signature, declaration, name, &mut leaves)?;
    }
    Ok((parameters, leaves))
}

fn method(index: usize, kernel: &KernelTypes) -> Result<TokenStream> {
    let signature = kernel.signature;
    let threads = unused_name("threads", signature);
    let docs = code::docs(&method_docs(signature, &threads));
    let (name, threads) = (code::tokens(&signature.name)?, code::tokens(&threads)?);
    let unsafety = (signature.is_unsafe || takes_pointer(signature)).then(|| quote!(unsafe));
    let (parameters, leaves) = parameters(kernel, &signature.declarations)?;
    let index = Literal::usize_unsuffixed(index);
    // The launch is sound: `proofs` shows that the types are the kernel's, and what it writes is
    // borrowed mutably.
    Ok(quote! {
        #docs
        pub #unsafety fn #name(
            &self,
            #threads: impl ::core::convert::Into<runtime::Launch>,
            #(#parameters),*
        ) -> runtime::Result<()> {
            unsafe { self.0.launch(#index, #threads.into(), [#(generated::Argument::#leaves),*]) }
        }
    })
}

fn method_docs(kernel: &Signature, threads: &str) -> String {
    let blocks = match kernel.block {
        Some([x, y, z]) => format!("of {x} × {y} × {z}"),
        None => "whose size `Launch::block` must give".into(),
    };
    let mut docs =
        format!(" Launches `{}` on `{threads}` threads, in blocks {blocks}.\n", kernel.name);
    if !kernel.docs.trim().is_empty() {
        docs = format!("{}\n\n # Launch\n{docs}", kernel.docs.trim_end());
    }
    if takes_pointer(kernel) && !docs.contains("# Safety") {
        docs +=
            "\n # Safety\n The kernel must stay within each buffer that it takes as a `Pointer`.\n";
    }
    docs
}

/// Statements that do not compile if the host's build of a kernel differs from the device's, as a
/// `cfg` or another rustc can make it.
fn proofs(kernels: &[&Signature], resolved: &Resolved) -> Result<TokenStream> {
    const DIFFERS: &str = "differs between the host and the device";
    let (mut proofs, mut layouts) = (Vec::new(), BTreeSet::new());
    for (kernel, types) in kernels.iter().zip(&resolved.types) {
        if !kernel.is_unsafe {
            let handle = code::tokens(&names::handle(kernel))?;
            let message = format!("the kernel `{}` is `unsafe` on the host alone", kernel.name);
            proofs.push(quote!(generated::require(!generated::is_unsafe::<#handle>(), #message);));
        }
        if let Some(phase) = kernel.phase {
            let (handle, recipe) =
                (code::tokens(&names::handle(kernel))?, parallel::recipe(phase)?);
            let message = format!("the plan of `{}` {DIFFERS}", kernel.method_name());
            proofs.push(
                quote!(generated::require(generated::has_recipe::<#handle>(#recipe), #message);),
            );
        }
        for ((leaf, ty), name) in kernel.parameters.iter().zip(types).zip(&kernel.type_names) {
            layouts.insert((name, &ty.shown, leaf.size, leaf.align));
            let Some(declared) = &ty.declared else { continue };
            let (declared, shown) = (code::tokens(declared)?, code::tokens(&ty.shown)?);
            proofs.push(match leaf.kind.is_item() {
                true => quote!(generated::item_is::<#declared, #shown>();),
                false => quote!(generated::parameter_is::<#declared, #shown, _>();),
            });
        }
    }
    for (name, ty, size, align) in layouts {
        let (ty, [size, align]) = (code::tokens(ty)?, [size, align].map(Literal::usize_unsuffixed));
        let message = format!(
            "the size or alignment of `{name}` {DIFFERS}; give it the same fields on both, and `#[repr(C)]`"
        );
        proofs.push(quote!(generated::require(size_of::<#ty>() == #size && align_of::<#ty>() == #align, #message);));
    }
    for field in &resolved.fields {
        let (ty, name) = (code::tokens(&field.spelling)?, code::tokens(&field.name)?);
        let (offset, owner) = (Literal::usize_unsuffixed(field.offset), &field.owner);
        let message = format!(
            "the order of the fields of `{owner}` {DIFFERS}; give it `#[repr(C)]`, and run `cargo dcompute build`"
        );
        proofs.push(
            quote!(generated::require(::core::mem::offset_of!(#ty, #name) == #offset, #message);),
        );
    }
    Ok(quote!(#(#proofs)*))
}

/// An item that does not compile if the host's build has a feature that would change a kernel.
/// The build script cannot see a feature that cargo's command line turns on.
fn feature_proof(Forbidden { package, library, features }: &Forbidden) -> TokenStream {
    quote!(generated::forbid_features!(#package, #library, #(#features),*);)
}
