//! Each file in `tests/codegen` has one kernel of the file's name, and comments for `FileCheck`.

use crate::project::{Outcome, Project};
use std::{fs, path::Path};

#[test]
fn kernels_compile_to_what_their_comments_say() {
    let (project, folder) =
        (Project::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/codegen"));
    let files: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    let name_of = |file: &Path| file.file_stem().unwrap().to_str().unwrap().to_owned();
    project.write("kernels/src/lib.rs", "#![no_std]\n");
    for file in &files {
        project.write(&format!("kernels/src/{}.rs", name_of(file)), fs::read(file).unwrap());
        project.append("kernels/src/lib.rs", &format!("pub mod {};\n", name_of(file)));
    }
    project.tool(&["build"]).env("DCOMPUTE_DUMP_IR", project.path("")).passes();

    for file in &files {
        let name = name_of(file);
        let [ptx, spirv] =
            ["sm_75.ptx", "vulkan1.2.spv"].map(|end| format!("gpu/modules/kernels.{name}.{end}"));
        project.command("ptxas", &["-arch=sm_75", &ptx]).passes();
        project.command("spirv-val", &["--target-env", "vulkan1.2", &spirv]).passes();
        project.write("disassembly", project.command("spirv-dis", &[&spirv]).passes());
        let outputs = [
            ("RUSTC", format!("{name}.limit-code.ll")),
            ("IR", format!("{name}.limit-memory.ll")),
            ("SPECIALIZED", ptx.replace("sm_75", "specialized.sm_75")),
            ("PTX", ptx),
            ("SPIRV", "disassembly".into()),
        ];
        let source = fs::read_to_string(file).unwrap();
        let wanted = Vec::from_iter(
            outputs.iter().filter(|(prefix, _)| source.contains(&format!("// {prefix}"))),
        );
        assert!(!wanted.is_empty(), "{file:?} checks nothing");
        for (prefix, output) in wanted {
            project
                .command("FileCheck-22", &["--check-prefix", prefix, "--input-file", output])
                .arg(file)
                .passes();
        }
    }
}
