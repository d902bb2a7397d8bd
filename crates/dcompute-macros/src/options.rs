//! The arguments of `#[kernel(...)]` and `#[dcompute::test(...)]`.

use crate::instance::Instance;
use proc_macro2::TokenStream;
use syn::{Error, Expr, ExprLit, Lit, Token, parse::Parse, parse::Parser};
use syn::{parse_quote, parse_quote_spanned, spanned::Spanned};

pub struct Options {
    /// `None` if the launch chooses.
    pub block: Option<[Expr; 3]>,
    pub min_blocks: Option<Expr>,
    /// A constant `FloatMode`.
    pub float: Expr,
    pub instances: Vec<Instance>,
    /// Whether `instantiate!` can make further instances.
    pub is_generic: bool,
}

impl Options {
    pub fn parse(arguments: TokenStream, default_block: u32) -> syn::Result<Self> {
        let (mut block, mut float, mut instances) = (None, None, None);
        let (mut is_generic, mut min_blocks) = (false, None);
        let parser = syn::meta::parser(|option| {
            let repeated = if option.path.is_ident("block") {
                block.replace(parse_block(option.value()?.parse()?)?).is_some()
            } else if option.path.is_ident("min_blocks") {
                min_blocks.replace(option.value()?.parse()?).is_some()
            } else if option.path.is_ident("float") {
                float.replace(parse_float(option.value()?.parse()?)?).is_some()
            } else if option.path.is_ident("instances") {
                let list;
                syn::parenthesized!(list in option.input);
                instances.replace(list.parse_terminated(Instance::parse, Token![,])?).is_some()
            } else if option.path.is_ident("generic") {
                std::mem::replace(&mut is_generic, true)
            } else {
                return Err(option
                    .error("unknown option; expected `block`, `min_blocks`, `float`, `instances` or `generic`"));
            };
            if repeated { Err(option.error("this option is given twice")) } else { Ok(()) }
        });
        parser.parse2(arguments)?;
        Ok(Self {
            block: block.map_or_else(|| parse_block(parse_quote!(#default_block)), Ok)?,
            float: float.unwrap_or(parse_quote!(::dcompute::__private::FloatMode::Strict)),
            instances: instances.into_iter().flatten().collect(),
            is_generic,
            min_blocks,
        })
    }
}

fn parse_block(size: Expr) -> syn::Result<Option<[Expr; 3]>> {
    let mut axes = match size {
        Expr::Group(group) => return parse_block(*group.expr),
        Expr::Path(word) if word.path.is_ident("dynamic") => return Ok(None),
        Expr::Array(array) if !(1..=3).contains(&array.elems.len()) => {
            return Err(Error::new_spanned(array, "a block has one, two or three dimensions"));
        }
        Expr::Array(array) => array.elems.into_iter().collect(),
        Expr::Tuple(sides) => {
            return Err(Error::new_spanned(
                sides,
                "a block's sides go in brackets, as in `[16, 16]`",
            ));
        }
        size => vec![size],
    }
    .into_iter();
    Ok(Some(std::array::from_fn(|_| axes.next().unwrap_or(parse_quote!(1)))))
}

fn parse_float(mode: Expr) -> syn::Result<Expr> {
    const EXPECTED: &str = r#"expected "strict", "contract" or "fast""#;
    match &mode {
        Expr::Lit(ExprLit { lit: Lit::Str(name), .. })
            if !matches!(&*name.value(), "strict" | "contract" | "fast") =>
        {
            Err(Error::new_spanned(mode, EXPECTED))
        }
        _ => Ok(parse_quote_spanned! {mode.span()=>
            ::dcompute::__private::FloatMode::named(#mode).expect(#EXPECTED)
        }),
    }
}
