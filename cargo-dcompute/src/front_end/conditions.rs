//! Finds the features and `--cfg` names that a local package tests, and that could change what its kernels compute.
//!
//! A feature that only adds items, or derives, leaves all other code as it is: `serde` is the usual
//! example. Any other mention counts as a change, such as `cfg!`, `not(..)`, or a `cfg` on a field or
//! a statement. The sources are read as tokens, so that mentions inside macros count too.

use proc_macro2::{TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use syn::{Attribute, ImplItem, Item};

/// The attributes under `cfg_attr` that can change code or layouts.
const POTENT: [&str; 6] = ["repr", "path", "cfg", "cfg_attr", "kernel", "target_feature"];

/// rustc sets these names, and those that begin with `target_`. No `--cfg` may.
const BUILT_IN: &str =
    "debug_assertions doc doctest false overflow_checks panic proc_macro test true unix windows";

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Condition {
    Feature(String),
    /// A name that `--cfg` can set.
    Flag(String),
}

impl Condition {
    pub fn feature(&self) -> Option<&str> {
        match self {
            Self::Feature(name) => Some(name),
            Self::Flag(_) => None,
        }
    }
}

/// How many mentions each condition has.
type Counts = BTreeMap<Condition, isize>;

/// The conditions that one of `sources` lets change existing code. `declared` are those of the manifest.
pub fn changing<'a>(
    declared: impl Iterator<Item = &'a str>,
    sources: &[String],
) -> BTreeSet<Condition> {
    let mut counts = Counts::new();
    for source in sources.iter().filter(|source| source.contains("cfg")) {
        let Ok(tokens) = source.trim_start_matches('\u{feff}').parse::<TokenStream>() else {
            continue;
        };
        count_mentions(tokens.clone(), false, &mut counts);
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
    let mentioned =
        counts.into_iter().filter(|&(_, count)| count > 0).map(|(condition, _)| condition);
    mentioned
        .chain(declared.filter(|it| is_read_by_script(it)).map(|it| Condition::Feature(it.into())))
        .collect()
}

/// Whether `source` has code for when `feature` is off: under `cfg(not(..))`, or behind `cfg!`.
pub fn has_alternative(source: &str, feature: &str) -> bool {
    let source = String::from_iter(source.split_whitespace());
    source.match_indices(&format!("feature={feature:?}")).any(|(at, _)| {
        let condition = source[..at].rsplit("cfg").next().unwrap_or_default();
        condition.starts_with('!') || condition.starts_with('(') && condition.contains("not(")
    })
}

/// The condition at the start of `tokens`. A bare name is one only within a `cfg`'s parentheses.
fn mention(tokens: &[TokenTree], is_in_cfg: bool) -> Option<Condition> {
    match tokens {
        [TokenTree::Ident(key), TokenTree::Punct(_), TokenTree::Literal(name), ..]
            if key == "feature" =>
        {
            Some(Condition::Feature(name.to_string().trim_matches('"').into()))
        }
        [_, TokenTree::Group(_), ..] => None,
        [TokenTree::Ident(name), ..] if is_in_cfg => {
            let name = name.to_string();
            let is_built_in =
                name.starts_with("target_") || BUILT_IN.split(' ').any(|it| it == name);
            (!is_built_in).then_some(Condition::Flag(name))
        }
        _ => None,
    }
}

fn has_potent_attribute(tokens: TokenStream) -> bool {
    tokens
        .into_iter()
        .any(|it| matches!(it, TokenTree::Ident(word) if POTENT.iter().any(|it| word == it)))
}

fn count_mentions(tokens: TokenStream, is_in_cfg: bool, counts: &mut Counts) {
    let tokens = Vec::from_iter(tokens);
    for (index, token) in tokens.iter().enumerate() {
        if let Some(condition) = mention(&tokens[index..], is_in_cfg) {
            *counts.entry(condition).or_default() += 1;
        } else if let TokenTree::Group(group) = token {
            let name = match &tokens[..index] {
                [.., TokenTree::Ident(name)] => name.to_string(),
                [.., TokenTree::Ident(name), TokenTree::Punct(mark)] if mark.as_char() == '!' => {
                    name.to_string()
                }
                _ => String::new(),
            };
            if name != "cfg_attr" || has_potent_attribute(group.stream()) {
                let is_operator = is_in_cfg && ["all", "any", "not"].contains(&&*name);
                count_mentions(
                    group.stream(),
                    is_operator || ["cfg", "cfg_attr"].contains(&&*name),
                    counts,
                );
            }
        }
    }
}

/// Takes back the mentions in a condition that are not under `not`.
fn discount_positive(condition: TokenStream, counts: &mut Counts) {
    let tokens = Vec::from_iter(condition);
    for (index, token) in tokens.iter().enumerate() {
        if let Some(condition) = mention(&tokens[index..], true) {
            *counts.entry(condition).or_default() -= 1;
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
fn only_a_condition_that_does_more_than_add_counts() {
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
        #[cfg(fuzzing)] fn harness() {}
        fn mode() -> bool { cfg!(any(precise, backend = "soft", test, target_os = "cuda")) }
        fn main() { std::env::var("CARGO_FEATURE_FROM_SCRIPT"); }
    "#;
    let alternatives =
        ["std", "serde", "tiny", "big", "extra"].map(|it| has_alternative(source, it));
    assert_eq!(alternatives, [false, false, true, true, false]);
    let all = "std serde packed deep tiny tidy extra big from-script unused".split(' ');
    let features = ["big", "deep", "from-script", "packed", "tidy", "tiny"]
        .map(|it| Condition::Feature(it.into()));
    let flags = ["backend", "precise"].map(|it| Condition::Flag(it.into()));
    assert_eq!(changing(all, &[source.into()]), features.into_iter().chain(flags).collect());
}
