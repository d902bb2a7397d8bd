//! The host crate's dependencies that exist to turn features on, or to let it see that they are off.
//!
//! A package must have on the CPU every feature that it had on the device, whichever application is
//! built. These dependencies lie under a `cfg` that the tool turns off when it asks cargo for the
//! host's features, so that a feature which nobody else wants any more goes away.

use super::HostCrate;
use crate::front_end::{Libraries, features::UNPINNED, graph};
use crate::workspace::DeviceCrate;
use cargo_metadata::camino::Utf8Path;
use std::collections::BTreeMap;
use toml_edit::{Array, DocumentMut, InlineTable, Item};

/// Each dependency by its name in the manifest.
pub type Pins = BTreeMap<String, InlineTable>;

/// The key of their table under `[target]`.
pub fn condition() -> String {
    format!("cfg(not({UNPINNED}))")
}

pub fn read(manifest: &DocumentMut) -> Pins {
    let table = manifest.get("target").and_then(|it| it.get(condition())?.get("dependencies"));
    let entries = table.and_then(Item::as_table).into_iter().flatten();
    entries.filter_map(|(name, pin)| Some((name.into(), pin.as_inline_table()?.clone()))).collect()
}

impl HostCrate {
    /// A dependency on a local package, with no feature.
    pub(super) fn local_dependency(&self, folder: &Utf8Path, version: &str) -> InlineTable {
        let mut dependency = InlineTable::from_iter([("path", self.relative(folder))]);
        if self.published_as.is_some() {
            // The CPU back end must run the code that the modules were built from.
            dependency.insert("version", format!("={version}").into());
        }
        dependency.insert("default-features", false.into());
        dependency
    }
}

/// Those for one device crate: the crate itself, and each library that got features from elsewhere
/// or must not get some.
pub fn of(host: &HostCrate, device_crate: &DeviceCrate, libraries: &Libraries) -> Pins {
    let (own, mut pins) = (graph::key(&device_crate.package), Pins::new());
    for key @ (name, version) in libraries.graph.closure([&own]) {
        let node = &libraries.graph.0[key];
        let is_wanted = *key == own || libraries.extended.contains(key);
        let is_watched = *key != own && libraries.forbidden(key).is_some();
        let Some(rlib) = libraries
            .rlib(key)
            .filter(|it| is_watched || is_wanted && !it.artifact.features.is_empty())
        else {
            continue;
        };
        let (mut name, mut pin) = (name.clone(), InlineTable::new());
        if let Some(folder) = node.folder() {
            pin = host.local_dependency(&folder, version);
        } else {
            // Cargo allows several versions of a package, each under a name of its own.
            pin.insert("package", (&name).into());
            name += &format!("-{}", version.replace(|c: char| !c.is_alphanumeric(), "-"));
            pin.extend(remote_source(&rlib.artifact.package_id.repr, version));
            pin.insert("default-features", false.into());
        }
        pin.insert("features", Array::from_iter(&rlib.artifact.features).into());
        pins.insert(name, pin);
    }
    pins
}

/// The keys that lead to the package with this id, in a registry or in git.
fn remote_source(id: &str, version: &str) -> Vec<(String, String)> {
    let address = id.rsplit_once('#').map_or(id, |(address, _)| address);
    let Some(git) = address.strip_prefix("git+") else {
        let index = address.trim_start_matches("registry+");
        let other =
            (!index.ends_with("/crates.io-index")).then(|| ("registry-index".into(), index.into()));
        return [("version".into(), version.into())].into_iter().chain(other).collect();
    };
    let (repository, reference) = git.split_once('?').unwrap_or((git, ""));
    let reference =
        reference.split_once('=').map(|(key, name)| (key.into(), name.replace("%2F", "/")));
    [("git".into(), repository.into())].into_iter().chain(reference).collect()
}
