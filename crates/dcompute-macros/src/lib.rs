//! The `#[kernel]` attribute. Use it through the `dcompute` crate.

mod expand;
mod options;
mod signature;

use proc_macro::TokenStream;
use quote::quote;

/// Makes a public function a kernel, which the generated host crate can launch.
///
/// | Option | Meaning | Default |
/// | --- | --- | --- |
/// | `block = 128`, `block = [16, 16]` | threads per block; any constant expression | `256` |
/// | `float = "contract"` | may fuse a multiplication and an addition | `"strict"` |
///
/// | Parameter | Host argument | Meaning |
/// | --- | --- | --- |
/// | `T: CheckedBitPattern` | `T` | by value |
/// | `&[T]` | `&Buffer<T>` | read-only; `T: AnyBitPattern`, as for all buffers |
/// | `Global<T>` | `&mut Buffer<T>` | writable by all threads |
/// | `&[AtomicU32]` and kin | `&mut Buffer<u32>` | the 32- and 64-bit atomics of `core` |
/// | `#[item] &T`, `#[item] &mut T` | `&Buffer<T>`, `&mut Buffer<T>` | one element per thread |
/// | `Pointer<space::Global, T>` | `&mut Buffer<T>` | raw; the launch is `unsafe` |
#[proc_macro_attribute]
pub fn kernel(attribute: TokenStream, item: TokenStream) -> TokenStream {
    let mut function = syn::parse_macro_input!(item as syn::ItemFn);
    let options = options::Options::parse(attribute.into());
    let parameters = signature::take_parameters(&mut function);
    let glue = match (options, parameters) {
        (Ok(options), Ok(parameters)) => expand::glue(&function, &options, &parameters),
        (options, parameters) => (options.err().into_iter().chain(parameters.err()))
            .map(syn::Error::into_compile_error)
            .collect(),
    };
    quote!(#function #glue).into()
}
