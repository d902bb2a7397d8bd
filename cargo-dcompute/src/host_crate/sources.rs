//! Records what a device crate's modules were built from, for the host crate's `build.rs` to check.
//! `build_script.rs` has the format.

use super::HostCrate;
use crate::files::{self, Files};
use crate::front_end::{Condition, Libraries, graph};
use crate::workspace::DeviceCrate;
use crate::{build_script, cargo_settings};
use anyhow::Result;
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use std::collections::BTreeMap;
use std::{fmt::Write, fs, time::SystemTime};

/// The name and contents of a list of the crate's `modules`. A driver may crash on a damaged one.
pub fn checksums(name: &str, modules: &Files) -> (String, Vec<u8>) {
    let lines = modules.iter().map(|(file, contents)| {
        format!("{} modules/{file}\n", build_script::fingerprint(contents))
    });
    (format!("{name}.checksums"), String::from_iter(lines).into())
}

/// The name and contents of the list of sources.
pub fn list(
    host: &HostCrate,
    device_crate: &DeviceCrate,
    libraries: &Libraries,
) -> Result<(String, Vec<u8>)> {
    let (mut text, graph) = (String::new(), &libraries.graph);
    let ours = graph.ours();
    for key @ (name, version) in graph.closure([&graph::key(&device_crate.package)]) {
        let (node, folder) = (&graph.0[key], graph.0[key].folder());
        let source = match &folder {
            Some(folder) => &host.relative(folder),
            None if node.source.contains("://") => &node.source,
            // The crates behind our macros change no kernel.
            None if ours.contains(key) && !libraries.has_rlib(key) => continue,
            None => "-",
        };
        writeln!(text, "package {name} {version} {source}")?;
        let Some(inputs) = libraries.inputs.get(key) else { continue };
        for (file, fingerprint) in &inputs.files {
            let relative =
                folder.as_ref().and_then(|folder| pathdiff::diff_utf8_paths(file, folder));
            let path = files::portable(relative.as_deref().unwrap_or(file));
            writeln!(text, "file {fingerprint} {}", if path.is_empty() { "." } else { &path })?;
        }
        for (name, value) in &inputs.variables {
            if is_users_variable(name, value.as_deref(), &host.root) {
                writeln!(
                    text,
                    "variable {} {name}",
                    build_script::fingerprint_of_variable(value.as_deref())
                )?;
            }
        }
        for condition in libraries.changing.get(key).into_iter().flatten() {
            match condition {
                Condition::Feature(name) => writeln!(text, "without {name}")?,
                Condition::Flag(name) => {
                    let settings = cargo_settings::load()?;
                    let host_flags = cargo_settings::cfg_flags(&settings, settings.host_triple()?)?;
                    let value = build_script::cfg_value(name, host_flags.iter().map(|it| &**it));
                    writeln!(
                        text,
                        "cfg {} {name}",
                        build_script::fingerprint_of_variable(value.as_deref())
                    )?
                }
            }
        }
    }
    Ok((format!("modules/{}.sources", device_crate.name), text.into()))
}

/// Cargo and this tool set some variables for each compilation, and others say only where things are.
fn is_users_variable(name: &str, value: Option<&str>, root: &Utf8Path) -> bool {
    const NOT_THE_USERS: [&str; 7] =
        ["OUT_DIR", "TARGET", "HOST", "PROFILE", "OPT_LEVEL", "PATH", "HOME"];
    !NOT_THE_USERS.contains(&name)
        && !["CARGO", "RUSTC", "RUSTFLAGS"].iter().any(|prefix| name.starts_with(prefix))
        && !value.is_some_and(|value| value.starts_with(root.as_str()))
}

/// The files that the host crate's modules were built from, with their fingerprints.
pub fn recorded(host: &HostCrate) -> BTreeMap<Utf8PathBuf, String> {
    let lists = host.directory.owned().into_iter().filter(|it| it.ends_with(".sources"));
    let text =
        String::from_iter(lists.filter_map(|it| String::from_utf8(host.directory.read(&it)?).ok()));
    let (mut files, mut folder) = (BTreeMap::new(), Utf8PathBuf::new());
    for line in text.lines() {
        match Vec::from_iter(line.splitn(3, ' '))[..] {
            ["package", _, rest] => {
                folder = host.directory.path.join(rest.split_once(' ').unwrap_or_default().1)
            }
            ["file", fingerprint, name] => {
                let path =
                    dunce::canonicalize(folder.join(name)).ok().and_then(|it| it.try_into().ok());
                files.extend(path.map(|path| (path, fingerprint.into())));
            }
            _ => {}
        }
    }
    files
}

/// Gives the present time to each source that has changed since the last build, yet is older than it.
///
/// Cargo would not compile such a file again for the host, and the CPU would run its old code.
pub fn touch_backdated(host: &HostCrate) {
    let lists = host.directory.owned().into_iter().filter(|it| it.ends_with(".sources"));
    let modified = |path: &Utf8Path| path.metadata().and_then(|it| it.modified()).ok();
    let built = lists.filter_map(|list| modified(&host.directory.path.join(list))).max();
    for (file, fingerprint) in recorded(host) {
        if modified(&file) <= built && build_script::fingerprint_of(file.as_ref()) != fingerprint {
            // A file that cannot be written keeps its time; only its owner could have changed it.
            _ = fs::File::options()
                .append(true)
                .open(file)
                .and_then(|it| it.set_modified(SystemTime::now()));
        }
    }
}
