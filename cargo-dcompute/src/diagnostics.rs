//! Shows the compiler's errors as rustc shows its own.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use cargo_metadata::camino::Utf8Path;
use dcompute_compiler::{Error, Failure, Rejection, Signature};
use serde_json::{Value, json};
use std::ops::Range;
use std::path::{Path, PathBuf};

/// One error, at a place in the user's source.
pub struct Diagnostic {
    message: String,
    place: (PathBuf, u32, u32),
    /// Columns count bytes in debug information, and characters elsewhere.
    counts_bytes: bool,
    label: Option<String>,
    notes: Vec<String>,
    help: String,
    /// If it refuses a static, the kernel that reaches the static.
    static_user: Option<String>,
    /// Whether its kernel is one of the phases of a `#[parallel]` function, which all run that function's code.
    is_of_phase: bool,
}

impl Diagnostic {
    /// An error at the kernel's name.
    pub fn at_kernel(kernel: &Signature, message: String, help: impl Into<String>) -> Self {
        let place =
            (kernel.location.file.clone().into(), kernel.location.line, kernel.location.column);
        Self {
            message,
            place,
            counts_bytes: false,
            label: None,
            notes: Vec::new(),
            help: help.into(),
            static_user: None,
            is_of_phase: kernel.phase.is_some(),
        }
    }

    pub fn of_failure(kernel: &Signature, failure: Failure, root: &Utf8Path) -> Vec<Self> {
        let Failure { targets, error } = failure;
        let targets = Vec::from_iter(targets.iter().map(|target| format!("`{target}`"))).join(", ");
        let message = format!("cannot compile kernel `{}`: {error}", kernel.name);
        let mut diagnostics = match error {
            Error::Illegal(rejections) => {
                rejections.into_iter().map(|each| Self::of_rejection(kernel, each, root)).collect()
            }
            Error::Limit { help, .. } => vec![Self::at_kernel(kernel, message, help)],
            Error::Unsupported(_) => {
                vec![Self::at_kernel(
                    kernel,
                    message,
                    "please report this; meanwhile, leave the target out with `--target` or the `targets` key",
                )]
            }
            Error::Input(_) => {
                vec![Self::at_kernel(
                    kernel,
                    message,
                    "run `cargo dcompute clean`, and build again",
                )]
            }
            Error::Bug(_) => vec![Self::at_kernel(
                kernel,
                message,
                "this is a bug in cargo-dcompute; please report it with the kernel",
            )],
        };
        let note = format!("while compiling for {targets}");
        diagnostics.iter_mut().for_each(|each| each.notes.push(note.clone()));
        diagnostics
    }

    fn of_rejection(
        kernel: &Signature,
        Rejection { message, help, is_static, chain }: Rejection,
        root: &Utf8Path,
    ) -> Self {
        let mut diagnostic = Self::at_kernel(kernel, message, help);
        diagnostic.static_user = is_static.then(|| kernel.name.clone());
        if let Some(frame) = chain.iter().find(|frame| frame.is_users(root.as_ref())) {
            diagnostic.place = (frame.file.clone(), frame.line, frame.column);
            diagnostic.counts_bytes = true;
            diagnostic.label = Some(format!("reached from kernel `{}`", kernel.method_name()));
        }
        let calls = chain.iter().rev().map(|frame| {
            format!("\n  {} at {}:{}", frame.function, short_path(&frame.file, root), frame.line)
        });
        diagnostic.notes.push(format!("the calls that lead there:{}", String::from_iter(calls)));
        diagnostic
    }

    /// Keeps one error for each refused static, with a note on the other kernels that reach it. Of equal errors in
    /// the phases of a `#[parallel]` function, it keeps the first.
    pub fn merge(errors: Vec<Self>) -> Vec<Self> {
        let mut merged = Vec::<(Self, Vec<String>)>::new();
        for error in errors {
            let repeats = |(earlier, _): &(Self, _)| {
                (&earlier.message, &earlier.place, &earlier.label)
                    == (&error.message, &error.place, &error.label)
            };
            if error.is_of_phase && merged.iter().any(repeats) {
                continue;
            }
            let first = merged.iter_mut().find(|(first, _)| first.message == error.message);
            match (first, &error.static_user) {
                (Some((first, _)), user @ Some(_)) if first.static_user == *user => {}
                (Some((_, others)), Some(user)) => others.push(format!("`{user}`")),
                _ => merged.push((error, Vec::new())),
            }
        }
        let with_note = |(mut error, mut others): (Self, Vec<String>)| {
            others.dedup();
            let note = || format!("it is also reached from {}", others.join(", "));
            error.notes.extend((!others.is_empty()).then(note));
            error
        };
        merged.into_iter().map(with_note).collect()
    }

