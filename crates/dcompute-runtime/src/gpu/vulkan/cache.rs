//! Keeps compiled pipelines on disk, one to a file, so that a program's next run need not compile them.
//!
//! A pipeline's key chooses one of [`FILES`] names, so the folder cannot grow without end. A file begins with a
//! checksum of the key and the rest, since drivers trust what they are given.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{env, fs, io, path::PathBuf};

/// Names the folder. If it is empty, nothing is kept.
const VARIABLE: &str = "DCOMPUTE_PIPELINE_CACHE";
const FILES: u64 = 1024;
/// All that a driver with no cache of its own gives.
const HEADER_BYTES: usize = 32;

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The place of one pipeline.
pub struct Entry {
    folder: PathBuf,
    key: u64,
}

impl Entry {
    pub fn new(key: u64) -> Option<Self> {
        let caches = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
        let default = || {
            Some(
                caches
                    .or_else(|| Some(env::home_dir()?.join(".cache")))?
                    .join("dcompute-pipelines"),
            )
        };
        let folder = env::var_os(VARIABLE).map(PathBuf::from).or_else(default)?;
        (!folder.as_os_str().is_empty()).then_some(Self { folder, key })
    }

    fn file(&self) -> PathBuf {
        self.folder.join((self.key % FILES).to_string())
    }

    pub fn read(&self) -> Option<Vec<u8>> {
        let bytes = fs::read(self.file()).ok()?;
        let (checksum, data) = bytes.split_first_chunk()?;
        (u64::from_le_bytes(*checksum) == hash((self.key, data))).then(|| data.into())
    }

    pub fn write(&self, data: &[u8]) -> io::Result<()> {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        if data.len() <= HEADER_BYTES {
            return Ok(());
        }
        let draft = self.folder.join(format!(
            "draft-{}-{}",
            std::process::id(),
            COUNT.fetch_add(1, Relaxed)
        ));
        fs::create_dir_all(&self.folder)?;
        let written = fs::write(&draft, [&hash((self.key, data)).to_le_bytes(), data].concat());
        written
            .and_then(|()| fs::rename(&draft, self.file()))
            .inspect_err(|_| _ = fs::remove_file(&draft))
    }
}

#[test]
fn a_file_that_is_damaged_or_another_pipelines_is_not_used() {
    let folder = tempfile::tempdir().unwrap();
    let [entry, rival] = [5, 5 + FILES].map(|key| Entry { folder: folder.path().join("new"), key });
    assert_eq!(entry.read(), None);
    entry.write(&[7; 100]).unwrap();
    assert_eq!((entry.read(), rival.read()), (Some(vec![7; 100]), None));
    fs::write(entry.file(), &fs::read(entry.file()).unwrap()[..90]).unwrap();
    assert_eq!(entry.read(), None);
}
