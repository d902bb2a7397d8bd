//! The files that `new` and `init` write.

use crate::{cache::Files, cli::Template};
use anyhow::{Context, Result};
use std::{fs, path::Path};

/// Files of the checkout, by their paths in it.
const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

/// Where a project keeps its copy of our crates.
pub const VENDOR: &str = "vendor/dcompute";

pub fn vendored() -> Files {
    let crates = EMBEDDED.iter().filter(|(path, _)| !path.starts_with("templates/"));
    crates.map(|(path, contents)| (format!("{VENDOR}/{path}"), contents.to_vec())).collect()
}

/// The template's files, over those that all share. They rename what cargo and git would act on.
pub fn files(template: Template) -> Files {
    let mut files = Files::new();
    for folder in ["templates/common/".into(), format!("templates/{template}/")] {
        for (path, contents) in EMBEDDED {
            if let Some(path) = path.strip_prefix(&folder) {
                let path = path.replace(".toml.in", ".toml").replace("gitignore", ".gitignore");
                files.insert(path, contents.to_vec());
            }
        }
    }
    files
}

pub fn write(root: &Path, files: &Files) -> Result<()> {
    files.iter().try_for_each(|(name, contents)| {
        let path = root.join(name);
        let written = fs::create_dir_all(path.parent().unwrap_or(root))
            .and_then(|()| fs::write(&path, contents));
        written.with_context(|| format!("cannot write `{}`", path.display()))
    })
}

/// Whether a package can have this name, and a library the same with underscores.
pub fn is_crate_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}
