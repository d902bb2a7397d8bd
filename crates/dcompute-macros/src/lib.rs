//! The `#[kernel]`, `#[parallel]` and `#[test]` attributes. Use them through the `dcompute` crate.

mod argument;
mod expand;
mod features;
mod grouping;
mod instance;
mod options;
mod parallel;
mod print;
mod signature;
mod testing;

use expand::Call;
use grouping::{Function, parenthesize};
use proc_macro::TokenStream;
use quote::quote;

/// Makes a public function a kernel, which the generated host crate can launch.
///
/// | Option | Meaning | Default |
/// | --- | --- | --- |
/// | `block = 128`, `block = [16, 16]` | threads per block; any constant expression | `256` |
/// | `block = dynamic` | each launch chooses, with `Launch::block` | |
/// | `min_blocks = 2` | on CUDA, keeps to few enough registers for that many blocks on a multiprocessor | |
/// | `float = "contract"` | may fuse a multiplication and an addition | `"strict"` |
/// | `float = "fast"` | that, and the hardware's approximate `f32` division and functions | |
/// | `float = MODE` | the mode that a `const MODE: &str` names, as when a cargo feature chooses it | |
/// | `instances(f32, u64)` | a generic kernel's types; gives `name_f32` and `name_u64` | |
/// | `instances((f32, 4), wide = (f64, 8))` | several arguments, and a suffix of your own | |
/// | `generic` | any device crate may choose its arguments, with [`instantiate!`] | |
/// | `tiles` | one logical thread for each tile of the output; see `dcompute::tiles` | |
/// | `tune` | a tile kernel's own name launches whichever of its `instances` is fastest | |
///
/// | Parameter | Host argument | Meaning |
/// | --- | --- | --- |
/// | `T: CheckedBitPattern` | `T` | by value |
/// | `&[T]` | `&Buffer<T>` | read-only; `T: AnyBitPattern`, as for all buffers |
/// | `Global<T>` | `&mut Buffer<T>` | writable by all threads |
/// | `&[AtomicU32]` and kin | `&mut Buffer<u32>` | the 32- and 64-bit atomics of `core`, `AtomicF32` and the like |
/// | `#[item] &T`, `#[item] &mut T` | `&Buffer<T>`, `&mut Buffer<T>` | one element per thread |
/// | `Pointer<space::Global, T>` | `&mut Buffer<T>` | raw; the launch is `unsafe` |
/// | `Constant<T>` | `&Buffer<T>` | read-only, in constant memory |
/// | `Shared<T>` | `usize` | a shared array of that length |
/// | `Texture2d<T>` and kin | `&Texture<T, 2>` | sampled |
/// | `Surface2d<T>` and kin | `&mut Surface<T, 2>` | read and written by texel |
/// | `Option<&[T]>` and kin | `Option<&Buffer<T>>` | a slice, `Global` or `Constant` that may be absent |
/// | `Matrix<T>` | `buffer.matrix(rows, columns)?` | read-only, with any strides |
/// | `TileMut<T, R, C>` | `buffer.matrix_mut(rows, columns)?` | in a tile kernel, one tile per block |
/// | a struct that derives [`macro@Argument`] | its twin in the host crate | several of these together |
#[proc_macro_attribute]
pub fn kernel(attribute: TokenStream, item: TokenStream) -> TokenStream {
    let mut whole = match Function::parse(item.into()) {
        Ok(whole) => whole,
        Err(error) => return error.into_compile_error().into(),
    };
    let function = &mut whole.item;
    let parameters = signature::take_parameters(function, true);
    let options = options::Options::parse(parenthesize(attribute.into()), 256)
        .and_then(|options| Ok((instance::instantiate(function, &options)?, options)));
    let parameters = match &options {
        Ok((_, options)) if matches!(options.block, options::Block::Tiles(_)) => {
            parameters.and_then(signature::refuse_items)
        }
        _ => parameters,
    };
    let glue: proc_macro2::TokenStream = match (options, parameters) {
        (Ok((kernels, options)), Ok(parameters)) => (kernels.iter())
            .map(|kernel| expand::glue(function, kernel, &options, &parameters, &quote!()))
            .chain(options.is_generic.then(|| {
                let name = &function.sig.ident;
                expand::generic_glue(
                    function,
                    name,
                    |turbofish| Call::of(quote!(#name #turbofish)),
                    &options,
                    &parameters,
                )
            }))
            .collect(),
        (options, parameters) => (options.err().into_iter().chain(parameters.err()))
            .map(syn::Error::into_compile_error)
            .collect(),
    };
    quote!(#whole #glue).into()
}

/// Makes a public function that returns a plan, such as `impl Reduce<f32>`, a method of the generated host crate.
///
/// Its first parameter gives the number of items: it is a slice, or that number as a `usize`. It may take what a
/// [`macro@kernel`] may, except `#[item]`s and `Shared`, and also a `&mut [T]` to change in place. Its options are
/// `float`, `instances` and `generic`.
#[proc_macro_attribute]
pub fn parallel(attribute: TokenStream, item: TokenStream) -> TokenStream {
    let mut whole = match Function::parse(item.into()) {
        Ok(whole) => whole,
        Err(error) => return error.into_compile_error().into(),
    };
    let glue = parallel::glue(&mut whole.item, parenthesize(attribute.into()));
    let glue = glue.unwrap_or_else(syn::Error::into_compile_error);
    quote!(#whole #glue).into()
}

/// Makes a function a test that `cargo dcompute test` runs inside a kernel, on each back end.
///
/// It runs as one block, of one thread unless `block` says otherwise, and fails if any thread
/// panics. It takes the options of [`macro@kernel`], and libtest's `#[ignore]` and `#[should_panic]`.
/// It may be private, but must not lie under `#[cfg(test)]`, which is never set for a GPU.
#[proc_macro_attribute]
pub fn test(attribute: TokenStream, item: TokenStream) -> TokenStream {
    let mut whole = match Function::parse(item.into()) {
        Ok(whole) => whole,
        Err(error) => return error.into_compile_error().into(),
    };
    let function = &mut whole.item;
    let glue = testing::Marks::take(function).and_then(|marks| {
        signature::take_parameters(function, false)?;
        let options = options::Options::parse(parenthesize(attribute.into()), 1)?;
        testing::check(function, &options)?;
        let tests = instance::instantiate(function, &options)?;
        Ok(tests.iter().map(|test| testing::glue(function, test, &options, &marks)).collect())
    });
    let glue = glue.unwrap_or_else(syn::Error::into_compile_error);
    quote!(#[allow(dead_code)] #whole #glue).into()
}

/// Lets a kernel take a struct of buffers and values. Its fields may be any parameters but `#[item]`s,
/// and so other such structs too.
///
/// The host crate gets a twin of the struct, with the same name and fields, whose fields have the
/// host's types. All of them are public, so a kernel must not rely on how they relate for its safety.
#[proc_macro_derive(Argument)]
pub fn argument(item: TokenStream) -> TokenStream {
    let derived = syn::parse2(parenthesize(item.into())).and_then(|item| argument::derive(&item));
    derived.unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Makes an instance of a `#[kernel(generic)]`, which may be another crate's, a kernel of this crate.
///
/// `instantiate!(scale_colours = library::scale::<Colour>);` gives the host a method `scale_colours`. For a
/// `#[parallel(generic)]` function, write `instantiate!(parallel total = library::total::<f32>);`.
#[proc_macro]
pub fn instantiate(input: TokenStream) -> TokenStream {
    let input = parenthesize(input.into()).into();
    let instance::Named { is_parallel, name, kernel } = syn::parse_macro_input!(input);
    match is_parallel {
        true => parallel::instance_glue(&name, &kernel).into(),
        false => expand::instance_glue(&name, &quote!(#kernel)).into(),
    }
}

#[doc(hidden)]
#[proc_macro]
pub fn forbid_features(input: TokenStream) -> TokenStream {
    features::forbid(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn print_line(input: TokenStream) -> TokenStream {
    print::expand(parenthesize(input.into())).into()
}
