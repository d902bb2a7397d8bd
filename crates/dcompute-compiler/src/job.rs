//! One kernel on its way through the passes.

use crate::data::ConstantData;
use crate::error::{Error, Result};
use crate::ir::{Context, Machine, Module, Value};
use crate::{Library, Signature, Variant, passes, passes::panics::Tables};
use dcompute_manifest::guard::Guard;
use dcompute_manifest::{FarOff, Need, target::Target};
use std::{collections::BTreeSet, path::Path};

/// The name of the function that a launch starts.
pub const KERNEL: &str = "__dcompute_kernel";

/// The instructions in one function past which LLVM's slowest passes would take quadratic time.
pub const HUGE: usize = 30_000;

/// What is the same for all kernels of a crate.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    /// The sysroot's `compiler_builtins`, which does in software what a target cannot.
    pub builtins: &'a Library,
    /// The bytes of stack that each thread has for recursive calls.
    pub stack_size: u32,
    /// Whether a debug build formats on the device the panic messages that the host cannot rebuild.
    pub formats_panics: bool,
    /// If set, PTX and listings give the lines of the sources in this folder.
    pub lines_under: Option<&'a Path>,
}

impl Settings<'_> {
    /// The stack size unless the user chooses one.
    pub const DEFAULT_STACK_SIZE: u32 = 4096;
}

/// A step, and the name by which file tests run it.
pub type Pass = (&'static str, fn(&mut Job) -> Result<()>);

/// What a target adds to the shared passes.
pub struct Backend {
    pub passes: &'static [Pass],
    pub emit: fn(&mut Job, Target) -> Result<Vec<u8>>,
}

/// All of a job that outlasts the shared passes, in a form that can go to another thread.
pub struct Optimized {
    pub variant: Variant,
    bitcode: Vec<u8>,
    items_per_thread: u32,
    pub guard: Option<Guard>,
}

pub struct Job<'c> {
    pub module: Module<'c>,
    pub machine: Machine,
    pub signature: &'c Signature,
    pub settings: &'c Settings<'c>,
    pub panics: Tables,
    /// During the shared passes, it is set only if the kernel asks for it.
    pub target: Option<Target>,
    /// Whether it becomes the module for cooperative matrices.
    pub uses_matrices: bool,
    /// Whether it can reach a barrier or a subgroup operation on any target.
    pub cooperates: bool,
    /// Where the methods of `std` would give it wrong results on the CPU.
    pub far_off_in_std: Option<FarOff>,
    /// Whether a panic's message loses a part only because [`Settings::formats_panics`] is off.
    pub could_format_more: bool,
    /// How many blocks of a launch, along x, one of the driver's stands for.
    pub items_per_thread: u32,
    /// If the module is specialised, the launches that it serves.
    pub guard: Option<Guard>,
    pub shared_bytes: u64,
    /// The part of that which lies in CUDA's dynamic shared memory.
    pub dynamic_shared_bytes: u64,
    /// See [`Module::tensor_maps`](dcompute_manifest::Module::tensor_maps).
    pub tensor_maps: Vec<usize>,
    pub private_bytes: u64,
    pub scratch_bytes: u64,
    pub fusible_operations: usize,
    pub needs: BTreeSet<Need>,
    pub constants: Option<ConstantData>,
}

impl<'c> Job<'c> {
    pub fn new(module: Module<'c>, signature: &'c Signature, settings: &'c Settings<'c>) -> Self {
        Self {
            module,
            machine: Machine::generic(),
            signature,
            settings,
            panics: Tables::default(),
            target: None,
            uses_matrices: false,
            cooperates: false,
            far_off_in_std: None,
            could_format_more: false,
            items_per_thread: 1,
            guard: None,
            shared_bytes: 0,
            dynamic_shared_bytes: 0,
            tensor_maps: Vec::new(),
            private_bytes: 0,
            scratch_bytes: 0,
            fusible_operations: 0,
            needs: BTreeSet::new(),
            constants: None,
        }
    }

    /// What the shared passes have left, for the target of `variant` to lower.
    pub fn hand_over(&self, variant: Variant) -> Optimized {
        let bitcode = self.module.to_bitcode();
        Optimized {
            variant,
            bitcode,
            items_per_thread: self.items_per_thread,
            guard: self.guard.clone(),
        }
    }

