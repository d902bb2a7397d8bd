//! Turns one device crate's bitcode into its files of the host crate.

use crate::cache::{Cache, digest, stamp};
use crate::diagnostics::Diagnostic;
use crate::files::Files;
use crate::front_end::{DAMAGED, Libraries, Rlib, Toolchain, graph, probe::Probe};
use crate::host_crate::{harness, launches, names};
use crate::progress::Progress;
use crate::shell::{self, Shell, counted};
use crate::workspace::{DeviceCrate, Workspace};
use crate::{cli::Options, messages};
use anyhow::{Context, Result, anyhow, bail};
use dcompute_compiler::{Compiled, ConstantData, DataLinker, Error, Failure, Inspection, Kernel};
use dcompute_compiler::{Library, Settings, Signature, Variant, compile, find_kernels, inspect};
use dcompute_manifest::{self as manifest, Constants, FORMAT, Manifest};
use rayon::prelude::*;
use std::{collections::HashMap, sync::OnceLock, thread};

/// The name under which a kernel's cache entry holds its part of the manifest.
const DESCRIPTION: &str = "description";

/// A test's cache entry holds a file of this name if the device could format more of a panic's message.
const COULD_FORMAT_MORE: &str = "could-format-more";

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

/// What the kernels of one crate share while they are compiled.
struct Batch<'a> {
    device_crate: &'a DeviceCrate,
    settings: Settings<'a>,
    cache: &'a Cache,
    /// A digest of all that their modules depend on, apart from their own code.
    setup: &'a str,
}

/// A kernel's cache entry, or its errors. The outer error is a failure to write the cache.
type Outcome = Result<Result<Files, Vec<Diagnostic>>>;

/// The cache entries of the kernels that compiled, and the errors of the others.
type Outcomes = (Vec<Files>, Vec<Diagnostic>);

