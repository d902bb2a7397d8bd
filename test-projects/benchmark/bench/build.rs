//! Compiles the GLSL twins here, since the machine that times them need not have glslang.

use std::{env, fs, path::Path, process::Command};

fn main() {
    println!("cargo::rerun-if-changed=glsl");
    let (out, mut table) = (env::var("OUT_DIR").unwrap(), String::new());
    for source in fs::read_dir("glsl").unwrap().map(|entry| entry.unwrap().path()) {
        if source.extension().is_some_and(|extension| extension == "comp") {
            let name = source.file_stem().unwrap().to_str().unwrap();
            let module = Path::new(&out).join(name);
            let mut glslang = Command::new("glslang");
            glslang.args(["--quiet", "--target-env", "vulkan1.2", "-o"]).args([&module, &source]);
            let status = glslang.status().expect("glslang must be on the path");
            assert!(status.success(), "glslang refused {source:?}");
            table += &format!("({name:?}, include_bytes!({module:?})),");
        }
    }
    fs::write(Path::new(&out).join("shaders.rs"), format!("&[{table}]")).unwrap();
}
