//! `#[derive(Argument)]`: a struct that is passed as its fields, one after another.

use crate::expand::docs;
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Error, Ident, Lifetime, Member, parse_quote, spanned::Spanned};

pub fn derive(input: &DeriveInput) -> syn::Result<TokenStream> {
    let Data::Struct(syn::DataStruct { fields, .. }) = &input.data else {
        let message = "only a struct can derive `Argument`\n\
                       help: to pass an enum by value, derive `bytemuck::CheckedBitPattern`";
        return Err(Error::new_spanned(&input.ident, message));
    };
    // Each field borrows from the launch, so each of the struct's lifetimes ends with that.
    let (launch, mut generics) =
        (Lifetime::new("'__launch", Span::call_site()), input.generics.clone());
    let lifetimes = input.generics.lifetimes().map(|it| &it.lifetime);
    generics.params.insert(0, parse_quote!(#launch: #(#lifetimes)+*));
    let (declared, _, _) = generics.split_for_impl();
    let (own_declared, arguments, bounds) = input.generics.split_for_impl();

    let types = input.generics.type_params().map(|it| &it.ident);
    let chosen = Vec::from_iter(types.chain(input.generics.const_params().map(|it| &it.ident)));
    let (name, rest) = (&input.ident, Ident::new("__rest", Span::mixed_site()));
    let (mut records, mut values, mut members) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (field, member)) in fields.iter().zip(fields.members()).enumerate() {
        let ty = &field.ty;
        let parameter = quote_spanned!(ty.span()=> <#ty as ::dcompute::__private::Parameter<_>>);
        let label = match &member {
            Member::Named(name) => name.to_string(),
            Member::Unnamed(_) => index.to_string(),
        };
        let (docs, is_generic) = (docs(&field.attrs), mentions(ty.to_token_stream(), &chosen));
        records
            .push(quote_spanned!(ty.span()=> #parameter::RECORD.field(#label, #docs, #is_generic)));
        values.push(quote_spanned!(ty.span()=> #member: #parameter::take(
            &mut #rest.split_off(const { #parameter::RECORD.leaves })
        )));
        members.push(quote! {
            impl #own_declared ::dcompute::__private::ParameterAt<#index> for #name #arguments #bounds {
                type Type = #ty;
            }
        });
    }
    let (docs, plain_name) = (docs(&input.attrs), name.unraw().to_string());
    Ok(quote! {
        unsafe impl #declared ::dcompute::__private::Parameter<#launch, ::dcompute::__private::kind::Struct>
            for #name #arguments #bounds
        {
            type Host = Self;
            const RECORD: ::dcompute::__private::ParameterRecord = ::dcompute::__private::ParameterRecord::of_struct(
                ::core::concat!(::core::module_path!(), "::", #plain_name),
                #docs,
                &[#(#records),*],
            );

            #[inline]
            #[allow(unused_unsafe, unused_variables)]
            unsafe fn take(#rest: &mut ::dcompute::__private::Arguments<#launch>) -> Self {
                unsafe { Self { #(#values),* } }
            }
        }
        #(#members)*
    })
}

fn mentions(tokens: TokenStream, names: &[&Ident]) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(word) => names.contains(&&word),
        TokenTree::Group(group) => mentions(group.stream(), names),
        _ => false,
    })
}
