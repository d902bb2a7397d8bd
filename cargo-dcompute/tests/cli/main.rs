//! Runs the command as a user does, on projects in temporary folders.

mod bad_input;
mod codegen;
mod diagnostics;
mod host_crate;
mod kernel_tests;
mod launch_types;
mod manual;
mod options;
mod project;
mod sanitizer;
mod templates;
