//! The methods that run a `#[parallel]` function.

use super::arguments::KernelTypes;
use super::{code, launches};
use anyhow::Result;
use dcompute_abi::parallel::{Output, Phase};
use dcompute_abi::record::ParameterKind;
use dcompute_compiler::Signature;
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

/// How many parameters the macro adds to those of the function. The first is the output.
const ADDED_PARAMETERS: usize = 5;

fn is_phase_of(kernel: &Signature, function: &str) -> bool {
    kernel.phase.is_some() && kernel.method_name() == function
}

/// The names of the methods that `kernel` is the cause of. Of a function's phases, only the one that all have is.
pub fn method_names(kernel: &Signature) -> Vec<String> {
    let name = kernel.method_name().trim_start_matches("r#");
    match kernel.phase {
        None => vec![name.into()],
        Some(Phase { output: Output::Nothing, number: 2, .. }) => vec![name.into()],
        Some(Phase { output: Output::Counts, number: 2, .. })
        | Some(Phase {
            output: Output::Value | Output::Flag | Output::Optional | Output::Buffer,
            number: 1,
            ..
        }) => {
            vec![name.into(), format!("{name}_into")]
        }
        Some(_) => Vec::new(),
    }
}

pub fn recipe(Phase { recipe, .. }: Phase) -> Result<TokenStream> {
    let method = code::tokens(&format!("{:?}", recipe.method))?;
    let [bytes, tile] = [recipe.bytes, recipe.tile].map(Literal::u32_unsuffixed);
    Ok(quote!(generated::Recipe { method: generated::Method::#method, bytes: #bytes, tile: #tile }))
}

/// `all` are the crate's kernels, among which are the function's other phases.
pub fn methods(phase: Phase, kernel: &KernelTypes, all: &[&Signature]) -> Result<TokenStream> {
    let (signature, function) = (kernel.signature, kernel.signature.method_name());
    if method_names(signature).is_empty() {
        return Ok(quote!());
    }
    let own = &signature.declarations[..signature.declarations.len() - ADDED_PARAMETERS];
    let (parameters, leaves) = launches::parameters(kernel, own)?;
    let index = |number| {
        let is_it = |it: &&Signature| {
            is_phase_of(it, function) && it.phase.is_some_and(|it| it.number == number)
        };
        Literal::usize_unsuffixed(all.iter().position(is_it).unwrap_or(0))
    };
    let (indices, recipe, first) =
        ([0, 1, 2].map(index), recipe(phase)?, code::tokens(&own[0].name)?);
    let count = if signature.parameters[0].kind == ParameterKind::Value {
        quote!(#first)
    } else {
        quote!(#first.len())
    };
    // The call is sound: `proofs` shows that the types and the recipe are the function's, and what it writes is
    // borrowed mutably.
    let call = quote!(self.0.parallel(#function, #recipe, [#(#indices),*], #count, &[#(generated::Argument::#leaves),*]));
    let element = code::tokens(&kernel.types[kernel.types.len() - ADDED_PARAMETERS].shown)?;
    let [output, bins] =
        ["output", "bins"].map(|name| format_ident!("{}", launches::unused_name(name, signature)));
    let unsafety = launches::takes_pointer(signature).then(|| quote!(unsafe));
    let method = |name: TokenStream,
                  docs: &str,
                  last: TokenStream,
                  result: TokenStream,
                  ending: TokenStream| {
        let docs = code::docs(
            format!("{}\n\n {docs}", signature.docs.trim_end()).trim_start_matches('\n'),
        );
        quote! {
            #docs
            pub #unsafety fn #name(&self, #(#parameters,)* #last) -> runtime::Result<#result> {
                unsafe { #call.#ending }
            }
        }
    };
    // The macro has taken `r#` off, and it does no harm to a name that is no keyword.
    let name = syn::parse_str::<syn::Ident>(function)
        .map_or_else(|_| code::tokens(&format!("r#{function}")), |it| Ok(quote!(#it)))?;
    let waiting =
        |result, ending| method(name.clone(), "It waits for the result.", quote!(), result, ending);
    let into = |docs: &str, ending| {
        let (name, last) =
            (format_ident!("{function}_into"), quote!(#output: &mut runtime::Slice<#element>));
        method(
            quote!(#name),
            &format!("It does not wait. `{output}` {docs}."),
            last,
            quote!(()),
            quote!(#ending(#output)),
        )
    };
    let buffer = quote!(runtime::Buffer<#element>);
    Ok(TokenStream::from_iter(match phase.output {
        Output::Nothing => {
            vec![method(name, "It does not wait.", quote!(), quote!(()), quote!(run()))]
        }
        Output::Value => vec![
            waiting(quote!(#element), quote!(value())),
            into("has one element", quote!(value_into)),
        ],
        Output::Flag => vec![
            waiting(quote!(bool), quote!(value::<u32>().map(|flag| flag != 0))),
            into("has one element, which becomes 0 or 1", quote!(value_into)),
        ],
        Output::Optional => vec![
            waiting(quote!(::core::option::Option<#element>), quote!(optional())),
            into("has one element, which stays as it is if there is no result", quote!(value_into)),
        ],
        Output::Buffer => vec![
            method(
                name,
                "It waits to learn the result's length.",
                quote!(),
                buffer,
                quote!(buffer()),
            ),
            into("must be as long as the result", quote!(buffer_into)),
        ],
        Output::Counts => vec![
            method(name, "It does not wait.", quote!(#bins: usize), buffer, quote!(counts(#bins))),
            into("has a count for each bin", quote!(counts_into)),
        ],
    }))
}
