//! How the host crate names kernels and their parameters' types.

use crate::diagnostics::Diagnostic;
use crate::front_end::{Libraries, Rlib, Toolchain, probe};
use anyhow::Result;
use dcompute_abi::record::ParameterKind;
use dcompute_compiler::Signature;
use std::collections::BTreeSet;

/// For each kernel and parameter, the type of the host's value or buffer element.
pub type Types = Vec<Vec<String>>;

/// The path of the hidden type that `#[kernel]` puts beside the kernel.
pub fn handle(kernel: &Signature) -> String {
    format!("::{}::__dcompute_{}", kernel.module, kernel.plain_name())
}

/// Makes the paths in a `type_name` absolute.
fn absolute(name: &str) -> String {
    let is_separator = |c: char| !c.is_alphanumeric() && !"_:#".contains(c);
    let word = |word: &str| if word.contains("::") { format!("::{word}") } else { word.into() };
    name.split_inclusive(is_separator).map(word).collect()
}

/// The library's own texel type lies in a private module, but the runtime exports it.
fn exported(ty: &str) -> String {
    ty.replace("::dcompute::texel::Unorm8", "runtime::Unorm8")
}

/// Also returns an error for each kernel that cannot become a method.
pub fn resolve(
    toolchain: &Toolchain,
    libraries: &Libraries,
    library: &Rlib,
    kernels: &[&Signature],
) -> Result<(Types, Vec<Diagnostic>)> {
    let mut types: Types = kernels
        .iter()
        .map(|kernel| kernel.type_names.iter().map(|name| absolute(name)).collect())
        .collect();
    let handles: Vec<_> = kernels.iter().map(|kernel| handle(kernel)).collect();
    let candidates: BTreeSet<_> = types.iter().flatten().chain(&handles).cloned().collect();
    let hidden = probe::unnameable(
        toolchain,
        libraries,
        library,
        &Vec::from_iter(candidates.iter().map(String::as_str)),
    )?;

    let mut errors = Vec::new();
    for (index, kernel) in kernels.iter().enumerate() {
        for (position, ty) in
            types[index].iter_mut().enumerate().filter(|(_, ty)| hidden.contains(ty.as_str()))
        {
            if kernel.parameters[position].image.is_some() {
                *ty = exported(ty);
                continue;
            }
            *ty = format!("<{} as generated::ParameterAt<{position}>>::Type", handles[index]);
            if kernel.parameters[position].kind != ParameterKind::Value {
                *ty = format!("<{ty} as generated::Buffered>::Element");
            }
        }
        let (name, module) = (&kernel.name, &kernel.module);
        let twin = index
            .checked_sub(1)
            .map(|before| kernels[before])
            .filter(|twin| twin.plain_name() == kernel.plain_name());
        let (message, help) = if hidden.contains(&*handles[index]) {
            (
                format!("kernel `{name}` cannot be reached from outside its crate"),
                format!(
                    "make `{module}` and the modules around it `pub`, and keep the kernel out of functions and blocks"
                ),
            )
        } else if let Some(twin) = twin {
            (
                format!("two kernels are called `{name}`; the other is at {}", twin.location),
                "rename one, since each becomes a method of the same struct".into(),
            )
        } else if kernel.plain_name() == "load" {
            (
                "a kernel cannot be called `load`".into(),
                "rename it; the generated struct's constructor has that name".into(),
            )
        } else {
            continue;
        };
        errors.push(Diagnostic::at_kernel(kernel, message, help));
    }
    Ok((types, errors))
}
