//! Finds a device crate's kernels, and gives each a module of its own.

use crate::declaration::{Declaration, Leaves};
use crate::error::{Error, Result};
use crate::ir::{Context, Data, Linkage, Machine, Module, Value};
use crate::library::{Library, link_missing};
use dcompute_abi::parallel::{Method, Output, Phase, Recipe};
use dcompute_abi::record::*;
use dcompute_manifest::Parameter;
use dcompute_manifest::guard::Guard;
use dcompute_manifest::panic_table::Location;
use std::mem::offset_of;

/// The name of the Rust entry function in a kernel's module.
pub(crate) const RUST_ENTRY: &str = "__dcompute_entry";

/// The names that `ptxas` 13.0 refuses for a kernel, out of all with up to three characters and all
/// in its own binary. It also has names of its own that begin with `__`, and so do LLVM and we.
const RESERVED_IN_PTX: [&str; 4] = ["A7", "WARP_SZ", "function_name", "inlined_at"];

/// A context keeps the debug information of every copy, and serves only one thread.
const MAX_KERNELS_PER_CONTEXT: usize = 8;

/// What the source says of a kernel.
#[derive(Clone, Debug)]
pub struct Signature {
    /// The function's name as written, so with `r#` if it is a keyword.
    pub name: String,
    /// The path of the module that holds it, starting with the crate.
    pub module: String,
    /// Where its name stands.
    pub location: Location,
    /// Its documentation.
    pub docs: String,
    /// Threads per block, unless the launch chooses.
    pub block: Option<[u32; 3]>,
    /// How many blocks must fit on a multiprocessor at once.
    pub min_blocks: Option<u32>,
    /// How exact its floats are.
    pub float: FloatMode,
    /// Whether it is an `unsafe fn`.
    pub is_unsafe: bool,
    /// Its parameters, as the source declares them.
    pub declarations: Vec<Declaration>,
    /// Their leaves, which are the parameters of its modules.
    pub parameters: Vec<Parameter>,
    /// For each leaf, the `type_name` of the host's value or element; empty if unknown.
    pub type_names: Vec<String>,
    /// Its attributes, if it is a `#[dcompute::test]`.
    pub test: Option<Test>,
    /// Its part in a `#[parallel]` function, if it has one.
    pub phase: Option<Phase>,
    /// The name of the kernel with the option `tune` that it is an instance of, if any.
    pub tuned_as: Option<String>,
}

/// What only a `#[dcompute::test]` has.
#[derive(Clone, Debug)]
pub struct Test {
    /// The name under which the native build exports its entry function.
    pub symbol: String,
    /// The reason of an `#[ignore]`, which may be empty.
    pub ignore: Option<String>,
    /// The text that a `#[should_panic]` expects, which may be empty.
    pub should_panic: Option<String>,
}

impl Signature {
    /// The signature of one of the kernel's modules, to which a guard may add a parameter.
    pub(crate) fn of_module(&self, guard: Option<&Guard>) -> Self {
        let mut signature = self.clone();
        signature.parameters.extend(guard.and_then(Guard::parameter));
        signature
    }

    /// Whether it takes a `TileMut`, as a tile kernel does and no other may.
    pub fn has_tiles(&self) -> bool {
        self.parameters.iter().any(|parameter| parameter.tile.is_some())
    }

    /// The name without `r#`.
    pub fn plain_name(&self) -> &str {
        self.name.trim_start_matches("r#")
    }

    /// The name of the host's method, which for a phase is that of its `#[parallel]` function.
    pub fn method_name(&self) -> &str {
        let function = self.name.rsplit_once("__").filter(|_| self.phase.is_some());
        function.map_or(&self.name, |(function, _)| function)
    }

    /// The entry point's name. PTX allows only ASCII, and a name that it reserves gets `_kernel` added.
    pub fn entry_name(&self) -> String {
        let spell = |c: char| if c.is_ascii() { c.into() } else { format!("_u{:x}_", c as u32) };
        let name: String = self.plain_name().chars().map(spell).collect();
        // `A7_kernel` gets the suffix too, or it would have the entry point of `A7`.
        let base = name.trim_end_matches("_kernel");
        let is_reserved = RESERVED_IN_PTX.contains(&base) || name.starts_with("__");
        if is_reserved { name + "_kernel" } else { name }
    }
}

/// A kernel, with all the code that it reaches.
pub struct Kernel {
    /// What the source says of it.
    pub signature: Signature,
    /// Its unoptimised module.
    pub bitcode: Vec<u8>,
}

/// The kernels and tests that `device_crate` defines, sorted by name. `preview` sees their signatures
/// before the slow step that gives each a module.
pub fn find_kernels(
    device_crate: &Library,
    dependencies: &[&Library],
    preview: impl FnOnce(&[&Signature]),
) -> Result<Vec<Kernel>> {
    let context = Context::create();
    let module = Module::empty(&context);
    let is_record = |global: Value| global.is_variable() && global.section() == RECORD_SECTION;
    device_crate.link_roots(&module, is_record)?;
    let libraries = [&[device_crate], dependencies].concat();
    link_missing(&module, &libraries)?;
    crate::passes::libm_calls::redirect(&module, &libraries)?;

    let records: Vec<_> = module.variables().into_iter().filter(|&g| is_record(g)).collect();
    let kernels = records.iter().map(|&record| read_record(&module, record));
    let mut kernels = kernels.collect::<Option<Vec<_>>>().ok_or_else(|| {
        Error::Input(
            "the kernels use a version of the `dcompute` crate that this cargo-dcompute cannot \
             read; update cargo-dcompute"
                .into(),
        )
    })?;
    kernels.sort_by(|(a, _), (b, _)| (a.plain_name(), &a.module).cmp(&(b.plain_name(), &b.module)));
    preview(&Vec::from_iter(kernels.iter().map(|(signature, _)| signature)));
    for (index, (_, entry)) in kernels.iter().enumerate() {
        entry.set_name(&format!("{RUST_ENTRY}.{index}"));
    }
    let modules = split(module, 0..kernels.len(), &Machine::generic());
    let pairs = kernels.into_iter().zip(modules);
    Ok(pairs.map(|((signature, _), bitcode)| Kernel { signature, bitcode }).collect())
}

