//! Embeds the templates and our libraries, so that `new` works with the checkout gone.
//!
//! A package from a registry has no libraries beside it. Its projects take them from the registry.

use std::path::{Path, PathBuf};
use std::{env, error::Error, fmt::Write, fs};

const LIBRARIES: [&str; 5] =
    ["dcompute", "dcompute-abi", "dcompute-macros", "dcompute-manifest", "dcompute-runtime"];

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Each file's name in the table, and where it is.
type Table = Vec<(String, PathBuf)>;

fn main() -> Result<()> {
    let package = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let out = PathBuf::from(env::var("OUT_DIR")?);
    write(&out.join("templates.rs"), files_under(&package.join("templates"), [String::new()])?)?;
    let checkout = package.parent().filter(|root| root.join("crates/dcompute-runtime").is_dir());
    let libraries = checkout.map(|root| libraries(root, &out)).transpose()?;
    write(&out.join("libraries.rs"), libraries.unwrap_or_default())
}

fn libraries(root: &Path, out: &Path) -> Result<Table> {
    let crates = LIBRARIES
        .iter()
        .flat_map(|name| ["Cargo.toml", "src"].map(|part| format!("crates/{name}/{part}")));
    let licences = ["LICENSE-APACHE", "LICENSE-MIT"].map(String::from);
    let mut table = files_under(root, crates.chain(licences))?;

    // The crates inherit from a workspace, so they are vendored with one.
    println!("cargo::rerun-if-changed={}", root.join("Cargo.toml").display());
    let mut manifest: toml_edit::DocumentMut =
        fs::read_to_string(root.join("Cargo.toml"))?.parse()?;
    manifest.retain(|key, _| key == "workspace");
    manifest["workspace"]["members"] = toml_edit::value(toml_edit::Array::from_iter(["crates/*"]));
    manifest["workspace"].as_table_mut().and_then(|workspace| workspace.remove("exclude"));
    fs::write(out.join("workspace.toml"), manifest.to_string())?;
    table.push(("Cargo.toml".into(), out.join("workspace.toml")));
    Ok(table)
}

fn files_under(root: &Path, sources: impl IntoIterator<Item = String>) -> Result<Table> {
    let mut table = Table::new();
    for source in sources {
        println!("cargo::rerun-if-changed={}", root.join(&source).display());
        for entry in walkdir::WalkDir::new(root.join(source)).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                let name = entry.path().strip_prefix(root)?.display().to_string();
                table.push((name.replace('\\', "/"), entry.into_path()));
            }
        }
    }
    Ok(table)
}

fn write(file: &Path, table: Table) -> Result<()> {
    let mut code = String::from("&[\n");
    table
        .iter()
        .try_for_each(|(name, path)| writeln!(code, "({name:?}, include_str!({path:?})),"))?;
    Ok(fs::write(file, code + "]")?)
}
