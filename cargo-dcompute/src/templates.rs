//! The files that `new` and `init` write.

use crate::files::{self, Files};
use crate::{cli::Template, user_manifest, vendor};
use anyhow::{Context, Result};
use std::path::Path;

/// Each file by its path in the folder `templates`.
const TEMPLATES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/templates.rs"));

/// The project's copy of our libraries, by paths from its root.
pub fn vendored() -> Files {
    let under_root = |(name, contents)| (format!("{}/{name}", vendor::FOLDER), contents);
    vendor::files().into_iter().map(under_root).collect()
}

/// The template's files, over those that all share. In `templates`, the files that cargo and git
/// would act on have other names.
pub fn files(template: Template) -> Result<Files> {
    let mut files = Files::new();
    for folder in ["common/".into(), format!("{template}/")] {
        for (path, text) in TEMPLATES {
            let Some(path) = path.strip_prefix(&folder) else { continue };
            let path = path.replace(".toml.in", ".toml").replace("gitignore", ".gitignore");
            let mut text = text.replace("\r\n", "\n");
            if path == "Cargo.toml" {
                text = user_manifest::edited(&text, vendor::choose_source)?;
            }
            files.insert(path, text.into());
        }
    }
    Ok(files)
}

pub fn write(root: &Path, files: &Files) -> Result<()> {
    files.iter().try_for_each(|(name, contents)| {
        let path = root.join(name);
        files::write(&path, contents).with_context(|| format!("cannot write `{}`", path.display()))
    })
}

/// Whether a package can have this name, and a library the same with underscores.
pub fn is_crate_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}
