//! Follows `docs/tutorial.md`, and compares what it says that each step prints.

use crate::project::{Outcome, Project, checkout};

const KERNELS: &str = "kernels/src/lib.rs";
const APPLICATION: &str = "app/src/main.rs";

fn blocks<const COUNT: usize>(language: &str) -> [String; COUNT] {
    let page = std::fs::read_to_string(checkout().join("docs/tutorial.md")).unwrap();
    let fence = format!("```{language}\n");
    let blocks = page.split(&fence).skip(1).map(|rest| rest.split("```").next().unwrap().into());
    Vec::from_iter(blocks).try_into().unwrap()
}

#[test]
fn each_step_prints_what_the_tutorial_shows() {
    let [kernel, application, mended, test] = blocks("rust");
    let [panic, tests, summary] = &blocks("text");
    let project = Project::new();
    project.write(KERNELS, &kernel);
    project.write(APPLICATION, application);
    project.tool(&["run"]).fails_with(&Vec::from_iter(panic.lines()));

    let faulty = &kernel[kernel.find("///").unwrap()..kernel.find("\n#[kernel]").unwrap()];
    project.replace(KERNELS, faulty, &mended);
    project.append(APPLICATION, &test);
    project.tool(&["test", "--backend=vulkan"]).passes_with(&Vec::from_iter(tests.lines()));
    project.tool(&["inspect", "smooth"]).passes_with(&Vec::from_iter(summary.lines()));
}
