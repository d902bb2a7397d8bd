//! The description of a kernel that `#[kernel]` leaves in the bitcode, for the compiler to read.

/// Changes whenever the records, or the placeholder functions of the device library, change.
pub const RECORD_VERSION: u32 = 1;

/// The link section that holds every [`KernelRecord`].
pub const RECORD_SECTION: &str = ".dcompute.kernels";

/// A slice with a defined layout.
#[repr(C)]
pub struct List<T> {
    /// The first element.
    pub start: *const T,
    /// The number of elements.
    pub length: usize,
}

impl<T> List<T> {
    /// Refers to `items`.
    pub const fn new(items: &'static [T]) -> Self {
        Self { start: items.as_ptr(), length: items.len() }
    }
}

// SAFETY: nothing reads or writes through the pointer; only the compiler follows it, in bitcode.
unsafe impl<T> Sync for List<T> {}

/// One argument, as a kernel's Rust entry function takes it on every back end.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RawArgument {
    /// The value, or the first element of the buffer.
    pub pointer: *mut u8,
    /// The number of elements in the buffer.
    pub length: usize,
}

/// A kernel's Rust entry function. It takes one [`RawArgument`] per parameter.
pub type Entry = unsafe fn(*const RawArgument);

/// One kernel.
#[repr(C)]
pub struct KernelRecord {
    /// [`RECORD_VERSION`]. It stays the first field in every version.
    pub version: u32,
    /// Threads per block.
    pub block: [u32; 3],
    /// The line of the kernel's name.
    pub line: u32,
    /// The column of the kernel's name.
    pub column: u32,
    /// Whether a multiplication and an addition may be fused.
    pub contract: bool,
    /// Whether the kernel is an `unsafe fn`.
    pub is_unsafe: bool,
    /// Unpacks the arguments and calls the kernel.
    pub entry: Entry,
    /// The function's name as written, so with `r#` if it is a keyword.
    pub name: List<u8>,
    /// The path of the module that holds it.
    pub module: List<u8>,
    /// The file that holds it.
    pub file: List<u8>,
    /// Its documentation.
    pub docs: List<u8>,
    /// Its parameters.
    pub parameters: List<ParameterRecord>,
}

/// One parameter of a kernel.
#[repr(C)]
pub struct ParameterRecord {
    /// Its name as written.
    pub name: List<u8>,
    /// Returns the name of the value's or element's type, which a constant cannot hold yet.
    pub type_name: fn() -> &'static str,
    /// The size of the value or of one element.
    pub size: usize,
    /// The alignment of the value or of one element.
    pub align: usize,
    /// How it is passed.
    pub kind: ParameterKind,
}

/// How a parameter is passed, and what the kernel may do with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "manifest", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "manifest", serde(rename_all = "kebab-case"))]
#[repr(u8)]
pub enum ParameterKind {
    /// `T`
    Value,
    /// `&[T]`
    Slice,
    /// `Global<T>`
    Global,
    /// `&[AtomicU32]` and kin
    Atomics,
    /// `#[item] &T`
    Item,
    /// `#[item] &mut T`
    ItemMut,
    /// `Pointer<space::Global, T>`
    Pointer,
}

impl ParameterKind {
    /// Every kind, at the index of its discriminant.
    pub const ALL: [Self; 7] = [
        Self::Value,
        Self::Slice,
        Self::Global,
        Self::Atomics,
        Self::Item,
        Self::ItemMut,
        Self::Pointer,
    ];

    /// Whether the kernel gets the buffer's length as well as its address.
    pub const fn has_length(self) -> bool {
        matches!(self, Self::Slice | Self::Global | Self::Atomics)
    }

    /// Whether the kernel may write to the buffer.
    pub const fn is_writable(self) -> bool {
        matches!(self, Self::Global | Self::Atomics | Self::ItemMut | Self::Pointer)
    }

    /// Whether each thread gets one element of the buffer.
    pub const fn is_item(self) -> bool {
        matches!(self, Self::Item | Self::ItemMut)
    }
}
