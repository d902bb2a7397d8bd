//! `cargo dcompute inspect`.

use super::build;
use crate::cli::{Emit, Options};
use crate::front_end::{self, Toolchain};
use crate::modules::{Compiler, Goal};
use crate::project::Project;
use crate::shell::{Shell, counted};
use crate::workspace::{DeviceCrate, Workspace};
use anyhow::{Context, Result, bail, ensure};
use dcompute_abi::record::ParameterKind;
use dcompute_compiler::{Inspection, Listing, Signature, Variant};
use dcompute_manifest::target::Target;
use dcompute_manifest::{Parameter, panic_table::Location};
use std::collections::{BTreeSet, HashMap};
use std::io::{self, Write as _};
use std::{fmt::Write, fs, path::Path, process::Command};

pub fn run(name: &str, emit: Option<Emit>, options: &Options, shell: Shell) -> Result<()> {
    let Project { workspace, .. } = &Project::open(options, shell)?;
    let text =
        build::workers(options)?.install(|| describe(workspace, name, emit, options, shell))?;
    match io::stdout().write_all(text.as_bytes()) {
        // A pager has been closed.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

fn describe(
    workspace: &Workspace,
    name: &str,
    emit: Option<Emit>,
    options: &Options,
    shell: Shell,
) -> Result<String> {
    let _lock = workspace.lock_build_directory(shell)?;
    let (mut all, mut meant, mut text) = (BTreeSet::new(), Vec::new(), String::new());
    for (toolchain, crates) in build::by_toolchain(&build::selected(workspace, options)?) {
        let toolchain = Toolchain::prepare(toolchain, workspace, options, shell)?;
        let libraries = front_end::build(workspace, &crates, &toolchain, options, shell)?;
        let compiler =
            Compiler::new(workspace, &toolchain, &libraries, Goal::of(options), true, shell);
        for each in crates {
            let index = build::library_index(&libraries.rlibs, each)?;
            for kernel in
                compiler.kernels(index, |_| ())?.iter().filter(|it| it.signature.test.is_none())
            {
                let (signature, plain) = (&kernel.signature, kernel.signature.plain_name());
                let [short, full] =
                    [&each.name, &signature.module].map(|it| format!("{it}::{plain}"));
                if [plain, &short, &full].contains(&&*name.replace("r#", "")) {
                    meant.push(full.clone());
                    let inspect =
                        |variant| Ok((variant, compiler.inspect(each, index, kernel, variant)?));
                    let mut variants = Variant::all(kernel, &targets(each, emit)?)?;
                    // A listing is that of the fastest.
                    variants.drain(..emit.map_or(0, |_| variants.len() - 1));
                    let found = variants.into_iter().map(inspect);
                    text = show(workspace, signature, &found.collect::<Result<Vec<_>>>()?, emit)?;
                }
                all.insert(full);
            }
        }
    }
    ensure!(
        meant.len() < 2,
        "several kernels are called `{name}`\nhelp: name one of `{}`",
        meant.join("`, `")
    );
    if meant.is_empty() {
        let own = |path: &str| path.rsplit("::").next().unwrap_or(path).to_owned();
        let near =
            all.iter().min_by_key(|path| strsim::damerau_levenshtein(&own(path), &own(name)));
        let help = near.map(|path| format!("\nhelp: the nearest name is `{path}`"));
        bail!("no kernel is called `{name}`{}", help.unwrap_or_default());
    }
    Ok(text)
}

/// All of the crate's for a summary, and otherwise the first that has the wanted form.
fn targets(device_crate: &DeviceCrate, emit: Option<Emit>) -> Result<Vec<Target>> {
    let all = &device_crate.config.targets;
    let (end, example) = match emit {
        None => return Ok(all.clone()),
        Some(Emit::LlvmIr) => return Ok(all[..1].into()),
        Some(Emit::Ptx) => (".ptx", "nvptx64"),
        Some(Emit::Spirv) => (".spv", "spirv-vulkan"),
    };
    let found =
        all.iter().find(|target| target.file_suffix().ends_with(end)).with_context(|| {
            let name = &device_crate.package.name;
            format!("no target of `{name}` has `{end}` modules\nhelp: pass `--target {example}`")
        })?;
    Ok(vec![*found])
}

fn show(
    workspace: &Workspace,
    kernel: &Signature,
    found: &[(Variant, Inspection)],
    emit: Option<Emit>,
) -> Result<String> {
    let mut sources = Sources { root: workspace.root.as_ref(), files: HashMap::new() };
    match emit {
        None => summary(kernel, found, &mut sources),
        Some(Emit::LlvmIr) => annotated(&found[0].1.ir, ";", &mut sources),
        Some(Emit::Ptx) => annotated(&found[0].1.code, "//", &mut sources),
        Some(Emit::Spirv) => annotated(&found[0].1.code, ";", &mut sources),
    }
}

struct Sources<'a> {
    root: &'a Path,
    files: HashMap<String, Vec<String>>,
}

impl Sources<'_> {
    /// Empty if the file is a library's, which is known by no path.
    fn line(&mut self, Location { file, line, .. }: &Location) -> &str {
        let lines = self.files.entry(file.clone()).or_insert_with(|| {
            let text = fs::read_to_string(self.root.join(file)).unwrap_or_default();
            text.trim_start_matches('\u{feff}').lines().map(|line| line.trim().into()).collect()
        });
        lines.get((*line as usize).wrapping_sub(1)).map_or("", String::as_str)
    }
}