/// Compiles the device crates of one run of cargo.
pub struct Compiler<'a> {
    workspace: &'a Workspace,
    toolchain: &'a Toolchain,
    built: &'a Libraries,
    rlibs: &'a [Rlib],
    goal: Goal,
    keeps_lines: bool,
    shell: Shell,
    /// The bitcode of each of `rlibs`. It is read only if a crate has changed.
    libraries: Vec<OnceLock<Result<Library, Error>>>,
    progress: Progress,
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
        let libraries = rlibs.iter().map(|_| OnceLock::new()).collect();
        let progress = Progress::new(shell.quiet);
        Self { workspace, toolchain, built, rlibs, goal, keeps_lines, shell, libraries, progress }
    }

    /// The kernels and tests of the crate whose rlib is at `index`. See [`find_kernels`].
    pub fn kernels(
        &self,
        index: usize,
        preview: impl FnOnce(&[&Signature]),
    ) -> Result<Vec<Kernel>> {
        let [alloc, core, _] = self.toolchain.libraries()?;
        let read = self.rlibs.par_iter().zip(&self.libraries).map(|(rlib, cell)| {
            cell.get_or_init(|| Library::read(rlib.path.as_ref()))
                .as_ref()
                .map_err(|e| anyhow!("{e}{DAMAGED}"))
        });
        let libraries = [read.collect::<Result<_>>()?, vec![alloc, core]].concat();
        Ok(find_kernels(libraries[index], &libraries, preview)?)
    }

    fn settings(&self, DeviceCrate { config, .. }: &DeviceCrate) -> Result<Settings<'_>> {
        let [.., builtins] = self.toolchain.libraries()?;
        let for_messages = if self.goal == Goal::Kernels { 0 } else { DEBUG_STACK_SIZE };
        Ok(Settings {
            builtins,
            stack_size: config.stack_size + for_messages,
            formats_panics: true,
            lines_under: self.keeps_lines.then_some(self.workspace.root.as_ref()),
        })
    }

    /// Prints the kernel's errors, if any, and then fails.
    pub fn inspect(
        &self,
        device_crate: &DeviceCrate,
        index: usize,
        kernel: &Kernel,
        variant: Variant,
    ) -> Result<Inspection> {
        inspect(kernel, variant, &self.settings(device_crate)?).map_err(|error| {
            let (signature, root) = (&kernel.signature, &self.workspace.root);
            let errors = Diagnostic::of_failure(
                signature,
                Failure { targets: vec![variant.asked], error },
                root,
            );
            errors.iter().for_each(|error| self.report(error, &self.rlibs[index]));
            anyhow!("could not compile kernel `{}`", signature.name)
        })
    }

    /// Prints the kernels' errors, if any, and then fails. `index` is that of the crate's rlib.
    /// The status line begins with `verb`.
    pub fn compile(&self, device_crate: &DeviceCrate, index: usize, verb: &str) -> Result<Files> {
        let DeviceCrate { name, config, package } = device_crate;
        let cache = Cache::new(
            self.workspace
                .build_directory
                .join("modules")
                .join(digest((&package.manifest_path, self.goal))),
        );
        let choices = (&config.targets, config.stack_size, self.keeps_lines);
        let setup = digest((&self.toolchain.identity, name, choices));
        // Cargo rebuilds a crate whenever one of its dependencies changes.
        let own = graph::key(package);
        let packages = self.built.graph.closure([&own]);
        let forbidden =
            Vec::from_iter(packages.into_iter().filter_map(|key| self.built.forbidden(key)));
        let crate_key = digest((&setup, &forbidden, stamp(self.rlibs[index].path.as_ref())?));
        if let Some(files) = cache.get(&crate_key) {
            return Ok(files);
        }

        let is_testing = self.goal == Goal::Tests;
        let settings = Settings { formats_panics: !is_testing, ..self.settings(device_crate)? };
        let mut batch = Batch { device_crate, settings, cache: &cache, setup: &setup };
        let (test_list, kernels, (mut entries, kernel_errors), resolved) =
            thread::scope(|scope| {
                // rustc answers questions about the parameters' types while the kernels are compiled.
                let mut resolving = None;
                let mut kernels = self.kernels(index, |all| {
                    let signatures = Vec::from_iter(
                        all.iter().filter(|it| it.test.is_none()).map(|&it| it.clone()),
                    );
                    let probe = Probe {
                        toolchain: self.toolchain,
                        libraries: self.built,
                        library: &self.rlibs[index],
                    };
                    let resolve = move || names::resolve(&probe, &Vec::from_iter(&signatures));
                    resolving = (!is_testing).then(|| scope.spawn(resolve));
                })?;
                let tests = kernels.iter().filter(|kernel| kernel.signature.test.is_some());
                let test_list =
                    String::from_iter(tests.map(|test| harness::path(&test.signature) + "\n"));
                if kernels.is_empty() && !is_testing {
                    let warning = format_args!(
                        "the device crate `{}` has no `#[kernel]` function",
                        package.name
                    );
                    self.progress.suspend(|| shell::warning(warning));
                }
                kernels.retain(|kernel| kernel.signature.test.is_some() == is_testing);
                self.announce(verb, device_crate, kernels.len());
                let outcomes = self.compile_batch(&batch, &Vec::from_iter(&kernels))?;
                let resolved =
                    resolving.map(|thread| thread.join().expect("resolving does not panic"));
                anyhow::Ok((test_list, kernels, outcomes, resolved.transpose()?))
            })?;
        let (types, mut errors) = resolved.unwrap_or_default();
        errors.extend(kernel_errors);
        // Formatting is much code, which can take a driver minutes. So a test runs without it, and
        // has a second kernel with it for when its panic's message proves incomplete.
        let mut formatting = Vec::new();
        for (index, entry) in entries.iter_mut().enumerate().filter(|_| errors.is_empty()) {
            formatting.extend(entry.remove(COULD_FORMAT_MORE).map(|_| index));
        }
        batch.settings.formats_panics = true;
        let again = Vec::from_iter(formatting.iter().map(|&index| &kernels[index]));
        let (more_entries, more_errors) = self.compile_batch(&batch, &again)?;
        entries.extend(more_entries);
        errors.extend(more_errors);
        if !errors.is_empty() {
            let errors = Diagnostic::merge(errors);
            errors.iter().for_each(|error| self.report(error, &self.rlibs[index]));
            bail!(
                "could not compile the kernels of `{}` due to {}",
                package.name,
                counted(errors.len(), "previous error")
            );
        }
        let (manifest, files) = link(name, entries)?;
        let signatures = Vec::from_iter(kernels.iter().map(|kernel| &kernel.signature));
        let mut files = match is_testing {
            true => harness::files(name, &signatures, &formatting, &manifest, files)?,
            false => launches::files(name, &signatures, &types, &forbidden, &manifest, files)?,
        };
        files.insert(TEST_LIST.into(), test_list.into());
        cache.put(&crate_key, &files)?;
        cache.prune()?;
        Ok(files)
    }

    fn announce(
        &self,
        verb: &str,
        DeviceCrate { config, package, .. }: &DeviceCrate,
        count: usize,
    ) {
        let targets = config.targets.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        let count = counted(count, if self.goal == Goal::Tests { "test" } else { "kernel" });
        let what = format!("{} ({count} for {targets})", package.name);
        self.progress.suspend(|| self.shell.status(verb, what));
    }

    fn report(&self, error: &Diagnostic, library: &Rlib) {
        let root = &self.workspace.root;
        match self.shell.json {
            true => messages::compiler_message(&library.artifact, error.to_json(root)),
            false => self.progress.suspend(|| error.print(root)),
        }
    }

    fn compile_batch(&self, batch: &Batch, kernels: &[&Kernel]) -> Result<Outcomes> {
        self.progress.add_kernels(kernels.len());
        let mut outcomes = Vec::from_iter(kernels.iter().map(|_| None));
        let stems = file_stems(batch, kernels);
        rayon::scope(|scope| {
            for ((kernel, stem), outcome) in kernels.iter().zip(&stems).zip(&mut outcomes) {
                scope.spawn(move |scope| self.compile_kernel(scope, batch, kernel, stem, outcome));
            }
        });
        let (mut entries, mut errors) = (Vec::new(), Vec::new());
        for outcome in outcomes {
            match outcome.expect("the scope has waited for every kernel") {
                Ok(Ok(entry)) => entries.push(entry),
                Ok(Err(own)) => errors.extend(own),
                Err(error) => return Err(error),
            }
        }
        Ok((entries, errors))
    }

    /// Fills `outcome` in before `scope` ends. A kernel goes into the cache as soon as it is
    /// compiled, so that a build that is killed keeps it.
    fn compile_kernel<'s>(
        &'s self,
        scope: &rayon::Scope<'s>,
        Batch { device_crate, settings, cache, setup }: &'s Batch<'s>,
        kernel: &'s Kernel,
        stem: &str,
        outcome: &'s mut Option<Outcome>,
    ) {
        let signature = &kernel.signature;
        let path = format!("{}::{}", device_crate.name, signature.name);
        let task = self.progress.begin(path.clone());
        let key = digest((
            setup,
            stem,
            settings.formats_panics,
            &kernel.bitcode,
            format!("{signature:?}"),
        ));
        if let Some(entry) = cache.get(&key) {
            *outcome = Some(Ok(Ok(entry)));
            return;
        }
        self.progress.suspend(|| self.shell.detail("Lowering", path));
        compile(scope, kernel, &device_crate.config.targets, stem, settings, move |compiled| {
            let diagnose =
                |failure| Diagnostic::of_failure(signature, failure, &self.workspace.root);
            *outcome = Some(match compiled.map(cache_entry) {
                Ok(entry) => cache.put(&key, &entry).map(|()| Ok(entry)),
                Err(failures) => Ok(Err(failures.into_iter().flat_map(diagnose).collect())),
            });
            drop(task);
        });
    }
}

