//! `cargo dcompute init`.

mod manifest;

use crate::cli::{Options, Template};
use crate::{files::Files, shell::Shell, templates, user_manifest, vendor};
use crate::{project::Project, workspace};
use anyhow::{Context, Result, ensure};
use cargo_metadata::camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use std::fs;

/// What the templates call their device crate.
const KERNELS: &str = "kernels";

/// Adds a device crate in `folder`, or else leaves the workspace as it was.
pub fn run(folder: &Utf8Path, options: &Options, shell: Shell) -> Result<()> {
    let folder = Utf8PathBuf::from_iter(folder.components().filter(|it| it.as_str() != "."));
    let name = folder.file_name().unwrap_or_default();
    ensure!(
        folder.components().all(|part| matches!(part, Utf8Component::Normal(_)))
            && templates::is_crate_name(name),
        "`{folder}` cannot be a device crate's folder\n\
         help: give a path from the workspace's root that ends in a package name, such as `crates/kernels`"
    );
    let path = workspace::locate(options, shell)?;
    let root = path.parent().context("the manifest has no folder")?;
    let original = fs::read_to_string(&path)?;
    let edited = manifest::with_device_crate(&original, &folder, name)
        .with_context(|| format!("cannot edit `{path}`"))?;

    let (mut files, mut folders) = (device_crate(&folder, name)?, vec![root.join(&folder)]);
    if edited.needs_vendored_crates {
        files.extend(templates::vendored());
        folders.push(root.join(vendor::FOLDER));
    }
    let mut created = Vec::new();
    for folder in &folders {
        let outermost = folder.ancestors().take_while(|it| it.symlink_metadata().is_err()).last();
        created.push(outermost.with_context(|| {
            format!("`{folder}` exists already\nhelp: move it away, or name another folder")
        })?);
    }
    let opened = templates::write(root.as_std_path(), &files)
        .and_then(|()| user_manifest::save(path.as_ref(), &edited.text))
        .and_then(|()| Project::open(options, shell));
    let host = match opened {
        Ok(project) => project.host.name,
        Err(error) => {
            // Two of them may be the same, or not made yet.
            created.iter().for_each(|folder| _ = fs::remove_dir_all(folder));
            return user_manifest::save(path.as_ref(), &original).and(Err(error));
        }
    };
    shell.status(
        "Created",
        format_args!(
            "the device crate `{name}`; run `cargo dcompute build`, and depend on `{host}` to launch its kernels"
        ),
    );
    Ok(())
}

fn device_crate(folder: &Utf8Path, name: &str) -> Result<Files> {
    let mut files = Files::new();
    for (path, contents) in templates::files(Template::Basic)? {
        if let Ok(path) = Utf8Path::new(&path).strip_prefix(KERNELS) {
            let text = String::from_utf8(contents)?;
            let text = text.replace(&format!("name = {KERNELS:?}"), &format!("name = {name:?}"));
            files.insert(folder.join(path).into(), text.into());
        }
    }
    Ok(files)
}
