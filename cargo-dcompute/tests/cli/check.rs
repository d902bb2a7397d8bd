use crate::project::{Outcome, Project, statuses};

#[test]
fn check_generates_no_code() {
    let project = Project::new();
    let stub = project.host_crate();
    project.write("ir/.keep", "");
    let printed = project.tool(&["check"]).env("DCOMPUTE_DUMP_IR", project.path("ir")).passes();
    assert_eq!(statuses(&printed, "Checking"), ["kernels"]);
    assert!(project.path("ir/saxpy.legality.ll").exists());
    assert!(!project.path("ir/saxpy.optimize.ll").exists());
    assert!(project.host_crate() == stub);
}

#[test]
fn check_reports_every_kernel_of_every_crate() {
    let project = Project::built();
    let before = project.host_crate();
    let source = r#"#![no_std]
        static mut COUNT: u32 = 0;
        unsafe extern "C" { safe fn rand() -> u32; }
        #[dcompute::kernel]
        pub fn counts(#[item] x: &mut u32) { *x = unsafe { COUNT }; }
        #[dcompute::kernel]
        pub fn asks(#[item] x: &mut u32) { if dcompute::target() != dcompute::Target::Cpu { *x = rand(); } }
        mod private { #[dcompute::kernel] pub fn hides(#[item] x: &mut u32) { *x = 1; } }"#;
    project.write("kernels/src/lib.rs", source);
    project.add_device_crate("more", source);
    let printed = project.tool(&["check"]).fails_with(&[
        "mutable static `kernels::COUNT`",
        "mutable static `more::COUNT`",
        "of `kernels` due to 3 previous errors",
        "of `more` due to 3 previous errors",
    ]);
    for error in ["foreign function `rand`", "kernel `hides` cannot be reached"] {
        assert_eq!(printed.matches(error).count(), 2, "{printed}");
    }
    let printed = project.tool(&["check", "-p", "more"]).fails_with(&["`more::COUNT`"]);
    assert!(!printed.contains("kernels::"), "{printed}");
    assert!(project.host_crate() == before);
}
