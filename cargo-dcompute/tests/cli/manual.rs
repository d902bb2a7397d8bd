use crate::project::{Outcome, Project, checkout};

#[test]
fn the_examples_of_the_manual_compile_and_run() {
    let pages =
        ["README.md", "docs/guide.md", "docs/kernels.md", "docs/runtime.md", "docs/testing.md"];
    let text = pages.map(|page| std::fs::read_to_string(checkout().join(page)).unwrap()).concat();
    let examples = text.split("```rust\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let (kernels, programs): (Vec<_>, Vec<_>) =
        examples.partition(|code| code.starts_with("#![no_std]"));
    assert!(!kernels.is_empty() && !programs.is_empty());
    let module = |(index, code): (_, &&str)| {
        format!("pub mod m{index} {{ {} }}", code.replace("#![no_std]", ""))
    };
    let project = Project::new();
    project.write(
        "kernels/src/lib.rs",
        kernels
            .iter()
            .enumerate()
            .map(module)
            .fold("#![no_std]".to_owned(), |all, each| all + &each),
    );
    for program in programs {
        project.write("app/src/main.rs", program);
        assert_eq!(project.tool(&["run", "-q"]).env("DCOMPUTE_BACKEND", "vulkan").passes(), "");
    }
}
