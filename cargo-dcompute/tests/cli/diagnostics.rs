//! Each file in `tests/diagnostics` is a device crate that must be refused, with the output that
//! its snapshot holds. `INSTA_UPDATE=always` rewrites the snapshots.

use crate::project::{Outcome, Project};
use std::{fs, path::Path};

/// Leaves out what changes with the release of Rust, or with edits to our library.
fn lasting_part(printed: &str) -> String {
    let is_lasting = |paragraph: &&str| !paragraph.starts_with("note: erroneous constant");
    let printed = String::from_iter(printed.split_inclusive("\n\n").filter(is_lasting));
    let is_fleeting = |line: &str| {
        ["this compiler was built on", "the full name for the type", "`--verbose`"]
            .iter()
            .any(|it| line.contains(it))
    };
    let mut lines = Vec::from_iter(printed.lines().filter(|line| !is_fleeting(line)));
    // A note that quotes a library goes on to the next line that is no part of an excerpt.
    while let Some(start) =
        lines.windows(2).position(|pair| pair[1].contains("--> /") && !pair[0].starts_with("error"))
    {
        let is_excerpt =
            |line: &&&str| line.starts_with(|c: char| c == ' ' || c == '.' || c.is_ascii_digit());
        let length = lines[start + 1..].iter().take_while(is_excerpt).count();
        lines.drain(start..=start + length);
    }
    let lines = lines.into_iter().map(|line| match line.rsplit_once(".rs:") {
        Some((place, _)) if !place.contains("kernels/src/") => format!("{place}.rs:LINE\n"),
        _ => format!("{line}\n"),
    });
    lines.collect()
}

#[test]
fn refusals_match_their_snapshots() {
    let project = Project::built();
    let before = project.host_crate();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/diagnostics");
    let files = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    for file in files.filter(|file| file.extension().is_some_and(|end| end == "rs")) {
        project.write("kernels/src/lib.rs", fs::read(&file).unwrap());
        let printed = lasting_part(&project.tool(&["build", "--quiet"]).fails_with(&[]));
        insta::with_settings!({ snapshot_path => &folder, prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(file.file_stem().unwrap().to_str().unwrap(), printed);
        });
        assert!(project.host_crate() == before, "{file:?} changed the host crate");
    }
}
