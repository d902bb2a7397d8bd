//! `inspect` and `--line-info`.

use crate::project::{Outcome, Project, assert_holds};
use std::process::Command;

/// PTX can spell neither the letter nor the quotation mark.
const FILE: &str = "ü\"b.rs";

/// Recursion and `%` on floats take it through the passes that strip LLVM's own lines.
const KERNEL: &str =
    "\u{feff}fn depth(n: u32) -> u32 { if n < 2 { n } else { depth(n - 1) ^ depth(n / 3) * 77 } }
use dcompute::prelude::*;
#[kernel(block = 64)]
pub fn gather(scale: f64, from: &[u32], out: Global<f64>) {
    let (tile, mut table) = (shared!([u32; 64]), [0; 100]);
    let place = from[global_index()];
    table[place as usize % 100] = depth(place);
    tile.store(local_index(), table[global_index() % 100] + 4321);
    barrier();
    out.store(global_index(), f64::from(tile.load(63 - local_index())) % scale);
}";

fn project() -> Project {
    let project = Project::new();
    project.write(&format!("kernels/src/{FILE}"), KERNEL.replace('\n', "\r\n"));
    project.append("kernels/src/lib.rs", &format!("#[path = {FILE:?}]\npub mod inner;\n"));
    project
}

fn inspect(project: &Project, arguments: &[&str]) -> Command {
    let mut command = project.tool(&["inspect", "--quiet"]);
    command.args(arguments);
    command
}

/// The last line that `is_place` picks before each line that holds `code`.
fn places_of<'a>(text: &'a str, code: &str, is_place: impl Fn(&str) -> bool) -> Vec<&'a str> {
    let (mut place, mut places) = ("", Vec::new());
    for line in text.lines() {
        if is_place(line) {
            place = line;
        } else if line.contains(code) {
            places.push(place);
        }
    }
    assert!(!places.is_empty(), "`{code}` is not in:\n{text}");
    places
}

fn ptx_instructions(ptx: &str) -> Vec<&str> {
    let is_code = |line: &&str| line.starts_with('\t') && !line.trim_start().starts_with('.');
    ptx.lines().filter(is_code).collect()
}

#[test]
fn the_summary_has_memory_needs_and_the_checks_that_remain() {
    let project = project();
    let stub = project.host_crate();
    let summary = inspect(&project, &["gather"]).passes();
    let [head, ptx, spirv, hint] = summary.split("\n\n").collect::<Vec<_>>()[..] else {
        panic!("{summary}")
    };
    assert_holds(head, &["64 × 1 × 1", "scale: f64 (8 bytes)", "from: &[u32]", "Global<f64>"]);
    assert_holds(ptx, &["nvptx64:sm_75", "shared memory   256 bytes"]);
    assert_holds(spirv, &["spirv-vulkan:1.2", "`f64` arithmetic"]);
    assert_holds(hint, &["lies in local memory", "b.rs:7  table[place"]);
    let number = |label| {
        let mut words = ptx.split_once(label).unwrap().1.split([' ', ',', '\n']);
        words.find(|word| !word.is_empty()).unwrap().parse::<u32>().unwrap()
    };
    // The table, and the stack for `depth`.
    assert!(number("private memory") >= 400 + 4096 && number("registers") > 0, "{ptx}");
    assert_holds(ptx, &["b.rs:6:17  let place = from[global_index()];", "b.rs:10:9  out."]);
    assert!(!ptx.contains("b.rs:7:5") && !ptx.contains("b.rs:8:"), "{ptx}");

    let rows = ["#[item] y: &mut f32", "items           4 for each thread", "checks left     0"];
    inspect(&project, &["saxpy"]).passes_with(&rows);
    project.script("broken/ptxas", "echo 'no licence' >&2; exit 1");
    let path = format!("{}:{}", project.path("broken").display(), std::env::var("PATH").unwrap());
    inspect(&project, &["saxpy"]).env("PATH", path).passes_with(&["unknown; no licence"]);
    assert!(project.host_crate() == stub);
}

