//! Assembles the SPIR-V module that stands for another compiler's.

use std::{env, path::Path, process::Command};

fn main() {
    let source = "tests/checks/foreign.spvasm";
    println!("cargo::rerun-if-changed={source}");
    let module = Path::new(&env::var_os("OUT_DIR").unwrap()).join("foreign.spv");
    let mut assembler = Command::new("spirv-as");
    assembler.args(["--target-env", "vulkan1.2", source, "-o"]).arg(module);
    assert!(assembler.status().expect("`spirv-as` must be on the path").success());
}
