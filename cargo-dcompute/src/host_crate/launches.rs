//! The struct whose methods launch one device crate's kernels.

use super::{NOTICE, names};
use crate::cache::Files;
use anyhow::Result;
use dcompute_abi::{manifest::Manifest, record::ParameterKind};
use dcompute_compiler::Signature;
use heck::ToUpperCamelCase;
use std::{collections::BTreeSet, fmt::Write};

pub fn path(crate_name: &str) -> String {
    format!("src/{crate_name}_crate.rs")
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
    let embedded: String = modules
        .keys()
        .map(|file| {
            format!(
                "                ({file:?}, include_bytes!({:?})),\n",
                format!("../modules/{file}")
            )
        })
        .collect();
    let natives: String = kernels
        .iter()
        .map(|kernel| {
            format!("                generated::Native::of::<{}>(),\n", names::handle(kernel))
        })
        .collect();
    let mut code = format!(
        "// {NOTICE}

use ::dcompute_runtime::{{self as runtime, generated}};

/// The kernels of the crate `{name}`, on one device.
#[derive(Clone)]
pub struct {ty}(#[allow(dead_code)] generated::Program);

impl {ty} {{
    /// Makes the kernels ready to launch on `device`.
    pub fn load(device: &runtime::Device) -> runtime::Result<Self> {{
        static EMBEDDED: generated::Embedded = generated::Embedded {{
            manifest: include_str!(\"../modules/{name}.json\"),
            files: &[
{embedded}            ],
            natives: &[
{natives}            ],
        }};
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
    let manifest =
        (format!("{name}.json"), (serde_json::to_string_pretty(manifest)? + "\n").into());
    let modules = modules
        .into_iter()
        .chain([manifest])
        .map(|(file, contents)| (format!("modules/{file}"), contents));
    Ok(modules.chain([(path(name), code.into())]).collect())
}

fn method(code: &mut String, index: usize, kernel: &Signature, types: &[String]) -> Result<()> {
    let takes_pointer =
        kernel.parameters.iter().any(|parameter| parameter.kind == ParameterKind::Pointer);
    let [x, y, z] = kernel.block;
    let mut threads = String::from("threads");
    while kernel
        .parameters
        .iter()
        .any(|parameter| parameter.name.trim_start_matches("r#") == threads)
    {
        threads += "_";
    }

    let mut docs = format!(
        " Launches `{}` on `{threads}` threads, in blocks of {x} × {y} × {z}.\n",
        kernel.name
    );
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
        let (ty, argument) = match parameter.kind {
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
