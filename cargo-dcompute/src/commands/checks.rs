//! Gives the CPU back end's code the overflow checks and debug assertions that the device's has.

use crate::front_end::{Libraries, graph};
use crate::workspace::DeviceCrate;
use std::collections::BTreeMap;

/// For each package that kernels reach, whether it has overflow checks and debug assertions.
#[derive(Default)]
pub struct Checks(BTreeMap<graph::Key, (bool, bool)>);

impl Checks {
    pub fn of(device_crate: &DeviceCrate, libraries: &Libraries) -> Self {
        let (own, ours) = (graph::key(&device_crate.package), libraries.graph.ours());
        // `cfg-if` is only a macro. A profile of its own would rebuild much of the application.
        let has_checks = |key: &&graph::Key| !ours.contains(key) && key.0 != "cfg-if";
        let reached = libraries.graph.closure([&own]).into_iter().filter(has_checks);
        let profiles =
            reached.filter_map(|key| Some((key, &libraries.rlib(key)?.artifact.profile)));
        Self(
            profiles
                .map(|(key, it)| (key.clone(), (it.overflow_checks, it.debug_assertions)))
                .collect(),
        )
    }

    pub fn add(&mut self, mut other: Self) {
        self.0.append(&mut other.0);
    }

    /// Cargo's arguments for a build of the host under `profile`.
    pub fn arguments(&self, profile: &str) -> Vec<String> {
        let mut arguments = Vec::new();
        for ((name, _), (overflow, assertions)) in &self.0 {
            // By name alone, as in a manifest: cargo refuses two different keys for one package.
            let table = format!("--config=profile.{profile}.package.{}", toml_edit::Key::new(name));
            arguments.push(format!("{table}.overflow-checks={overflow}"));
            arguments.push(format!("{table}.debug-assertions={assertions}"));
        }
        arguments
    }
}
