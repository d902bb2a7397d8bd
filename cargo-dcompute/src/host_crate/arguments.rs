//! The host's side of a kernel's parameters: their types, and the twins of `Argument` structs.
//!
//! A twin has its struct's name and fields. A field whose type depends on the struct's generic
//! arguments is a type parameter of the twin, so that one twin serves every instance in every crate.

use super::{NOTICE, code, names::LeafType};
use crate::files::Files;
use anyhow::Result;
use dcompute_abi::record::ParameterKind;
use dcompute_compiler::{Contents, Declaration, Signature};
use heck::ToUpperCamelCase;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

/// The folder that holds the twins which one device crate needs, each in a file named by its path.
pub fn twin_folder(crate_name: &str) -> String {
    format!("src/{crate_name}_structs/")
}

/// The path of the struct whose twin is in the host crate's file `file`, if it is such a file.
pub fn twin_path(crate_name: &str, file: &str) -> Option<String> {
    Some(file.strip_prefix(&twin_folder(crate_name))?.strip_suffix(".rs")?.replace('.', "::"))
}

/// The last part of a struct's path.
pub fn twin_name(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

#[derive(Clone, Copy)]
pub enum Lifetime {
    /// In a method's signature.
    Elided,
    /// In a twin's fields.
    Named,
}

/// A kernel, with the host's type for each of its leaves.
pub struct KernelTypes<'a> {
    pub signature: &'a Signature,
    pub types: &'a [LeafType],
}

