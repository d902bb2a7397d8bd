use crate::project::{Outcome, Project};

#[test]
fn clean_removes_only_what_it_is_asked_to() {
    let project = Project::built();
    let before = project.host_crate();
    let files =
        ["out/dcompute/a", "cache/dcompute/sysroot-1/a", "out/debug/a", "cache/dcompute/tools/a"];
    files.iter().for_each(|file| project.write(file, ""));
    let clean = |arguments: &[&str]| {
        let mut clean = project.tool(arguments);
        clean.env("CARGO_TARGET_DIR", project.path("out"));
        clean.env("XDG_CACHE_HOME", project.path("cache")).passes();
        files.map(|file| project.path(file).exists())
    };
    assert_eq!(clean(&["clean"]), [false, true, true, true]);
    assert_eq!(clean(&["clean"]), [false, true, true, true]);
    assert_eq!(clean(&["clean", "--sysroots"]), [false, false, true, true]);
    assert!(project.host_crate() == before);
}
