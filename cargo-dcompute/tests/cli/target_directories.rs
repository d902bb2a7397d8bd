//! A pool of cargo target directories, so that tests run side by side and yet share built dependencies.
//!
//! Two projects cannot use one directory at once, since their packages have the same names. So each
//! test leases a directory, which a lock on a file marks as taken. A new directory starts as a copy of
//! a seed, in which the dependencies are built once.

use crate::project::{Outcome, Project, checkout, statuses};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

/// A target directory that no other test uses until this is dropped.
pub struct Lease {
    pub directory: PathBuf,
    lock: File,
}

fn open(name: &str) -> Lease {
    let pool = checkout().join("target/cli");
    fs::create_dir_all(&pool).unwrap();
    let lock = File::create(pool.join(format!("{name}.lock"))).unwrap();
    Lease { directory: pool.join(name), lock }
}

/// Takes the first free directory. If that is new, `fill_seed` builds the dependencies in the seed.
pub fn lease(fill_seed: impl FnOnce(Lease) -> Lease) -> Lease {
    let mut leases = (0u32..).map(|number| open(&number.to_string()));
    let lease = leases.find(|lease| lease.lock.try_lock().is_ok()).unwrap();
    if !lease.directory.exists() {
        let seed = open("seed");
        seed.lock.lock().unwrap();
        copy(&fill_seed(seed).directory, &lease.directory);
    }
    lease
}

/// Keeps the files' times, by which cargo knows that they are fresh.
pub fn copy(from: &Path, to: &Path) {
    Command::new("cp").arg("-Rp").args([from, to]).passes();
}

/// `scripts/test` runs this test first, and then lets the test projects start from the seed too.
#[test]
fn a_new_project_finds_its_dependencies_built() {
    let printed = Project::new().tool(&["run"]).passes();
    assert!(statuses(&printed, "Compiling").contains(&"kernels"), "{printed}");
    for dependency in ["syn", "libm", "ash"] {
        assert!(!statuses(&printed, "Compiling").contains(&dependency), "{printed}");
    }
}
