//! Results of earlier builds, by a hash of their inputs. A damaged entry is a miss.

use crate::files::Files;
use anyhow::{Context, Result};
use cargo_metadata::camino::Utf8PathBuf;
use std::collections::HashSet;
use std::hash::{Hash, Hasher};
use std::{fs, path::Path, sync::Mutex};
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed, xxh3_128_with_seed};

/// The version of an entry's layout.
const FORMAT: u64 = 1;

/// A hash of `inputs` and of this tool's version.
pub fn digest(inputs: impl Hash) -> String {
    let mut hasher = Xxh3::new();
    (env!("CARGO_PKG_VERSION"), inputs).hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// Changes whenever the file does.
pub fn stamp(file: &Path) -> Result<impl Hash + use<>> {
    let metadata =
        fs::metadata(file).with_context(|| format!("cannot read `{}`", file.display()))?;
    Ok((file.to_owned(), metadata.len(), metadata.modified()?))
}

/// It covers the key too, so that an entry is of no use under another name.
fn checksum(key: &str, contents: &[u8]) -> [u8; 16] {
    xxh3_128_with_seed(contents, xxh3_64_with_seed(key.as_bytes(), FORMAT)).to_le_bytes()
}

pub struct Cache {
    directory: Utf8PathBuf,
    used: Mutex<HashSet<String>>,
}

impl Cache {
    pub fn new(directory: Utf8PathBuf) -> Self {
        Self { directory, used: Mutex::default() }
    }

    fn path(&self, key: &str) -> Utf8PathBuf {
        self.used.lock().expect("no holder panics").insert(key.into());
        self.directory.join(key)
    }

    /// An entry is a checksum, a line of JSON with each file's name and length, and the contents.
    pub fn get(&self, key: &str) -> Option<Files> {
        let entry = fs::read(self.path(key)).ok()?;
        let (_, rest) =
            entry.split_first_chunk().filter(|(sum, rest)| **sum == checksum(key, rest))?;
        let (index, mut contents) = rest.split_at(rest.iter().position(|&byte| byte == b'\n')? + 1);
        let index: Vec<(String, usize)> = serde_json::from_slice(index).ok()?;
        index
            .into_iter()
            .map(|(name, length)| Some((name, contents.split_off(..length)?.into())))
            .collect()
    }

    pub fn put(&self, key: &str, files: &Files) -> Result<()> {
        let index: Vec<_> = files.iter().map(|(name, contents)| (name, contents.len())).collect();
        let mut rest = (serde_json::to_string(&index)? + "\n").into_bytes();
        files.values().for_each(|contents| rest.extend(contents));
        let (path, entry) = (self.path(key), [&checksum(key, &rest), &*rest].concat());
        fs::create_dir_all(&self.directory)
            .and_then(|()| fs::write(&path, entry))
            .with_context(|| format!("cannot write `{path}`"))
    }

    /// Removes the entries that were neither read nor written through this value.
    pub fn prune(&self) -> Result<()> {
        let used = self.used.lock().expect("no holder panics");
        for entry in self.directory.read_dir()? {
            let entry = entry?;
            if !entry.path().is_dir() && !used.contains(&*entry.file_name().to_string_lossy()) {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }
}
