//! The code that goes beside a kernel: a type that stands for it, and its record for the compiler.

use crate::{
    instance::Concrete,
    options::{Block, Options},
    signature::Parameter,
};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{GenericParam, Generics, Ident, ItemFn, Meta, Safety, parse_quote, spanned::Spanned};

/// What a kernel runs.
pub struct Call {
    /// An expression for the function.
    pub callee: TokenStream,
    /// The constants `PHASE` and `MIN_BLOCKS`, if the kernel is a phase of a `#[parallel]` function.
    pub phase: Option<TokenStream>,
}

impl Call {
    pub fn of(callee: TokenStream) -> Self {
        Self { callee, phase: None }
    }
}

/// The hidden type that stands for the kernel called `name`.
pub fn handle(name: &Ident) -> Ident {
    format_ident!("__dcompute_{}", name, span = Span::call_site())
}

/// For a kernel with nothing left generic. `test` is the `TestRecord` of a test, and otherwise empty.
pub fn glue(
    function: &ItemFn,
    kernel: &Concrete,
    options: &Options,
    parameters: &[Parameter],
    test: &TokenStream,
) -> TokenStream {
    let (handle, aliases) = (handle(&kernel.name), &kernel.aliases);
    let implementation =
        implement(function, &handle, &Generics::default(), &kernel.call, options, parameters);
    let record = record(&kernel.name, function.sig.ident.span(), test);
    quote! {
        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        pub enum #handle {}

        const _: () = {
            #aliases
            #implementation
        };
        #record
    }
}

