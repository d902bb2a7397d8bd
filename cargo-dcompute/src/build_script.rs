//! Fails the build if the modules are damaged, or would not run the program that the CPU runs.
//!
//! Each `modules/*.sources` lists what a device crate's modules were built from:
//!
//! ```text
//! package NAME VERSION SOURCE   a package. SOURCE is its folder, a git address, or `-` for a registry
//! file FINGERPRINT PATH         a file or folder, from that package's folder
//! variable FINGERPRINT NAME     an environment variable that it reads
//! cfg FINGERPRINT NAME          a `cfg` that it tests, with what the host's rustflags made of it
//! without FEATURE               a feature of it that was off, and that could change a kernel
//! ```

use std::path::{Path, PathBuf};
use std::{env, fs, process::Command};

/// Where a build of the kernels that was killed may have left this crate's files.
const STAGED: &str = ".dcompute-staging/next";

/// The arguments of `cargo tree` whose output [`Row`] reads.
pub const TREE_FORMAT: [&str; 3] = ["--prefix=depth", "--format={p}|{f}", "--color=never"];

/// One line of `cargo tree`.
pub struct Row<'a> {
    pub depth: usize,
    pub name: &'a str,
    pub version: &'a str,
    /// A folder, a git address, another registry's name, or nothing for crates.io.
    pub source: &'a str,
    pub features: Vec<&'a str>,
}

impl<'a> Row<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let (package, features) = line.trim_end_matches(" (*)").rsplit_once('|')?;
        let (depth, package) = package.split_at(package.find(|c: char| !c.is_ascii_digit())?);
        let (name, rest) = package.split_once(" v")?;
        let (version, rest) = rest.split_once(' ').unwrap_or((rest, ""));
        let rest = rest.trim_start_matches("(proc-macro)").trim_start();
        let source = rest.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or("");
        let features = features.split(',').filter(|it| !it.is_empty()).collect();
        Some(Self { depth: depth.parse().ok()?, name, version, source, features })
    }
}

/// FNV-1a, with CRLF in text taken as LF so that a checkout's line endings do not matter.
pub fn fingerprint(bytes: &[u8]) -> String {
    let is_binary = bytes.contains(&0) || str::from_utf8(bytes).is_err();
    let is_kept = |&(index, &byte): &(usize, &u8)| {
        is_binary || byte != b'\r' || bytes.get(index + 1) != Some(&b'\n')
    };
    let mix = |hash: u64, (_, &byte)| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", bytes.iter().enumerate().filter(is_kept).fold(0xcbf2_9ce4_8422_2325, mix))
}

/// That of a file's bytes, or of all in a folder but hidden files, build output and other packages.
pub fn fingerprint_of(path: &Path) -> String {
    let Ok(entries) = fs::read_dir(path) else {
        return fs::read(path).map_or("absent".into(), |bytes| fingerprint(&bytes));
    };
    let line = |entry: fs::DirEntry| {
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        let is_apart = ["Cargo.toml", "CACHEDIR.TAG"].iter().any(|it| path.join(it).exists());
        let is_wanted =
            !is_apart && !name.starts_with('.') && name != "target" && name != "Cargo.lock";
        is_wanted.then(|| format!("{} {name}\n", fingerprint_of(&path)))
    };
    let mut lines = Vec::from_iter(entries.flatten().filter_map(line));
    lines.sort();
    fingerprint(lines.concat().as_bytes())
}

pub fn fingerprint_of_variable(value: Option<&str>) -> String {
    value.map_or("absent".into(), |value| fingerprint(value.as_bytes()))
}

/// All that the `--cfg` among `flags` say of `name`.
pub fn cfg_value<'a>(name: &str, flags: impl Iterator<Item = &'a str>) -> Option<String> {
    let flags = Vec::from_iter(flags.flat_map(|flag| match flag.strip_prefix("--cfg=") {
        Some(setting) => vec!["--cfg", setting],
        None => vec![flag],
    }));
    let settings = flags.windows(2).filter(|pair| pair[0] == "--cfg").map(|pair| pair[1]);
    let own =
        Vec::from_iter(settings.filter(|it| it.split('=').next().map(str::trim) == Some(name)));
    (!own.is_empty()).then(|| own.join(" "))
}

fn watch(path: &Path) {
    // Cargo would run this script for every build while a path is missing.
    if path.exists() {
        println!("cargo::rerun-if-changed={}", path.display());
    }
}

/// What `cargo tree` prints, or nothing if cargo cannot tell without the network.
fn tree(arguments: &[&str]) -> Option<String> {
    let mut cargo = Command::new(env::var_os("CARGO")?);
    let output =
        cargo.args(["tree", "--frozen"]).args(TREE_FORMAT).args(arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8(output.stdout).ok())?
}