impl KernelTypes<'_> {
    pub fn host_type(&self, declaration: &Declaration, lifetime: Lifetime) -> Result<TokenStream> {
        match &declaration.contents {
            Contents::Leaf(leaf) => self.leaf_type(*leaf, lifetime),
            Contents::Optional(leaf) => {
                self.leaf_type(*leaf, lifetime).map(|ty| quote!(::core::option::Option<#ty>))
            }
            Contents::Matrix(leaf) => {
                let ty = code::tokens(&self.types[*leaf].shown)?;
                let lifetime =
                    if matches!(lifetime, Lifetime::Named) { quote!('a) } else { quote!('_) };
                Ok(match self.signature.parameters[*leaf].tile {
                    None => quote!(runtime::Matrix<#lifetime, #ty>),
                    Some(_) => quote!(runtime::MatrixMut<#lifetime, #ty>),
                })
            }
            Contents::Struct { path, fields, .. } => {
                let own = self.borrows(fields).then(|| match lifetime {
                    Lifetime::Elided => Ok(quote!('_)),
                    Lifetime::Named => Ok(quote!('a)),
                });
                let generic = fields.iter().filter(|field| field.is_generic);
                let arguments =
                    own.into_iter().chain(generic.map(|it| self.host_type(it, lifetime)));
                let (name, arguments) =
                    (code::tokens(twin_name(path))?, arguments.collect::<Result<Vec<_>>>()?);
                Ok(if arguments.is_empty() {
                    quote!(crate::#name)
                } else {
                    quote!(crate::#name<#(#arguments),*>)
                })
            }
        }
    }

    fn leaf_type(&self, leaf: usize, lifetime: Lifetime) -> Result<TokenStream> {
        let (parameter, ty) =
            (&self.signature.parameters[leaf], code::tokens(&self.types[leaf].shown)?);
        let axes = Literal::u8_unsuffixed(parameter.image.map_or(0, |image| image.dimensions));
        let lifetime = matches!(lifetime, Lifetime::Named).then(|| quote!('a));
        let mutability = parameter.kind.is_writable().then(|| quote!(mut));
        let resource = match parameter.kind {
            ParameterKind::Value => return Ok(ty),
            ParameterKind::Shared => return Ok(quote!(usize)),
            ParameterKind::Texture => quote!(Texture<#ty, #axes>),
            ParameterKind::Surface => quote!(Surface<#ty, #axes>),
            _ => quote!(Slice<#ty>),
        };
        Ok(quote!(&#lifetime #mutability runtime::#resource))
    }

    /// Whether any leaf of `declaration` is of a kind that `test` picks.
    fn has_leaf(&self, declaration: &Declaration, test: fn(ParameterKind) -> bool) -> bool {
        match &declaration.contents {
            Contents::Leaf(leaf) | Contents::Optional(leaf) | Contents::Matrix(leaf) => {
                test(self.signature.parameters[*leaf].kind)
            }
            Contents::Struct { fields, .. } => {
                fields.iter().any(|field| self.has_leaf(field, test))
            }
        }
    }

    /// Whether a twin with these fields needs a lifetime.
    fn borrows(&self, fields: &[Declaration]) -> bool {
        let is_borrowed = |kind| !matches!(kind, ParameterKind::Value | ParameterKind::Shared);
        fields.iter().any(|field| !field.is_generic && self.has_leaf(field, is_borrowed))
    }

    /// Adds a file for each struct among the kernel's parameters that `files` lacks.
    pub fn add_twins(&self, crate_name: &str, files: &mut Files) -> Result<()> {
        let mut pending = Vec::from_iter(&self.signature.declarations);
        while let Some(declaration) = pending.pop() {
            let Contents::Struct { path, docs, fields } = &declaration.contents else { continue };
            pending.extend(fields);
            let file = format!("{}{}.rs", twin_folder(crate_name), path.replace("::", "."));
            if let std::collections::btree_map::Entry::Vacant(entry) = files.entry(file) {
                let source = code::file(self.twin(path, docs, fields)?)?;
                entry.insert(format!("// {NOTICE}\n\n{source}").into());
            }
        }
        Ok(())
    }

    fn twin(&self, path: &str, docs: &str, fields: &[Declaration]) -> Result<TokenStream> {
        let mut generics = Vec::from_iter(self.borrows(fields).then(|| quote!('a)));
        let is_tuple = fields.first().is_some_and(|field| field.name == "0");
        let mut members = Vec::new();
        for field in fields {
            let ty = match field.is_generic {
                true => {
                    let stem = field.name.trim_start_matches("r#").to_upper_camel_case();
                    let parameter = format_ident!(
                        "{stem}Type",
                        stem = if is_tuple { format!("Field{stem}") } else { stem }
                    );
                    generics.push(quote!(#parameter));
                    quote!(#parameter)
                }
                false => self.host_type(field, Lifetime::Named)?,
            };
            let (docs, name) = (code::docs(&field.docs), code::tokens(&field.name)?);
            members.push(if is_tuple {
                quote!(#docs pub #ty)
            } else {
                quote!(#docs pub #name: #ty)
            });
        }
        let writes = |field: &Declaration| {
            !field.is_generic && self.has_leaf(field, ParameterKind::is_writable)
        };
        let copy = (!fields.iter().any(writes)).then(|| quote!(#[derive(Clone, Copy)]));
        let docs = code::docs(
            format!("{}\n\n The host's twin of `{path}`.", docs.trim_end())
                .trim_start_matches('\n'),
        );
        let name = code::tokens(twin_name(path))?;
        let body = if is_tuple { quote!((#(#members),*);) } else { quote!({ #(#members),* }) };
        Ok(quote! {
            #[allow(unused_imports)]
            use ::dcompute_runtime::{self as runtime, generated};

            #docs
            #copy
            pub struct #name<#(#generics),*> #body
        })
    }
}

/// Adds a call of a constructor of `generated::Argument` for each leaf of the expression `value`.
pub fn unpack(
    kernel: &Signature,
    declaration: &Declaration,
    value: TokenStream,
    leaves: &mut Vec<TokenStream>,
) -> Result<()> {
    match &declaration.contents {
        Contents::Leaf(leaf) => leaves.push(match kernel.parameters[*leaf].kind {
            ParameterKind::Value => quote!(value(&#value)),
            ParameterKind::Shared => quote!(shared(#value)),
            ParameterKind::Texture => quote!(texture(#value)),
            ParameterKind::Surface => quote!(surface(#value)),
            _ => quote!(buffer(#value)),
        }),
        Contents::Optional(_) => {
            leaves.extend([quote!(value(&#value.is_some())), quote!(optional(#value.as_deref()))])
        }
        Contents::Matrix(_) => leaves.extend([quote!(layout(&#value)), quote!(matrix(&#value))]),
        Contents::Struct { fields, .. } => {
            for field in fields {
                let name = code::tokens(&field.name)?;
                unpack(kernel, field, quote!(#value.#name), leaves)?;
            }
        }
    }
    Ok(())
}
