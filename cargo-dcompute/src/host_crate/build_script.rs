//! Fails the build if the modules are damaged, or older than the kernels' sources.

use std::{fs, path::Path};

/// Where a build of the kernels that was killed may have left this crate's files.
const STAGED: &str = ".dcompute-staging/next";

/// FNV-1a, with CRLF in text taken as LF so that a checkout's line endings do not matter.
pub fn fingerprint(bytes: &[u8]) -> String {
    let is_binary = bytes.contains(&0);
    let is_kept = |&(index, &byte): &(usize, &u8)| {
        is_binary || byte != b'\r' || bytes.get(index + 1) != Some(&b'\n')
    };
    let mix = |hash: u64, (_, &byte)| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", bytes.iter().enumerate().filter(is_kept).fold(0xcbf2_9ce4_8422_2325, mix))
}

/// A line is a fingerprint or a `name@version` that must be locked, and then a file.
fn check(line: &str, base: &Path) -> Option<String> {
    let (expected, file) = line.split_once(' ')?;
    // Whoever has only the host crate cannot have changed its sources.
    let bytes = fs::read(base.join(file)).ok()?;
    println!("cargo::rerun-if-changed={}", base.join(file).display());
    let Some((name, version)) = expected.split_once('@') else {
        return (fingerprint(&bytes) != expected).then(|| format!("`{file}`"));
    };
    let lock = String::from_utf8_lossy(&bytes).replace('\r', "");
    let entry = format!("name = \"{name}\"\nversion = \"{version}\"\n");
    (!lock.contains(&entry)).then(|| format!("the version of `{name}`"))
}

fn main() -> std::io::Result<()> {
    let is_staged = Path::new(file!()).parent().is_some_and(|folder| folder.ends_with(STAGED));
    let contents = Path::new(if is_staged { STAGED } else { "" });
    println!("cargo::rerun-if-changed={}", contents.join("modules").display());
    for entry in fs::read_dir(contents.join("modules"))? {
        let path = entry?.path();
        let base = match path.extension().and_then(|end| end.to_str()) {
            Some("sources") => Path::new(""),
            Some("checksums") => contents,
            _ => continue,
        };
        if let Some(changed) = fs::read_to_string(path)?.lines().find_map(|it| check(it, base)) {
            println!("cargo::error={changed} has changed since the kernels were compiled");
            println!("cargo::error=run `cargo dcompute build`");
            break;
        }
    }
    Ok(())
}
