//! The arguments of `#[kernel(...)]`.

use proc_macro2::TokenStream;
use syn::{Error, Expr, LitStr, parse::Parser, parse_quote};

pub struct Options {
    pub block: [Expr; 3],
    pub contract: bool,
}

impl Options {
    pub fn parse(arguments: TokenStream) -> syn::Result<Self> {
        let (mut block, mut contract) = (None, None);
        let parser = syn::meta::parser(|option| {
            let repeated = if option.path.is_ident("block") {
                block.replace(parse_block(option.value()?.parse()?)?).is_some()
            } else if option.path.is_ident("float") {
                contract.replace(parse_contract(&option.value()?.parse()?)?).is_some()
            } else {
                return Err(option.error("unknown kernel option; expected `block` or `float`"));
            };
            if repeated { Err(option.error("this option is given twice")) } else { Ok(()) }
        });
        parser.parse2(arguments)?;
        Ok(Self {
            block: block.unwrap_or([parse_quote!(256), parse_quote!(1), parse_quote!(1)]),
            contract: contract.unwrap_or(false),
        })
    }
}

fn parse_block(size: Expr) -> syn::Result<[Expr; 3]> {
    let mut axes = match size {
        Expr::Group(group) => return parse_block(*group.expr),
        Expr::Array(array) if !(1..=3).contains(&array.elems.len()) => {
            return Err(Error::new_spanned(array, "a block has one, two or three dimensions"));
        }
        Expr::Array(array) => array.elems.into_iter().collect(),
        size => vec![size],
    }
    .into_iter();
    Ok(std::array::from_fn(|_| axes.next().unwrap_or(parse_quote!(1))))
}

fn parse_contract(mode: &LitStr) -> syn::Result<bool> {
    match mode.value().as_str() {
        "strict" => Ok(false),
        "contract" => Ok(true),
        _ => Err(Error::new_spanned(mode, r#"expected "strict" or "contract""#)),
    }
}