    /// A context serves only one thread, so each target reads the module into its own.
    pub fn for_target(
        context: &'c Context,
        optimized: Optimized,
        signature: &'c Signature,
        settings: &'c Settings<'c>,
    ) -> Self {
        let Optimized { variant, bitcode, items_per_thread, guard } = optimized;
        let module = Module::parse(context, &bitcode).expect("LLVM has just written it");
        Self {
            target: Some(variant.target),
            uses_matrices: variant.uses_matrices,
            items_per_thread,
            guard,
            ..Self::new(module, signature, settings)
        }
    }

    /// A copy of the module, with no state.
    pub fn fork(&self) -> Self {
        let copy = Self::new(self.module.duplicate(), self.signature, self.settings);
        Self { items_per_thread: self.items_per_thread, ..copy }
    }

    /// Runs all shared passes. Gives a specialised copy of the kernel too, if one is worth having.
    pub fn run_shared_passes(&mut self) -> Result<Option<Self>> {
        self.run(passes::EARLY)?;
        let mut copy = passes::specialize::may_gain(self).then(|| self.fork());
        copy.iter_mut().try_for_each(|copy| copy.run(&[passes::SPECIALIZE]))?;
        copy.take_if(|copy| copy.guard.is_none());
        copy.iter_mut().chain([self]).try_for_each(|job| job.run(passes::LATE))?;
        Ok(copy)
    }

    pub fn kernel(&self) -> Value {
        self.module.function(KERNEL).expect("the entry pass has run")
    }

    /// Runs LLVM's own passes.
    pub fn llvm(&self, pipeline: &str) -> Result<()> {
        self.module.run(pipeline, Some(&self.machine));
        Ok(())
    }

    pub fn is_huge(&self) -> bool {
        self.module.functions().into_iter().any(|function| function.instructions().len() > HUGE)
    }

    /// Runs LLVM's early pipeline as for a CPU. For a GPU it would thread no jumps, and without that
    /// an iterator does not become a plain loop. rustc threads none for a GPU either, so that comes first.
    pub fn simplify(&mut self) -> Result<()> {
        let level = if self.is_huge() { "O1" } else { "O2" };
        let first = if self.is_huge() { "" } else { "function(sroa,jump-threading)," };
        self.module.run(&format!("{first}thinlto-pre-link<{level}>"), None);
        Ok(())
    }

    /// Runs LLVM's whole pipeline. A huge kernel gets only passes that take about linear time. That
    /// excludes most loop passes, whose scalar evolution is quadratic in the size of a loop's body.
    pub fn optimize(&mut self) -> Result<()> {
        const LINEAR: &str = "function(lower-expect,sroa,early-cse,simplifycfg,\
            loop(loop-rotate,loop-unroll-full),sroa,early-cse<memssa>,sccp,simplifycfg,memcpyopt,\
            sroa,instcombine<no-verify-fixpoint>,lower-constant-intrinsics,adce,simplifycfg),\
            globaldce";
        self.llvm(if self.is_huge() { LINEAR } else { "default<O3>" })
    }

    /// What tells the files of a module from those of the first one for its target.
    pub fn file_mark(&self) -> &'static str {
        match (&self.guard, self.uses_matrices) {
            (Some(_), _) => ".specialized",
            (None, true) => ".matrices",
            (None, false) => "",
        }
    }

    /// Writes the IR to the folder `DCOMPUTE_DUMP_IR`, for whoever works on the compiler.
    fn dump(&self, pass: &str) -> Result<()> {
        let Some(folder) = std::env::var_os("DCOMPUTE_DUMP_IR") else { return Ok(()) };
        let file = Path::new(&folder).join(format!(
            "{}{}.{pass}.ll",
            self.signature.entry_name(),
            self.file_mark()
        ));
        std::fs::write(&file, self.module.to_text())
            .map_err(|error| Error::Input(format!("cannot write `{}`: {error}", file.display())))
    }

    /// Runs `passes`, and verifies the module after each, or a huge one after the last.
    pub fn run(&mut self, passes: &[Pass]) -> Result<()> {
        let is_huge = self.is_huge();
        for (done, (name, pass)) in (1..).zip(passes) {
            crate::lines::keep_through(self, *pass)?;
            self.dump(name)?;
            if !is_huge || done == passes.len() {
                let blame = |error| {
                    Error::Bug(format!("the IR is invalid after the pass `{name}`: {error}"))
                };
                self.module.verify().map_err(blame)?;
            }
        }
        Ok(())
    }
}