/// The packages that cargo resolves today.
struct Packages<'a> {
    /// This crate's dependencies.
    used: Vec<Row<'a>>,
    /// The whole workspace's, with the features that its manifests turn on.
    workspace: Vec<Row<'a>>,
}

impl Packages<'_> {
    /// Gives the package's folder, or what has changed.
    fn locate(&self, name: &str, version: &str, source: &str) -> Result<PathBuf, String> {
        let namesakes = Vec::from_iter(self.used.iter().filter(|row| row.name == name));
        let is_same = |row: &&&Row| {
            let is_local = Path::new(row.source).is_absolute();
            let is_git = row.source.contains("://");
            row.version == version
                && match source {
                    "-" => !is_local && !is_git,
                    _ if source.contains("://") => row.source == source,
                    _ => is_local,
                }
        };
        match namesakes.iter().find(is_same) {
            Some(row) => Ok(row.source.into()),
            // Only the device may use it.
            None if namesakes.is_empty() => Ok(source.into()),
            None => Err(format!("the version or source of `{name}`")),
        }
    }

    /// The first thing in a list of sources that has changed.
    fn check(&self, list: &str) -> Result<(), String> {
        let (mut package, mut folder) = ("", PathBuf::new());
        for line in list.lines() {
            match Vec::from_iter(line.splitn(3, ' '))[..] {
                ["package", name, rest] => {
                    let (version, source) = rest.split_once(' ').unwrap_or_default();
                    (package, folder) = (name, self.locate(name, version, source)?);
                }
                ["file", expected, name] => check_file(&folder.join(name), expected)?,
                ["variable", expected, name] => {
                    println!("cargo::rerun-if-env-changed={name}");
                    if fingerprint_of_variable(env::var(name).ok().as_deref()) != expected {
                        return Err(format!(
                            "the environment variable `{name}`, which `{package}` reads,"
                        ));
                    }
                }
                ["cfg", expected, name] => {
                    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
                    if fingerprint_of_variable(cfg_value(name, flags.split('\x1f')).as_deref())
                        != expected
                    {
                        return Err(format!("the flag `--cfg {name}`, which `{package}` tests,"));
                    }
                }
                ["without", feature] => {
                    if self
                        .workspace
                        .iter()
                        .any(|row| row.name == package && row.features.contains(&feature))
                    {
                        return Err(format!("the feature `{feature}` of `{package}`"));
                    }
                }
                _ => return Err("the release of cargo-dcompute".into()),
            }
        }
        Ok(())
    }
}

fn check_file(path: &Path, expected: &str) -> Result<(), String> {
    watch(path);
    if fingerprint_of(path) == expected { Ok(()) } else { Err(format!("`{}`", path.display())) }
}

fn check(contents: &Path) -> Result<(), String> {
    let modules = contents.join("modules");
    watch(&modules);
    let lists = |extension: &str| {
        let paths =
            fs::read_dir(&modules).into_iter().flatten().flatten().map(|entry| entry.path());
        let paths = paths.filter(|path| path.extension().is_some_and(|end| end == extension));
        String::from_iter(
            paths.map(|path| fs::read_to_string(path).unwrap_or("unreadable\n".into())),
        )
    };
    for line in lists("checksums").lines() {
        let (expected, name) = line.split_once(' ').ok_or("the list of modules")?;
        check_file(&contents.join(name), expected)?;
    }
    // A package from a registry has no such list, as its sources cannot change.
    let sources = lists("sources");
    if sources.is_empty() {
        return Ok(());
    }
    let used = tree(&["--edges=normal,build"]).unwrap_or_default();
    let workspace = tree(&["--edges=normal,no-proc-macro", "--workspace"]).unwrap_or_default();
    let [used, workspace] =
        [&used, &workspace].map(|it| Vec::from_iter(it.lines().filter_map(Row::parse)));
    let folders = workspace.iter().map(|row| Path::new(row.source)).filter(|it| it.is_absolute());
    folders.for_each(|folder| watch(&folder.join("Cargo.toml")));
    for folder in env::current_dir().unwrap_or_default().ancestors().skip(1) {
        ["Cargo.toml", "Cargo.lock", ".cargo/config.toml"]
            .iter()
            .for_each(|it| watch(&folder.join(it)));
    }
    Packages { used, workspace }.check(&sources)
}

fn main() {
    let is_staged = Path::new(file!()).parent().is_some_and(|folder| folder.ends_with(STAGED));
    if let Err(changed) = check(Path::new(if is_staged { STAGED } else { "" })) {
        println!("cargo::error={changed} has changed since the kernels were compiled");
        println!("cargo::error=run `cargo dcompute build`");
    }
}
