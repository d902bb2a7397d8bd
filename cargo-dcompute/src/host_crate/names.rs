//! How the host crate names kernels and their parameters' types.

use super::layouts::{self, Field};
use super::parallel;
use crate::{diagnostics::Diagnostic, front_end::probe::Probe};
use anyhow::Result;
use dcompute_abi::record::ParameterKind;
use dcompute_compiler::{Contents, Declaration, Signature};
use std::collections::{BTreeMap, BTreeSet, HashSet};

#[derive(Default)]
pub struct Resolved {
    /// For each kernel, the type of each leaf of its parameters.
    pub types: Vec<Vec<LeafType>>,
    pub fields: Vec<Field>,
}

/// The type of the host's value, or of the elements of its buffer or image.
pub struct LeafType {
    /// How the host crate spells it: by the device's name for it where that resolves, as that reads
    /// best, and otherwise as a part of the native kernel's type.
    pub shown: String,
    /// In the first case, the native kernel's type for the leaf, with which the name must agree.
    pub declared: Option<String>,
}

/// The path of the hidden type that `#[kernel]` puts beside the kernel.
pub fn handle(kernel: &Signature) -> String {
    format!("::{}::__dcompute_{}", kernel.module, kernel.plain_name())
}

/// Makes the paths in a `type_name` absolute.
pub fn absolute(name: &str) -> String {
    let is_separator = |c: char| !c.is_alphanumeric() && !"_:#".contains(c);
    let word = |word: &str| if word.contains("::") { format!("::{word}") } else { word.into() };
    name.split_inclusive(is_separator).map(word).collect()
}

/// Also returns an error for each kernel that cannot become a method.
pub fn resolve(probe: &Probe, kernels: &[&Signature]) -> Result<(Resolved, Vec<Diagnostic>)> {
    let names = kernels.iter().flat_map(|kernel| &kernel.type_names).map(|name| absolute(name));
    let candidates = BTreeSet::from_iter(names.chain(kernels.iter().map(|kernel| handle(kernel))));
    let candidates = Vec::from_iter(candidates.iter().map(String::as_str));
    let mut measured = layouts::measure(probe, &candidates)?;
    let hidden = HashSet::from_iter(measured.refused.iter().map(|&index| candidates[index]));
    let types = Vec::from_iter(kernels.iter().map(|kernel| leaf_types(kernel, &hidden)));

    let mut roots = BTreeMap::new();
    for (kernel, types) in kernels.iter().zip(&types).rev() {
        roots.extend(kernel.type_names.iter().zip(types).map(|(name, ty)| (&**name, &*ty.shown)));
    }
    if roots.keys().any(|name| hidden.contains(&*absolute(name))) {
        measured = layouts::measure(probe, &Vec::from_iter(roots.values().copied()))?;
    }
    let layouts = layouts::find(probe, &roots, &measured)?;
    let mut owners = BTreeMap::new();
    for (index, kernel) in kernels.iter().enumerate().rev() {
        owners.extend(parallel::method_names(kernel).into_iter().map(|name| (name, index)));
    }
    let mut errors = Vec::from_iter(
        (0..kernels.len()).filter_map(|it| naming_error(kernels, it, &owners, &hidden)),
    );
    for name in &layouts.unverifiable {
        let takes = |kernel: &&&Signature| kernel.type_names.iter().any(|ty| ty.contains(name));
        let takes_any = |kernel: &&&Signature| kernel.type_names.iter().any(|ty| ty.contains("::"));
        let Some(kernel) = kernels.iter().find(takes).or(kernels.iter().find(takes_any)) else {
            continue;
        };
        let message = format!(
            "a kernel's parameter holds a `{name}`, whose fields the host may order otherwise than the device"
        );
        errors.push(Diagnostic::at_kernel(
            kernel,
            message,
            format!("give `{name}` the attribute `#[repr(C)]`"),
        ));
    }
    Ok((Resolved { types, fields: layouts.fields }, errors))
}

fn leaf_types(kernel: &Signature, hidden: &HashSet<&str>) -> Vec<LeafType> {
    let mut declared = vec![None; kernel.parameters.len()];
    declared_types(&handle(kernel), &kernel.declarations, &mut declared);
    let leaves = kernel.parameters.iter().zip(&kernel.type_names).zip(declared);
    let spell =
        |((leaf, name), declared): ((&dcompute_manifest::Parameter, &String), Option<String>)| {
            let shown = absolute(name);
            match declared {
                // The library's own texel type lies in a private module, but the runtime exports it.
                _ if leaf.image.is_some() => LeafType {
                    shown: shown.replace("::dcompute::texel::Unorm8", "runtime::Unorm8"),
                    declared,
                },
                Some(declared) if hidden.contains(&*shown) => {
                    let element = format!("<{declared} as generated::Buffered>::Element");
                    let shown = if leaf.kind == ParameterKind::Value { declared } else { element };
                    LeafType { shown, declared: None }
                }
                _ => LeafType { shown, declared },
            }
        };
    leaves.map(spell).collect()
}

/// Fills in each leaf's type as a projection from `parent`. The flag of an `Option` gets none.
fn declared_types(parent: &str, declarations: &[Declaration], leaves: &mut [Option<String>]) {
    for (position, declaration) in declarations.iter().enumerate() {
        let ty = format!("<{parent} as generated::ParameterAt<{position}>>::Type");
        match &declaration.contents {
            Contents::Leaf(leaf) | Contents::Optional(leaf) => leaves[*leaf] = Some(ty),
            Contents::Struct { fields, .. } => declared_types(&ty, fields, leaves),
        }
    }
}

/// Why the kernel at `index` cannot be a method, if so. `owners` has the first kernel that each method is named by.
fn naming_error(
    kernels: &[&Signature],
    index: usize,
    owners: &BTreeMap<String, usize>,
    hidden: &HashSet<&str>,
) -> Option<Diagnostic> {
    let kernel = kernels[index];
    let (name, module, methods) =
        (kernel.method_name(), &kernel.module, parallel::method_names(kernel));
    if methods.is_empty() {
        return None;
    }
    let namesake = methods
        .iter()
        .find_map(|name| Some((name, owners.get(name).filter(|&&first| first != index)?)));
    let has_phases = || kernels.iter().any(|other| other.phase.is_some());
    let (message, help) = if hidden.contains(&*handle(kernel)) {
        (
            format!("kernel `{name}` cannot be reached from outside its crate"),
            format!(
                "make `{module}` and the modules around it `pub`, and keep the kernel out of functions and blocks"
            ),
        )
    } else if let Some((name, &first)) = namesake {
        (
            format!("two kernels are called `{name}`; the other is at {}", kernels[first].location),
            "rename one, since each becomes a method of the same struct".into(),
        )
    } else if methods[0] == "load" {
        (
            "a kernel cannot be called `load`".into(),
            "rename it; the generated struct's constructor has that name".into(),
        )
    } else if methods[0] == "on" && has_phases() {
        (
            "a crate with a `#[parallel]` function can have no kernel called `on`".into(),
            "rename it; the generated struct's method that names a stream has that name".into(),
        )
    } else {
        return None;
    };
    Some(Diagnostic::at_kernel(kernel, message, help))
}
