//! Assembles the SPIR-V modules that stand for another compiler's.

use std::{env, path::Path, process::Command};

fn main() {
    for (name, api) in [("foreign", "vulkan1.2"), ("foreign-opencl", "opencl2.1")] {
        let source = format!("tests/checks/{name}.spvasm");
        println!("cargo::rerun-if-changed={source}");
        let module = Path::new(&env::var_os("OUT_DIR").unwrap()).join(name).with_extension("spv");
        let mut assembler = Command::new("spirv-as");
        assembler.args(["--target-env", api, &source, "-o"]).arg(module);
        assert!(assembler.status().expect("`spirv-as` must be on the path").success());
    }
}
