//! Explains rustc's errors where the cause is that the code is compiled for a GPU.

use super::std_advice;
use crate::shell::{Shell, capture};
use crate::{cli::Options, workspace::cargo};
use cargo_metadata::{CompilerMessage, Message};
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Hints {
    /// The crates that want `std`, with their packages.
    needs_std: BTreeMap<String, String>,
    uses_an_architecture: bool,
    has_cyclic_statics: bool,
}

impl Hints {
    /// Reads the messages of a failed build.
    pub fn of(messages: &[Message]) -> Self {
        let mut hints = Self::default();
        for message in messages {
            if let Message::CompilerMessage(message) = message {
                hints.observe(message);
            }
        }
        hints
    }

    /// The ids of the packages that failed for want of `std`.
    pub fn packages_that_need_std(&self) -> impl Iterator<Item = &str> {
        self.needs_std.values().map(String::as_str)
    }

    fn observe(&mut self, message: &CompilerMessage) {
        let text = &message.message.message;
        let code = message.message.code.as_ref().map_or("", |code| &code.code);
        let quotes = |word| {
            message
                .message
                .spans
                .iter()
                .flat_map(|span| &span.text)
                .any(|line| line.text.contains(word))
        };
        let is_unresolved = matches!(code, "E0432" | "E0433" | "E0463");
        if is_unresolved && text.contains("`std`") {
            self.needs_std.insert(message.target.name.clone(), message.package_id.to_string());
        }
        self.uses_an_architecture |= is_unresolved && quotes("arch::")
            || text.contains("inline assembly")
            || code == "E0472";
        self.has_cyclic_statics |= text.contains("static initializer forms a cycle");
    }

    /// Lines to append to the error. `selection` holds the arguments that chose packages and features.
    pub fn explain(&self, selection: &[String], options: &Options, shell: Shell) -> String {
        let mut lines = String::new();
        for (name, package) in &self.needs_std {
            let mut tree = cargo("tree", options, shell);
            tree.args(selection).args(std_advice::TREE_ARGUMENTS).arg(package);
            lines += &std_advice::explain(name, &capture(&mut tree).unwrap_or_default());
        }
        if self.uses_an_architecture {
            lines += "\nhelp: kernels cannot use assembly or one architecture's intrinsics; leave that code out \
                      with `#[cfg(not(target_arch = \"nvptx64\"))]`";
        }
        if self.has_cyclic_statics {
            lines +=
                "\nhelp: put these statics in one array, and let them refer to each other by index";
        }
        lines
    }
}
