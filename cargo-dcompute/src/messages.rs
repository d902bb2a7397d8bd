//! `--message-format json`. `docs/command.md` has the schema.

use crate::host_crate::{HostCrate, launches};
use crate::{shell, workspace::DeviceCrate};
use anyhow::Result;
use cargo_metadata::Artifact;
use dcompute_manifest::Manifest;
use serde_json::{Value, json};

/// Raised when a field is removed or changes its meaning.
const FORMAT: u32 = 1;

/// `diagnostic` is in rustc's format.
pub fn compiler_message(library: &Artifact, diagnostic: Value) {
    shell::json(json!({
        "reason": "compiler-message",
        "package_id": library.package_id,
        "manifest_path": library.manifest_path,
        "target": library.target,
        "message": diagnostic,
    }));
}

/// Lists the modules that the host crate holds for `device_crate`.
pub fn kernels(host: &HostCrate, device_crate: &DeviceCrate) -> Result<()> {
    let folder = host.directory.path.join("modules");
    let manifest = std::fs::read(folder.join(launches::manifest_file(&device_crate.name)))?;
    let manifest: Manifest = serde_json::from_slice(&manifest)?;
    let kernels = manifest.kernels.iter().map(|kernel| {
        let modules = kernel.modules.iter().filter(|module| module.guard.is_none());
        let modules = modules.map(|it| json!({"target": it.target, "path": folder.join(&it.file)}));
        json!({"name": kernel.name, "entry": kernel.entry, "modules": Vec::from_iter(modules)})
    });
    shell::json(json!({
        "reason": "dcompute-kernels",
        "format": FORMAT,
        "package_id": device_crate.package.id,
        "kernels": Vec::from_iter(kernels),
    }));
    Ok(())
}

pub fn host_crate(host: &HostCrate, changed: &[String]) {
    shell::json(json!({
        "reason": "dcompute-host-crate",
        "format": FORMAT,
        "path": host.directory.path,
        "changed": changed,
    }));
}

pub fn build_finished(outcome: &Result<()>) {
    shell::json(json!({
        "reason": "build-finished",
        "format": FORMAT,
        "success": outcome.is_ok(),
        "error": outcome.as_ref().err().map(|error| format!("{error:#}")),
    }));
}
