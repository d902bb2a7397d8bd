//! The command line.

use cargo_metadata::camino::Utf8PathBuf;
use clap::{ArgAction, Args, Parser, Subcommand, ValueEnum};
use dcompute_manifest::target::Target;
use dcompute_runtime::Backend;
use dcompute_runtime::testing::{DEFAULT_TIME_LIMIT, TIME_LIMIT};
use std::{ffi::OsString, fmt, num::NonZero, path::PathBuf};

/// Compile ordinary stable Rust for GPUs
#[derive(Parser)]
#[command(bin_name = "cargo dcompute", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    /// Print only errors and warnings
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Print each command and each kernel
    #[arg(short, long, global = true, action = ArgAction::Count)]
    pub verbose: u8,
}

#[derive(Subcommand)]
pub enum Command {
    /// Start a project
    New {
        /// The folder to create
        name: PathBuf,
        /// What to start from
        #[arg(long, value_enum, default_value_t)]
        template: Template,
    },
    /// Add a device crate to an existing workspace or package
    Init {
        /// The crate's folder, from the workspace's root; its end is the crate's name
        #[arg(default_value = "kernels")]
        folder: Utf8PathBuf,
        #[command(flatten)]
        location: Location,
    },
    /// Compile the device crates, and generate the host crate
    Build {
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        reporting: Reporting,
        /// Write nothing, but fail if the host crate is out of date
        #[arg(long, conflicts_with_all = ["package", "watch"])]
        check: bool,
    },
    /// Report the errors that a build would, and leave the host crate alone
    Check {
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        reporting: Reporting,
    },
    /// Build, then run a binary as `cargo run` does
    Run(Running),
    /// Run a binary, then print the time of each kernel and copy, and write a trace that Perfetto opens
    Profile {
        /// Where to write the trace [default: target/dcompute/trace.json]
        #[arg(long, value_name = "FILE")]
        trace: Option<PathBuf>,
        #[command(flatten)]
        running: Running,
    },
    /// Build, then run the kernel tests and the workspace's tests on each back end that is present
    Test {
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        profile: HostProfile,
        #[command(flatten)]
        testing: Testing,
    },
    /// Show what a kernel compiles to
    Inspect {
        /// Its name, or its path as in `kernels::saxpy`
        kernel: String,
        /// Show its code with source lines, and not a summary
        #[arg(long, value_enum, value_name = "FORM")]
        emit: Option<Emit>,
        #[command(flatten)]
        options: Options,
    },
    /// Remove what device builds have left in the target directory; the host crate stays
    Clean {
        #[command(flatten)]
        location: Location,
        /// Remove instead the builds of `core` that all your workspaces share
        #[arg(long, conflicts_with = "manifest_path")]
        sysroots: bool,
    },
    /// Examine the toolchain, the workspace, the drivers and the devices
    Doctor(Location),
    /// Print a script that makes a shell complete this command
    Completions {
        /// The shell
        shell: Completed,
    },
}

#[derive(Args)]
pub struct Location {
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
}

#[derive(Args)]
pub struct Running {
    #[command(flatten)]
    pub options: Options,
    #[command(flatten)]
    pub profile: HostProfile,
    /// The binary to run
    #[arg(long, value_name = "NAME")]
    pub bin: Option<String>,
    /// The example to run
    #[arg(long, value_name = "NAME")]
    pub example: Option<String>,
    /// Arguments for the program
    #[arg(trailing_var_arg = true)]
    pub arguments: Vec<OsString>,
}

