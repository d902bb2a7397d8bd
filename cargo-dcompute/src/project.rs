//! A workspace together with its host crate.
//!
//! The host crate is a member of the workspace, so cargo can describe the workspace only while it can
//! load that crate. Opening a project sees to that, and keeps other builds of it waiting.

use crate::host_crate::{Access, HostCrate};
use crate::workspace::{self, NoDeviceCrate, Workspace};
use crate::{cli::Options, config::HostConfig, shell::Shell};
use anyhow::{Context, Result, bail};
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use std::fs;

pub struct Project {
    pub workspace: Workspace,
    pub host: HostCrate,
}

impl Project {
    /// Lets a stub stand in for a host crate that cargo could not use.
    pub fn open(options: &Options, shell: Shell) -> Result<Self> {
        let (root, host) = enter(Access::Write, options, shell)?;
        let (is_new, is_stub) = (host.directory.owned().is_empty(), host.needs_stub());
        if is_stub {
            host.write_stub(&[])?;
        }
        let found = Workspace::discover(root, options, shell);
        if found.is_err() && is_new {
            // This may not be a dcompute project at all.
            host.directory.remove()?;
        }
        let workspace = found?;
        if is_stub || !host.fits(&workspace) {
            // With its final dependencies, so that `--locked` holds.
            host.write_stub(&workspace.device_crates)?;
        }
        Ok(Self { workspace, host })
    }

    /// Fails where [`Self::open`] would write a stub.
    pub fn open_unchanged(options: &Options, shell: Shell) -> Result<Self> {
        let (root, host) = enter(Access::Read, options, shell)?;
        let needs_stub = host.needs_stub();
        match Workspace::discover(root, options, shell) {
            // A workspace that has no host crate may have no device crate either.
            Err(error) if error.is::<NoDeviceCrate>() || !needs_stub => Err(error),
            Ok(workspace) if !needs_stub && host.fits(&workspace) => Ok(Self { workspace, host }),
            _ => bail!(
                "the host crate `{}` is missing or out of date\nhelp: run `cargo dcompute build`",
                host.directory.path
            ),
        }
    }

    /// The host crate's folder, as messages show it.
    pub fn host_folder(&self) -> &Utf8Path {
        let folder = &self.host.directory.path;
        folder.strip_prefix(&self.workspace.root).unwrap_or(folder)
    }
}

/// The workspace's root and its host crate, which holds the lock.
fn enter(access: Access, options: &Options, shell: Shell) -> Result<(Utf8PathBuf, HostCrate)> {
    let manifest = workspace::locate(options, shell)?;
    let root = manifest.parent().context("the manifest has no folder")?.to_owned();
    let config = HostConfig::read(&fs::read_to_string(&manifest)?.parse()?)
        .with_context(|| format!("in `[workspace.metadata.dcompute]` of `{manifest}`"))?;
    let host = HostCrate::at(&root, config, access, shell)?;
    Ok((root, host))
}
