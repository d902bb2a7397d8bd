//! Has cargo and stable rustc compile device crates to bitcode, once for all targets.

mod cargo_build;
mod conditions;
pub mod features;
pub mod graph;
mod hints;
mod indirect;
mod inputs;
pub mod probe;
pub mod rust_src;
mod std_advice;
pub mod sysroot;
mod toolchain;
pub mod wrapper;

pub use conditions::Condition;
pub use toolchain::Toolchain;

use crate::workspace::{DeviceCrate, Workspace, cargo, feature_arguments};
use crate::{cargo_settings, cli::Options, rustc::TRIPLE, shell::Shell};
use anyhow::{Result, bail};
use cargo_build::{CargoBuild, Output};
use cargo_metadata::{Artifact, Message, Package, camino::Utf8PathBuf};
use graph::{Graph, Key};
use std::collections::{BTreeMap, BTreeSet};

/// MIR is optimised, but LLVM IR not yet, since it must first be marked `convergent`.
const RUSTC_FLAGS: [&str; 5] = [
    "-Copt-level=3",
    "-Cno-prepopulate-passes",
    "-Ccodegen-units=1",
    "-Cdebuginfo=line-tables-only",
    "-Csymbol-mangling-version=v0",
];

/// Jump threading would copy a barrier into both arms of a branch, and destination propagation takes
/// quadratic time in a long function.
const WITHOUT_MIR_PASSES: &str = "-Zmir-enable-passes=-JumpThreading,-DestinationPropagation";

/// What to do about a library that cargo takes for fresh, and that cannot be read.
pub const DAMAGED: &str = "\nhelp: the file may be damaged; run `cargo dcompute clean`";

/// A library that was compiled for the device.
pub struct Rlib {
    pub path: Utf8PathBuf,
    pub key: Key,
    pub artifact: Artifact,
}

impl Rlib {
    /// Whether its source is in a folder of the user's, and not from a registry or git.
    pub fn is_local(&self) -> bool {
        self.artifact.package_id.repr.starts_with("path+")
    }
}

/// What one run of cargo has built.
pub struct Libraries {
    /// The device crates and their dependencies, dependents first.
    pub rlibs: Vec<Rlib>,
    /// The folders in which rustc finds them, and the procedural macros that they use.
    pub folders: BTreeSet<Utf8PathBuf>,
    /// All packages of the build, with macros and what build scripts use.
    pub graph: Graph,
    pub inputs: BTreeMap<Key, inputs::Inputs>,
    /// The libraries that got features from the application or the command line.
    pub extended: BTreeSet<Key>,
    /// The features that are off and the `--cfg` names, as far as they could change a kernel.
    pub changing: BTreeMap<Key, BTreeSet<Condition>>,
}

/// The features of one package that the host must not turn on, as the device lacks them.
#[derive(Hash)]
pub struct Forbidden {
    pub package: String,
    /// The name of its library.
    pub library: String,
    pub features: Vec<String>,
}

impl Libraries {
    pub fn rlib(&self, key: &Key) -> Option<&Rlib> {
        self.rlibs.iter().find(|rlib| rlib.key == *key)
    }

    pub fn forbidden(&self, key: &Key) -> Option<Forbidden> {
        let features = self.changing.get(key)?.iter().filter_map(Condition::feature);
        let (features, library) =
            (Vec::from_iter(features.map(String::from)), &self.rlib(key)?.artifact.target.name);
        (!features.is_empty()).then(|| Forbidden {
            package: key.0.clone(),
            library: library.clone(),
            features,
        })
    }

    pub fn has_rlib(&self, key: &Key) -> bool {
        self.rlib(key).is_some()
    }
}

