//! Output in cargo's manner.

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result, ensure};
use std::io::{self, IsTerminal, Write};
use std::process::{Command, ExitCode};
use std::{env, fmt::Display};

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

    /// Asks the user at the terminal. With nobody to ask, the answer is yes in CI and no elsewhere.
    pub fn confirm(self, question: &str) -> Result<bool> {
        if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
            // Azure Pipelines sets only the second.
            return Ok(["CI", "TF_BUILD"].into_iter().any(|name| env::var_os(name).is_some()));
        }
        anstream::eprint!("{question} [Y/n] ");
        let answer = io::stdin().lines().next().transpose()?;
        Ok(answer.is_some_and(|it| ["", "y", "yes"].contains(&&*it.trim().to_lowercase())))
    }
}

/// Prints a message for programs, on a line of standard output.
pub fn json(message: serde_json::Value) {
    // A reader that has seen enough must not stop the build.
    let _ = writeln!(io::stdout().lock(), "{message}");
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

/// Lets `command` take this process's place, so that it gets our signals and gives our exit status.
pub fn hand_over(command: &mut Command) -> Result<ExitCode> {
    let error = cfg_select! {
        unix => { std::os::unix::process::CommandExt::exec(command) }
        _ => {
            match command.status() {
                // `ExitCode` has only 8 bits, and Windows' codes have 32.
                Ok(status) => std::process::exit(status.code().unwrap_or(1)),
                Err(error) => error,
            }
        }
    };
    Err(error).with_context(|| format!("cannot run `{}`", command.get_program().display()))
}

/// Runs a command, and gives its output, or its complaint as the error.
pub fn capture(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run `{program}`"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}", complaint.trim().trim_start_matches("error: "));
    Ok(String::from_utf8(output.stdout)?)
}
