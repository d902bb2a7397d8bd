//! Paths and files, in ways that hold on every system and file system.

use cargo_metadata::camino::Utf8Path;
use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

/// Contents by relative path, with `/` between its parts.
pub type Files = BTreeMap<String, Vec<u8>>;

/// A path as stored files spell it, so that they are the same on Windows.
pub fn portable(path: &Utf8Path) -> String {
    path.as_str().replace(std::path::MAIN_SEPARATOR, "/")
}

/// Writes a file, and the folders that lead to it.
pub fn write(path: &Path, contents: &[u8]) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, contents)
}

/// Replaces a file in one step, by way of the file `scratch` on the same file system.
///
/// Renaming a file is the one atomic step that all file systems have. NFS cannot exchange two
/// folders, and overlayfs cannot rename a folder of an image's lower layer.
pub fn replace(path: &Path, contents: &[u8], scratch: &Path) -> io::Result<()> {
    let replace = || {
        write(scratch, contents)?;
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        fs::rename(scratch, path)
    };
    replace().inspect_err(|_| _ = fs::remove_file(scratch))
}

/// Removes a file if it is there, and then each folder under `root` that this leaves empty.
pub fn remove(root: &Path, name: &str) -> io::Result<()> {
    let path = root.join(name);
    if path.symlink_metadata().is_ok() {
        fs::remove_file(&path)?;
    }
    let mut folders = path.ancestors().skip(1).take_while(|folder| *folder != root);
    _ = folders.try_for_each(fs::remove_dir);
    Ok(())
}

/// Whether `name` stays inside the folder that it is joined to. A stored list may say anything.
pub fn is_inside(name: &str) -> bool {
    let mut parts = Path::new(name).components().peekable();
    parts.peek().is_some() && parts.all(|part| matches!(part, std::path::Component::Normal(_)))
}
