//! Loads LLVM at run time. A process holds one LLVM, and must load it before it uses any IR.
//!
//! The first choice is the library that rustc itself runs on, which always reads that rustc's
//! bitcode. So does any LLVM of the same or a later major version, and `search` lists where to look
//! for one when rustc has LLVM linked in, as it has on Windows.

mod forwarders;
mod functions;
mod search;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

/// The environment variable that names the library to load, in place of any search.
pub const LLVM_VARIABLE: &str = "DCOMPUTE_LLVM";

/// The major version whose C API inkwell is built for. `ir::versions` handles the later ones.
const OLDEST: u32 = 22;

static LOADED: OnceLock<Llvm> = OnceLock::new();

/// The LLVM of this process.
#[derive(Debug)]
pub struct Llvm {
    /// The library's file, or its bare name if the system's loader found it.
    pub path: PathBuf,
    /// The major, minor and patch numbers.
    pub version: [u32; 3],
    _library: libloading::Library,
}

/// No library can read rustc's bitcode.
#[derive(Debug, thiserror::Error)]
#[error(
    "found no usable library of LLVM {wanted} or later{}",
    String::from_iter(refused.iter().map(|reason| format!("\nnote: {reason}")))
)]
pub struct NoLlvm {
    /// The oldest major version that would do.
    pub wanted: u32,
    /// What is wrong with each library that was found.
    pub refused: Vec<String>,
}

impl Llvm {
    /// Loads a library for the rustc in `sysroot`, whose own LLVM has the major version `major`.
    pub fn load(sysroot: &Path, major: u32) -> Result<&'static Self, NoLlvm> {
        static TURN: Mutex<()> = Mutex::new(());
        let (_turn, wanted) = (TURN.lock(), major.max(OLDEST));
        let mut refused = Vec::new();
        match LOADED.get() {
            Some(loaded) if loaded.version[0] >= wanted => return Ok(loaded),
            Some(loaded) => refused.push(format!("this process holds {loaded}; start it again")),
            None => {
                for path in search::candidates(sysroot, wanted) {
                    match Self::open(&path, wanted) {
                        Ok(llvm) => {
                            functions::bind(&llvm._library);
                            return Ok(LOADED.get_or_init(|| llvm));
                        }
                        // Most bare names are guesses that match no file.
                        Err(_) if search::is_guess(&path) => {}
                        Err(reason) => refused.push(format!("`{}` {reason}", path.display())),
                    }
                }
            }
        }
        Err(NoLlvm { wanted, refused })
    }

    /// The error completes a sentence that begins with the library's path.
    fn open(path: &Path, wanted: u32) -> Result<Self, String> {
        type GetVersion = unsafe extern "C" fn(*mut u32, *mut u32, *mut u32);
        // SAFETY: LLVM's initialisers only register its options, in its own statics.
        let library = unsafe { libloading::Library::new(path) }.map_err(|error| {
            let cause = std::error::Error::source(&error).unwrap_or(&error);
            format!("cannot be loaded: {cause}")
        })?;
        let [mut major, mut minor, mut patch] = [0; 3];
        // SAFETY: `LLVMGetVersion` has had this signature since LLVM 16, which added it.
        unsafe {
            let get_version = library.get::<GetVersion>(b"LLVMGetVersion");
            get_version.map_err(|_| "is not LLVM")?(&mut major, &mut minor, &mut patch);
        }
        if major < wanted {
            return Err(format!("is LLVM {major}"));
        }
        // SAFETY: the symbol is only looked for.
        if unsafe { library.get::<*mut ()>(b"LLVMInitializeNVPTXTarget") }.is_err() {
            return Err("was built without the NVPTX target".into());
        }
        Ok(Self { path: path.into(), version: [major, minor, patch], _library: library })
    }
}

impl std::fmt::Display for Llvm {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let [major, minor, patch] = self.version;
        write!(f, "LLVM {major}.{minor}.{patch} in `{}`", self.path.display())
    }
}

/// Stands in for a function that the library lacks. Its caller is C's ABI, so it cannot unwind.
fn exit_for_want_of(function: &str) -> ! {
    match LOADED.get() {
        Some(llvm) => {
            eprintln!("error: {llvm} has no function `{function}`");
            eprintln!(
                "  = help: update cargo-dcompute, or compile device code with an older Rust: set the \
                 `toolchain` key under `[workspace.metadata.dcompute]`"
            );
        }
        None => eprintln!("error: internal compiler error: `{function}` ran before `Llvm::load`"),
    }
    std::process::exit(101)
}