/// Halves the module until each part holds one kernel, so that no step copies all of it per kernel.
fn split(module: Module, kernels: std::ops::Range<usize>, machine: &Machine) -> Vec<Vec<u8>> {
    for global in module.globals().into_iter().filter(|global| !global.is_declaration()) {
        global.set_linkage(Linkage::LLVMInternalLinkage);
    }
    let entry = |index| module.function(&format!("{RUST_ENTRY}.{index}")).expect("named above");
    kernels.clone().for_each(|index| entry(index).set_linkage(Linkage::LLVMExternalLinkage));
    module.run("globaldce", Some(machine));
    let middle = kernels.start + kernels.len() / 2;
    let (first, second) = (kernels.start..middle, middle..kernels.end);
    match kernels.len() {
        0 => Vec::new(),
        1 => {
            entry(kernels.start).set_name(RUST_ENTRY);
            vec![module.to_bitcode()]
        }
        2..=MAX_KERNELS_PER_CONTEXT => {
            [split(module.duplicate(), first, machine), split(module, second, machine)].concat()
        }
        _ => {
            let bitcode = module.to_bitcode();
            drop(module);
            let half = |kernels| {
                let context = Context::create();
                let module = Module::parse(&context, &bitcode).expect("LLVM has just written it");
                split(module, kernels, &Machine::generic())
            };
            let (first, second) = rayon::join(|| half(first), || half(second));
            first.into_iter().chain(second).collect()
        }
    }
}

fn read_record(module: &Module, record: Value) -> Option<(Signature, Value)> {
    let data = module.contents(record)?;
    let word = |offset| Some(data.integer(offset, 4)? as u32);
    let text = |offset| data.text(module, offset);
    if word(offset_of!(KernelRecord, version))? != RECORD_VERSION {
        return None;
    }
    let mut leaves = Leaves::default();
    let declarations = leaves.read(module, &data, offset_of!(KernelRecord, parameters), "")?;
    let Leaves { parameters, type_names } = leaves;
    let (block, test) = (offset_of!(KernelRecord, block), offset_of!(KernelRecord, test));
    let phase = offset_of!(KernelRecord, phase);
    let signature = Signature {
        name: text(offset_of!(KernelRecord, name))?,
        module: text(offset_of!(KernelRecord, module))?,
        location: Location {
            file: text(offset_of!(KernelRecord, file))?,
            line: word(offset_of!(KernelRecord, line))?,
            column: word(offset_of!(KernelRecord, column))?,
        },
        docs: text(offset_of!(KernelRecord, docs))?,
        block: Some([word(block)?, word(block + 4)?, word(block + 8)?]).filter(|size| size[0] > 0),
        min_blocks: Some(word(offset_of!(KernelRecord, min_blocks))?).filter(|&count| count > 0),
        float: *FloatMode::ALL.get(data.integer(offset_of!(KernelRecord, float), 1)? as usize)?,
        is_unsafe: data.integer(offset_of!(KernelRecord, is_unsafe), 1)? != 0,
        tuned_as: Some(text(offset_of!(KernelRecord, tuned_as))?).filter(|name| !name.is_empty()),
        declarations,
        parameters,
        type_names,
        test: match data.integer(test + 8, 8)? {
            0 => None,
            _ => Some(read_test(module, &module.contents(data.pointer(test)?.0)?)?),
        },
        phase: match data.integer(phase + 8, 8)? {
            0 => None,
            _ => Some(read_phase(&module.contents(data.pointer(phase)?.0)?)?),
        },
    };
    Some((signature, data.pointer(offset_of!(KernelRecord, entry))?.0))
}

fn read_phase(data: &Data) -> Option<Phase> {
    let word = |offset| Some(data.integer(offset, 4)? as usize);
    Some(Phase {
        number: word(offset_of!(Phase, number))? as u32,
        output: *Output::ALL.get(word(offset_of!(Phase, output))?)?,
        recipe: Recipe {
            method: *Method::ALL.get(word(offset_of!(Phase, recipe.method))?)?,
            bytes: word(offset_of!(Phase, recipe.bytes))? as u32,
            tile: word(offset_of!(Phase, recipe.tile))? as u32,
        },
    })
}

fn read_test(module: &Module, data: &Data) -> Option<Test> {
    let mark =
        |flag: usize, text| Some(Some(data.text(module, text)?).filter(|_| data.bytes[flag] != 0));
    Some(Test {
        symbol: data.text(module, offset_of!(TestRecord, symbol))?,
        ignore: mark(offset_of!(TestRecord, is_ignored), offset_of!(TestRecord, reason))?,
        should_panic: mark(offset_of!(TestRecord, should_panic), offset_of!(TestRecord, expected))?,
    })
}
