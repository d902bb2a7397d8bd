use crate::project::{Outcome, Project};

#[test]
fn a_wrong_launch_does_not_compile() {
    let project = Project::built();
    let launches = [
        ("saxpy(3, &x, &mut y)", "error[E0061]"),
        ("saxpy(3, 2u32, &x, &mut y)", "error[E0308]"),
        ("saxpy(3, 2.0, &device.upload(&[1u32])?, &mut y)", "Buffer<u32>"),
        ("saxpy(3, 2.0, &[1.0f32, 2.0, 3.0], &mut y)", "[f32; 3]"),
        ("saxpy(3, 2.0, &x, &y)", "differ in mutability"),
        ("saxpy(3, 2.0, &y, &mut y)", "error[E0502]"),
    ];
    let original = project.read("app/src/main.rs");
    project.cargo(&["check"]).passes();
    for (launch, complaint) in launches {
        project.write("app/src/main.rs", &original);
        project.replace("app/src/main.rs", "saxpy(y.len(), 2.0, &x, &mut y)", launch);
        project.cargo(&["check"]).fails_with(&[complaint, "app/src/main.rs:10:"]);
    }
}
