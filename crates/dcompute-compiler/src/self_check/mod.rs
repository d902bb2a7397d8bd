//! Checks what this compiler assumes of rustc's insides, on a small crate that rustc has compiled.
//!
//! None of these assumptions is stable Rust, so any release may break one. The check turns such a
//! break into an error that names it, where otherwise a kernel could be silently wrong.

use crate::error::Error;
use crate::intrinsic::Native;
use crate::ir::{Context, Linkage, Machine, Module};
use crate::kernel::RUST_ENTRY;
use crate::library::link_missing;
use crate::{Compiled, Kernel, Library, Settings, Signature};
use dcompute_abi::record::{FloatMode, ParameterKind};
use dcompute_manifest::{Parameter, panic_table::Location, target::Target};
use rayon::prelude::*;

/// The crate's source. It must be compiled as device crates are.
pub const SOURCE: &str = include_str!("kernels.rs");

/// An assumption that does not hold.
#[derive(Debug, thiserror::Error)]
#[error("it assumes that {assumption}, but {finding}")]
pub struct BrokenAssumption {
    assumption: &'static str,
    finding: String,
}

/// The error says what was found instead.
type Check = fn(&Subject) -> Result<(), String>;

const CHECKS: [(&str, Check); 4] = [
    ("rustc never copies a barrier", barriers_stay_single),
    ("panic messages can be decoded", panics_decode),
    ("`compiler_builtins` exports its functions by name", builtins_resolve),
    ("a `TypeId` tells shared arrays apart", shared_arrays_stay_apart),
];

/// `libraries` are the compiled [`SOURCE`], and then `core`.
pub fn run(libraries: &[&Library], builtins: &Library) -> Result<(), BrokenAssumption> {
    let subject = Subject { libraries, builtins };
    let failure = CHECKS.par_iter().find_map_first(|&(assumption, check)| {
        let outcome = std::panic::catch_unwind(|| check(&subject));
        let finding = outcome.unwrap_or(Err("the compiler panicked, as printed above".into()));
        Some(BrokenAssumption { assumption, finding: finding.err()? })
    });
    failure.map_or(Ok(()), Err)
}

struct Subject<'a> {
    libraries: &'a [&'a Library],
    builtins: &'a Library,
}

impl<'a> Subject<'a> {
    /// The function `name` as a kernel's entry, with all that it reaches.
    fn module<'c>(&self, context: &'c Context, name: &str) -> Result<Module<'c>, String>
    where
        'a: 'c,
    {
        let module = Module::empty(context);
        let linked = self.libraries[0].link_roots(&module, |global| global.name() == name);
        linked.and_then(|()| link_missing(&module, self.libraries)).map_err(text)?;
        let entry = module.function(name).ok_or(format!("the bitcode has no `{name}`"))?;
        let others = module.globals().into_iter().filter(|it| *it != entry && !it.is_declaration());
        others.for_each(|global| global.set_linkage(Linkage::LLVMInternalLinkage));
        entry.set_name(RUST_ENTRY);
        module.run("globaldce", Some(&Machine::generic()));
        Ok(module)
    }

    fn compile(&self, name: &str, target: Target) -> Result<Compiled, String> {
        let bitcode = self.module(&Context::create(), name)?.to_bitcode();
        let kind = ParameterKind::Global;
        let signature = Signature {
            name: name.into(),
            module: "self_check".into(),
            location: Location { file: String::new(), line: 0, column: 0 },
            docs: String::new(),
            block: Some([64, 1, 1]),
            min_blocks: None,
            float: FloatMode::Strict,
            is_unsafe: false,
            parameters: vec![Parameter {
                name: "words".into(),
                kind,
                size: 8,
                align: 8,
                image: None,
                tile: None,
            }],
            type_names: Vec::new(),
            declarations: Vec::new(),
            test: None,
            phase: None,
            tuned_as: None,
        };
        let stack_size = Settings::DEFAULT_STACK_SIZE;
        let settings = Settings {
            builtins: self.builtins,
            stack_size,
            formats_panics: true,
            lines_under: None,
        };
        crate::compile::compile_here(&Kernel { signature, bitcode }, target, &settings)
            .map_err(text)
    }
}

const PTX: Target = Target::DEFAULTS[0];
const VULKAN: Target = Target::DEFAULTS[1];

fn text(error: Error) -> String {
    error.to_string()
}

fn barriers_stay_single(subject: &Subject) -> Result<(), String> {
    let context = Context::create();
    match subject.module(&context, "barrier_between_branches")?.calls_to(Native::Barrier).len() {
        1 => Ok(()),
        count => Err(format!("one barrier became {count}")),
    }
}

fn panics_decode(subject: &Subject) -> Result<(), String> {
    let cases = [
        ("formatted_panic", "panic!(", "-7 and 200, true"),
        ("plain_panic", ".expect(", "the sum fits"),
    ];
    for (name, call, message) in cases {
        let table = subject.compile(name, PTX)?.description.panics;
        let line = SOURCE.lines().position(|line| line.contains(call)).map(|index| index + 1);
        let found_line = table.locations.first().map(|location| location.line as usize);
        // A constant string is either part of the message, or its one value.
        let whole_text = (message.len() as u64) << 32;
        let values = if table.texts.is_empty() { [-7i64 as u64, 200, 1] } else { [whole_text; 3] };
        let found = table.message(0, &values);
        if found != message {
            return Err(format!("`{message}` reads as `{found}`"));
        } else if found_line != line {
            return Err(format!("`{message}` has lost its line"));
        }
    }
    Ok(())
}

/// Vulkan needs the most builtins, and its emitter refuses a call of a function that has no body.
fn builtins_resolve(subject: &Subject) -> Result<(), String> {
    subject.compile("builtins", VULKAN).map(drop)
}

fn shared_arrays_stay_apart(subject: &Subject) -> Result<(), String> {
    match subject.compile("shared_arrays", PTX)?.description.modules[0].shared_bytes {
        16 => Ok(()),
        bytes => Err(format!("two arrays of 8 bytes take {bytes}")),
    }
}
