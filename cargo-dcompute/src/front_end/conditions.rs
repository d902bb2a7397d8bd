//! Finds the features of a local package that could change what its kernels compute.
//!
//! A feature that only adds items, or derives, leaves all other code as it is: `serde` is the usual
//! example. Any other mention counts as a change, such as `cfg!`, `not(..)`, or a `cfg` on a field or
//! a statement. The sources are read as tokens, so that mentions inside macros count too.

use proc_macro2::{TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use syn::{Attribute, ImplItem, Item};

/// The attributes under `cfg_attr` that can change code or layouts.
const POTENT: [&str; 6] = ["repr", "path", "cfg", "cfg_attr", "kernel", "target_feature"];

/// How many mentions each feature has.
type Counts = BTreeMap<String, isize>;

/// The features that one of `sources` lets change existing code. `declared` are those of the manifest.
pub fn changing_features<'a>(
    declared: impl Iterator<Item = &'a str>,
    sources: &[String],
) -> BTreeSet<String> {
    let mut counts = Counts::new();
    for source in sources.iter().filter(|source| source.contains("feature")) {
        let Ok(tokens) = source.trim_start_matches('\u{feff}').parse::<TokenStream>() else {
            continue;
        };
        count_mentions(tokens.clone(), &mut counts);
        if let Ok(file) = syn::parse2::<syn::File>(tokens) {
            discount_additions(&file.items, &mut counts);
        }
    }
    let is_read_by_script = |feature: &str| {
        let variable = format!("CARGO_FEATURE_{}", feature.to_uppercase().replace('-', "_"));
        sources
            .iter()
            .any(|source| source.contains(&variable) || source.contains("CARGO_CFG_FEATURE"))
    };
    let mentioned = counts.into_iter().filter(|&(_, count)| count > 0).map(|(feature, _)| feature);
    mentioned.chain(declared.filter(|it| is_read_by_script(it)).map(String::from)).collect()
}

/// The feature in `feature = "name"` at the start of `tokens`.
fn mention(tokens: &[TokenTree]) -> Option<String> {
    let [TokenTree::Ident(key), TokenTree::Punct(_), TokenTree::Literal(name), ..] = tokens else {
        return None;
    };
    (key == "feature").then(|| name.to_string().trim_matches('"').into())
}

fn has_potent_attribute(tokens: TokenStream) -> bool {
    tokens
        .into_iter()
        .any(|it| matches!(it, TokenTree::Ident(word) if POTENT.iter().any(|it| word == it)))
}

fn count_mentions(tokens: TokenStream, counts: &mut Counts) {
    let tokens = Vec::from_iter(tokens);
    for (index, token) in tokens.iter().enumerate() {
        if let Some(feature) = mention(&tokens[index..]) {
            *counts.entry(feature).or_default() += 1;
        } else if let TokenTree::Group(group) = token {
            let is_cfg_attr = matches!(tokens[..index].last(), Some(TokenTree::Ident(word)) if word == "cfg_attr");
            if !is_cfg_attr || has_potent_attribute(group.stream()) {
                count_mentions(group.stream(), counts);
            }
        }
    }
}

/// Takes back the mentions in a condition that are not under `not`.
fn discount_positive(condition: TokenStream, counts: &mut Counts) {
    let tokens = Vec::from_iter(condition);
    for (index, token) in tokens.iter().enumerate() {
        if let Some(feature) = mention(&tokens[index..]) {
            *counts.entry(feature).or_default() -= 1;
        } else if let TokenTree::Group(group) = token
            && !matches!(tokens[..index].last(), Some(TokenTree::Ident(word)) if word == "not")
        {
            discount_positive(group.stream(), counts);
        }
    }
}

fn discount_attributes(attributes: &[Attribute], counts: &mut Counts) {
    let conditions = attributes.iter().filter(|it| it.path().is_ident("cfg"));
    let lists = conditions.filter_map(|it| it.meta.require_list().ok());
    lists.for_each(|list| discount_positive(list.tokens.clone(), counts));
}

fn discount_additions(items: &[Item], counts: &mut Counts) {
    for item in items {
        let attributes = match item {
            Item::Mod(module) => {
                discount_additions(module.content.as_ref().map_or(&[], |(_, items)| items), counts);
                &module.attrs
            }
            // A destructor changes code that never names it, as does a method that overrides a trait's.
            Item::Impl(block) => match &block.trait_ {
                Some((path, _)) if path.segments.last().is_some_and(|it| it.ident == "Drop") => {
                    continue;
                }
                Some(_) => &block.attrs,
                None => {
                    for member in &block.items {
                        match member {
                            ImplItem::Fn(it) => discount_attributes(&it.attrs, counts),
                            ImplItem::Const(it) => discount_attributes(&it.attrs, counts),
                            _ => {}
                        }
                    }
                    &block.attrs
                }
            },
            Item::Const(it) => &it.attrs,
            Item::Enum(it) => &it.attrs,
            Item::ExternCrate(it) => &it.attrs,
            Item::Fn(it) => &it.attrs,
            Item::Macro(it) => &it.attrs,
            Item::Static(it) => &it.attrs,
            Item::Struct(it) => &it.attrs,
            Item::Trait(it) => &it.attrs,
            Item::Type(it) => &it.attrs,
            Item::Use(it) => &it.attrs,
            _ => continue,
        };
        discount_attributes(attributes, counts);
    }
}

#[test]
fn only_a_feature_that_does_more_than_add_counts() {
    let source = r#"
        #![cfg_attr(not(feature = "std"), no_std)]
        #[cfg_attr(feature = "serde", derive(Serialize), serde(default))]
        #[cfg_attr(feature = "packed", repr(packed))]
        struct Point { x: f32, #[cfg(feature = "deep")] z: f32 }
        #[cfg(all(feature = "serde", not(feature = "tiny")))]
        impl Display for Point {}
        #[cfg(feature = "tidy")]
        impl Drop for Point {}
        mod inner { impl Point { #[cfg(feature = "extra")] fn more() {} } }
        fn size() -> u32 { if cfg!(feature = "big") { 2 } else { 1 } }
        fn main() { std::env::var("CARGO_FEATURE_FROM_SCRIPT"); }
    "#;
    let all = "std serde packed deep tiny tidy extra big from-script unused".split(' ');
    let found = Vec::from_iter(changing_features(all, &[source.into()]));
    assert_eq!(found, ["big", "deep", "from-script", "packed", "tidy", "tiny"]);
}
