//! Compiled crates, and linking only what is needed from them.

use crate::error::{Error, Result};
use crate::ir::{Context, Linkage, Module};
use object::read::{ReadCache, ReadRef, archive::ArchiveFile};
use rustc_hash::FxHashSet;
use std::fs::File;
use std::path::{Path, PathBuf};

/// The bitcode of one crate.
pub struct Library {
    path: PathBuf,
    units: Vec<Unit>,
}

struct Unit {
    bitcode: Vec<u8>,
    exports: FxHashSet<String>,
}

impl Library {
    /// Reads an `.rlib` that rustc built for `nvptx64-nvidia-cuda`.
    pub fn read(path: &Path) -> Result<Self> {
        let unreadable = |error: &dyn std::fmt::Display| unreadable(path, error);
        // Most of the file is rustc's metadata, which is never read.
        let file = ReadCache::new(File::open(path).map_err(|error| unreadable(&error))?);
        let archive = ArchiveFile::parse(&file).map_err(|error| unreadable(&error))?;
        let mut units = Vec::new();
        for member in archive.members() {
            let member = member.map_err(|error| unreadable(&error))?;
            let (start, size) = member.file_range();
            if !file.len().is_ok_and(|length| start + size <= length) {
                return Err(unreadable(&"the file is cut short"));
            }
            if member.name().ends_with(b".rcgu.o") {
                let bitcode = member.data(&file).map_err(|error| unreadable(&error))?;
                let context = Context::create();
                let module = Module::parse_lazily(&context, bitcode).map_err(|e| unreadable(&e))?;
                let globals = module.globals().into_iter();
                let exports = globals.filter(|g| !g.is_declaration() && !g.is_local());
                units.push(Unit {
                    bitcode: bitcode.into(),
                    exports: exports.map(|g| g.name()).collect(),
                });
            }
        }
        Ok(Self { path: path.into(), units })
    }

    /// A library with nothing in it.
    pub fn empty() -> Self {
        Self { path: PathBuf::new(), units: Vec::new() }
    }

    pub(crate) fn exports(&self, symbol: &str) -> bool {
        self.units.iter().any(|unit| unit.exports.contains(symbol))
    }

    /// Links the globals that `wanted` picks into `module`, with what they use from this library.
    pub(crate) fn link_roots<'c>(
        &'c self,
        module: &Module<'c>,
        wanted: impl Fn(crate::ir::Value) -> bool,
    ) -> Result<()> {
        self.units.iter().try_for_each(|unit| self.link(unit, module, &wanted))
    }

    fn link<'c>(
        &self,
        unit: &'c Unit,
        module: &Module<'c>,
        wanted: impl Fn(crate::ir::Value) -> bool,
    ) -> Result<()> {
        let failed = |error| unreadable(&self.path, &error);
        let source = Module::parse_lazily(module.context(), &unit.bitcode).map_err(failed)?;
        for global in source.globals() {
            if global.linkage() == Linkage::LLVMAppendingLinkage {
                global.erase_global();
            } else if wanted(global) {
                global.set_linkage(Linkage::LLVMExternalLinkage);
            } else if unit.exports.contains(&global.name()) {
                // The linker takes such a definition only if something refers to it.
                global.set_linkage(Linkage::LLVMLinkOnceODRLinkage);
            }
        }
        module.link(source).map_err(failed)
    }
}

fn unreadable(path: &Path, error: &dyn std::fmt::Display) -> Error {
    Error::Input(format!("cannot read the bitcode in `{}`: {error}", path.display()))
}

/// Defines each symbol that `module` lacks and one of `libraries` has. It is fastest if a crate
/// comes before its dependencies.
pub(crate) fn link_missing<'c>(module: &Module<'c>, libraries: &[&'c Library]) -> Result<()> {
    let mut linked = FxHashSet::default();
    loop {
        let declarations = module.globals().into_iter().filter(|global| global.is_declaration());
        let missing: Vec<_> =
            declarations.map(|g| g.name()).filter(|n| !linked.contains(n)).collect();
        let mut units = libraries.iter().flat_map(|l| l.units.iter().map(move |unit| (l, unit)));
        let Some((library, unit)) =
            units.find(|(_, unit)| missing.iter().any(|name| unit.exports.contains(name)))
        else {
            return Ok(());
        };
        linked.extend(missing.into_iter().filter(|name| unit.exports.contains(name)));
        library.link(unit, module, |_| false)?;
    }
}
