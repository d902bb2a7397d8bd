//! The host crate's `Cargo.toml`.

use super::{HostCrate, NOTICE, Part, harness, launches, pins};
use crate::workspace::{DeviceCrate, Workspace};
use anyhow::{Context, Result};
use cargo_metadata::camino::Utf8Path;
use dcompute_manifest::{Manifest, target::Target};
use std::{collections::BTreeSet, fs};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Value, value};

/// What a published host crate takes from `[workspace.package]`. It gets copies, since cargo could
/// not load it once a key that it inherits is gone.
const SHARED_KEYS: [&str; 6] =
    ["version", "authors", "homepage", "license", "repository", "rust-version"];

const RUNTIME: &str = "dcompute-runtime";
/// The runtime's features, one for each back end but the CPU's.
const BACKEND_FEATURES: [&str; 3] = ["cuda", "vulkan", "opencl"];

fn backend_feature(target: Target) -> &'static str {
    let [cuda, vulkan, opencl] = BACKEND_FEATURES;
    match target {
        Target::Nvptx { .. } => cuda,
        Target::Vulkan { .. } => vulkan,
        Target::OpenCl { .. } => opencl,
    }
}

/// The crate's targets, and those of its modules, which an earlier build may have made for others.
fn targets(device_crate: &DeviceCrate, part: &Part) -> Vec<Target> {
    let file = part.files.get(&format!("modules/{}", launches::manifest_file(&device_crate.name)));
    let manifest = file.and_then(|file| serde_json::from_slice::<Manifest>(file).ok());
    let modules = manifest.into_iter().flat_map(|it| it.kernels).flat_map(|kernel| kernel.modules);
    modules.map(|module| module.target).chain(device_crate.config.targets.clone()).collect()
}

fn read(folder: &Utf8Path) -> Option<DocumentMut> {
    fs::read_to_string(folder.join("Cargo.toml")).ok()?.parse().ok()
}

impl HostCrate {
    /// Whether cargo would fail to load it: it is missing, or names a crate that is gone or renamed.
    pub fn needs_stub(&self) -> bool {
        let manifest = self.directory.manifest().unwrap_or_default();
        let Some(dependencies) = manifest.get("dependencies").and_then(Item::as_table) else {
            return true;
        };
        let is_outdated = |(name, dependency): (&str, &Item)| {
            let folder = self.directory.path.join(dependency.get("path")?.as_str()?);
            if !folder.join("Cargo.toml").is_file() {
                return Some(true);
            }
            // A broken manifest is for cargo to report, and must not cost the last good build.
            Some(read(&folder)?.get("package")?.get("name")?.as_str()? != name)
        };
        let pins =
            Vec::from_iter(pins::read(&manifest).into_iter().map(|(name, pin)| (name, value(pin))));
        let pins = pins.iter().map(|(name, pin)| (&**name, pin));
        dependencies.iter().chain(pins).filter_map(is_outdated).any(|outdated| outdated)
            || !self.directory.path.join("src/lib.rs").is_file()
    }

