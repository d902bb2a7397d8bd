//! Runs the command as a user does, on projects in temporary folders.

mod bad_input;
mod check;
mod clean;
mod codegen;
mod completions;
mod damage;
mod diagnostics;
mod doctor;
mod host_crate;
mod init;
mod inspect;
mod interruptions;
mod kernel_tests;
mod launch_types;
mod manual;
mod messages;
mod options;
mod paths;
mod project;
mod rebuilds;
mod sanitizer;
mod target_directories;
mod templates;
mod watch;
