//! One choice of a generic kernel's arguments.

use crate::{expand::Call, options::Options};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Error, GenericArgument, GenericParam, Ident, ItemFn, Token, token::Paren};

/// `f32`, `(f32, 4)`, or either after `suffix =`.
pub struct Instance {
    suffix: String,
    arguments: Vec<GenericArgument>,
}

impl Parse for Instance {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let mut suffix = None;
        if input.peek(Ident) && input.peek2(Token![=]) {
            suffix = Some(input.parse::<Ident>()?.to_string());
            input.parse::<Token![=]>()?;
        }
        let arguments = if input.peek(Paren) {
            let list;
            syn::parenthesized!(list in input);
            list.parse_terminated(GenericArgument::parse, Token![,])?.into_iter().collect()
        } else {
            vec![input.parse()?]
        };
        let spelling = suffix.unwrap_or_else(|| quote!(#(#arguments)*).to_string().to_lowercase());
        let words = spelling.replace("r#", "").replace('-', "minus ");
        let words = words.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        Ok(Self { suffix: Vec::from_iter(words).join("_"), arguments })
    }
}

/// The input of `instantiate!`: `name = path::<Arguments>`.
pub struct Named {
    /// Whether the word `parallel` comes first.
    pub is_parallel: bool,
    pub name: Ident,
    pub kernel: syn::Path,
}

impl Parse for Named {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        syn::custom_keyword!(parallel);
        let is_parallel = !input.peek2(Token![=]) && input.parse::<parallel>().map(|_| true)?;
        let name = input.parse()?;
        input.parse::<Token![=]>()?;
        Ok(Self { is_parallel, name, kernel: input.parse()? })
    }
}

/// A kernel with nothing left generic.
pub struct Concrete {
    pub name: Ident,
    /// Items that give the generic parameters' names their meaning.
    pub aliases: TokenStream,
    pub call: Call,
}

/// One for each of the `instances`, or the function itself if it is not generic.
pub fn instantiate(function: &ItemFn, options: &Options) -> syn::Result<Vec<Concrete>> {
    let instances = &*options.instances;
    let name = &function.sig.ident;
    let is_chosen = |generic: &&GenericParam| !matches!(generic, GenericParam::Lifetime(_));
    let generics = Vec::from_iter(function.sig.generics.params.iter().filter(is_chosen));
    match (generics.first(), instances) {
        (None, _) if options.is_generic => {
            return Err(Error::new_spanned(
                name,
                "this kernel has the option `generic`, but no generic parameter",
            ));
        }
        (None, []) => {
            let (aliases, call) = (TokenStream::new(), Call::of(name.to_token_stream()));
            return Ok(vec![Concrete { name: name.clone(), aliases, call }]);
        }
        (Some(generic), []) if !options.is_generic => {
            let message = "a generic kernel must list its instances\n\
                           help: write them as in `#[kernel(instances(f32, u64))]`, or let other crates choose \
                           them with `#[kernel(generic)]`";
            return Err(Error::new_spanned(generic, message));
        }
        _ => {}
    }
    let concrete = |Instance { suffix, arguments }: &Instance| {
        if arguments.len() != generics.len() {
            let (given, wanted) = (arguments.len(), generics.len());
            let message = format!(
                "an instance of `{name}` needs an argument for each generic parameter: {wanted}, not {given}"
            );
            return Err(Error::new_spanned(quote!(#(#arguments)*), message));
        }
        let aliases = generics.iter().zip(arguments).map(|(generic, argument)| match generic {
            GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
                quote!(#[allow(dead_code)] const #ident: #ty = #argument;)
            }
            GenericParam::Type(syn::TypeParam { ident, .. }) => {
                quote!(#[allow(dead_code)] type #ident = #argument;)
            }
            _ => TokenStream::new(),
        });
        Ok(Concrete {
            name: format_ident!("{}_{}", name, suffix),
            aliases: aliases.collect(),
            call: Call::of(quote!(#name::<#(#arguments),*>)),
        })
    };
    instances.iter().map(concrete).collect()
}