    /// Whether cargo can resolve it: each version and feature that it names is still there.
    pub fn fits(&self, workspace: &Workspace) -> bool {
        let Workspace { device_crates: crates, members, .. } = workspace;
        let empty = Part::default();
        let new = self.manifest(crates.iter().map(|each| (each, &empty)));
        let (Some(old), Some(new)) =
            (self.directory.manifest(), new.ok().and_then(|it| it.parse().ok()))
        else {
            return false;
        };
        let agree = |path: &[&str]| {
            let [old, new] = [&old, &new].map(|manifest: &DocumentMut| {
                path.iter().try_fold(manifest.as_item(), |table, key| table.get(key))?.as_str()
            });
            old.is_none() || new.is_none() || old == new
        };
        // The first release turned features on among the ordinary dependencies.
        let fits = |each: &DeviceCrate| {
            let features = old
                .get("dependencies")
                .and_then(|all| all.get(&*each.package.name)?.get("features"));
            features.and_then(Item::as_array).is_none_or(Array::is_empty)
                && agree(&["dependencies", &each.package.name, "version"])
        };
        let pin_fits = |(name, pin): (&String, &InlineTable)| {
            let Some(member) = members.iter().find(|member| *member.name == *name) else {
                return true;
            };
            let mut features = pin.get("features").and_then(Value::as_array).into_iter().flatten();
            let version = pin.get("version").and_then(Value::as_str);
            features.all(|it| it.as_str().is_some_and(|it| member.features.contains_key(it)))
                && version.is_none_or(|it| it == format!("={}", member.version))
        };
        agree(&["package", "name"])
            && agree(&["package", "version"])
            && agree(&["dependencies", RUNTIME, "version"])
            && crates.iter().all(fits)
            && pins::read(&old).iter().all(pin_fits)
    }

    pub(super) fn manifest<'a>(
        &self,
        crates: impl Iterator<Item = (&'a DeviceCrate, &'a Part)>,
    ) -> Result<String> {
        let mut manifest: DocumentMut = format!(
            "# {NOTICE}\n\n[package]\nname = \"\"\nversion = \"0.1.0\"\nedition = \"2024\"\n\
             # Cargo rewrites the manifests that these list when it packages or vendors them.\n\
             exclude = [\"modules/*.sources\"]\n\n[lib]\ntest = false\ndoctest = false\n\n{}\n\
             # The back ends of the targets are always on. These add one, as for foreign kernels.\n\
             [features]\n\n[dependencies]\n",
            harness::tables()
        )
        .parse()?;
        manifest["package"]["name"] = value(&self.name);
        if let Some(shared) = &self.published_as {
            self.describe(&mut manifest["package"], shared);
        }
        let (mut backends, mut pins) = (BTreeSet::new(), pins::Pins::new());
        for (device_crate, part) in crates {
            let DeviceCrate { package, .. } = device_crate;
            backends.extend(targets(device_crate, part).into_iter().map(backend_feature));
            let folder = package.manifest_path.parent().context("a manifest has a folder")?;
            let dependency = self.local_dependency(folder, &package.version.to_string());
            for (name, pin) in &part.pins {
                if !part.is_reused || !pins.contains_key(name) {
                    pins.insert(name.clone(), pin.clone());
                }
            }
            manifest["dependencies"][package.name.as_str()] = value(dependency);
        }
        let runtime = InlineTable::from_iter([
            ("version", Value::from(env!("CARGO_PKG_VERSION"))),
            ("default-features", false.into()),
            ("features", Array::from_iter(backends).into()),
        ]);
        manifest["dependencies"][RUNTIME] = value(runtime);
        // They also keep Cargo.lock the same, whatever the targets.
        for feature in BACKEND_FEATURES {
            manifest["features"][feature] =
                value(Array::from_iter([format!("{RUNTIME}/{feature}")]));
        }
        let mut text = manifest.to_string();
        if !pins.is_empty() {
            let condition = toml_edit::Key::new(pins::condition());
            text +=
                "\n# The CPU back end needs the features that the device code was built with.\n";
            text += &format!(
                "[target.{condition}.dependencies]\n{}",
                toml_edit::Table::from_iter(pins)
            );
        }
        Ok(text)
    }

    /// Adds what a registry asks for.
    fn describe(&self, package: &mut Item, shared: &Item) {
        package["description"] = value("Compiled GPU kernels, with a method to launch each");
        for key in SHARED_KEYS {
            if let Some(setting) = shared.get(key).and_then(Item::as_value) {
                package[key] = value(setting.clone().decorated(" ", ""));
            }
        }
        if let Some(file) = shared.get("license-file").and_then(Item::as_str) {
            package["license-file"] = value(self.relative(&self.root.join(file)).as_str());
        }
    }
}
