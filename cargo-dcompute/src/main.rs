//! `cargo dcompute`: compiles ordinary stable Rust for GPUs.

mod cache;
mod cli;
mod commands;
mod config;
mod diagnostics;
mod front_end;
mod host_crate;
mod modules;
mod shell;
mod workspace;

use std::process::ExitCode;

fn main() -> ExitCode {
    let outcome =
        front_end::wrapper::run_if_called_by_cargo().unwrap_or_else(|| commands::run(cli::parse()));
    outcome.unwrap_or_else(|error| {
        shell::error(&error);
        ExitCode::FAILURE
    })
}
