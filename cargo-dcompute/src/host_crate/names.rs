//! How the host crate names kernels and their parameters' types.

use super::layouts::{self, Field};
use super::{launches, parallel, tiles};
use crate::{diagnostics::Diagnostic, front_end::probe::Probe};
use anyhow::Result;
use dcompute_abi::record::ParameterKind;
use dcompute_compiler::{Contents, Declaration, Signature};
use dcompute_manifest::Parameter;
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
    let handles = kernels.iter().map(|kernel| handle(kernel));
    let halves = kernels
        .iter()
        .flat_map(|kernel| leaves(kernel))
        .filter_map(|leaf| Some(leaf.with_our_halves()?.1));
    let candidates = BTreeSet::from_iter(names.chain(handles).chain(halves));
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
    for index in (0..kernels.len()).rev() {
        owners.extend(method_names(kernels, index).into_iter().map(|name| (name, index)));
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

/// One of a kernel's parameters, or a part of one.
struct Leaf<'a> {
    parameter: &'a Parameter,
    /// The device's name for the type of the host's value or elements.
    name: &'a str,
    /// The native kernel's type for it.
    declared: Option<String>,
}

fn leaves(kernel: &Signature) -> impl Iterator<Item = Leaf<'_>> {
    let mut declared = vec![None; kernel.parameters.len()];
    declared_types(&handle(kernel), &kernel.declarations, &mut declared);
    let all = kernel.parameters.iter().zip(&kernel.type_names).zip(declared);
    all.map(|((parameter, name), declared)| Leaf { parameter, name, declared })
}

impl Leaf<'_> {
    /// The type of the host's value or elements, as a part of the native kernel's type.
    fn projection(&self) -> Option<String> {
        let declared = self.declared.as_ref()?;
        Some(match self.parameter.kind {
            ParameterKind::Value => declared.clone(),
            ParameterKind::Atomics => format!(
                "<<{declared} as generated::Buffered>::Element as generated::Atomic>::Plain"
            ),
            _ => format!("<{declared} as generated::Buffered>::Element"),
        })
    }

    /// If its type holds one of the `half` crate's, the spelling of that through our library, and a type that
    /// resolves only if this spelling is right. The kernel may use another version of the crate.
    fn with_our_halves(&self) -> Option<(String, String)> {
        let start = self.name.find("half::")?;
        let length = self.name[start..].find(|c: char| !c.is_alphanumeric() && !"_:".contains(c));
        let (before, rest) = self.name.split_at(start);
        let (path, after) = rest.split_at(length.unwrap_or(rest.len()));
        let shown = format!(
            "{}generated::{}{}",
            absolute(before),
            path.rsplit("::").next()?,
            absolute(after)
        );
        let is_plain = !before.contains(char::is_alphanumeric);
        is_plain.then_some((
            shown.clone(),
            format!("<({shown}, {}) as generated::Twins>::Type", self.projection()?),
        ))
    }
}

fn leaf_types(kernel: &Signature, hidden: &HashSet<&str>) -> Vec<LeafType> {
    let spell = |leaf: Leaf| {
        let shown = absolute(leaf.name);
        match (leaf.with_our_halves(), leaf.projection()) {
            // The library's own texel type lies in a private module, but the runtime exports it.
            _ if leaf.parameter.image.is_some() => LeafType {
                shown: shown.replace("::dcompute::texel::Unorm8", "runtime::Unorm8"),
                declared: leaf.declared,
            },
            (Some((shown, proof)), _) if !hidden.contains(&*proof) => {
                LeafType { shown, declared: leaf.declared }
            }
            (_, Some(projection)) if hidden.contains(&*shown) => {
                LeafType { shown: projection, declared: None }
            }
            _ => LeafType { shown, declared: leaf.declared },
        }
    };
    leaves(kernel).map(spell).collect()
}

/// Fills in each leaf's type as a projection from `parent`. The flag of an `Option` and the layout of a matrix get none.
fn declared_types(parent: &str, declarations: &[Declaration], leaves: &mut [Option<String>]) {
    for (position, declaration) in declarations.iter().enumerate() {
        let ty = format!("<{parent} as generated::ParameterAt<{position}>>::Type");
        match &declaration.contents {
            Contents::Leaf(leaf) | Contents::Optional(leaf) | Contents::Matrix(leaf) => {
                leaves[*leaf] = Some(ty)
            }
            Contents::Struct { fields, .. } => declared_types(&ty, fields, leaves),
        }
    }
}

/// The names of the methods that the kernel at `index` is the cause of.
fn method_names(kernels: &[&Signature], index: usize) -> Vec<String> {
    let tuned =
        kernels[index].tuned_as.iter().filter(|_| !tiles::instances(kernels, index).is_empty());
    parallel::method_names(kernels[index])
        .into_iter()
        .chain(tuned.map(|name| name.trim_start_matches("r#").into()))
        .collect()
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
        (kernel.method_name(), &kernel.module, method_names(kernels, index));
    if methods.is_empty() {
        return None;
    }
    let namesake = methods
        .iter()
        .find_map(|name| Some((name, owners.get(name).filter(|&&first| first != index)?)));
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
    } else if tiles::instances(kernels, index)
        .iter()
        .any(|&other| kernels[other].type_names != kernel.type_names)
    {
        (
            format!(
                "the instances of `{}` take different types, so `tune` cannot choose among them",
                kernel.tuned_as.as_deref()?
            ),
            "let the instances differ only in their tiles' sizes, and write a kernel for each type"
                .into(),
        )
    } else if methods.iter().any(|name| name == "load") {
        (
            "a kernel cannot be called `load`".into(),
            "rename it; the generated struct's constructor has that name".into(),
        )
    } else if methods.iter().any(|name| name == "on") && launches::has_stream_method(kernels) {
        (
            "a crate with a `#[parallel]` function or a tile kernel can have no kernel called `on`"
                .into(),
            "rename it; the generated struct's method that names a stream has that name".into(),
        )
    } else {
        return None;
    };
    Some(Diagnostic::at_kernel(kernel, message, help))
}
