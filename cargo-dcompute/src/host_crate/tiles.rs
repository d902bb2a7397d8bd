//! The methods that launch a tile kernel.

use super::arguments::KernelTypes;
use super::{code, launches};
use anyhow::Result;
use dcompute_compiler::Signature;
use proc_macro2::{Literal, TokenStream};
use quote::quote;

/// The indices of all instances that `tune` chooses among, if the kernel at `index` is the first of them.
pub fn instances(kernels: &[&Signature], index: usize) -> Vec<usize> {
    let own = kernels[index];
    let is_sibling = |&other: &usize| {
        (&kernels[other].tuned_as, &kernels[other].module) == (&own.tuned_as, &own.module)
    };
    let all = Vec::from_iter(
        (0..kernels.len()).filter(|other| own.tuned_as.is_some() && is_sibling(other)),
    );
    if all.first() == Some(&index) { all } else { Vec::new() }
}

/// The method of the kernel at `index` in `all`, and the one that chooses among its instances.
pub fn methods(index: usize, kernel: &KernelTypes, all: &[&Signature]) -> Result<TokenStream> {
    let signature = kernel.signature;
    let (parameters, leaves) = launches::parameters(kernel, &signature.declarations)?;
    let unsafety = signature.is_unsafe.then(|| quote!(unsafe));
    let method = |name: &str, indices: Vec<usize>, launch: &str| {
        let docs = code::docs(
            format!("{}\n\n {launch}", signature.docs.trim_end()).trim_start_matches('\n'),
        );
        let (name, indices) =
            (code::tokens(name)?, indices.into_iter().map(Literal::usize_unsuffixed));
        // The launch is sound: `proofs` shows that the types are the kernels', and a `MatrixMut` borrows mutably.
        anyhow::Ok(quote! {
            #docs
            pub #unsafety fn #name(&self, #(#parameters),*) -> runtime::Result<()> {
                unsafe { self.0.launch_tiles(&[#(#indices),*], &[#(generated::Argument::#leaves),*]) }
            }
        })
    };
    let mut methods =
        method(&signature.name, vec![index], "It launches a block for each tile of the output.")?;
    if let (Some(name), instances @ [_, ..]) = (&signature.tuned_as, &*instances(all, index)) {
        let launch = "It launches the fastest instance. The first call for each device and size waits, and times them all.";
        methods.extend(method(name, instances.into(), launch)?);
    }
    Ok(methods)
}