/// The generic parameters that an instance chooses.
pub fn chosen_generics(function: &ItemFn) -> Generics {
    let mut generics = function.sig.generics.clone();
    let is_chosen = |generic: &GenericParam| !matches!(generic, GenericParam::Lifetime(_));
    generics.params = generics.params.into_iter().filter(is_chosen).collect();
    generics.type_params_mut().for_each(|ty| ty.bounds.push(parse_quote!('static)));
    generics
}

/// The hidden type `name`, which has those parameters.
pub fn generic_type(name: &Ident, generics: &Generics) -> TokenStream {
    let ((declared, _, bounds), types) =
        (generics.split_for_impl(), generics.type_params().map(|ty| &ty.ident));
    quote! {
        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        pub struct #name #declared #bounds {
            _types: ::core::marker::PhantomData<fn(#(#types),*)>,
        }
    }
}

/// For a kernel that other crates instantiate. If its type has the function's own `name`, the path of the one
/// leads to the other. `call` takes the generic arguments as a turbofish.
pub fn generic_glue(
    function: &ItemFn,
    name: &Ident,
    call: impl FnOnce(TokenStream) -> Call,
    options: &Options,
    parameters: &[Parameter],
) -> TokenStream {
    let generics = chosen_generics(function);
    let (ty, turbofish) = (generic_type(name, &generics), generics.split_for_impl().1);
    let call = call(turbofish.as_turbofish().into_token_stream());
    let implementation = implement(function, name, &generics, &call, options, parameters);
    quote!(#ty #implementation)
}

/// For `instantiate!`. The instance is a type of this crate, so that this crate's profile compiles it.
pub fn instance_glue(name: &Ident, generic: &TokenStream) -> TokenStream {
    let (handle, record) = (handle(name), record(name, name.span(), &TokenStream::new()));
    let sees_std = sees_std();
    let kernel = quote_spanned!(generic.span()=> <#generic as ::dcompute::__private::Kernel>);
    quote! {
        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        pub enum #handle {}

        unsafe impl ::dcompute::__private::Kernel for #handle {
            const PARAMETERS: &'static [::dcompute::__private::ParameterRecord] = #kernel::PARAMETERS;
            const BLOCK: [u32; 3] = #kernel::BLOCK;
            const MIN_BLOCKS: u32 = #kernel::MIN_BLOCKS;
            const FLOAT: ::dcompute::__private::FloatMode = #kernel::FLOAT;
            const IS_UNSAFE: bool = #kernel::IS_UNSAFE;
            #sees_std
            const DOCS: &'static str = #kernel::DOCS;
            const PHASE: &'static [::dcompute::__private::Phase] = #kernel::PHASE;

            #[inline(never)]
            fn run(__arguments: ::dcompute::__private::Valid<Self>) {
                #kernel::run(unsafe { __arguments.cast() })
            }
        }

        impl<const INDEX: usize> ::dcompute::__private::ParameterAt<INDEX> for #handle
        where
            #generic: ::dcompute::__private::ParameterAt<INDEX>,
        {
            type Type = <#generic as ::dcompute::__private::ParameterAt<INDEX>>::Type;
        }
        #record
    }
}

/// The implementations of `Kernel` and `ParameterAt` for the type `handle`.
fn implement(
    function: &ItemFn,
    handle: &Ident,
    generics: &Generics,
    Call { callee, phase }: &Call,
    options: &Options,
    parameters: &[Parameter],
) -> TokenStream {
    let (declared, arguments, bounds) = generics.split_for_impl();
    let descriptions = parameters.iter().map(|parameter| {
        let (name, ty) = (&parameter.name, as_trait(parameter));
        quote_spanned!(parameter.ty.span()=> #ty::RECORD.named(#name))
    });
    let members = parameters.iter().enumerate().map(|(index, Parameter { ty, .. })| {
        quote! {
            impl #declared ::dcompute::__private::ParameterAt<#index> for #handle #arguments #bounds {
                type Type = <fn(&()) -> #ty as ::dcompute::__private::Returns>::Type;
            }
        }
    });
    let checked = |size| {
        quote! {
            match ::dcompute::__private::#size {
                ::core::result::Result::Ok(__size) => __size,
                ::core::result::Result::Err(__why) => ::core::panic!("{}", __why),
            }
        }
    };
    let block = match &options.block {
        Block::Fixed(axes) => {
            let axes = axes.iter();
            checked(quote!(block([#((#axes) as i128),*])))
        }
        Block::Dynamic => quote!([0; 3]),
        Block::Tiles(_) => checked(quote!(tile_block(Self::PARAMETERS))),
    };
    let (has_tiles, name) =
        (matches!(options.block, Block::Tiles(_)), function.sig.ident.to_string());
    let tuned_as = options.is_tuned.then(|| quote!(const TUNED_AS: &'static str = #name;));
    let sees_std = sees_std();
    let is_unsafe = matches!(function.sig.safety, Safety::Unsafe(_));
    let min_blocks = options.min_blocks.as_ref().map_or(quote!(0), |count| quote!(#count));
    let phase = phase.clone().unwrap_or(quote!(const MIN_BLOCKS: u32 = #min_blocks;));
    let (float, docs, run) = (
        &options.float,
        docs(&function.attrs),
        run(callee, is_unsafe, !generics.params.is_empty(), has_tiles, parameters),
    );
    quote! {
        unsafe impl #declared ::dcompute::__private::Kernel for #handle #arguments #bounds {
            const PARAMETERS: &'static [::dcompute::__private::ParameterRecord] = &[#(#descriptions),*];
            const BLOCK: [u32; 3] = #block;
            const FLOAT: ::dcompute::__private::FloatMode = #float;
            const IS_UNSAFE: bool = #is_unsafe;
            #sees_std
            const DOCS: &'static str = #docs;
            #phase
            #tuned_as
            #run
        }
        #(#members)*
    }
}

/// The constant `SEES_STD`. Its module keeps the user's traits out of scope.
fn sees_std() -> TokenStream {
    quote! {
        const SEES_STD: bool = {
            mod probe {
                #[allow(unused_imports)]
                use ::dcompute::__private::WithoutStd as _;
                pub(super) const SEES_STD: bool = ::dcompute::__private::is_from_std(|| 1f32.cbrt());
            }
            probe::SEES_STD
        };
    }
}

/// An expression for the text of the documentation among `attributes`.
pub fn docs(attributes: &[syn::Attribute]) -> TokenStream {
    let lines = attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("doc") => Some(&pair.value),
        _ => None,
    });
    quote!(::core::concat!(#(#lines, "\n"),*))
}

/// Every use goes through this one path, so rustc reports a bad type once.
fn as_trait(Parameter { ty, is_item, .. }: &Parameter) -> TokenStream {
    match is_item {
        true => quote_spanned!(ty.span()=> <#ty as ::dcompute::__private::Item>),
        false => quote_spanned!(ty.span()=> <#ty as ::dcompute::__private::Parameter<_>>),
    }
}

fn run(
    callee: &TokenStream,
    is_unsafe: bool,
    is_generic: bool,
    has_tiles: bool,
    parameters: &[Parameter],
) -> TokenStream {
    let [arguments, rest, item] =
        ["__arguments", "__rest", "__item"].map(|name| Ident::new(name, Span::mixed_site()));
    let has_items = parameters.iter().any(|parameter| parameter.is_item);
    let values = parameters.iter().map(|parameter| {
        let (ty, item) = (as_trait(parameter), parameter.is_item.then_some(&item));
        // The arguments' short lifetime is what refuses `'static` behind a type alias.
        let value = quote_spanned!(parameter.ty.span()=> #ty::take(&mut #rest, #item));
        quote!(unsafe { #value })
    });
    // A safe kernel is called from safe code. So rustc refuses one that is unsafe to call after all,
    // as it is with `#[target_feature]`.
    let unsafety = is_unsafe.then(|| quote!(unsafe));
    // The CPU back end runs a kernel as the profile of its own crate compiled it.
    let inlining = if is_generic { quote!(#[inline]) } else { quote!(#[inline(never)]) };
    let body = quote! {{
        let mut #rest = #arguments.all();
        #unsafety { #callee(#(#values),*) }
    }};
    let each = match has_tiles {
        true => quote!(for_each_tile(|| #body)),
        false => quote!(for_each_thread::<#has_items>(|#item| #body)),
    };
    quote! {
        #inlining
        #[allow(deprecated, unused_unsafe, unused_mut, unused_variables, unused_braces)]
        fn run(#arguments: ::dcompute::__private::Valid<Self>) {
            ::dcompute::__private::#each;
        }
    }
}

/// What makes the type `handle(name)` a kernel of this crate. Errors about it point `here`.
pub fn record(name: &Ident, here: Span, test: &TokenStream) -> TokenStream {
    let (handle, name) = (handle(name), name.to_string());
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
                ::dcompute::__private::record::<#handle>(
                    ::dcompute::__private::Site {
                        name: #name,
                        module: ::core::module_path!(),
                        file: #file,
                        line: #line,
                        column: #column,
                    },
                    const { &[#test] },
                );
        };
    }
}