#[test]
fn listings_are_the_built_code_under_its_source_lines() {
    let project = project();
    let emit = |form| inspect(&project, &["gather", "--emit", form]).passes();
    let [ir, ptx, spirv] = ["llvm-ir", "ptx", "spirv"].map(emit);
    let constant = spirv.lines().find(|line| line.ends_with(" 4321")).unwrap();
    let addition = format!(" {}\n", constant.split(' ').next().unwrap());
    let marked = spirv.replace(&addition, " FOUND\n");
    for (listing, code) in [(&ir, ", 4321"), (&ptx, ", 4321"), (&marked, "FOUND")] {
        for place in places_of(listing, code, |line| line.contains(FILE)) {
            assert!(place.contains(&format!(" kernels/src/{FILE}:8: tile.store(")), "{place}");
        }
        assert_holds(listing, &["b.rs:1: fn depth("]);
    }

    project.tool(&["build"]).passes();
    let built = project.read("gpu/modules/kernels.gather.sm_75.ptx");
    assert_eq!(ptx_instructions(&ptx), ptx_instructions(&built));
    let built =
        project.command("spirv-dis", &["gpu/modules/kernels.gather.vulkan1.2.spv"]).passes();
    let opcodes = |text: &str| {
        let words = text.split_whitespace().skip_while(|word| *word != "OpFunction");
        Vec::from_iter(words.filter(|word| word.starts_with("Op")).map(String::from))
    };
    assert!(opcodes(&spirv) == opcodes(&built));
}

#[test]
fn an_opencl_listing_has_source_lines_too() {
    let arguments = ["gather", "--emit=spirv", "--target=spirv-opencl"];
    inspect(&project(), &arguments).passes_with(&["OpEntryPoint Kernel", "b.rs:8: tile.store("]);
}

#[test]
fn line_info_adds_lines_and_changes_no_instruction() {
    let project = project();
    let module = "gpu/modules/kernels.gather.sm_75.ptx";
    project.tool(&["build"]).passes();
    let (plain, before) = (project.read(module), project.host_crate());
    project.tool(&["build", "--line-info"]).passes();
    let ptx = project.read(module);
    assert_eq!(ptx_instructions(&ptx), ptx_instructions(&plain));
    for place in places_of(&ptx, ", 4321", |line| line.starts_with("\t.loc\t")) {
        assert_eq!(place.split_whitespace().nth(2), Some("8"), "{place}");
    }
    project.command("ptxas", &["-arch=sm_75", "-lineinfo", module, "-o", "cubin"]).passes();
    let table = project.command("readelf", &["--debug-dump=rawline", "cubin"]).passes();
    assert_holds(&table, &["/kernels/src\n", "\t__b.rs\n"]);
    let printed =
        project.tool(&["run", "-q", "--line-info"]).env("DCOMPUTE_BACKEND", "vulkan").passes();
    assert_eq!(printed, "[12.0, 24.0, 36.0] on vulkan\n");

    project.tool(&["build"]).passes();
    assert!(project.host_crate() == before);
}

#[test]
fn a_name_must_mean_one_kernel_that_compiles() {
    let project = Project::new();
    project.add_device_crate("more", &project.read("kernels/src/lib.rs"));
    inspect(&project, &["saxpy"]).fails_with(&["several", "`kernels::saxpy`, `more::saxpy`"]);
    inspect(&project, &["more::saxpy"]).passes_with(&["more/src/lib.rs:8:"]);
    inspect(&project, &["saxpy", "-p", "more"]).passes_with(&["more/src/lib.rs:8:"]);
    inspect(&project, &["count_abov"]).fails_with(&["no kernel", "`kernels::count_above`"]);
    inspect(&project, &["more::saxpy", "--emit=spirv", "--target=nvptx64"])
        .fails_with(&["--target spirv-vulkan"]);
    project.replace("more/src/lib.rs", "+= a * x;", "+= a * x * unsafe { SCALE };");
    project.append("more/src/lib.rs", "static mut SCALE: f32 = 1.0;\n");
    inspect(&project, &["more::saxpy"]).fails_with(&["mutable static `more::SCALE`"]);
}

#[test]
fn the_summary_says_what_makes_a_kernel_slow_and_where() {
    let project = Project::new();
    project.write(
        "kernels/src/lib.rs",
        "#![no_std]
#[dcompute::kernel]
pub fn slow(points: &[[f32; 3]], out: dcompute::Global<f32>) {
    let [x, y, z] = points[dcompute::global_index()];
    let sum = x * y + z;
    out.store(dcompute::global_index(), (f64::from(sum) * 0.1) as f32);
}",
    );
    let summary = inspect(&project, &["slow", "--target=nvptx64"]).passes();
    assert_holds(&summary, &["checks left     0", "checks on host  2"]);
    for (hint, line) in [("`f64`", 6), ("narrow parts", 4), ("\"contract\"", 5)] {
        let paragraph =
            summary.split("\n\n").find(|it| it.starts_with("hint:") && it.contains(hint));
        assert_holds(paragraph.expect(&summary), &[&format!("kernels/src/lib.rs:{line}  ")]);
    }
}
