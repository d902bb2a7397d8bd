//! A kernel as a type, through which the compiler, the runtime and the host crate all learn about it.

use crate::parameter::Arguments;
use core::marker::PhantomData;
use dcompute_abi::{parallel::Phase, record::*};

/// Implemented by the hidden type that `#[kernel]` puts beside each kernel.
///
/// # Safety
/// The constants must describe what [`Self::run`] does with its arguments.
pub unsafe trait Kernel {
    /// Its parameters, as compiled for this platform.
    const PARAMETERS: &'static [ParameterRecord];
    /// Threads per block, or zeros if the launch chooses.
    const BLOCK: [u32; 3];
    /// How many blocks must fit on a multiprocessor at once, or zero if it does not say.
    const MIN_BLOCKS: u32;
    /// How exact its floats are.
    const FLOAT: FloatMode;
    /// Whether it is an `unsafe fn`.
    const IS_UNSAFE: bool;
    /// Whether its crate links `std`, whose float methods then hide those of `Float`.
    const SEES_STD: bool;
    /// Its documentation.
    const DOCS: &'static str;
    /// One element if it is a phase of a `#[parallel]` function.
    const PHASE: &'static [Phase] = &[];
    /// The name of the kernel with the option `tune` that it is an instance of, if any.
    const TUNED_AS: &'static str = "";

    /// Runs the current threads. It is safe code, so that rustc checks its call of the kernel.
    fn run(arguments: Valid<Self>);

    /// [`Self::run`], in the form that every back end calls.
    ///
    /// # Safety
    /// There must be a valid argument for each leaf of [`Self::PARAMETERS`], and an `unsafe` kernel's
    /// own conditions must hold.
    unsafe fn entry(arguments: *const RawArgument) {
        let count = const { ParameterRecord::count_leaves(Self::PARAMETERS) };
        // SAFETY: the caller passes an argument for each leaf.
        Self::run(Valid(unsafe { core::slice::from_raw_parts(arguments, count) }, PhantomData))
    }
}

/// Arguments with which the kernel `K` may run. Only [`Kernel::entry`] makes them.
pub struct Valid<'a, K: ?Sized>(&'a [RawArgument], PhantomData<fn(&K) -> &K>);

impl<'a, K> Valid<'a, K> {
    /// All of them, from the first.
    #[inline]
    pub fn all(&self) -> Arguments<'a> {
        Arguments::new(self.0)
    }

    /// # Safety
    /// `Other` must have the parameters and the conditions of `K`.
    #[inline]
    pub unsafe fn cast<Other>(self) -> Valid<'a, Other> {
        Valid(self.0, PhantomData)
    }
}

/// Where a kernel is named, and by which name.
pub struct Site {
    /// The name as written, so with `r#` if it is a keyword.
    pub name: &'static str,
    /// `module_path!()`
    pub module: &'static str,
    /// `file!()`
    pub file: &'static str,
    /// `line!()`
    pub line: u32,
    /// `column!()`
    pub column: u32,
}

/// What the compiler reads from the bitcode. `test` has one element if the kernel is a test.
pub const fn record<K: Kernel>(site: Site, test: &'static [TestRecord]) -> KernelRecord {
    KernelRecord {
        version: RECORD_VERSION,
        block: K::BLOCK,
        min_blocks: K::MIN_BLOCKS,
        line: site.line,
        column: site.column,
        float: K::FLOAT,
        is_unsafe: K::IS_UNSAFE,
        entry: K::entry,
        name: List::new(site.name.as_bytes()),
        module: List::new(site.module.as_bytes()),
        file: List::new(site.file.as_bytes()),
        docs: List::new(K::DOCS.as_bytes()),
        parameters: List::new(K::PARAMETERS),
        test: List::new(test),
        phase: List::new(K::PHASE),
        tuned_as: List::new(K::TUNED_AS.as_bytes()),
    }
}

/// `1f32.cbrt()` is this trait's method only in a crate that does not link `std`.
pub trait WithoutStd: Sized {
    /// Returns nothing, unlike its namesake.
    fn cbrt(self) {}
}

impl WithoutStd for f32 {}

/// Takes a function that calls `cbrt`.
pub const fn is_from_std<Result>(_: fn() -> Result) -> bool {
    size_of::<Result>() > 0
}

/// Checks the `block` of a `#[kernel]`. The macro raises the error, so that it points at user code.
pub const fn block([x, y, z]: [i128; 3]) -> Result<[u32; 3], &'static str> {
    if x <= 0 || y <= 0 || z <= 0 {
        Err("a block needs at least one thread along each axis")
    } else if x.saturating_mul(y).saturating_mul(z) > 1024 || z > 64 {
        Err("a block has at most 1024 threads, and at most 64 along z")
    } else {
        Ok([x as u32, y as u32, z as u32])
    }
}

/// The block of a tile kernel: a warp for each 16 rows of its tallest `TileMut`, and from four to eight of those.
pub const fn tile_block(parameters: &[ParameterRecord]) -> Result<[u32; 3], &'static str> {
    const fn most_rows(mut records: &[ParameterRecord]) -> u32 {
        let mut most = 0;
        while let [first, rest @ ..] = records {
            let rows =
                if first.tile[0] > 0 { first.tile[0] } else { most_rows(first.parts.as_slice()) };
            (most, records) = (if rows > most { rows } else { most }, rest);
        }
        most
    }
    match most_rows(parameters) {
        0 => Err(
            "a tile kernel needs a `TileMut` parameter, whose matrix sets the size of the launch",
        ),
        1..=64 => Ok([128, 1, 1]),
        _ => Ok([256, 1, 1]),
    }
}
