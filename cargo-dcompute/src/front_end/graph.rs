//! The packages of a build and their features, as `cargo tree` gives them.

use crate::build_script::{Row, TREE_FORMAT};
use crate::shell::capture;
use anyhow::Result;
use cargo_metadata::camino::Utf8PathBuf;
use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

/// A package's name and version.
pub type Key = (String, String);

#[derive(Default)]
pub struct Node {
    /// Where it comes from, as cargo prints that: a folder, a git address, or nothing for crates.io.
    pub source: String,
    /// A package that is built twice, as for a build script, counts with the features that both builds have.
    pub features: BTreeSet<String>,
    pub dependencies: BTreeSet<Key>,
}

impl Node {
    pub fn folder(&self) -> Option<Utf8PathBuf> {
        Some(Utf8PathBuf::from(&self.source)).filter(|path| path.is_absolute())
    }
}

pub struct Graph(pub BTreeMap<Key, Node>);

impl Graph {
    /// `tree` is a `cargo tree` command that selects packages, features, a target and edges.
    pub fn read(tree: &mut Command) -> Result<Self> {
        Ok(Self::parse(&capture(tree.args(TREE_FORMAT))?))
    }

    fn parse(tree: &str) -> Self {
        let (mut nodes, mut path) = (BTreeMap::<Key, Node>::new(), Vec::<Key>::new());
        for row in tree.lines().filter_map(Row::parse) {
            let key = (row.name.to_owned(), row.version.to_owned());
            let features = BTreeSet::from_iter(row.features.iter().map(|it| it.to_string()));
            let new = || Node {
                source: row.source.into(),
                features: features.clone(),
                ..Node::default()
            };
            nodes
                .entry(key.clone())
                .or_insert_with(new)
                .features
                .retain(|it| features.contains(it));
            path.truncate(row.depth);
            if let Some(parent) = path.last().and_then(|parent| nodes.get_mut(parent)) {
                parent.dependencies.insert(key.clone());
            }
            path.push(key);
        }
        Self(nodes)
    }

    /// The packages that `roots` depend on, directly or not, and `roots` themselves.
    pub fn closure<'a>(&'a self, roots: impl IntoIterator<Item = &'a Key>) -> BTreeSet<&'a Key> {
        let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(roots));
        while let Some(key) = pending.pop() {
            if let Some((key, node)) = self.0.get_key_value(key).filter(|_| !found.contains(key)) {
                found.insert(key);
                pending.extend(&node.dependencies);
            }
        }
        found
    }

    /// The device library and its dependencies, whose features and profiles are none of the user's business.
    pub fn ours(&self) -> BTreeSet<&Key> {
        self.closure(self.0.keys().filter(|(name, _)| name == "dcompute"))
    }
}

pub fn key(package: &cargo_metadata::Package) -> Key {
    (package.name.to_string(), package.version.to_string())
}

/// A package id such as `path+file:///a/b#name@1.0.0` leaves the name out if its address ends in it.
pub fn key_of(artifact: &cargo_metadata::Artifact) -> Key {
    let (address, tail) = artifact.package_id.repr.rsplit_once('#').unwrap_or_default();
    let from_address = match address.starts_with("path+") {
        true => artifact.manifest_path.parent().and_then(|folder| folder.file_name()),
        false => address.split('?').next().and_then(|address| address.rsplit('/').next()),
    };
    let (name, version) = tail.split_once('@').unwrap_or((from_address.unwrap_or_default(), tail));
    (name.into(), version.into())
}
