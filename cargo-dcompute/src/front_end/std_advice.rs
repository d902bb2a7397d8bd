//! Says why a crate in the device build needs `std`, and what the user can change to end that.
//!
//! The feature that brings in `std` is often turned on by another dependency, so this follows
//! `cargo tree --invert --edges features` from the feature to the manifests that ask for it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The arguments of `cargo tree` whose output [`explain`] reads; the package follows.
pub const TREE_ARGUMENTS: [&str; 5] = [
    "--edges=normal,features,no-proc-macro",
    "--prefix=depth",
    "--format={p}",
    "--color=never",
    "--invert",
];

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Node<'a> {
    Package { name: &'a str, is_local: bool },
    Feature { package: &'a str, name: &'a str },
    CommandLine,
}

/// For each node, those that turn it on or depend on it.
struct Causes<'a>(BTreeMap<Node<'a>, BTreeSet<Node<'a>>>);

impl<'a> Causes<'a> {
    /// Also gives the tree's root.
    fn parse(tree: &'a str) -> Option<(Node<'a>, Self)> {
        let (mut causes, mut path) = (BTreeMap::<_, BTreeSet<_>>::new(), Vec::new());
        for line in tree.lines() {
            let (depth, row) = line.split_at(line.find(|c: char| !c.is_ascii_digit())?);
            let (name, rest) = row.trim_end_matches(" (*)").split_once(' ')?;
            let node = match rest.strip_prefix("feature \"") {
                Some(rest) => Node::Feature { package: name, name: rest.split_once('"')?.0 },
                None => {
                    let source = rest.split_once(" (").map_or("", |(_, source)| source);
                    Node::Package { name, is_local: Path::new(source).is_absolute() }
                }
            };
            path.truncate(depth.parse().ok()?);
            if let Some(&parent) = path.last() {
                causes.entry(parent).or_default().insert(node);
            }
            if rest.contains("(command-line)") {
                causes.entry(node).or_default().insert(Node::CommandLine);
            }
            path.push(node);
        }
        Some((*path.first()?, Self(causes)))
    }

    fn of(&self, node: Node<'a>) -> impl Iterator<Item = Node<'a>> + '_ {
        self.0.get(&node).into_iter().flatten().copied()
    }

    /// Each pair of a node and one of its causes, from `start` on through the nodes that `passes` picks.
    fn edges(&self, start: Node<'a>, passes: fn(Node) -> bool) -> Vec<(Node<'a>, Node<'a>)> {
        let (mut edges, mut seen, mut pending) = (Vec::new(), BTreeSet::new(), vec![start]);
        while let Some(node) = pending.pop() {
            for cause in self.of(node) {
                edges.push((node, cause));
                pending.extend((passes(cause) && seen.insert(cause)).then_some(cause));
            }
        }
        edges
    }
}

/// `note:` and `help:` lines about the crate `name`, each after a line break.
pub fn explain(name: &str, tree: &str) -> String {
    const NO_STD: &str = "\nhelp: device code must be `#![no_std]`";
    let mut lines = format!("\nnote: crate `{name}` needs `std`, which no GPU target has");
    let Some((root, causes)) = Causes::parse(tree) else { return lines + NO_STD };
    let mut users = Vec::new();
    for (_, cause) in causes.edges(root, |_| true) {
        if let Node::Package { name, .. } = cause
            && !users.contains(&name)
        {
            users.push(name);
        }
    }
    if !users.is_empty() {
        lines += &format!("; it is a dependency of `{}`", users.join("`, `"));
    }

    let features = causes.of(root).filter_map(|node| match node {
        Node::Feature { name, .. } if name != "default" => Some((name, node)),
        _ => None,
    });
    let features = Vec::from_iter(features);
    let suspects = Vec::from_iter(features.iter().filter(|(name, _)| name.contains("std")));
    for &&(feature, node) in &suspects {
        let edges = causes.edges(node, |cause| matches!(cause, Node::Feature { .. }));
        lines.extend(edges.into_iter().filter_map(|(asked, asker)| remedy(feature, asked, asker)));
    }
    if suspects.is_empty() {
        lines += NO_STD;
        if !features.is_empty() {
            let names = Vec::from_iter(features.iter().map(|(name, _)| *name));
            lines += &format!("; one of its features `{}` may prevent that", names.join("`, `"));
        }
        if !users.is_empty() {
            lines += "\nhelp: a dependency that no kernel uses can go under \
                      `[target.'cfg(not(target_arch = \"nvptx64\"))'.dependencies]`";
        }
    }
    lines
}

/// What to do where `asker` turns on the feature `asked`, which leads to the feature `culprit`.
fn remedy(culprit: &str, asked: Node, asker: Node) -> Option<String> {
    let Node::Feature { package, name } = asked else { return None };
    let change = match name {
        "default" => format!("with `default-features = false` for `{package}`"),
        _ => format!("without the feature `{name}` of `{package}`"),
    };
    Some(match asker {
        Node::Package { name: asker, is_local: true } => {
            format!(
                "\nhelp: turn off its feature `{culprit}`: write the manifest of `{asker}` {change}"
            )
        }
        Node::Package { name: asker, is_local: false } => format!(
            "\nnote: `{asker}` turns its feature `{culprit}` on, and no manifest of yours can turn that off\
             \nhelp: do without `{asker}` in device code, or `[patch]` it by a copy whose manifest is {change}"
        ),
        Node::CommandLine => format!(
            "\nhelp: turn off its feature `{culprit}`: the feature `{name}` of `{package}` leads to it, so \
             take it out of that feature, or build without that feature"
        ),
        Node::Feature { .. } => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::explain;

    fn advice(tree: &str) -> String {
        explain("wide", &tree.replace("ROOT", env!("CARGO_MANIFEST_DIR")))
    }

    #[test]
    fn a_dependency_that_turns_std_on_is_named() {
        let advice = advice(
            "0wide v0.7.33\n1wide feature \"default\"\n2ultraviolet v0.10.0\n3kernels v0.1.0 (ROOT)\n\
             4kernels feature \"default\" (command-line)\n1wide feature \"std\"\n2wide feature \"default\" (*)",
        );
        assert!(advice.contains("a dependency of `ultraviolet`, `kernels`"), "{advice}");
        assert!(advice.contains("`ultraviolet` turns its feature `std` on"), "{advice}");
        assert!(!advice.contains("turn off its feature"), "{advice}");
    }

    #[test]
    fn a_feature_that_is_passed_down_is_turned_off_where_it_starts() {
        let advice = advice(
            "0wide v0.7.33\n1middle v1.0.0\n1wide feature \"std\"\n2middle feature \"std\"\n\
             3middle feature \"default\"\n4kernels v0.1.0 (ROOT)",
        );
        let expected = "the manifest of `kernels` with `default-features = false` for `middle`";
        assert!(advice.contains(expected) && !advice.contains("[patch]"), "{advice}");
    }
}
