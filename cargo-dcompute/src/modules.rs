//! Turns one device crate's bitcode into its files of the host crate.

use crate::cache::{Cache, digest, stamp};
use crate::diagnostics::Diagnostic;
use crate::files::Files;
use crate::front_end::{DAMAGED, Libraries, Rlib, Toolchain};
use crate::host_crate::{harness, launches, names};
use crate::shell::{self, Shell, counted};
use crate::workspace::{DeviceCrate, Workspace};
use crate::{cli::Options, messages};
use anyhow::{Result, anyhow, bail};
use dcompute_abi::manifest::{FORMAT, Manifest};
use dcompute_abi::target::Target;
use dcompute_compiler::{Error, Inspection, Kernel, Library, Settings};
use dcompute_compiler::{compile, find_kernels, inspect};
use indicatif::ProgressBar;
use rayon::prelude::*;
use std::{panic::AssertUnwindSafe, path::PathBuf, sync::OnceLock};

/// The name under which a kernel's cache entry holds its part of the manifest.
const DESCRIPTION: &str = "description";

/// The name under which a crate's files list the paths of its `#[dcompute::test]`s, one on each line.
pub const TEST_LIST: &str = "tests";

/// Formatting a panic's message takes stack beyond the kernel's own.
const DEBUG_STACK_SIZE: u32 = 8192;

/// Which functions of a crate are compiled, and how.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Goal {
    Kernels,
    DebugKernels,
    Tests,
}

impl Goal {
    pub fn of(options: &Options) -> Self {
        if options.debug { Self::DebugKernels } else { Self::Kernels }
    }
}

/// Compiles the device crates of one run of cargo.
pub struct Compiler<'a> {
    workspace: &'a Workspace,
    toolchain: &'a Toolchain,
    built: &'a Libraries,
    rlibs: &'a [Rlib],
    goal: Goal,
    keeps_lines: bool,
    shell: Shell,
    /// Those of `rlibs`, then `alloc`, `core` and `compiler_builtins`. Read only if a crate has changed.
    libraries: Vec<(PathBuf, OnceLock<Result<Library, Error>>)>,
    progress: ProgressBar,
}

impl<'a> Compiler<'a> {
    pub fn new(
        workspace: &'a Workspace,
        toolchain: &'a Toolchain,
        built: &'a Libraries,
        goal: Goal,
        keeps_lines: bool,
        shell: Shell,
    ) -> Self {
        let rlibs = &*built.rlibs;
        let sysroot = ["alloc", "core", "compiler_builtins"].map(|name| toolchain.library(name));
        let paths = rlibs.iter().map(|rlib| rlib.path.clone().into()).chain(sysroot);
        let libraries = paths.map(|path| (path, OnceLock::new())).collect();
        let progress = shell.progress();
        Self { workspace, toolchain, built, rlibs, goal, keeps_lines, shell, libraries, progress }
    }

    fn libraries(&self) -> Result<Vec<&Library>> {
        self.toolchain.load_llvm()?;
        let read = self.libraries.par_iter().map(|(path, cell)| {
            cell.get_or_init(|| Library::read(path)).as_ref().map_err(|e| anyhow!("{e}{DAMAGED}"))
        });
        read.collect()
    }

    /// The kernels and tests of the crate whose rlib is at `index`.
    pub fn kernels(&self, index: usize) -> Result<Vec<Kernel>> {
        let libraries = self.libraries()?;
        let (_builtins, libraries) = libraries.split_last().expect("the sysroot has it");
        Ok(find_kernels(libraries[index], libraries)?)
    }

