//! The arguments of `#[kernel(...)]` and `#[dcompute::test(...)]`.

use crate::instance::Instance;
use proc_macro2::{Span, TokenStream};
use syn::{Error, Expr, ExprLit, Lit, Token, parse::Parse, parse::Parser};
use syn::{parse_quote, parse_quote_spanned, spanned::Spanned};

/// What sets the threads of a block.
pub enum Block {
    Fixed(Box<[Expr; 3]>),
    /// Each launch.
    Dynamic,
    /// The kernel's tiles. The span is that of the option `tiles`.
    Tiles(Span),
}

pub struct Options {
    pub block: Block,
    pub min_blocks: Option<Expr>,
    /// A constant `FloatMode`.
    pub float: Expr,
    pub instances: Vec<Instance>,
    /// Whether `instantiate!` can make further instances.
    pub is_generic: bool,
    /// Whether the runtime chooses among the instances.
    pub is_tuned: bool,
}

impl Options {
    pub fn parse(arguments: TokenStream, default_block: u32) -> syn::Result<Self> {
        let (mut block, mut float, mut instances) = (None, None, None);
        let (mut is_generic, mut min_blocks, mut tiles, mut tune) = (false, None, None, None);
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
            } else if option.path.is_ident("tiles") {
                tiles.replace(option.path.span()).is_some()
            } else if option.path.is_ident("tune") {
                tune.replace(option.path.span()).is_some()
            } else {
                return Err(option.error(
                    "unknown option; expected `block`, `min_blocks`, `float`, `instances`, `generic`, `tiles` or `tune`",
                ));
            };
            if repeated { Err(option.error("this option is given twice")) } else { Ok(()) }
        });
        parser.parse2(arguments)?;
        if let Some(tune) = tune.filter(|_| tiles.is_none() || instances.is_none()) {
            return Err(Error::new(
                tune,
                "`tune` chooses among the `instances` of a kernel that has the option `tiles`",
            ));
        }
        Ok(Self {
            block: match (block, tiles) {
                (Some(_), Some(tiles)) => {
                    return Err(Error::new(
                        tiles,
                        "a tile kernel has no `block`; its tiles set that",
                    ));
                }
                (None, Some(tiles)) => Block::Tiles(tiles),
                (Some(block), None) => block,
                (None, None) => parse_block(parse_quote!(#default_block))?,
            },
            is_tuned: tune.is_some(),
            float: float.unwrap_or(parse_quote!(::dcompute::__private::FloatMode::Strict)),
            instances: instances.into_iter().flatten().collect(),
            is_generic,
            min_blocks,
        })
    }
}

fn parse_block(size: Expr) -> syn::Result<Block> {
    let mut axes = match size {
        Expr::Group(group) => return parse_block(*group.expr),
        Expr::Path(word) if word.path.is_ident("dynamic") => return Ok(Block::Dynamic),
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
    Ok(Block::Fixed(Box::new(std::array::from_fn(|_| axes.next().unwrap_or(parse_quote!(1))))))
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
