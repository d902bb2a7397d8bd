//! `#[parallel]`: writes a kernel for each phase, in which every thread calls the function, and runs its plan.

use crate::expand::{self, Call};
use crate::instance::{self, Concrete};
use crate::options::{Block, Options};
use crate::signature::{self, Parameter};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{
    Error, FnArg, GenericArgument, Ident, ItemFn, PathArguments, PathSegment, ReturnType, Safety,
    Type,
};
use syn::{TypeParamBound, ext::IdentExt, parse_quote, parse_quote_spanned, spanned::Spanned};

/// What each phase's kernel has after the function's name, and the associated type that names it in a generic one.
const PHASES: [(&str, &str); 3] = [("parts", "Parts"), ("total", "Total"), ("items", "Items")];

/// What the return type says.
struct Ending {
    /// A variant of `dcompute_abi::parallel::Output`.
    output: Ident,
    /// The type of the output's elements.
    element: Type,
    /// For a reduction, a function that makes an `Option` of such an element of its value.
    stored: Option<TokenStream>,
    phases: &'static [usize],
}

fn only_argument(segment: &PathSegment) -> Option<&Type> {
    let PathArguments::AngleBracketed(list) = &segment.arguments else { return None };
    match list.args.first()? {
        GenericArgument::Type(ty) => Some(ungrouped(ty)),
        _ => None,
    }
}

/// A type that a macro has passed on lies in an invisible group.
fn ungrouped(ty: &Type) -> &Type {
    if let Type::Group(group) = ty { ungrouped(&group.elem) } else { ty }
}

