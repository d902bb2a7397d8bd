//! Asks rustc about a device crate's types, by compiling small crates that use it.

use super::{DAMAGED, Libraries, Rlib, Toolchain};
use anyhow::{Context, Result, ensure};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use std::collections::{HashMap, HashSet};
use std::fs;

pub struct Probe<'a> {
    pub toolchain: &'a Toolchain,
    pub libraries: &'a Libraries,
    pub library: &'a Rlib,
}

/// What rustc says of some items.
pub struct Verdict {
    /// The indices of those that do not compile.
    pub refused: HashSet<usize>,
    /// Its warnings about the others.
    pub warnings: Vec<Diagnostic>,
    /// What `-Zprint-type-sizes` prints for the types that the others use.
    pub type_sizes: String,
}

impl Probe<'_> {
    /// Each of `items` must be one line. They can name `generated`, as the host crate does.
    pub fn compile(&self, items: &[String]) -> Result<Verdict> {
        let Self { toolchain, libraries, library } = self;
        let folder = tempfile::tempdir()?;
        let [source, arguments] = ["probe.rs", "arguments"].map(|name| folder.path().join(name));
        // In a file, since cargo may give each library a folder, and Windows limits a command's length.
        let searched = libraries.folders.iter().map(|folder| format!("-Ldependency={folder}\n"));
        let ours = libraries.rlibs.iter().find(|rlib| rlib.artifact.target.name == "dcompute");
        let externs = [*library].into_iter().chain(ours).flat_map(externs);
        fs::write(&arguments, String::from_iter(externs.chain(searched)))?;
        // If the library is damaged, this line fails however few items are left.
        let mut head =
            format!("#![no_std] #[allow(unused)] use ::r#{} as _;", library.artifact.target.name);
        head.extend(ours.map(|_| " #[allow(unused)] use ::dcompute::__private as generated;"));

        let mut refused = HashSet::new();
        // An error of one stage of rustc hides those of later stages, so this goes on until none is left.
        loop {
            let kept = Vec::from_iter((0..items.len()).filter(|index| !refused.contains(index)));
            let by_line: HashMap<_, _> = (2..).zip(&kept).collect();
            let lines = kept.iter().map(|&index| format!("\n{}", items[index]));
            fs::write(&source, head.clone() + &String::from_iter(lines))?;
            let mut rustc = toolchain.rustc_command();
            rustc.env("RUSTC_BOOTSTRAP", "1").args(["-Zallow-features=", "-Zprint-type-sizes"]);
            rustc.args(["--emit=metadata", "--error-format=json", "--out-dir"]).arg(folder.path());
            rustc.arg(&source).arg(format!("@{}", arguments.display()));
            let output = rustc.output().context("cannot run rustc")?;
            let report = String::from_utf8_lossy(&output.stderr);
            let messages =
                report.lines().filter_map(|line| serde_json::from_str::<Diagnostic>(line).ok());
            let (errors, warnings): (Vec<_>, _) =
                messages.partition(|it| it.level == DiagnosticLevel::Error);
            if output.status.success() {
                return Ok(Verdict {
                    refused,
                    warnings,
                    type_sizes: String::from_utf8(output.stdout)?,
                });
            }
            let cause = errors.first().map_or(report.trim(), |first| &first.message);
            let spans = errors
                .iter()
                .flat_map(|each| &each.spans)
                .filter(|span| span.is_primary)
                .map(outermost);
            let own_spans = spans.filter(|span| source == span.file_name);
            let count = refused.len();
            refused.extend(own_spans.filter_map(|span| by_line.get(&span.line_start).copied()));
            let help = if errors.iter().all(|each| each.spans.is_empty()) { "" } else { DAMAGED };
            ensure!(refused.len() > count, "rustc failed on `{}`: {cause}{help}", library.path);
        }
    }
}

/// The place in the source, for a span inside a macro.
fn outermost(span: &DiagnosticSpan) -> &DiagnosticSpan {
    span.expansion.as_ref().map_or(span, |expansion| outermost(&expansion.span))
}

/// Both files, as cargo may keep a library's metadata out of its rlib.
fn externs(Rlib { artifact, .. }: &Rlib) -> impl Iterator<Item = String> {
    let files =
        artifact.filenames.iter().filter(|file| matches!(file.extension(), Some("rlib" | "rmeta")));
    files.map(|file| format!("--extern={}={file}\n", artifact.target.name))
}
