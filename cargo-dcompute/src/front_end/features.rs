//! Gives the device the features that the host's build turns on in the same packages.
//!
//! Cargo unifies features within one build, and the device's build holds no application. So a feature
//! that an application asks for would reach the CPU back end alone. Here `cargo tree` says what the
//! whole workspace turns on for the host, and the device's build names the missing features on its
//! command line. That reaches the workspace's members and their direct dependencies; `indirect.rs` has the rest.

use super::cargo_build::CargoBuild;
use super::graph::{self, Graph, Key};
use super::{TRIPLE, conditions, conditions::Condition, inputs::Inputs};
use crate::cache::digest;
use crate::workspace::{DeviceCrate, Workspace};
use anyhow::Result;
use cargo_metadata::{DependencyKind, Package};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

/// The `cfg` under which the host crate turns on no feature, so that cargo shows what others turn on.
pub const UNPINNED: &str = "dcompute_unpinned";

/// A feature that the host has and the device would lack.
#[derive(Clone, Hash, PartialEq, Eq, PartialOrd, Ord)]
pub struct Extra {
    pub package: Key,
    pub feature: String,
    /// How `--features` names it.
    argument: String,
}

impl Extra {
    fn new(package: &Key, prefix: &str, feature: &str) -> Self {
        Self {
            package: package.clone(),
            feature: feature.into(),
            argument: format!("--features={prefix}{feature}"),
        }
    }
}

/// The members that the device crates use as libraries, and the device crates themselves.
pub fn members<'a>(
    workspace: &'a Workspace,
    crates: &[&'a DeviceCrate],
    device: &Graph,
) -> Vec<&'a Package> {
    let mut found = Vec::from_iter(crates.iter().map(|each| &each.package));
    let mut next = 0;
    while let Some(&package) = found.get(next) {
        for (key, _) in libraries(package, device) {
            let member = workspace.members.iter().find(|member| graph::key(member) == *key);
            let is_new = |member: &&Package| !found.iter().any(|known| known.id == member.id);
            let is_library =
                |member: &&Package| !member.targets.iter().any(|it| it.is_proc_macro());
            found.extend(member.filter(is_new).filter(is_library));
        }
        next += 1;
    }
    found
}

/// The ordinary dependencies of `package` that the device's build has.
fn libraries<'a>(
    package: &'a Package,
    device: &'a Graph,
) -> impl Iterator<Item = (&'a Key, &'a cargo_metadata::Dependency)> {
    let keys = device.0.get(&graph::key(package)).into_iter().flat_map(|node| &node.dependencies);
    keys.filter_map(|key| {
        let is_it = |it: &&cargo_metadata::Dependency| {
            let fits =
                it.path.is_some() || key.1.parse().is_ok_and(|version| it.req.matches(&version));
            it.kind == DependencyKind::Normal && it.name == key.0 && fits
        };
        Some((key, package.dependencies.iter().find(is_it)?))
    })
}

/// How `--features` names the features of each package that it can reach.
pub fn prefixes(members: &[&Package], device: &Graph) -> BTreeMap<Key, String> {
    let mut prefixes = BTreeMap::new();
    for (key, dependency) in members.iter().flat_map(|member| libraries(member, device)) {
        prefixes.insert(
            key.clone(),
            format!("{}?/", dependency.rename.as_ref().unwrap_or(&dependency.name)),
        );
    }
    prefixes.extend(members.iter().map(|it| (graph::key(it), format!("{}/", it.name))));
    prefixes
}

/// The features that `packages` have in `device` already, for a new command line to keep.
pub fn of_libraries(members: &[&Package], device: &Graph, packages: &BTreeSet<Key>) -> Vec<Extra> {
    let mut extras = Vec::new();
    for (package, prefix) in
        prefixes(members, device).iter().filter(|(key, _)| packages.contains(key))
    {
        extras.extend(device.0[package].features.iter().map(|it| Extra::new(package, prefix, it)));
    }
    extras
}

/// The features that `host` has and `device` lacks, but for those whose names show that they need `std`.
pub fn extras(members: &[&Package], device: &Graph, host: &Graph) -> BTreeSet<Extra> {
    let (prefixes, ours) = (prefixes(members, device), device.ours());
    let mut extras = BTreeSet::new();
    for (package, prefix) in prefixes.into_iter().filter(|(key, _)| !ours.contains(key)) {
        let (Some(on_host), Some(on_device)) = (host.0.get(&package), device.0.get(&package))
        else {
            continue;
        };
        let member = members.iter().copied().find(|member| graph::key(member) == package);
        // What `default` turns on is among the others.
        let missing =
            on_host.features.difference(&on_device.features).filter(|it| *it != "default");
        extras.extend(
            missing.filter(|it| !names_std(member, it)).map(|it| Extra::new(&package, &prefix, it)),
        );
    }
    extras
}

