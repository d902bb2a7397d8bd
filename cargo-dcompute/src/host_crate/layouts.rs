//! Finds where the device puts the fields of the structs in a kernel's parameters.
//!
//! The host crate asserts each offset, since a `cfg` may reorder a struct's fields, and so may another
//! rustc if the struct lacks `#[repr(C)]`. It can do so only for the fields that it can name.

use super::names::absolute;
use crate::front_end::probe::{Probe, Verdict};
use crate::rustc::USE_ANOTHER;
use anyhow::{Result, ensure};
use cargo_metadata::diagnostic::Diagnostic;
use std::collections::{BTreeMap, BTreeSet};

/// rustc may change the wording that this module reads. What it says of this known struct shows that.
const SAMPLE: &str = "pub struct Sample(u8, u32); pub extern \"C\" fn f(_: Sample) {} const _: usize = size_of::<Sample>();";

/// A field whose offset the host crate asserts.
pub struct Field {
    /// Its struct, as rustc prints that type.
    pub owner: String,
    /// The struct, as the host crate spells it.
    pub spelling: String,
    pub name: String,
    pub offset: usize,
}

#[derive(Default)]
pub struct Layouts {
    pub fields: Vec<Field>,
    /// The structs that have no defined layout, and fields that the host crate cannot name.
    pub unverifiable: BTreeSet<String>,
}

/// Has rustc lay `types` out. It refuses those that do not resolve outside the library.
pub fn measure(probe: &Probe, types: &[&str]) -> Result<Verdict> {
    let sizes = types.iter().map(|ty| format!("const _: usize = size_of::<{ty}>();"));
    probe.compile(&Vec::from_iter(sizes.chain([SAMPLE.into()])))
}

/// `roots` has the host crate's spelling of each parameter type, by its `type_name`. All must be `measured`.
pub fn find(probe: &Probe, roots: &BTreeMap<&str, &str>, measured: &Verdict) -> Result<Layouts> {
    // Only a type with a path can have fields.
    let roots = BTreeMap::from_iter(roots.iter().filter(|(name, _)| name.contains("::")));
    if roots.is_empty() {
        return Ok(Layouts::default());
    }
    let mut structs = parse_type_sizes(&measured.type_sizes);
    let mut offsets = structs.remove("Sample").into_iter().flatten().map(|(_, offset)| offset);
    ensure!(
        offsets.any(|offset| offset > 0)
            && measured.warnings.iter().filter_map(struct_without_layout).eq(["Sample"]),
        "this cargo-dcompute cannot read what rustc {} says of types\n{USE_ANOTHER}",
        probe.toolchain.rustc.version
    );
    let spell = |name: &str| roots.get(&name).map_or_else(|| absolute(name), |it| it.to_string());
    let field = |owner: &String, (name, offset): &(String, usize)| Field {
        owner: owner.clone(),
        spelling: spell(owner),
        name: name.clone(),
        offset: *offset,
    };
    let fields = Vec::from_iter(
        structs.iter().flat_map(|(owner, own)| own.iter().map(|it| field(owner, it))),
    );

    let mut items =
        Vec::from_iter(fields.iter().map(|Field { spelling, name, offset, .. }| {
            format!("const _: () = assert!(core::mem::offset_of!({spelling}, {name}) == {offset});")
        }));
    // This lint names a struct without a defined layout, wherever in the type it lies.
    let types =
        roots.values().map(|ty| ty.to_string()).chain(structs.keys().map(|name| spell(name)));
    items.extend(types.enumerate().map(|(index, ty)| {
        format!(
            "#[repr(C)] pub struct S{index}({ty}); pub extern \"C\" fn f{index}(_: S{index}) {{}}"
        )
    }));
    let verdict = probe.compile(&items)?;
    let undefined = BTreeSet::from_iter(verdict.warnings.iter().filter_map(struct_without_layout));

    let local = probe.libraries.rlibs.iter().filter(|rlib| rlib.is_local());
    let local = BTreeSet::from_iter(local.map(|rlib| &*rlib.artifact.target.name));
    let mut layouts = Layouts::default();
    for (index, field) in fields.into_iter().enumerate() {
        let is_undefined = undefined.contains(bare_name(&field.owner));
        // Published crates such as glam choose their fields by the architecture, and keep the layout.
        let is_local = field.owner.split("::").next().is_some_and(|name| local.contains(name));
        match verdict.refused.contains(&index) {
            true => layouts.unverifiable.extend(is_undefined.then_some(field.owner)),
            false => layouts.fields.extend((is_undefined || is_local).then_some(field)),
        }
    }
    Ok(layouts)
}

/// `Pair` for `shapes::Pair<u8>`.
fn bare_name(ty: &str) -> &str {
    let path = ty.split('<').next().unwrap_or(ty);
    path.rsplit("::").next().unwrap_or(path)
}

fn struct_without_layout(warning: &Diagnostic) -> Option<&str> {
    warning.children.iter().find(|note| note.message.contains("unspecified layout"))?;
    warning
        .message
        .split_once("uses type `")
        .and_then(|(_, rest)| rest.split('`').next())
        .map(bare_name)
}

/// The names and offsets of the fields of each struct whose order matters: it has two that take room.
fn parse_type_sizes(printed: &str) -> BTreeMap<String, Vec<(String, usize)>> {
    let bytes = |text: &str| text.split_once(": ")?.1.split_once(" bytes")?.0.parse::<usize>().ok();
    let parse = |entry: &str| {
        let mut lines = entry.lines().map(|line| line.trim_start_matches("print-type-size").trim());
        let name = lines.next()?.split_once("`: ")?.0;
        let (mut fields, mut offset) = (Vec::new(), 0);
        for line in lines {
            // Enums and unions need a `repr` to be parameters at all.
            if line.starts_with("variant") {
                return None;
            }
            let size = bytes(line)?;
            if let Some(rest) = line.strip_prefix("field `.").filter(|_| size > 0) {
                let name = rest.split_once('`')?.0;
                let is_keyword =
                    name.parse::<usize>().is_err() && syn::parse_str::<syn::Ident>(name).is_err();
                fields.push((format!("{}{name}", if is_keyword { "r#" } else { "" }), offset));
            }
            offset += size;
        }
        (fields.len() > 1).then(|| (name.to_owned(), fields))
    };
    printed.split("print-type-size type: `").filter_map(parse).collect()
}

#[test]
fn offsets_count_the_padding_before_them() {
    let printed = "print-type-size type: `k::Pair<u8>`: 8 bytes, alignment: 4 bytes
print-type-size     field `.type`: 1 bytes
print-type-size     field `.none`: 0 bytes
print-type-size     padding: 3 bytes
print-type-size     field `.wide`: 4 bytes, alignment: 4 bytes
print-type-size type: `k::Single`: 4 bytes, alignment: 4 bytes
print-type-size     field `.0`: 4 bytes
";
    let fields = vec![("r#type".to_owned(), 0), ("wide".to_owned(), 4)];
    assert_eq!(parse_type_sizes(printed), [("k::Pair<u8>".to_owned(), fields)].into());
}
