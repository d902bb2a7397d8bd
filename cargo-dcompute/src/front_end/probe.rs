//! Asks rustc which types another crate can name.

use super::{DAMAGED, Libraries, Rlib, Toolchain};
use anyhow::{Context, Result, ensure};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use std::{collections::HashSet, fs};

/// Those of `types` that do not resolve outside the crate `library`.
pub fn unnameable<'a>(
    toolchain: &Toolchain,
    libraries: &Libraries,
    library: &Rlib,
    types: &[&'a str],
) -> Result<HashSet<&'a str>> {
    let folder = tempfile::tempdir()?;
    let (source, mut candidates) = (folder.path().join("probe.rs"), types.to_vec());
    // If the library is damaged, this line fails however few types are left.
    let head = format!("#![no_std] extern crate r#{} as _;\n", library.artifact.target.name);
    // In a file, since cargo may give each library a folder, and Windows limits a command's length.
    let arguments = folder.path().join("arguments");
    let own = library.artifact.filenames.iter();
    let own = own.filter(|file| matches!(file.extension(), Some("rlib" | "rmeta")));
    let externs = own.map(|file| format!("--extern={}={file}\n", library.artifact.target.name));
    let searched = libraries.folders.iter().map(|folder| format!("-Ldependency={folder}\n"));
    fs::write(&arguments, String::from_iter(externs.chain(searched)))?;
    let mut refused = HashSet::new();
    // An error of one stage of rustc hides those of later stages, so this goes on until none is left.
    loop {
        let lines = candidates
            .iter()
            .enumerate()
            .map(|(index, ty)| format!("pub fn f{index}(_: &{ty}) {{}}\n"));
        fs::write(&source, head.clone() + &String::from_iter(lines))?;
        let mut rustc = toolchain.rustc_command();
        rustc.args(["--emit=metadata", "--error-format=json", "--out-dir"]).arg(folder.path());
        rustc.arg(&source).arg(format!("@{}", arguments.display()));
        let output = rustc.output().context("cannot run rustc")?;
        if output.status.success() {
            return Ok(refused);
        }
        let report = String::from_utf8_lossy(&output.stderr);
        let errors =
            report.lines().filter_map(|line| serde_json::from_str::<Diagnostic>(line).ok());
        let errors = Vec::from_iter(errors.filter(|each| each.level == DiagnosticLevel::Error));
        let cause = errors.first().map_or(report.trim(), |first| &first.message);
        let spans = errors.iter().flat_map(|each| &each.spans);
        let own_spans = spans.filter(|span| span.is_primary && source == span.file_name);
        let indices = own_spans.filter_map(|span| span.line_start.checked_sub(2));
        refused.extend(indices.filter_map(|index| candidates.get(index).copied()));
        let count = candidates.len();
        candidates.retain(|ty| !refused.contains(ty));
        let help = if errors.iter().all(|each| each.spans.is_empty()) { "" } else { DAMAGED };
        ensure!(candidates.len() < count, "rustc failed on `{}`: {cause}{help}", library.path);
    }
}
