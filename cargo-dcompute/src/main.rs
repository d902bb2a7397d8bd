//! `cargo dcompute`: compiles ordinary stable Rust for GPUs.
//!
//! A build has four stages, and each module imports only those of earlier stages:
//!
//! | Stage | Module |
//! | --- | --- |
//! | Discover the device crates | `workspace` |
//! | Compile them to bitcode | `front_end` |
//! | Generate the host crate | `host_crate` |
//! | Report to other programs | `messages` |
//!
//! `modules` takes one crate's bitcode through the compiler, and `commands` drives all stages.

#[expect(dead_code, reason = "only the host crate runs the check")]
mod build_script;
mod cache;
mod cargo_settings;
mod cli;
mod commands;
mod config;
mod diagnostics;
mod files;
mod front_end;
mod host_crate;
mod lock;
mod messages;
mod modules;
mod progress;
mod project;
mod rustc;
mod shell;
mod templates;
mod user_manifest;
mod vendor;
mod workspace;

use std::process::ExitCode;

fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|word| word == commands::SUPERVISE) {
        return dcompute_runtime::testing::supervise(std::env::args_os().skip(2));
    }
    let outcome =
        front_end::wrapper::run_if_called_by_cargo().unwrap_or_else(|| commands::run(cli::parse()));
    outcome.unwrap_or_else(|error| {
        shell::error(&error);
        ExitCode::FAILURE
    })
}
