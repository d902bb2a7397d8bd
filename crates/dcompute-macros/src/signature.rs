//! Checks a kernel's signature, and reads its parameters.

use quote::ToTokens;
use syn::visit_mut::VisitMut;
use syn::{Error, FnArg, ItemFn, Lifetime, Pat, ReturnType, Type, TypeImplTrait, Visibility};

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    /// The declared type, with its lifetimes elided.
    pub ty: Type,
    pub is_item: bool,
}

#[derive(Default)]
struct Errors(Option<Error>);

impl Errors {
    fn report(&mut self, place: impl ToTokens, message: &str) {
        let error = Error::new_spanned(place, message);
        match &mut self.0 {
            Some(earlier) => earlier.combine(error),
            None => self.0 = Some(error),
        }
    }
}

/// Visiting a type elides its lifetimes, and reports `'static` and `impl Trait` anywhere in it.
impl VisitMut for Errors {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident == "static" {
            self.report(
                &lifetime,
                "a kernel cannot take `'static` data, because arguments last for one launch\n\
                 help: leave the lifetime out",
            );
        }
        *lifetime = Lifetime::new("'_", lifetime.apostrophe);
    }

    fn visit_type_impl_trait_mut(&mut self, ty: &mut TypeImplTrait) {
        self.report(
            ty,
            "a kernel cannot take `impl Trait`, because the host must know each parameter's type\n\
             help: use a type parameter, and list its types as in `#[kernel(instances(f32, u64))]`",
        );
    }
}

/// Returns the parameters, and removes their `#[item]` marks, which rustc does not know.
pub fn take_parameters(
    function: &mut ItemFn,
    is_launched_by_host: bool,
) -> syn::Result<Vec<Parameter>> {
    let mut errors = Errors::default();
    if is_launched_by_host && !matches!(function.vis, Visibility::Public(_)) {
        let message = "a kernel must be `pub`, so that the host crate can name it";
        errors.report(&function.sig.ident, message);
    }
    check_header(function, &mut errors);
    let mut parameters = Vec::new();
    for (index, input) in function.sig.inputs.iter_mut().enumerate() {
        let FnArg::Typed(input) = input else {
            errors.report(input, "a kernel is a free function, and cannot take `self`");
            continue;
        };
        let is_item = input.attrs.extract_if(.., |mark| mark.path().is_ident("item")).count() > 0;
        if let Some(condition) = input.attrs.iter().find(|mark| mark.path().is_ident("cfg")) {
            errors.report(condition, "a kernel's parameters cannot depend on `cfg`");
        }
        let mut ty = (*input.ty).clone();
        check_type(&ty, is_item, &mut errors);
        errors.visit_type_mut(&mut ty);
        let name = match &*input.pat {
            Pat::Ident(binding) => binding.ident.to_string(),
            _ => format!("argument_{index}"),
        };
        parameters.push(Parameter { name, ty, is_item });
    }
    errors.0.map_or(Ok(parameters), Err)
}

fn check_header(function: &ItemFn, errors: &mut Errors) {
    let signature = &function.sig;
    if let Some(keyword) = signature.asyncness {
        errors.report(keyword, "a kernel cannot be `async`");
    }
    if let ReturnType::Type(_, ty) = &signature.output
        && !matches!(&**ty, Type::Tuple(unit) if unit.elems.is_empty())
    {
        errors.report(ty, "a kernel returns nothing\nhelp: write the result to a `Global<T>`");
    }
}

/// Catches the likely mistakes with a hint. The traits that the glue uses refuse all the rest.
fn check_type(ty: &Type, is_item: bool, errors: &mut Errors) {
    match ty {
        Type::Group(group) => check_type(&group.elem, is_item, errors),
        Type::Reference(reference) if reference.mutability.is_some() && !is_item => errors.report(
            ty,
            "a kernel cannot take a mutable reference, because every thread would alias it\n\
             help: take `Global<T>` to write anywhere, or `#[item] &mut T` to get one element",
        ),
        _ => {}
    }
}

/// For a tile kernel.
pub fn refuse_items(parameters: Vec<Parameter>) -> syn::Result<Vec<Parameter>> {
    match parameters.iter().find(|parameter| parameter.is_item) {
        Some(item) => Err(Error::new_spanned(
            &item.ty,
            "a tile kernel has no `#[item]`s\nhelp: take a `Matrix` or a `TileMut`",
        )),
        None => Ok(parameters),
    }
}