/// Builds `crates` and their dependencies, with the features that the host's build has.
pub fn build(
    workspace: &Workspace,
    crates: &[&DeviceCrate],
    toolchain: &Toolchain,
    options: &Options,
    shell: Shell,
) -> Result<Libraries> {
    let build = CargoBuild { workspace, toolchain, options, shell };
    let flags = cargo_settings::cfg_flags(&cargo_settings::load()?, TRIPLE)?;
    let device_graph = |selection: &[String]| {
        let mut tree = cargo("tree", options, shell);
        tree.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f"));
        Graph::read(tree.arg("--edges=normal,build").args(selection))
    };
    let mut selection = own_selection(workspace, crates, options);
    let (graph, host) =
        rayon::join(|| device_graph(&selection), || host_graph(&flags, options, shell));
    let (mut graph, host) = (graph?, host?);

    // A feature may bring in a library, of which the host has further features.
    let (mut added, mut left_out) =
        (named_on_command_line(&graph, &host, options), BTreeSet::new());
    let mut kept = Vec::new();
    loop {
        let members = features::members(workspace, crates, &graph);
        let mut extras = features::extras(&members, &graph, &host);
        extras.retain(|extra| !left_out.contains(extra) && !kept.contains(extra));
        if extras.is_empty() {
            break;
        }
        extras.extend(kept);
        extras.extend(features::of_libraries(&members, &graph, &added));
        kept = features::without_std(&build, &members, &graph, &extras)?;
        left_out.extend(extras.into_iter().filter(|extra| !kept.contains(extra)));
        added.extend(kept.iter().map(|extra| extra.package.clone()));
        selection = features::selection(&members, &graph, &kept);
        graph = device_graph(&selection)?;
    }

    let named = features::prefixes(&features::members(workspace, crates, &graph), &graph)
        .into_keys()
        .collect();
    let indirect = indirect::find(&build, &selection, [&graph, &host], &named)?;
    let arguments = [selection.clone(), indirect.arguments(build.profile())].concat();

    let outcome = build.run(&arguments, Output::Shown)?;
    if shell.json {
        forward(&outcome.printed);
    }
    if !outcome.has_succeeded {
        let hints = build.trial(&arguments)?.unwrap_or_default();
        bail!("the device code did not compile{}", hints.explain(&selection, options, shell));
    }
    let (mut rlibs, folders) = collect(workspace, outcome.messages);
    for rlib in &mut rlibs {
        rlib.artifact.features.extend(indirect.0.get(&rlib.key).into_iter().flatten().cloned());
    }
    added.extend(indirect.0.into_keys());
    let changing = features::changing(workspace, [&graph, &host], &outcome.inputs, &left_out);
    Ok(Libraries { rlibs, folders, graph, inputs: outcome.inputs, extended: added, changing })
}

/// Repeats cargo's JSON messages, but for its last one: our build goes on.
fn forward(printed: &[u8]) {
    let lines = printed.split(|&byte| byte == b'\n');
    let messages = lines.filter_map(|line| serde_json::from_slice::<serde_json::Value>(line).ok());
    messages.filter(|message| message["reason"] != "build-finished").for_each(crate::shell::json);
}

/// The arguments that select `crates`, with those features of the command line that are theirs.
fn own_selection(workspace: &Workspace, crates: &[&DeviceCrate], options: &Options) -> Vec<String> {
    let packages = crates.iter().map(|each| format!("--package={}", each.spec()));
    let takes = |package: &Package, feature: &str| match feature.split_once('/') {
        Some((owner, _)) if !workspace.members.iter().any(|member| member.name == owner) => {
            package.dependencies.iter().any(|it| it.rename.as_ref().unwrap_or(&it.name) == owner)
        }
        _ => crate::workspace::has_feature(package, feature),
    };
    let features =
        feature_arguments(options, |name| crates.iter().any(|each| takes(&each.package, name)));
    packages.chain(features).chain([format!("--target={TRIPLE}")]).collect()
}

/// The libraries of both builds whose features `--features LIBRARY/FEATURE` turns on.
fn named_on_command_line(device: &Graph, host: &Graph, options: &Options) -> BTreeSet<Key> {
    let owners =
        Vec::from_iter(options.feature_names().filter_map(|it| Some(it.split_once('/')?.0)));
    let is_named = |key: &&Key| owners.contains(&&*key.0) && host.0.contains_key(key);
    device.0.keys().filter(is_named).cloned().collect()
}

/// The whole workspace's, so that every application in it can use the one host crate.
fn host_graph(cfg_flags: &[String], options: &Options, shell: Shell) -> Result<Graph> {
    let flags = [cfg_flags, &[format!("--cfg={}", features::UNPINNED)]].concat();
    let mut tree = cargo("tree", options, shell);
    tree.args(["--workspace", "--edges=normal,no-proc-macro"])
        .args(feature_arguments(options, |_| true));
    Graph::read(tree.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")))
}

/// The device's libraries, dependents first, and the folders of all libraries.
fn collect(workspace: &Workspace, messages: Vec<Message>) -> (Vec<Rlib>, BTreeSet<Utf8PathBuf>) {
    let is_device_rlib = |file: &&Utf8PathBuf| {
        file.starts_with(workspace.build_directory.join(TRIPLE)) && file.extension() == Some("rlib")
    };
    let (mut rlibs, mut folders) = (Vec::new(), BTreeSet::new());
    for message in messages.into_iter().rev() {
        if let Message::CompilerArtifact(artifact) = message {
            let path = artifact.filenames.iter().find(is_device_rlib).cloned();
            let files = artifact.filenames.iter().filter(|_| !artifact.target.is_custom_build());
            folders.extend(files.filter_map(|file| Some(file.parent()?.to_owned())));
            rlibs.extend(path.map(|path| Rlib { path, key: graph::key_of(&artifact), artifact }));
        }
    }
    (rlibs, folders)
}