    /// The place's line, and the word that stands there.
    fn excerpt(&self, root: &Utf8Path) -> Option<Excerpt> {
        let (line, column) = (self.place.1.max(1) as usize, self.place.2.max(1) as usize);
        let source = std::fs::read_to_string(root.as_std_path().join(&self.place.0)).ok()?;
        let text = source.trim_start_matches('\u{feff}').lines().nth(line - 1)?;
        let start = match self.counts_bytes {
            true => text.floor_char_boundary(column - 1),
            false => text.char_indices().nth(column - 1).map_or(0, |(offset, _)| offset),
        };
        let word = text[start..]
            .find(|c: char| !c.is_alphanumeric() && !"_:#".contains(c))
            .unwrap_or(text.len() - start);
        let word = start..text.ceil_char_boundary(start + word.max(1));
        let offset = text.as_ptr().addr() - source.as_ptr().addr();
        Some(Excerpt { text: text.into(), line, offset, word })
    }

    fn render(&self, root: &Utf8Path, renderer: Renderer) -> String {
        let mut report = Group::with_title(Level::ERROR.primary_title(&self.message));
        if let Some(Excerpt { text, line, word, .. }) = self.excerpt(root) {
            let mark = AnnotationKind::Primary.span(word).label(self.label.as_deref());
            let path = short_path(&root.as_std_path().join(&self.place.0), root);
            report =
                report.element(Snippet::source(text).line_start(line).path(path).annotation(mark));
        }
        let notes = self.notes.iter().map(|note| Level::NOTE.message(note));
        let report = report.elements(notes).element(Level::HELP.message(&self.help));
        renderer.render(&[report]) + "\n\n"
    }

    pub fn print(&self, root: &Utf8Path) {
        anstream::eprint!("{}", self.render(root, Renderer::styled()));
    }

    /// As `rustc --error-format json` would print it.
    pub fn to_json(&self, root: &Utf8Path) -> Value {
        let span = self.excerpt(root).map(|Excerpt { text, line, offset, word }| {
            let [start, end] = [word.start, word.end].map(|byte| text[..byte].chars().count() + 1);
            json!({
                "file_name": self.place.0.strip_prefix(root).unwrap_or(&self.place.0),
                "byte_start": offset + word.start,
                "byte_end": offset + word.end,
                "line_start": line,
                "line_end": line,
                "column_start": start,
                "column_end": end,
                "is_primary": true,
                "text": [{"text": text, "highlight_start": start, "highlight_end": end}],
                "label": self.label,
                "suggested_replacement": null,
                "suggestion_applicability": null,
                "expansion": null,
            })
        });
        let remarks = self.notes.iter().map(|note| ("note", note)).chain([("help", &self.help)]);
        let children = remarks.map(|(level, message)| {
            json!({
                "message": message,
                "code": null,
                "level": level,
                "spans": [],
                "children": [],
                "rendered": null,
            })
        });
        json!({
            "$message_type": "diagnostic",
            "message": self.message,
            "code": null,
            "level": "error",
            "spans": Vec::from_iter(span),
            "children": Vec::from_iter(children),
            "rendered": self.render(root, Renderer::plain()),
        })
    }
}

struct Excerpt {
    text: String,
    line: usize,
    /// Where the line begins in its file.
    offset: usize,
    word: Range<usize>,
}

/// Relative to the workspace, or else beginning with the folder of its package.
fn short_path(file: &Path, root: &Utf8Path) -> String {
    let package = file
        .ancestors()
        .find(|folder| folder.ends_with("src"))
        .and_then(|sources| sources.parent()?.parent());
    let base = if file.starts_with(root) { Some(root.as_std_path()) } else { package };
    base.and_then(|base| file.strip_prefix(base).ok()).unwrap_or(file).display().to_string()
}