/// What the names of each kernel's files begin with. They differ even on a file system that ignores case.
fn file_stems(Batch { device_crate, settings, .. }: &Batch, kernels: &[&Kernel]) -> Vec<String> {
    let names = Vec::from_iter(kernels.iter().map(|kernel| kernel.signature.entry_name()));
    let mut counts = HashMap::<_, usize>::new();
    names.iter().for_each(|name| *counts.entry(name.to_ascii_lowercase()).or_default() += 1);
    let stem = |(kernel, name): (&&Kernel, &String)| {
        let suffix = match &kernel.signature.test {
            // Tests in different modules may have one name.
            Some(test) => format!(".{}", digest((&test.symbol, settings.formats_panics))),
            None if counts[&name.to_ascii_lowercase()] > 1 => {
                let capitals = name.bytes().enumerate().filter(|it| it.1.is_ascii_uppercase());
                capitals.map(|(position, _)| format!("-{position}")).collect()
            }
            None => String::new(),
        };
        format!("{}.{name}{suffix}", device_crate.name)
    };
    kernels.iter().zip(&names).map(stem).collect()
}

/// The name under which a kernel's cache entry holds a module's constants.
fn constants_name(module: &manifest::Module) -> String {
    format!("{}.constants", module.file)
}

fn cache_entry(Compiled { description, modules, could_format_more }: Compiled) -> Files {
    let json = serde_json::to_vec(&description).expect("a description is plain data");
    let mut entry = Files::from([(DESCRIPTION.into(), json)]);
    entry.extend(could_format_more.then(|| (COULD_FORMAT_MORE.into(), Vec::new())));
    for (module, (code, constants)) in description.modules.iter().zip(modules) {
        entry.insert(module.file.clone(), code);
        entry.extend(constants.map(|constants| (constants_name(module), constants.to_bytes())));
    }
    entry
}

/// Joins the cache entries of a crate's kernels into its manifest, and the files that it names.
fn link(crate_name: &str, entries: Vec<Files>) -> Result<(Manifest, Files)> {
    let mut manifest = Manifest { format: FORMAT, kernels: Vec::new(), data: Vec::new() };
    let (mut files, mut linker, mut users) = (Files::new(), DataLinker::default(), Vec::new());
    for mut entry in entries {
        manifest
            .kernels
            .push(serde_json::from_slice(&entry.remove(DESCRIPTION).unwrap_or_default())?);
        files.append(&mut entry);
    }
    for module in manifest.kernels.iter_mut().flat_map(|kernel| &mut kernel.modules) {
        if let Some(bytes) = files.remove(&constants_name(module)) {
            linker
                .add(ConstantData::from_bytes(&bytes).context("cannot read a module's constants")?);
            users.push(module);
        }
    }
    if let Some(data) = linker.finish(format!("{crate_name}.data")) {
        for (module, offset) in users.into_iter().zip(data.offsets) {
            module.constants = Some(Constants { file: data.description.file.clone(), offset });
        }
        files.insert(data.description.file.clone(), data.bytes);
        manifest.data.push(data.description);
    }
    Ok((manifest, files))
}