#[derive(Args)]
pub struct Reporting {
    /// How to print errors and results
    #[arg(long, value_enum, value_name = "FORMAT", default_value_t)]
    pub message_format: MessageFormat,
    /// Do it again whenever a source changes
    #[arg(long)]
    pub watch: bool,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum MessageFormat {
    #[default]
    Human,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Emit {
    LlvmIr,
    Ptx,
    Spirv,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Completed {
    Bash,
    Fish,
    Zsh,
}

#[derive(Args)]
pub struct Testing {
    /// Test only on this back end, and fail if it is absent; repeatable
    #[arg(long, value_name = "cuda|vulkan|opencl|cpu")]
    pub backend: Vec<Backend>,
    /// Run on the CPU, and report races, unwritten shared memory and barriers that only some reach
    #[arg(long, conflicts_with = "backend")]
    pub sanitize: bool,
    /// Fail a test that runs for longer than this
    #[arg(long, value_name = "SECONDS", env = TIME_LIMIT, default_value_t = DEFAULT_TIME_LIMIT)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    pub timeout: u64,
    /// Run nothing, but pack the tests into a tar file for a machine with no Rust
    #[arg(long, value_name = "FILE", conflicts_with_all = ["backend", "sanitize", "filter", "arguments"])]
    pub archive: Option<PathBuf>,
    /// Run only tests whose names contain this
    pub filter: Option<String>,
    /// Arguments for the test harness
    #[arg(last = true)]
    pub arguments: Vec<OsString>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Template {
    /// Two small kernels
    #[default]
    Basic,
    /// Blurs a PNG or JPEG
    Image,
    /// Sums, changes and sorts structs with closures
    Parallel,
    /// Kernels behind an API of their own, to publish
    Library,
}

impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().expect("none is skipped").get_name())
    }
}

#[derive(Args, Clone, Default)]
pub struct Options {
    /// `nvptx64`, `spirv-vulkan` or `spirv-opencl`, with an optional version as in `nvptx64:sm_90`; repeatable
    #[arg(long)]
    pub target: Vec<Target>,
    /// Give kernels overflow checks, debug assertions and whole panic messages
    #[arg(long)]
    pub debug: bool,
    /// Put Rust lines into PTX, for NVIDIA's profiler and sanitizer
    #[arg(long)]
    pub line_info: bool,
    /// The package to build, run or test; repeatable
    #[arg(short, long, value_name = "NAME")]
    pub package: Vec<String>,
    /// Features to enable, separated by spaces or commas
    #[arg(short = 'F', long)]
    pub features: Vec<String>,
    /// Enable all features
    #[arg(long)]
    pub all_features: bool,
    /// Leave the `default` feature off
    #[arg(long)]
    pub no_default_features: bool,
    /// How many crates and kernels to compile at once; a negative number leaves that many cores free
    #[arg(short, long, value_name = "N", env = "CARGO_BUILD_JOBS")]
    #[arg(value_parser = jobs, allow_negative_numbers = true)]
    pub jobs: Option<usize>,
    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH")]
    pub manifest_path: Option<PathBuf>,
    /// Fail if Cargo.lock would change
    #[arg(long)]
    pub locked: bool,
    /// Run without the network
    #[arg(long)]
    pub offline: bool,
    /// Both --locked and --offline
    #[arg(long)]
    pub frozen: bool,
}

#[derive(Args)]
pub struct HostProfile {
    /// Optimise the host's code; kernels are always optimised
    #[arg(short, long)]
    pub release: bool,
}

impl Options {
    pub fn at(manifest_path: Option<PathBuf>) -> Self {
        Self { manifest_path, ..Self::default() }
    }

    pub fn feature_names(&self) -> impl Iterator<Item = &str> {
        self.features.iter().flat_map(|list| list.split([' ', ','])).filter(|name| !name.is_empty())
    }
}

fn jobs(text: &str) -> Result<usize, &'static str> {
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    match text.parse::<i16>() {
        Ok(count @ 1..) => Ok(count as usize),
        Ok(free @ ..=-1) => Ok(cores.saturating_add_signed(free.into()).max(1)),
        _ if text == "default" => Ok(cores),
        _ => Err("give a number of jobs other than 0, or `default`"),
    }
}

/// Cargo passes the subcommand's name first; a direct call does not.
pub fn parse() -> Cli {
    let arguments = std::env::args_os().enumerate();
    Cli::parse_from(
        arguments.filter(|(index, word)| *index != 1 || word != "dcompute").map(|(_, word)| word),
    )
}
