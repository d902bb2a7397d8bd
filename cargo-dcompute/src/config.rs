//! The `dcompute` tables in manifests' metadata.

use anyhow::{Context, Result, anyhow, bail, ensure};
use dcompute_manifest::target::Target;
use serde::de::DeserializeOwned;
use serde_json::Value;
use toml_edit::{DocumentMut, Item};

const HOST_KEYS: [&str; 2] = ["host-crate", "publish"];
const CRATE_KEYS: [&str; 3] = ["targets", "toolchain", "stack-size"];
const MAX_STACK_SIZE: u32 = 256 << 10;

/// Where the host crate goes. It is read without cargo, which cannot work until the crate exists.
pub struct HostConfig {
    pub path: String,
    /// `[workspace.package]`, if the host crate is to be published.
    pub published_as: Option<Item>,
}

impl HostConfig {
    pub fn read(manifest: &DocumentMut) -> Result<Self> {
        let get = |path: &[&str]| {
            path.iter().try_fold(manifest.get("workspace")?, |table, key| table.get(key))
        };
        let [path, publish] = HOST_KEYS.map(|key| get(&["metadata", "dcompute", key]));
        let path = path.map_or(Some("gpu"), Item::as_str).context("`host-crate` must be a path")?;
        let publish = publish
            .map_or(Some(false), Item::as_bool)
            .context("`publish` must be true or false")?;
        let published_as = publish.then(|| get(&["package"]).cloned().unwrap_or_default());
        Ok(Self { path: path.into(), published_as })
    }
}

/// How one device crate is built.
#[derive(Clone, Debug)]
pub struct Config {
    /// With none, the crate is only checked.
    pub targets: Vec<Target>,
    /// A rustup toolchain for device code alone.
    pub toolchain: Option<String>,
    pub stack_size: u32,
}

impl Config {
    /// What `[workspace.metadata.dcompute]` sets for all device crates.
    pub fn of_workspace(table: &Value) -> Result<Self> {
        let stack_size = dcompute_compiler::Settings::DEFAULT_STACK_SIZE;
        Self { targets: Target::DEFAULTS.into(), toolchain: None, stack_size }
            .overridden(table, &HOST_KEYS)
    }

    pub fn of_package(&self, table: &Value) -> Result<Self> {
        if let Some(key) = HOST_KEYS.iter().find(|key| table.get(key).is_some()) {
            bail!("`{key}` belongs under `[workspace.metadata.dcompute]`");
        }
        self.clone().overridden(table, &[])
    }

    fn overridden(self, table: &Value, other_keys: &[&str]) -> Result<Self> {
        ensure!(table.is_object() || table.is_null(), "it must be a table");
        let known = [&CRATE_KEYS, other_keys].concat();
        let mut keys = table.as_object().into_iter().flat_map(|table| table.keys());
        if let Some(key) = keys.find(|key| !known.contains(&key.as_str())) {
            match known.iter().min_by_key(|known| strsim::damerau_levenshtein(key, known)) {
                Some(near) if strsim::damerau_levenshtein(key, near) <= 3 => {
                    bail!("unknown key `{key}`\nhelp: did you mean `{near}`?")
                }
                _ => bail!("unknown key `{key}`\nhelp: the keys are `{}`", known.join("`, `")),
            }
        }
        let config = Self {
            targets: read(table, "targets")?.unwrap_or(self.targets),
            toolchain: read(table, "toolchain")?.or(self.toolchain),
            stack_size: read(table, "stack-size")?.unwrap_or(self.stack_size),
        };
        ensure!(
            !config.targets.is_empty(),
            "`targets` is empty\nhelp: name at least one, such as \"nvptx64\""
        );
        ensure!(
            (1..=MAX_STACK_SIZE).contains(&config.stack_size),
            "`stack-size` must be from 1 to {MAX_STACK_SIZE} bytes"
        );
        Ok(config)
    }
}

fn read<T: DeserializeOwned>(table: &Value, key: &str) -> Result<Option<T>> {
    table.get(key).map(T::deserialize).transpose().map_err(|error| anyhow!("bad `{key}`: {error}"))
}
