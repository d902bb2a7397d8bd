//! Shows the compiler's errors as rustc shows its own.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use cargo_metadata::camino::Utf8Path;
use dcompute_abi::target::Target;
use dcompute_compiler::{Error, Failure, Frame, Rejection, Signature};
use std::path::{Path, PathBuf};

/// One error, at a place in the user's source.
pub struct Diagnostic {
    pub message: String,
    place: (PathBuf, u32, u32),
    label: String,
    notes: Vec<String>,
    help: String,
}

impl Diagnostic {
    /// An error at the kernel's name.
    pub fn at_kernel(kernel: &Signature, message: String, help: impl Into<String>) -> Self {
        let place =
            (kernel.location.file.clone().into(), kernel.location.line, kernel.location.column);
        Self { message, place, label: String::new(), notes: Vec::new(), help: help.into() }
    }

    pub fn of_failure(
        kernel: &Signature,
        (target, error): Failure,
        targets: &[Target],
        root: &Utf8Path,
    ) -> Vec<Self> {
        let affected = target.map_or(targets.to_vec(), |target| vec![target]);
        let affected =
            affected.iter().map(|target| format!("`{target}`")).collect::<Vec<_>>().join(", ");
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
        diagnostics
            .iter_mut()
            .for_each(|each| each.notes.push(format!("while compiling for {affected}")));
        diagnostics
    }

    fn of_rejection(
        kernel: &Signature,
        Rejection { message, help, chain }: Rejection,
        root: &Utf8Path,
    ) -> Self {
        let mut diagnostic = Self::at_kernel(kernel, message, help);
        let is_users = |frame: &&Frame| {
            frame.file.starts_with(root) && !frame.function.contains("dcompute::") && frame.line > 0
        };
        if let Some(frame) = chain.iter().find(is_users) {
            diagnostic.place = (frame.file.clone(), frame.line, frame.column);
            diagnostic.label = format!("reached from kernel `{}`", kernel.name);
        }
        let calls = chain.iter().rev().map(|frame| {
            format!("\n  {} at {}:{}", frame.function, short_path(&frame.file, root), frame.line)
        });
        diagnostic.notes.push(format!("the calls that lead there:{}", String::from_iter(calls)));
        diagnostic
    }

    pub fn print(&self, root: &Utf8Path) {
        let (file, line, column) =
            (root.as_std_path().join(&self.place.0), self.place.1 as usize, self.place.2 as usize);
        let source = std::fs::read_to_string(&file).unwrap_or_default();
        let mut report = Group::with_title(Level::ERROR.primary_title(&self.message));
        if let Some(text) =
            source.trim_start_matches('\u{feff}').lines().nth(line.saturating_sub(1))
        {
            let start =
                text.char_indices().nth(column.saturating_sub(1)).map_or(0, |(offset, _)| offset);
            let word = text[start..]
                .find(|c: char| !c.is_alphanumeric() && !"_:#".contains(c))
                .unwrap_or(text.len() - start);
            let end = text.ceil_char_boundary(start + word.max(1));
            let mark = AnnotationKind::Primary
                .span(start..end)
                .label(Some(&*self.label).filter(|label| !label.is_empty()));
            report = report.element(
                Snippet::source(text)
                    .line_start(line)
                    .path(short_path(&file, root))
                    .annotation(mark),
            );
        }
        let notes = self.notes.iter().map(|note| Level::NOTE.message(note));
        let report = report.elements(notes).element(Level::HELP.message(&self.help));
        anstream::eprintln!("{}\n", Renderer::styled().render(&[report]));
    }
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
