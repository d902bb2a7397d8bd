use crate::project::{Outcome, Project, assert_holds};
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::{sync::mpsc, time::Duration};

/// So that a missed change fails the test, and does not hang it.
const PATIENCE: Duration = Duration::from_secs(600);

struct Watcher(Child, mpsc::Receiver<String>);

impl Watcher {
    fn start(project: &Project) -> Self {
        let mut child = project.tool(&["build", "--watch"]).stderr(Stdio::piped()).spawn().unwrap();
        let (lines, (sender, receiver)) =
            (BufReader::new(child.stderr.take().unwrap()).lines(), mpsc::channel());
        std::thread::spawn(move || lines.map(Result::unwrap).try_for_each(|it| sender.send(it)));
        Self(child, receiver)
    }

    /// What it prints until it waits again.
    fn round(&self) -> String {
        let lines = std::iter::repeat_with(|| self.1.recv_timeout(PATIENCE).unwrap() + "\n");
        lines.take_while(|line| !line.contains("Watching")).collect()
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn watch_builds_after_each_change_and_outlasts_errors() {
    let project = Project::new();
    project.write("data/scale", "1.0");
    project.replace(
        "kernels/src/lib.rs",
        "+= a * x;",
        "+= a * x * include!(\"../../data/scale\");",
    );
    let watcher = Watcher::start(&project);
    let is_current = || project.tool(&["build", "--check"]).passes();
    assert_holds(&watcher.round(), &["(written)"]);

    project.edit_kernel();
    watcher.round();
    is_current();
    project.write("data/scale", "true");
    assert_holds(&watcher.round(), &["error[E0277]"]);
    project.write("data/scale", "7.0");
    watcher.round();
    is_current();

    let manifest = project.read("Cargo.toml");
    project.write("Cargo.toml", "[[");
    assert_holds(&watcher.round(), &["error: "]);
    project
        .write("Cargo.toml", manifest + "[workspace.metadata.dcompute]\ntargets = ['nvptx64']\n");
    watcher.round();
    assert_eq!(project.general_modules(), 2);
}
