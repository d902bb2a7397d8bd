//! The code that goes beside a `#[dcompute::test]`.

use crate::{
    expand,
    instance::Concrete,
    options::{Block, Options},
};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Error, Expr, ItemFn, Meta, MetaNameValue, parse_quote};

/// What `#[ignore]` and `#[should_panic]` say. Each holds its text if it is present.
pub struct Marks {
    ignore: Option<Expr>,
    should_panic: Option<Expr>,
}

impl Marks {
    /// Removes the attributes, which rustc expects on its own tests only.
    pub fn take(function: &mut ItemFn) -> syn::Result<Self> {
        let mut take = |name| {
            let mark = function.attrs.extract_if(.., |mark| mark.path().is_ident(name)).last();
            mark.map(|mark| match mark.meta {
                Meta::Path(_) => Ok(parse_quote!("")),
                Meta::NameValue(pair) => Ok(pair.value),
                Meta::List(list) => match list.parse_args::<MetaNameValue>() {
                    Ok(pair) if name == "should_panic" && pair.path.is_ident("expected") => {
                        Ok(pair.value)
                    }
                    _ => Err(Error::new_spanned(
                        list,
                        r#"write `#[ignore = "..."]` or `#[should_panic(expected = "...")]`"#,
                    )),
                },
            })
        };
        let (ignore, should_panic) = (take("ignore"), take("should_panic"));
        Ok(Self { ignore: ignore.transpose()?, should_panic: should_panic.transpose()? })
    }
}

pub fn check(function: &ItemFn, options: &Options) -> syn::Result<()> {
    if let Some(input) = function.sig.inputs.first() {
        Err(Error::new_spanned(input, "a test takes no parameters"))
    } else if options.is_generic {
        Err(Error::new_spanned(&function.sig.ident, "a generic test must list its `instances`"))
    } else if !matches!(options.block, Block::Fixed(_)) {
        Err(Error::new_spanned(&function.sig.ident, "a test needs a block of a fixed size"))
    } else {
        Ok(())
    }
}

pub fn glue(function: &ItemFn, test: &Concrete, options: &Options, marks: &Marks) -> TokenStream {
    let (name, handle) = (test.name.to_string(), expand::handle(&test.name));
    let path = quote!(::core::module_path!(), "::", #name);
    // A symbol reaches into private modules. Two versions of a crate may be linked together.
    let symbol = quote! {
        ::core::concat!(
            "__dcompute_test.", #path, ".",
            ::core::env!("CARGO_PKG_VERSION_MAJOR"), ".",
            ::core::env!("CARGO_PKG_VERSION_MINOR"), ".",
            ::core::env!("CARGO_PKG_VERSION_PATCH"),
        )
    };
    let [(is_ignored, reason), (should_panic, expected)] = [&marks.ignore, &marks.should_panic]
        .map(|mark| (mark.is_some(), mark.clone().unwrap_or(parse_quote!(""))));
    let record = quote! {
        ::dcompute::__private::TestRecord {
            symbol: ::dcompute::__private::List::new(#symbol.as_bytes()),
            reason: ::dcompute::__private::List::new(#reason.as_bytes()),
            expected: ::dcompute::__private::List::new(#expected.as_bytes()),
            is_ignored: #is_ignored,
            should_panic: #should_panic,
        }
    };
    let kernel = expand::glue(function, test, options, &[], &record);
    let refusal = quote_spanned! {function.sig.ident.span()=>
        ::core::panic!(
            "this `#[dcompute::test]` would never run: such tests are found only in the library of \
             a device crate, outside `#[cfg(test)]`"
        )
    };
    quote! {
        const _: () = {
            #kernel

            #[cfg(all(debug_assertions, not(test), not(target_arch = "nvptx64")))]
            #[unsafe(export_name = #symbol)]
            unsafe fn __native(arguments: *const ::dcompute::__private::RawArgument) {
                unsafe { <#handle as ::dcompute::__private::Kernel>::entry(arguments) }
            }

            // `cargo dcompute test` lists the tests that it found.
            #[cfg(test)]
            if let ::core::option::Option::Some(__found) = ::core::option_env!("DCOMPUTE_FOUND_TESTS") {
                if !::dcompute::__private::is_listed(__found, ::core::concat!(#path)) {
                    #refusal
                }
            }
        };
    }
}
