//! Runs each `.ll` file in `tests/files` through passes, and gives the result to `FileCheck`.
//!
//! A file is named after the pass that it tests, and may add `.variant`. These comments change how
//! it runs:
//!
//! | Comment | Meaning |
//! | --- | --- |
//! | `; PASSES: a b` | Runs these instead |
//! | `; TARGET: nvptx64` | Then runs that target's passes, and checks its module |
//! | `; PARAMETERS: Slice Value` | The kernel's parameters, all of four bytes. An image has two dimensions, `Layout` is a matrix's, and `TileMut` makes a tile kernel. `Slice*3` is three |
//! | `; PARALLEL:` | The kernel is a phase of a `#[parallel]` function |
//! | `; REPEAT`, `; END` | The lines between are there 100 times, with a number for each `.N` |
//!
//! An error is checked as a line that begins with `error: `.

use dcompute_abi::image::{Channel, ImageType};
use dcompute_abi::parallel::{Method, Output, Phase, Recipe};
use dcompute_abi::{record::FloatMode, record::ParameterKind, tiles::LAYOUT_NAME};
use dcompute_compiler::{Library, Llvm, Settings, Signature, testing};
use dcompute_manifest::{Parameter, panic_table::Location};
use libtest_mimic::{Arguments, Failed, Trial};
use rspirv::binary::Disassemble;
use std::{fs, io::Write, path::Path, process::Command, process::ExitCode};

const HEADER: &str =
    "target datalayout = \"e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64\"
target triple = \"nvptx64-nvidia-cuda\"\n";

fn signature(kinds: &str) -> Signature {
    let parameter = |name: &str| {
        let (name, kind, tile) = match name {
            "TileMut" => (name, "Global", Some([16, 16])),
            "Layout" => (LAYOUT_NAME, "Value", None),
            _ => (name, name, None),
        };
        let kind = ParameterKind::ALL.into_iter().find(|each| format!("{each:?}") == kind);
        let image = ["Texture", "Surface"].contains(&name);
        let image =
            image.then_some(ImageType { dimensions: 2, channel: Channel::F32, channels: 1 });
        Parameter {
            name: name.into(),
            kind: kind.expect("a kind's name"),
            size: 4,
            align: 4,
            image,
            tile,
        }
    };
    let repeated = |word: &str| {
        let (name, count) = word.split_once('*').unwrap_or((word, "1"));
        vec![parameter(name); count.parse().expect("a count")]
    };
    Signature {
        name: "example".into(),
        module: "tests".into(),
        location: Location { file: "example.rs".into(), line: 1, column: 1 },
        docs: String::new(),
        block: Some([64, 1, 1]),
        min_blocks: None,
        float: FloatMode::Contract,
        test: None,
        phase: None,
        tuned_as: None,
        is_unsafe: false,
        parameters: kinds.split_whitespace().flat_map(repeated).collect(),
        type_names: Vec::new(),
        declarations: Vec::new(),
    }
}

fn pass_of(file: &Path) -> &str {
    file.file_prefix().and_then(|name| name.to_str()).expect("a name in UTF-8")
}

fn repeat_marked_lines(text: &str) -> String {
    let (before, repeated) = text.split_once("; REPEAT\n").unwrap_or((text, ""));
    let (repeated, after) = repeated.split_once("; END\n").unwrap_or_default();
    let copies = (0..100).map(|number| repeated.replace(".N", &format!(".{number}")));
    [before, &String::from_iter(copies), after].concat()
}

fn check(file: &Path) -> Result<(), Failed> {
    let text = repeat_marked_lines(&fs::read_to_string(file)?);
    let setting = |name| text.lines().find_map(|line| line.strip_prefix(&format!("; {name}:")));
    let passes = Vec::from_iter(setting("PASSES").unwrap_or(pass_of(file)).split_whitespace());
    let target = setting("TARGET").map(|name| name.trim().parse()).transpose()?;
    let recipe = Recipe { method: Method::Map, bytes: 0, tile: 1 };
    let signature = Signature {
        phase: setting("PARALLEL").map(|_| Phase { number: 2, output: Output::Nothing, recipe }),
        ..signature(setting("PARAMETERS").unwrap_or_default())
    };
    let settings = Settings {
        builtins: &Library::empty(),
        stack_size: 256,
        formats_panics: true,
        lines_under: None,
    };
    let output =
        match testing::run(&format!("{HEADER}{text}"), &passes, target, &signature, &settings) {
            Ok(bytes) => {
                rspirv::dr::load_bytes(&bytes).map_or(bytes, |spirv| spirv.disassemble().into())
            }
            Err(error) => format!("error: {error}").into(),
        };
    let mut input = tempfile::NamedTempFile::new()?;
    input.write_all(&output)?;
    let verdict =
        Command::new("FileCheck-22").arg(file).arg("--input-file").arg(input.path()).output()?;
    if verdict.status.success() {
        Ok(())
    } else {
        Err(String::from_utf8_lossy(&verdict.stderr).into())
    }
}

/// Its file is too large to keep.
fn check_the_instruction_limit() -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let (file, body) = (folder.path().join("limit-code.ll"), "fence seq_cst\n".repeat(1_000_000));
    let expected = "; CHECK: error: {{.*}}1000001 instructions, and the limit is 1000000";
    fs::write(&file, format!("{expected}\ndefine void @long() {{\n{body}ret void\n}}"))?;
    check(&file)
}

fn load_llvm() {
    let rustc = rustc_version::version_meta().unwrap();
    let sysroot = Command::new("rustc").arg("--print=sysroot").output().unwrap().stdout;
    let sysroot = Path::new(str::from_utf8(&sysroot).unwrap().trim_end());
    Llvm::load(sysroot, rustc.llvm_version.unwrap().major as u32).unwrap();
}

fn main() -> ExitCode {
    load_llvm();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files");
    let files = Vec::from_iter(folder.read_dir().unwrap().map(|entry| entry.unwrap().path()));
    let mut untested = Vec::from_iter(testing::passes().map(|&(name, _)| name));
    untested.retain(|&pass| files.iter().all(|file| pass_of(file) != pass));
    let complete = Trial::test("every pass has a file", move || {
        if untested.is_empty() { Ok(()) } else { Err(untested.join(", ").into()) }
    });
    let trial = |file: std::path::PathBuf| {
        Trial::test(file.file_stem().unwrap().to_string_lossy().into_owned(), move || check(&file))
    };
    let limit = Trial::test("limit-code.past", check_the_instruction_limit);
    let trials = files.into_iter().map(trial).chain([limit, complete]);
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}
