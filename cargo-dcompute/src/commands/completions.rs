//! `cargo dcompute completions`.

use crate::cli::{Cli, Completed};
use anyhow::Result;
use clap::CommandFactory;
use clap_complete::{Shell, generate};
use std::io::Write;

pub fn run(shell: Completed) -> Result<()> {
    let (mut ours, mut script) = (Cli::command(), Vec::new());
    match shell {
        Completed::Bash => {
            generate(Shell::Bash, &mut ours, "dcompute", &mut script);
            script.extend(include_bytes!("completions.bash"));
        }
        Completed::Fish => {
            let ours = ours.name("dcompute");
            let mut cargo = clap::Command::new("cargo").subcommand(ours);
            generate(Shell::Fish, &mut cargo, "cargo", &mut script);
        }
        // Cargo's own completion calls the function of this name.
        Completed::Zsh => generate(Shell::Zsh, &mut ours, "cargo-dcompute", &mut script),
    }
    Ok(std::io::stdout().write_all(&script)?)
}
