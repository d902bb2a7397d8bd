//! Output in cargo's manner.

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use std::{fmt::Display, process::Command};

#[derive(Clone, Copy)]
pub struct Shell {
    pub quiet: bool,
    pub verbose: u8,
    /// Whether diagnostics and results go to standard output, as JSON.
    pub json: bool,
}

fn bold(color: AnsiColor) -> Style {
    color.on_default().bold()
}

impl Shell {
    pub fn status(self, verb: &str, what: impl Display) {
        if !self.quiet {
            let style = bold(AnsiColor::BrightGreen);
            anstream::eprintln!("{style}{verb:>12}{style:#} {what}");
        }
    }

    pub fn detail(self, verb: &str, what: impl Display) {
        if self.verbose > 0 {
            self.status(verb, what);
        }
    }

    /// A bar that shows only on a terminal.
    pub fn progress(self) -> ProgressBar {
        let style = ProgressStyle::with_template(
            "{prefix:>12.cyan.bold} [{bar:27}] {pos}/{len}: {wide_msg}",
        );
        let bar = if self.quiet { ProgressBar::hidden() } else { ProgressBar::new(0) };
        bar.with_style(style.expect("the template is valid").progress_chars("=> "))
            .with_prefix("Building")
    }
}

pub fn warning(message: impl Display) {
    let style = bold(AnsiColor::Yellow);
    anstream::eprintln!("{style}warning{style:#}: {message}");
}

pub fn error(error: &anyhow::Error) {
    let style = bold(AnsiColor::BrightRed);
    anstream::eprintln!("{style}error{style:#}: {}", with_hanging_notes(&format!("{error:#}")));
}

/// Indents `help:` and `note:` lines as rustc does.
fn with_hanging_notes(message: &str) -> String {
    message.replace("\nhelp: ", "\n  = help: ").replace("\nnote: ", "\n  = note: ")
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Runs a command, and gives its output, or its complaint as the error.
pub fn capture(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run `{program}`"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}", complaint.trim().trim_start_matches("error: "));
    Ok(String::from_utf8(output.stdout)?)
}
