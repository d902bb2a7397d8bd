use crate::project::{Outcome, Project, assert_holds, checkout};

fn examples_in(page: &str) -> Vec<String> {
    let text = std::fs::read_to_string(checkout().join(page)).unwrap();
    text.split("```rust\n").skip(1).map(|rest| rest.split("```").next().unwrap().into()).collect()
}

#[test]
fn the_readme_leads_to_a_kernel_of_ones_own() {
    let [kernel, program] = &examples_in("README.md")[..] else { panic!("two examples") };
    let (head, addition) = kernel.split_once("\n\n").unwrap();
    let project = Project::new();
    assert_holds(&project.read("kernels/src/lib.rs"), &Vec::from_iter(head.lines()));
    project.append("kernels/src/lib.rs", addition);
    project.write("app/src/main.rs", program);
    let printed = project.tool(&["run", "-q"]).env("DCOMPUTE_BACKEND", "vulkan").passes();
    assert_eq!(printed, "[10.0, 20.0, 30.0] 50 on vulkan\n");
}

#[test]
fn the_reference_names_every_subcommand_and_option_of_build() {
    let project = Project::empty();
    let page = std::fs::read_to_string(checkout().join("docs/command.md")).unwrap();
    let [commands, options] = [&["-h"][..], &["build", "-h"]].map(|it| project.tool(it).passes());
    let commands = commands.split_once("Commands:\n").unwrap().1.split_once("\n  help").unwrap().0;
    for command in commands.lines().map(|line| line.split_whitespace().next().unwrap()) {
        assert_holds(&page, &[&format!("`{command}")]);
    }
    let options = options.lines().filter(|line| line.trim_start().starts_with('-'));
    for option in options.map(|line| line.trim_start().split([' ', ',']).next().unwrap()) {
        let is_named = |end| page.contains(&format!("`{option}{end}"));
        assert!(option == "-h" || is_named('`') || is_named(' '), "{option}");
    }
}

#[test]
fn the_examples_of_the_manual_compile_and_run() {
    let pages = [
        "docs/guide.md",
        "docs/kernels.md",
        "docs/parallel.md",
        "docs/runtime.md",
        "docs/testing.md",
        "docs/tiles.md",
    ];
    let examples = pages.map(examples_in).concat();
    let (kernels, programs): (Vec<_>, Vec<_>) =
        examples.iter().map(String::as_str).partition(|code| code.starts_with("#![no_std]"));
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
