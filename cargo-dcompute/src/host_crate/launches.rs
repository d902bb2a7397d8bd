//! The struct whose methods launch one device crate's kernels.

use super::{NOTICE, names, sources};
use crate::files::Files;
use anyhow::Result;
use dcompute_abi::{manifest::Manifest, record::ParameterKind};
use dcompute_compiler::Signature;
use heck::ToUpperCamelCase;
use std::{collections::BTreeSet, fmt::Write};

pub fn path(crate_name: &str) -> String {
    format!("src/{crate_name}_crate.rs")
}

pub fn manifest_file(crate_name: &str) -> String {
    format!("{crate_name}.json")
}

pub fn struct_name(crate_name: &str) -> String {
    crate_name.to_upper_camel_case()
}

/// The crate's source file, its manifest and its `modules`, each under its path in the host crate.
pub fn files(
    name: &str,
    kernels: &[&Signature],
    types: &names::Types,
    manifest: &Manifest,
    modules: Files,
) -> Result<Files> {
    let ty = struct_name(name);
    let natives = kernels.iter().map(|kernel| format!("of::<{}>()", names::handle(kernel)));
    let embedded = embedding(name, &modules, natives);
    let mut code = format!(
        "// {NOTICE}

use ::dcompute_runtime::{{self as runtime, generated}};

/// The kernels of the crate `{name}`, on one device.
#[derive(Clone)]
pub struct {ty}(#[allow(dead_code)] generated::Program);

impl {ty} {{
    /// Makes the kernels ready to launch on `device`.
    pub fn load(device: &runtime::Device) -> runtime::Result<Self> {{
        {embedded}
        generated::Program::load(device, &EMBEDDED).map(Self)
    }}
"
    );
    let mut layouts = BTreeSet::new();
    for (index, (kernel, types)) in kernels.iter().zip(types).enumerate() {
        method(&mut code, index, kernel, types)?;
        layouts.extend(
            types
                .iter()
                .zip(&kernel.parameters)
                .map(|(ty, parameter)| (ty, parameter.size, parameter.align)),
        );
    }
    code += "}\n\n// The host must lay out each type as the device does.\n";
    for (ty, size, align) in layouts {
        writeln!(
            code,
            "const _: () = assert!(size_of::<{ty}>() == {size} && align_of::<{ty}>() == {align});"
        )?;
    }
    with_modules(name, code, manifest, modules)
}

/// The static `EMBEDDED`. Each of `natives` is a call of a constructor of `Native`.
pub fn embedding(name: &str, modules: &Files, natives: impl Iterator<Item = String>) -> String {
    let include = |file: &String| {
        format!("                ({file:?}, include_bytes!({:?})),\n", format!("../modules/{file}"))
    };
    let files = String::from_iter(modules.keys().map(include));
    let natives = String::from_iter(
        natives.map(|call| format!("                generated::Native::{call},\n")),
    );
    format!(
        "static EMBEDDED: generated::Embedded = generated::Embedded {{
            manifest: include_str!(\"../modules/{name}.json\"),
            files: &[
{files}            ],
            natives: &[
{natives}            ],
        }};"
    )
}

/// Puts `code`, and all that its [`embedding`] includes, under their paths.
pub fn with_modules(
    name: &str,
    code: String,
    manifest: &Manifest,
    mut modules: Files,
) -> Result<Files> {
    modules.insert(manifest_file(name), (serde_json::to_string_pretty(manifest)? + "\n").into());
    modules.extend([sources::checksums(name, &modules)]);
    let modules = modules.into_iter().map(|(file, contents)| (format!("modules/{file}"), contents));
    Ok(modules.chain([(path(name), code.into())]).collect())
}

fn method(code: &mut String, index: usize, kernel: &Signature, types: &[String]) -> Result<()> {
    let takes_pointer =
        kernel.parameters.iter().any(|parameter| parameter.kind == ParameterKind::Pointer);
    let blocks = match kernel.block {
        Some([x, y, z]) => format!("of {x} × {y} × {z}"),
        None => "whose size `Launch::block` must give".into(),
    };
    let mut threads = String::from("threads");
    while kernel
        .parameters
        .iter()
        .any(|parameter| parameter.name.trim_start_matches("r#") == threads)
    {
        threads += "_";
    }

    let mut docs =
        format!(" Launches `{}` on `{threads}` threads, in blocks {blocks}.\n", kernel.name);
    if !kernel.docs.trim().is_empty() {
        docs = format!("{}\n\n # Launch\n{docs}", kernel.docs.trim_end());
    }
    if takes_pointer && !docs.contains("# Safety") {
        docs +=
            "\n # Safety\n The kernel must stay within each buffer that it takes as a `Pointer`.\n";
    }
    code.push('\n');
    for line in docs.replace('\r', "").lines() {
        writeln!(
            code,
            "{}",
            format!("    /// {}", line.strip_prefix(' ').unwrap_or(line)).trim_end()
        )?;
    }

    let safety = if kernel.is_unsafe || takes_pointer { "unsafe " } else { "" };
    writeln!(
        code,
        "    pub {safety}fn {}(\n        &self,\n        {threads}: impl ::core::convert::Into<runtime::Launch>,",
        kernel.name
    )?;
    let mut arguments = String::new();
    for (parameter, ty) in kernel.parameters.iter().zip(types) {
        let name = &parameter.name;
        let axes = parameter.image.map_or(0, |image| image.dimensions);
        let (ty, argument) = match parameter.kind {
            ParameterKind::Shared => ("usize".into(), format!("shared({name})")),
            ParameterKind::Texture => {
                (format!("&runtime::Texture<{ty}, {axes}>"), format!("texture({name})"))
            }
            ParameterKind::Surface => {
                (format!("&mut runtime::Surface<{ty}, {axes}>"), format!("surface({name})"))
            }
            ParameterKind::Value => (ty.clone(), format!("value(&{name})")),
            kind if kind.is_writable() => {
                (format!("&mut runtime::Slice<{ty}>"), format!("buffer({name})"))
            }
            _ => (format!("&runtime::Slice<{ty}>"), format!("buffer({name})")),
        };
        writeln!(code, "        {name}: {ty},")?;
        writeln!(arguments, "                generated::Argument::{argument},")?;
    }
    Ok(write!(
        code,
        "    ) -> runtime::Result<()> {{
        // SAFETY: this signature has the kernel's types, and borrows what it writes mutably.
        unsafe {{
            self.0.launch({index}, {threads}.into(), [
{arguments}            ])
        }}
    }}
"
    )?)
}