impl Ending {
    fn of(returned: &ReturnType) -> Option<Self> {
        let ReturnType::Type(_, ty) = returned else { return None };
        let Type::ImplTrait(ty) = ungrouped(ty) else { return None };
        let named = ty.bounds.iter().find_map(|bound| match bound {
            TypeParamBound::Trait(bound) => bound.path.segments.last(),
            _ => None,
        })?;
        let some = quote!(::core::option::Option::Some);
        let (output, element, stored, phases): (_, _, _, &[_]) =
            match (&*named.ident.to_string(), only_argument(named)) {
                ("ForEach", None) => ("Nothing", parse_quote!(u8), None, &[2]),
                ("Histogram", None) => ("Counts", parse_quote!(usize), None, &[2]),
                ("Collect" | "Scan", Some(ty)) => ("Buffer", ty.clone(), None, &[1, 2]),
                ("Sort", Some(ty)) => ("Buffer", ty.clone(), None, &[0, 1, 2]),
                ("Reduce", Some(ty)) => {
                    match if let Type::Path(ty) = ty { ty.path.segments.last() } else { None } {
                        Some(last) if last.ident == "bool" => (
                            "Flag",
                            parse_quote!(u32),
                            Some(quote!(|flag| #some(u32::from(flag)))),
                            &[0, 1],
                        ),
                        Some(last) if last.ident == "Option" => (
                            "Optional",
                            only_argument(last)?.clone(),
                            Some(quote!(|option| option)),
                            &[0, 1],
                        ),
                        _ => ("Value", ty.clone(), Some(some), &[0, 1]),
                    }
                }
                _ => return None,
            };
        Some(Self { output: Ident::new(output, Span::call_site()), element, stored, phases })
    }

    /// The parameters that follow the function's own: the fields of `Work`.
    fn work(&self) -> [Parameter; 5] {
        let (element, place) = (&self.element, self.element.span());
        [
            ("output", parse_quote_spanned!(place=> ::dcompute::Global<'_, #element>)),
            ("input", parse_quote_spanned!(place=> &[#element])),
            ("scratch", parse_quote!(::dcompute::Global<'_, u64>)),
            ("blocks", parse_quote!(u32)),
            ("step", parse_quote!(u32)),
        ]
        .map(|(name, ty)| Parameter { name: format!("__{name}"), ty, is_item: false })
    }

    /// What the kernel of `phase` runs. `function` takes `count` arguments.
    fn call(&self, phase: usize, function: &TokenStream, count: usize) -> Call {
        let names = Vec::from_iter((0..count).map(|index| format_ident!("__{index}")));
        let (library, output, number) =
            (quote!(::dcompute::parallel::phases), &self.output, phase as u32);
        let (plan, work) = (
            quote!(#function(#(#names),*)),
            quote!(#library::Work { output, input, scratch, blocks, step }),
        );
        let body = match &self.stored {
            _ if !self.phases.contains(&phase) => quote!(()),
            Some(stored) => quote!(#library::reduce::<#number, _, _>(#plan, #work, #stored)),
            // The runtime launches it as the recipe says. The plan is built outside the `unsafe` block.
            None => {
                quote!(match (#plan, #work) { (plan, work) => unsafe { #library::Fill::run::<#number>(plan, work) } })
            }
        };
        let unknown = names.iter().map(|_| quote!(#library::unknown()));
        let builder = quote!(&|| #function(#(#unknown),*));
        // Every plan that combines anything has a phase 1.
        let message = "a reduction or a scan combines values of at most 96 bytes, which are aligned to at most 16";
        let check = (phase == 1).then(|| quote_spanned!(self.element.span()=> ::core::assert!(#library::fits(#builder), #message);));
        Call {
            callee: quote!((|#(#names,)* output, input, scratch, blocks, step| #body)),
            phase: Some(quote! {
                const PHASE: &'static [#library::Phase] = &[#library::Phase {
                    number: #number,
                    output: #library::Output::#output,
                    recipe: #library::recipe(#builder),
                }];
                const MIN_BLOCKS: u32 = { #check #library::min_blocks(#number, #builder) };
            }),
        }
    }
}

/// Every thread calls the function, so it gets a `Mut<T>` where it says `&mut [T]`.
fn replace_mutable_slices(function: &mut ItemFn) {
    for input in &mut function.sig.inputs {
        let FnArg::Typed(input) = input else { continue };
        if let Type::Reference(reference) = ungrouped(&input.ty)
            && let (Some(_), Type::Slice(slice)) =
                (reference.mutability, ungrouped(&reference.elem))
        {
            let (lifetime, element) =
                (reference.lifetime.clone().unwrap_or(parse_quote!('_)), &slice.elem);
            *input.ty = parse_quote_spanned!(input.ty.span()=> ::dcompute::parallel::Mut<#lifetime, #element>);
        }
    }
}

fn check(function: &ItemFn, arguments: &TokenStream) -> syn::Result<Ending> {
    let is_about_blocks = |it: &TokenTree| matches!(it, TokenTree::Ident(word) if word == "block" || word == "min_blocks");
    if let Some(option) = arguments.clone().into_iter().find(is_about_blocks) {
        return Err(Error::new_spanned(
            option,
            "a `#[parallel]` function's ending chooses its blocks",
        ));
    } else if let Safety::Unsafe(keyword) = function.sig.safety {
        return Err(Error::new_spanned(keyword, "a `#[parallel]` function cannot be `unsafe`"));
    }
    Ending::of(&function.sig.output).ok_or_else(|| {
        let message = "a `#[parallel]` function must return a plan\n\
                       help: write `impl Reduce<T>`, `impl Collect<T>`, `impl Scan<T>`, `impl Sort<T>`, \
                       `impl Histogram` or `impl ForEach`";
        match &function.sig.output {
            ReturnType::Type(_, ty) => Error::new_spanned(ty, message),
            ReturnType::Default => Error::new_spanned(&function.sig.ident, message),
        }
    })
}

fn kernel_name(function: &Ident, phase: usize) -> Ident {
    Ident::new(&format!("{}__{}", function.unraw(), PHASES[phase].0), function.span())
}

pub fn glue(function: &mut ItemFn, arguments: TokenStream) -> syn::Result<TokenStream> {
    replace_mutable_slices(function);
    let returned = std::mem::replace(&mut function.sig.output, ReturnType::Default);
    let parameters = signature::take_parameters(function, true);
    function.sig.output = returned;
    let (ending, mut parameters) = (check(function, &arguments)?, parameters?);
    let (name, count, options) =
        (&function.sig.ident, parameters.len(), Options::parse(arguments, 256)?);
    if let Block::Tiles(option) = options.block {
        return Err(Error::new(option, "only a `#[kernel]` can have the option `tiles`"));
    }
    if let Some(item) = parameters.iter().find(|parameter| parameter.is_item) {
        let message = "a `#[parallel]` function has no `#[item]`s\nhelp: take a slice, and go through it with `each`";
        return Err(Error::new_spanned(&item.ty, message));
    }
    let message = "a `#[parallel]` function needs a first parameter that gives the number of items: a slice, or a `usize`";
    let first = parameters.first().ok_or_else(|| Error::new_spanned(name, message))?.ty.clone();
    let is_extent =
        quote_spanned!(first.span()=> ::dcompute::parallel::phases::is_extent::<#first>(););
    parameters.extend(ending.work());

    let mut glue = TokenStream::new();
    for Concrete { name, aliases, call } in instance::instantiate(function, &options)? {
        glue.extend(quote!(const _: () = { #aliases #is_extent };));
        for &phase in ending.phases {
            let call = ending.call(phase, &call.callee, count);
            let kernel =
                Concrete { name: kernel_name(&name, phase), aliases: aliases.clone(), call };
            glue.extend(expand::glue(function, &kernel, &options, &parameters, &quote!()));
        }
    }
    if options.is_generic {
        let generics = expand::chosen_generics(function);
        let (declared, arguments, bounds) = generics.split_for_impl();
        let handles = [0, 1, 2].map(|phase| expand::handle(&kernel_name(name, phase)));
        for (phase, handle) in handles.iter().enumerate() {
            let call = |turbofish| ending.call(phase, &quote!(#name #turbofish), count);
            glue.extend(expand::generic_glue(function, handle, call, &options, &parameters));
        }
        let members = PHASES.map(|(_, member)| format_ident!("{member}"));
        glue.extend(expand::generic_type(name, &generics));
        glue.extend(quote! {
            impl #declared ::dcompute::parallel::phases::Generic for #name #arguments #bounds {
                #(type #members = #handles #arguments;)*
                fn check() { #is_extent }
            }
        });
    }
    Ok(glue)
}

/// For `instantiate!`. The instance has all three phases, since the macro cannot see which it needs.
pub fn instance_glue(name: &Ident, generic: &syn::Path) -> TokenStream {
    let phase = |(phase, (_, member)): (usize, &(&str, &str))| {
        let member = format_ident!("{member}");
        let kernel = quote_spanned!(generic.span()=> <#generic as ::dcompute::parallel::phases::Generic>::#member);
        expand::instance_glue(&kernel_name(name, phase), &kernel.into_token_stream())
    };
    PHASES.iter().enumerate().map(phase).collect()
}