/// Whether `feature` is called `std`, `use_std` or the like, or turns on one that is.
pub fn names_std(package: Option<&Package>, feature: &str) -> bool {
    implied(package, feature).iter().any(|name| {
        name.split(['/', '-', '_']).any(|word| word == "std")
            && !name.ends_with("no_std")
            && !name.ends_with("no-std")
    })
}

/// `feature`, and all that it turns on as its package's manifest spells them.
pub fn implied<'a>(package: Option<&'a Package>, feature: &'a str) -> BTreeSet<&'a str> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![feature]);
    while let Some(name) = pending.pop() {
        let more = package
            .and_then(|package| package.features.get(name))
            .filter(|_| !found.contains(name));
        pending.extend(more.into_iter().flatten().map(String::as_str));
        found.insert(name);
    }
    found
}

/// The arguments that select `members` with the features that they have in `device`, and `extras`.
///
/// A library has to be selected for the command line to reach it, and selecting it would turn its
/// default features on. So all features are named one by one.
pub fn selection<'a>(
    members: &[&Package],
    device: &Graph,
    extras: impl IntoIterator<Item = &'a Extra>,
) -> Vec<String> {
    let mut arguments = vec![format!("--target={TRIPLE}"), "--no-default-features".into()];
    for member in members {
        let key @ (name, version) = &graph::key(member);
        arguments.push(format!("--package={name}@{version}"));
        let features = device.0.get(key).into_iter().flat_map(|node| &node.features);
        arguments.extend(features.map(|feature| format!("--features={name}/{feature}")));
    }
    arguments.extend(extras.into_iter().map(|extra| extra.argument.clone()));
    arguments
}

/// Those of `extras` with which the device code needs no `std`. Only compiling can tell.
pub fn without_std(
    build: &CargoBuild,
    members: &[&Package],
    device: &Graph,
    extras: &BTreeSet<Extra>,
) -> Result<Vec<Extra>> {
    let Workspace { root, build_directory, .. } = build.workspace;
    let lock = fs::read(root.join("Cargo.lock")).ok();
    let needs_std = |extras: &[Extra]| -> Result<bool> {
        let selection = selection(members, device, extras);
        let mark = build_directory.join("needs-std").join(digest((
            &selection,
            &lock,
            &build.toolchain.sysroot,
        )));
        if mark.exists() {
            return Ok(true);
        }
        let hints = build.trial(&selection)?.unwrap_or_default();
        let culprits = Vec::from_iter(hints.packages_that_need_std());
        // A package from a registry cannot change, so it need not fail again in every build.
        if !culprits.is_empty() && culprits.iter().all(|id| !id.starts_with("path+")) {
            crate::files::write(mark.as_ref(), &[])?;
        }
        Ok(!culprits.is_empty())
    };
    let mut kept = Vec::from_iter(extras.iter().cloned());
    if !kept.is_empty() && needs_std(&kept)? {
        kept.clear();
        for extra in extras {
            kept.push(extra.clone());
            if needs_std(&kept)? {
                kept.pop();
            }
        }
    }
    Ok(kept)
}

/// For each local package that both builds have, the conditions that could change its kernels. A feature
/// counts only if the device lacks it, and it was not left out for needing `std`.
pub fn changing(
    workspace: &Workspace,
    [device, host]: [&Graph; 2],
    inputs: &BTreeMap<Key, Inputs>,
    left_out: &BTreeSet<Extra>,
) -> BTreeMap<Key, BTreeSet<Condition>> {
    let ours = device.ours();
    let of_package = |(key, node): (&Key, &graph::Node)| {
        let member = workspace.members.iter().find(|member| graph::key(member) == *key);
        let is_off = |feature: &str| {
            let is_left_out = left_out.iter().any(|it| it.package == *key && it.feature == feature);
            !node.features.contains(feature) && !names_std(member, feature) && !is_left_out
        };
        let declared = || member.into_iter().flat_map(|it| it.features.keys()).map(String::as_str);
        if node.folder().is_none() || ours.contains(key) || !host.0.contains_key(key) {
            return None;
        }
        let files = inputs.get(key)?.files.keys().filter(|file| file.extension() == Some("rs"));
        let sources = Vec::from_iter(files.filter_map(|file| fs::read_to_string(file).ok()));
        let mut found = conditions::changing(declared(), &sources);
        found.retain(|condition| condition.feature().is_none_or(is_off));
        Some((key.clone(), found))
    };
    device.0.iter().filter_map(of_package).collect()
}
