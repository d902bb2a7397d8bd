//! Edits a manifest of the user's, and keeps all else in it as it was saved.

use crate::files;
use anyhow::{Context, Result};
use std::{fs, path::Path};
use toml_edit::DocumentMut;

/// The text `original` after `edit`.
pub fn edited(original: &str, edit: impl FnOnce(&mut DocumentMut) -> Result<()>) -> Result<String> {
    let mut document = original.replace("\r\n", "\n").parse()?;
    edit(&mut document)?;
    // toml_edit writes neither of these back.
    let mark = if original.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let line_end = if original.contains("\r\n") { "\r\n" } else { "\n" };
    Ok(mark.to_owned() + &document.to_string().replace('\n', line_end))
}

/// Writes in one step, so that a full disk cannot cost the manifest. A link to it stays a link.
pub fn save(path: &Path, text: &str) -> Result<()> {
    let save = || {
        let path = dunce::canonicalize(path)?;
        let permissions = path.metadata()?.permissions();
        files::replace(&path, text.as_bytes(), &path.with_extension("dcompute-incoming"))?;
        fs::set_permissions(path, permissions)
    };
    save().with_context(|| format!("cannot write `{}`", path.display()))
}
