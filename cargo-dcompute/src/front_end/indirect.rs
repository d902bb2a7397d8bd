//! Gives the device the host's features of packages that no member of the workspace names.
//!
//! Cargo's command line cannot turn those on. So our wrapper passes such a feature to rustc as a `--cfg`.
//! That is all there is to a feature, unless it brings in a dependency. Only the features that could
//! change a kernel are passed, and only for packages from a registry or git: the host crate refuses to
//! build if a local package differs.

use super::cargo_build::CargoBuild;
use super::graph::{self, Graph, Key};
use super::{conditions, features};
use crate::cache::digest;
use crate::shell::capture;
use crate::workspace::{cargo, feature_arguments};
use anyhow::{Context, Result, ensure};
use cargo_metadata::{MetadataCommand, Package};
use std::collections::{BTreeMap, BTreeSet};
use std::{env, fs};

/// The variable that lists the features for the wrapper, each as `name@version/feature`.
const VARIABLE: &str = "__DCOMPUTE_FEATURES";

/// The features to pass, by package.
#[derive(Clone, Default)]
pub struct Indirect(pub BTreeMap<Key, Vec<String>>);

impl Indirect {
    /// Cargo's arguments for a build under `profile`.
    pub fn arguments(&self, profile: &str) -> Vec<String> {
        let (mut arguments, mut list) = (Vec::new(), String::new());
        for ((name, version), features) in &self.0 {
            // Cargo builds a package again when its profile changes. Our own flags overrule this setting.
            let (key, units) = (
                toml_edit::Key::new(name),
                xxhash_rust::xxh3::xxh3_64(features.join(" ").as_bytes()) >> 44,
            );
            arguments.push(format!(
                "--config=profile.{profile}.package.{key}.codegen-units={}",
                units + 2
            ));
            list.extend(features.iter().map(|feature| format!("{name}@{version}/{feature} ")));
        }
        arguments.extend(
            (!list.is_empty())
                .then(|| format!("--config=env.{VARIABLE}={}", toml_edit::value(list))),
        );
        arguments
    }
}

/// In the wrapper, rustc's flags for the package that it compiles.
pub fn flags() -> Vec<String> {
    let [list, name, version] = [VARIABLE, "CARGO_PKG_NAME", "CARGO_PKG_VERSION"]
        .map(|it| env::var(it).unwrap_or_default());
    let own = list.split(' ').filter_map(|entry| entry.strip_prefix(&format!("{name}@{version}/")));
    own.map(|feature| format!("--cfg=feature={feature:?}")).collect()
}

/// `named` are the packages whose features cargo's command line reaches.
pub fn find(
    build: &CargoBuild,
    selection: &[String],
    [device, host]: [&Graph; 2],
    named: &BTreeSet<Key>,
) -> Result<Indirect> {
    let (ours, mut missing) = (device.ours(), BTreeMap::new());
    for (key, node) in device.0.iter().filter(|(key, node)| {
        node.folder().is_none() && !ours.contains(key) && !named.contains(key)
    }) {
        let on_host =
            host.0.get(key).into_iter().flat_map(|it| it.features.difference(&node.features));
        let features =
            Vec::from_iter(on_host.filter(|it| *it != "default" && !features::names_std(None, it)));
        missing.extend((!features.is_empty()).then_some((key, (&node.source, features))));
    }
    if missing.is_empty() {
        return Ok(Indirect::default());
    }
    // These packages cannot change, so neither can the verdict.
    let file = build
        .workspace
        .build_directory
        .join("indirect-features")
        .join(digest((&missing, &build.toolchain.sysroot)));
    if let Some(known) =
        fs::read(&file).ok().and_then(|bytes| serde_json::from_slice::<Vec<_>>(&bytes).ok())
    {
        return Ok(Indirect(known.into_iter().collect()));
    }
    let mut metadata = cargo("metadata", build.options, build.shell);
    metadata
        .args(["--format-version=1", "--filter-platform=host-tuple"])
        .args(feature_arguments(build.options, |_| true));
    let (packages, mut found) =
        (MetadataCommand::parse(capture(&mut metadata)?)?.packages, Indirect::default());
    let mut is_certain = true;
    for package in packages.iter().filter(|package| missing.contains_key(&graph::key(package))) {
        for feature in changing(package, &missing[&graph::key(package)].1)? {
            let mut more = found.clone();
            more.0.entry(graph::key(package)).or_default().push(feature);
            let hints = build.trial(&[selection, &more.arguments(build.profile())].concat())?;
            if hints.as_ref().is_none_or(|it| it.packages_that_need_std().next().is_none()) {
                // After an error of the user's own, a later build may yet find that the feature needs `std`.
                (found, is_certain) = (more, is_certain && hints.is_none());
            }
        }
    }
    if is_certain {
        crate::files::write(file.as_ref(), &serde_json::to_vec(&Vec::from_iter(&found.0))?)?;
    }
    Ok(found)
}

/// Those of `missing` that could change a kernel, and that a `--cfg` can turn on.
fn changing(package: &Package, missing: &[&String]) -> Result<Vec<String>> {
    let library = package.targets.iter().find(|target| target.is_lib() || target.is_rlib());
    let Some(folder) = library.and_then(|target| target.src_path.parent()) else {
        return Ok(Vec::new());
    };
    let files = walkdir::WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter(|it| it.path().extension().is_some_and(|end| end == "rs"));
    let sources = files.map(|file| fs::read_to_string(file.path())).collect::<Result<Vec<_>, _>>();
    let sources = sources.with_context(|| format!("cannot read the sources in `{folder}`"))?;
    let conditions = conditions::changing(std::iter::empty(), &sources);
    let mut found = Vec::new();
    for feature in conditions
        .iter()
        .filter_map(|it| it.feature())
        .filter(|it| missing.iter().any(|name| name == it))
    {
        let implied = features::implied(Some(package), feature);
        // No kernel can allocate.
        if features::names_std(Some(package), feature)
            || implied.iter().any(|name| name.ends_with("alloc"))
        {
            continue;
        }
        let is_optional = |name: &str| {
            package
                .dependencies
                .iter()
                .any(|it| it.optional && it.rename.as_ref().unwrap_or(&it.name) == name)
        };
        if !implied.iter().any(|name| {
            name.starts_with("dep:") || name.split_once('/').is_some_and(|it| is_optional(it.0))
        }) {
            found.push(feature.into());
            continue;
        }
        let name = &package.name;
        ensure!(
            !sources.iter().any(|source| conditions::has_alternative(source, feature)),
            "the feature `{feature}` of `{name}` is on for the host, and cargo cannot turn it on for the device\n\
             help: add `{name}` to the dependencies of the device crate, with `default-features = false`"
        );
    }
    Ok(found)
}
