//! Chooses a module's PTX version: the oldest that has its GPU and its instructions, so that the oldest
//! drivers can load it. A version is a number such as 78, for 7.8.

use crate::ir::Module;
use dcompute_manifest::target::Target;

/// The version that an opcode needs if it holds all of these texts. Nothing older than 7.8 is listed.
const INSTRUCTIONS: &[(&[&str], u32)] = &[
    (&["cp.async.bulk"], 80),
    (&["cp.reduce.async.bulk"], 80),
    (&["elect.sync"], 80),
    (&["fence.proxy.async"], 80),
    (&["fence.mbarrier_init"], 80),
    (&["prefetch", ".tensormap"], 80),
    (&["mbarrier.", "_tx"], 80),
    (&["mbarrier.", "cluster"], 80),
    (&["mbarrier.", ".acquire"], 80),
    (&["mbarrier.", ".release"], 80),
    (&["mbarrier.", ".relaxed"], 80),
    (&["barrier.cluster.", ".acquire"], 80),
    (&["barrier.cluster.", ".release"], 80),
    (&["barrier.cluster.", ".relaxed"], 80),
    (&["st.async"], 81),
    (&["red.async"], 81),
    (&["multimem."], 81),
    (&["cvt.", ".satfinite"], 81),
    (&["cvt.", ".e4m3x2"], 81),
    (&["cvt.", ".e5m2x2"], 81),
    (&["atom.", ".v"], 81),
    (&["red.", ".add", ".v"], 81),
    (&["red.", ".noftz", ".v"], 81),
    (&["%aggr_smem_size"], 81),
    (&[".mmio"], 82),
    (&["wgmma.mma_async.sp"], 82),
    (&[".b128"], 83),
    (&["tensormap."], 83),
    (&["fence.proxy.tensormap"], 83),
    (&[".param::"], 83),
    (&[".b128", ".sys"], 84),
    (&["mma.", "sync.aligned.m16", ".e4m3"], 84),
    (&["mma.", "sync.aligned.m16", ".e5m2"], 84),
    (&["wgmma.", ".s8", ".u8"], 84),
    (&["::ordered_metadata"], 85),
    (&["cp.async.bulk", ".shared::cta.global"], 86),
    (&["fence.acquire"], 86),
    (&["fence.release"], 86),
    (&[".sync_restrict"], 86),
    (&["mma.", "m16n8k16", ".e4m3"], 87),
    (&["mma.", "m16n8k16", ".e5m2"], 87),
    (&["mma.", ".f16.e4m3"], 87),
    (&["mma.", ".f16.e5m2"], 87),
    (&["st.async", ".release"], 87),
    (&["red.async", ".release"], 87),
    (&["cvt.rs"], 87),
    (&["ld.", ".v8.b32"], 88),
    (&["st.", ".v8.b32"], 88),
    (&["ld.", ".v8.f32"], 88),
    (&["st.", ".v8.f32"], 88),
    (&["tcgen05.ld.red"], 88),
];

/// The version that LLVM writes its own code for.
pub fn of_target(target: Target) -> u32 {
    match target {
        Target::Nvptx { capability: 90, is_specific: true } => 80,
        Target::Nvptx { capability: ..=90, .. } => 78,
        Target::Nvptx { capability: 100, .. } => 86,
        Target::Nvptx { capability: 120, .. } => 87,
        Target::Nvptx { capability: 103 | 121, .. } => 88,
        _ => 90,
    }
}

/// That, or a later one that the module's inline PTX needs.
pub fn needed(module: &Module, target: Target) -> u32 {
    let assembly = module.instructions().into_iter().filter(|call| call.runs_assembly());
    assembly.map(|call| of_text(&call.callee().assembly())).fold(of_target(target), u32::max)
}

fn of_text(text: &str) -> u32 {
    let declared = text
        .strip_prefix("// .version ")
        .and_then(|rest| rest.lines().next()?.replace('.', "").parse().ok());
    let is_used = |parts: &[&str]| {
        text.split_whitespace().any(|word| parts.iter().all(|part| word.contains(part)))
    };
    INSTRUCTIONS
        .iter()
        .filter(|(parts, _)| is_used(parts))
        .map(|it| it.1)
        .chain(declared)
        .max()
        .unwrap_or(0)
}

/// The replacement for `line`, if that declares the module's version.
pub fn declare(line: &str, version: u32) -> Option<String> {
    line.starts_with(".version ").then(|| format!(".version {}.{}", version / 10, version % 10))
}

#[test]
fn the_newest_instruction_or_a_directive_decides() {
    let texts = [
        "add.u32 $0, $1, 1; ld.shared.v2.f32 {$0, $1}, [$2];",
        "cp.async.bulk.commit_group;",
        "elect.sync _|p, -1; mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32 {$0};",
        "// .version 9.1\n cp.async.bulk.commit_group;",
    ];
    assert_eq!(texts.map(of_text), [0, 80, 84, 91]);
}