    fn settings(&self, DeviceCrate { config, .. }: &DeviceCrate) -> Result<Settings<'_>> {
        let for_messages = if self.goal == Goal::Kernels { 0 } else { DEBUG_STACK_SIZE };
        Ok(Settings {
            builtins: self.libraries()?.pop().expect("the sysroot has it"),
            stack_size: config.stack_size + for_messages,
            lines_under: self.keeps_lines.then_some(self.workspace.root.as_ref()),
        })
    }

    /// Prints the kernel's errors, if any, and then fails.
    pub fn inspect(
        &self,
        device_crate: &DeviceCrate,
        index: usize,
        kernel: &Kernel,
        target: Target,
    ) -> Result<Inspection> {
        inspect(kernel, target, &self.settings(device_crate)?).map_err(|error| {
            let (signature, root) = (&kernel.signature, &self.workspace.root);
            let errors = Diagnostic::of_failure(signature, (None, error), &[target], root);
            errors.iter().for_each(|error| self.report(error, &self.rlibs[index]));
            anyhow!("could not compile kernel `{}`", signature.name)
        })
    }

    /// Prints the kernels' errors, if any, and then fails. `index` is that of the crate's rlib.
    pub fn compile(&self, device_crate: &DeviceCrate, index: usize) -> Result<Files> {
        let DeviceCrate { name, config, package } = device_crate;
        let cache = Cache::new(self.workspace.build_directory.join("modules").join(digest((
            &package.manifest_path,
            self.goal,
            config.targets.is_empty(),
        ))));
        let choices = (&config.targets, config.stack_size, self.keeps_lines);
        let setup = digest((&self.toolchain.identity, name, choices));
        // Cargo rebuilds a crate whenever one of its dependencies changes.
        let crate_key = digest((&setup, stamp(self.rlibs[index].path.as_ref())?));
        if let Some(files) = cache.get(&crate_key) {
            return Ok(files);
        }

        let mut kernels = self.kernels(index)?;
        let tests = kernels.iter().filter(|kernel| kernel.signature.test.is_some());
        let test_list = String::from_iter(tests.map(|test| harness::path(&test.signature) + "\n"));
        let is_testing = self.goal == Goal::Tests;
        kernels.retain(|kernel| kernel.signature.test.is_some() == is_testing);
        if kernels.is_empty() && test_list.is_empty() && !is_testing {
            let name = &package.name;
            self.progress.suspend(|| {
                shell::warning(format_args!(
                    "the device crate `{name}` has no `#[kernel]` function"
                ))
            });
        }
        let signatures: Vec<_> = kernels.iter().map(|kernel| &kernel.signature).collect();
        let resolve = || match is_testing {
            true => Ok(Default::default()),
            false => names::resolve(self.toolchain, self.built, &self.rlibs[index], &signatures),
        };

        let targets = config.targets.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        let count = counted(kernels.len(), if is_testing { "test" } else { "kernel" });
        let (settings, progress) = (self.settings(device_crate)?, &self.progress);
        let (verb, what) = match targets.is_empty() {
            true => ("Checking", count),
            false => ("Generating", format!("{count} for {targets}")),
        };
        progress.suspend(|| self.shell.status(verb, format_args!("{} ({what})", package.name)));
        progress.inc_length(kernels.len() as u64);
        let build = |kernel: &Kernel| {
            progress.set_message(kernel.signature.name.clone());
            let key = digest((&setup, &kernel.bitcode, format!("{:?}", kernel.signature)));
            let outcome = cache.get(&key).ok_or(()).or_else(|()| {
                progress.suspend(|| {
                    self.shell.detail("Lowering", format_args!("{name}::{}", kernel.signature.name))
                });
                self.compile_kernel(device_crate, kernel, &settings)
            });
            progress.inc(1);
            (key, outcome)
        };
        let (resolved, outcomes) =
            rayon::join(resolve, || kernels.par_iter().map(build).collect::<Vec<_>>());
        let (types, mut errors) = resolved?;

        let (mut files, mut manifest) =
            (Files::new(), Manifest { format: FORMAT, kernels: Vec::new() });
        for (key, outcome) in outcomes {
            match outcome {
                Ok(mut own) => {
                    cache.put(&key, &own)?;
                    manifest.kernels.push(serde_json::from_slice(
                        &own.remove(DESCRIPTION).unwrap_or_default(),
                    )?);
                    files.extend(own);
                }
                Err(own) => errors.extend(own),
            }
        }
        if !errors.is_empty() {
            errors.iter().for_each(|error| self.report(error, &self.rlibs[index]));
            bail!(
                "could not compile the kernels of `{}` due to {}",
                package.name,
                counted(errors.len(), "previous error")
            );
        }
        let mut files = match is_testing {
            true => harness::files(name, &signatures, &manifest, files)?,
            false => launches::files(name, &signatures, &types, &manifest, files)?,
        };
        files.insert(TEST_LIST.into(), test_list.into());
        cache.put(&crate_key, &files)?;
        cache.prune()?;
        Ok(files)
    }

    fn report(&self, error: &Diagnostic, library: &Rlib) {
        let root = &self.workspace.root;
        match self.shell.json {
            true => messages::compiler_message(&library.artifact, error.to_json(root)),
            false => self.progress.suspend(|| error.print(root)),
        }
    }

    fn compile_kernel(
        &self,
        device_crate: &DeviceCrate,
        kernel: &Kernel,
        settings: &Settings,
    ) -> Result<Files, Vec<Diagnostic>> {
        let (signature, targets) = (&kernel.signature, &device_crate.config.targets);
        let mut stem = format!("{}.{}", device_crate.name, signature.entry_name());
        // Tests in different modules may have one name.
        stem.extend(signature.test.as_ref().map(|test| format!(".{}", digest(&test.symbol))));
        let outcome = std::panic::catch_unwind(AssertUnwindSafe(|| {
            compile(kernel, targets, &stem, settings)
        }));
        let outcome = outcome
            .unwrap_or_else(|_| Err((None, Error::Bug("it panicked, as printed above".into()))));
        let compiled = outcome.map_err(|failure| {
            Diagnostic::of_failure(signature, failure, targets, &self.workspace.root)
        })?;
        let description =
            serde_json::to_vec(&compiled.description).expect("a description is plain data");
        Ok(compiled.files.into_iter().chain([(DESCRIPTION.into(), description)]).collect())
    }
}