fn annotated(listing: &Listing, comment: &str, sources: &mut Sources) -> Result<String> {
    let (mut text, mut last) = (String::new(), None);
    for (place, code) in listing {
        if let Some(place @ Location { file, line, .. }) = place
            && last.replace((file, line)) != Some((file, line))
        {
            let file = Path::new(file).strip_prefix(sources.root).unwrap_or(file.as_ref());
            writeln!(text, "{comment} {}:{line}: {}", file.display(), sources.line(place))?;
        }
        writeln!(text, "{code}")?;
    }
    Ok(text)
}

fn summary(
    kernel: &Signature,
    found: &[(Variant, Inspection)],
    sources: &mut Sources,
) -> Result<String> {
    let mut text = format!("{}::{} at {}\n", kernel.module, kernel.name, kernel.location);
    let block = kernel.block.map(|[x, y, z]| format!("{x} × {y} × {z}"));
    writeln!(text, "  block           {}", block.as_deref().unwrap_or("chosen by each launch"))?;
    for (parameter, ty) in kernel.parameters.iter().zip(&kernel.type_names) {
        writeln!(text, "  parameter       {}", declaration(parameter, ty))?;
    }
    for (variant, each) in found {
        let Inspection { shared_bytes, private_bytes, needs, checks, code, .. } = each;
        writeln!(text, "\n{variant}")?;
        writeln!(text, "  shared memory   {}", counted(*shared_bytes as usize, "byte"))?;
        writeln!(text, "  private memory  {}", counted(*private_bytes as usize, "byte"))?;
        if let Target::Nvptx { .. } = variant.target {
            writeln!(text, "  registers       {}", registers(code, variant.target)?)?;
        }
        if each.items_per_thread > 1 {
            writeln!(text, "  items           {} for each thread", each.items_per_thread)?;
        }
        needs.iter().try_for_each(|need| writeln!(text, "  needs           {need}"))?;
        let lists =
            [("checks left   ", Some(checks)), ("checks on host", each.checks_on_host.as_ref())];
        for (title, places) in
            lists.into_iter().filter_map(|(title, places)| Some((title, places?)))
        {
            writeln!(text, "  {title}  {}", places.len())?;
            for place in places {
                writeln!(text, "{}", format!("    {place}  {}", sources.line(place)).trim_end())?;
            }
        }
    }
    let mut last = None;
    for (advice, place) in BTreeSet::from_iter(found.iter().flat_map(|(_, each)| &each.advice)) {
        if last.replace(advice) != Some(advice) {
            writeln!(text, "\nhint: {advice}")?;
        }
        if let Some(place @ Location { file, line, .. }) = place {
            let file = Path::new(file).strip_prefix(sources.root).unwrap_or(file.as_ref());
            writeln!(text, "    {}:{line}  {}", file.display(), sources.line(place))?;
        }
    }
    Ok(text)
}

fn declaration(Parameter { name, kind, size, image, tile, .. }: &Parameter, ty: &str) -> String {
    let axes = image.map_or(0, |image| image.dimensions);
    let whole = match kind {
        ParameterKind::Value => return format!("{name}: {ty} ({})", counted(*size, "byte")),
        ParameterKind::Item => return format!("#[item] {name}: &{ty}"),
        ParameterKind::ItemMut => return format!("#[item] {name}: &mut {ty}"),
        _ if let Some([rows, columns]) = tile => format!("TileMut<{ty}, {rows}, {columns}>"),
        ParameterKind::Slice => format!("&[{ty}]"),
        ParameterKind::Atomics => format!("&[atomic {ty}]"),
        ParameterKind::Texture | ParameterKind::Surface => format!("{kind:?}{axes}d<{ty}>"),
        _ => format!("{kind:?}<{ty}>"),
    };
    format!("{name}: {whole}")
}

/// What `ptxas` makes of the PTX.
fn registers(ptx: &Listing, target: Target) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let lines = ptx.iter().flat_map(|(_, line)| [line, "\n"]);
    fs::write(folder.path().join("kernel.ptx"), String::from_iter(lines))?;
    let mut ptxas = Command::new("ptxas");
    ptxas.args(["-v", &format!("-arch={}", target.version()), "kernel.ptx"]).current_dir(&folder);
    let report = match ptxas.output() {
        Ok(output) => String::from_utf8_lossy(&output.stderr).into_owned(),
        Err(error) => {
            return Ok(format!("unknown; cannot run the CUDA toolkit's `ptxas`: {error}"));
        }
    };
    let before = |words| report.split_once(words)?.0.rsplit(' ').next()?.parse::<u32>().ok();
    Ok(match (before(" registers"), before(" bytes spill stores")) {
        (Some(count), Some(spilled @ 1..)) => format!("{count}, and {spilled} bytes are spilled"),
        (Some(count), _) => count.to_string(),
        (None, _) => format!("unknown; {}", report.lines().next().unwrap_or("`ptxas` gave none")),
    })
}
