//! The code that goes beside a kernel: its entry function, and its record for the compiler.

use crate::{instance::Concrete, options::Options, signature::Parameter};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Ident, ItemFn, Meta, Safety, spanned::Spanned};

/// The hidden type that stands for the kernel.
pub fn handle(kernel: &Concrete) -> Ident {
    format_ident!("__dcompute_{}", kernel.name, span = Span::call_site())
}

/// `test` is the `TestRecord` of a test, and otherwise empty.
pub fn glue(
    function: &ItemFn,
    kernel: &Concrete,
    options: &Options,
    parameters: &[Parameter],
    test: &TokenStream,
) -> TokenStream {
    let (handle, aliases) = (handle(kernel), &kernel.aliases);
    let record = record(function, kernel, options, test);
    let descriptions = parameters.iter().map(|parameter| {
        let (name, ty) = (&parameter.name, as_trait(parameter));
        let record = quote_spanned!(parameter.ty.span()=> #ty::RECORD);
        quote! {
            ::dcompute::__private::ParameterRecord {
                name: ::dcompute::__private::List::new(#name.as_bytes()),
                ..#record
            }
        }
    });
    let entry = entry(function, &kernel.callee, parameters);
    let types = parameters.iter().enumerate().map(|(index, Parameter { ty, .. })| {
        quote! {
            impl ::dcompute::__private::ParameterAt<#index> for #handle {
                type Type = <fn(&()) -> #ty as ::dcompute::__private::Returns>::Type;
            }
        }
    });
    quote! {
        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        pub enum #handle {}

        const _: () = {
            #aliases
            impl ::dcompute::__private::Kernel for #handle {
                const PARAMETERS: &'static [::dcompute::__private::ParameterRecord] =
                    &[#(#descriptions),*];
                #entry
            }
            #(#types)*
            #record
        };
    }
}

/// Every use goes through this one path, so rustc reports a bad type once.
fn as_trait(Parameter { ty, is_item, .. }: &Parameter) -> TokenStream {
    match is_item {
        true => quote_spanned!(ty.span()=> <#ty as ::dcompute::__private::Item>),
        false => quote_spanned!(ty.span()=> <#ty as ::dcompute::__private::Parameter<_>>),
    }
}

/// The call of a safe kernel lies in a safe function, so that rustc refuses one that needs `unsafe`
/// after all, such as one with `#[target_feature]`.
fn entry(function: &ItemFn, kernel: &TokenStream, parameters: &[Parameter]) -> TokenStream {
    let [pointer, arguments, item] =
        ["__pointer", "__arguments", "__item"].map(|name| Ident::new(name, Span::mixed_site()));
    let count = parameters.len();
    let has_items = parameters.iter().any(|parameter| parameter.is_item);
    let values = parameters.iter().enumerate().map(|(index, parameter)| {
        // Borrowing from a local is what refuses `'static` behind a type alias.
        let argument = quote!(&#arguments[#index]);
        let (ty, item) = (as_trait(parameter), parameter.is_item.then_some(&item));
        let value = quote_spanned!(parameter.ty.span()=> #ty::new(#argument, #item));
        quote!(unsafe { #value })
    });
    let mut call = quote!(#kernel(#(#values),*));
    if matches!(function.sig.safety, Safety::Unsafe(_)) {
        call = quote!(unsafe { #call });
    }
    quote! {
        // Never inlined, so that the CPU back end runs it as this crate's profile compiled it.
        #[inline(never)]
        #[allow(deprecated, unused_unsafe)]
        unsafe fn entry(#pointer: *const ::dcompute::__private::RawArgument) {
            #[inline(always)]
            fn __dcompute_call(#arguments: &[::dcompute::__private::RawArgument; #count], #item: usize) {
                #call
            }
            let #arguments = unsafe { *#pointer.cast() };
            ::dcompute::__private::for_each_thread::<#has_items>(|#item| __dcompute_call(&#arguments, #item));
        }
    }
}

fn record(
    function: &ItemFn,
    kernel: &Concrete,
    options: &Options,
    test: &TokenStream,
) -> TokenStream {
    let (name, handle, float) = (kernel.name.to_string(), handle(kernel), &options.float);
    let block = options.block.as_ref().map_or(quote!([0; 3]), |axes| {
        quote! {
            match ::dcompute::__private::block([#((#axes) as i128),*]) {
                ::core::result::Result::Ok(__size) => __size,
                ::core::result::Result::Err(__why) => ::core::panic!("{}", __why),
            }
        }
    });
    let is_unsafe = matches!(function.sig.safety, Safety::Unsafe(_));
    let docs = function.attrs.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => Some(&pair.value),
        _ => None,
    });
    let here = function.sig.ident.span();
    let [file, line, column] = [
        quote_spanned!(here=> ::core::file!()),
        quote_spanned!(here=> ::core::line!()),
        quote_spanned!(here=> ::core::column!()),
    ];
    quote! {
        const _: () = {
            #[cfg_attr(target_arch = "nvptx64", used, unsafe(link_section = ".dcompute.kernels"))]
            #[allow(dead_code)]
            static __RECORD: ::dcompute::__private::KernelRecord =
                ::dcompute::__private::KernelRecord {
                    version: ::dcompute::__private::RECORD_VERSION,
                    block: #block,
                    line: #line,
                    column: #column,
                    float: ::dcompute::__private::FloatMode::#float,
                    is_unsafe: #is_unsafe,
                    entry: <#handle as ::dcompute::__private::Kernel>::entry,
                    name: ::dcompute::__private::List::new(#name.as_bytes()),
                    module: ::dcompute::__private::List::new(::core::module_path!().as_bytes()),
                    file: ::dcompute::__private::List::new(#file.as_bytes()),
                    docs: ::dcompute::__private::List::new(::core::concat!(#(#docs, "\n"),*).as_bytes()),
                    parameters: ::dcompute::__private::List::new(
                        <#handle as ::dcompute::__private::Kernel>::PARAMETERS,
                    ),
                    test: ::dcompute::__private::List::new(const { &[#test] }),
                };
        };
    }
}
