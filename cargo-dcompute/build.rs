//! Embeds the templates and our own crates, so that `new` works with the checkout gone.

use std::path::{Path, PathBuf};
use std::{env, fmt::Write, fs};

const VENDORED: [&str; 4] = ["dcompute", "dcompute-abi", "dcompute-macros", "dcompute-runtime"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("..").canonicalize()?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut table = String::from("&[\n");
    let mut embed =
        |name: &Path, file: &Path| writeln!(table, "({name:?}, include_bytes!({file:?})),");

    let crates = VENDORED
        .iter()
        .flat_map(|name| ["Cargo.toml", "src"].map(|part| format!("crates/{name}/{part}")));
    for source in crates.chain(["templates", "LICENSE-APACHE", "LICENSE-MIT"].map(String::from)) {
        println!("cargo::rerun-if-changed={}", root.join(&source).display());
        for entry in walkdir::WalkDir::new(root.join(&source)).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                embed(entry.path().strip_prefix(&root)?, entry.path())?;
            }
        }
    }

    // The crates inherit from a workspace, so they are vendored with one.
    println!("cargo::rerun-if-changed={}", root.join("Cargo.toml").display());
    let mut manifest: toml_edit::DocumentMut =
        fs::read_to_string(root.join("Cargo.toml"))?.parse()?;
    manifest.retain(|key, _| key == "workspace");
    manifest["workspace"]["members"] = toml_edit::value(toml_edit::Array::from_iter(["crates/*"]));
    manifest["workspace"].as_table_mut().and_then(|workspace| workspace.remove("exclude"));
    fs::write(out.join("workspace.toml"), manifest.to_string())?;
    embed(Path::new("Cargo.toml"), &out.join("workspace.toml"))?;
    Ok(fs::write(out.join("embedded.rs"), table + "]")?)
}
