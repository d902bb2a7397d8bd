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
    /// The value, the first element of the buffer, or the image's handle.
    pub pointer: *mut u8,
    /// The number of elements in the buffer, or the image's packed size.
    pub length: usize,
}

/// A kernel's Rust entry function. It takes one [`RawArgument`] per parameter.
pub type Entry = unsafe fn(*const RawArgument);

/// One kernel.
#[repr(C)]
pub struct KernelRecord {
    /// [`RECORD_VERSION`]. It stays the first field in every version.
    pub version: u32,
    /// Threads per block, or zeros if the launch chooses.
    pub block: [u32; 3],
    /// The line of the kernel's name.
    pub line: u32,
    /// The column of the kernel's name.
    pub column: u32,
    /// How exact its floats are.
    pub float: FloatMode,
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
    /// One element if it is a `#[dcompute::test]`, and otherwise none.
    pub test: List<TestRecord>,
}

/// The `float` option of a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum FloatMode {
    /// As in Rust.
    Strict,
    /// A multiplication and an addition may be fused.
    Contract,
    /// That, and the hardware's approximations.
    Fast,
}

impl FloatMode {
    /// Every mode, at the index of its discriminant.
    pub const ALL: [Self; 3] = [Self::Strict, Self::Contract, Self::Fast];
}

/// The attributes of a `#[dcompute::test]`.
#[repr(C)]
pub struct TestRecord {
    /// The name under which the native build exports its entry function.
    pub symbol: List<u8>,
    /// The reason that `#[ignore]` gives, if any.
    pub reason: List<u8>,
    /// What `#[should_panic]` expects, if anything.
    pub expected: List<u8>,
    /// Whether it has `#[ignore]`.
    pub is_ignored: bool,
    /// Whether it has `#[should_panic]`.
    pub should_panic: bool,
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
    /// The packed [`ImageType`](crate::image::ImageType) of a texture or surface, and otherwise zero.
    pub image: u32,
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
    /// `Constant<T>`
    Constant,
    /// `Shared<T>`
    Shared,
    /// `Texture2d<T>` and kin
    Texture,
    /// `Surface2d<T>` and kin
    Surface,
}

impl ParameterKind {
    /// Every kind, at the index of its discriminant.
    pub const ALL: [Self; 11] = [
        Self::Value,
        Self::Slice,
        Self::Global,
        Self::Atomics,
        Self::Item,
        Self::ItemMut,
        Self::Pointer,
        Self::Constant,
        Self::Shared,
        Self::Texture,
        Self::Surface,
    ];

    /// Whether the kernel gets a length or size as well as an address.
    pub const fn has_length(self) -> bool {
        !matches!(self, Self::Value | Self::Item | Self::ItemMut | Self::Pointer)
    }

    /// Whether the host passes a buffer.
    pub const fn is_buffer(self) -> bool {
        !matches!(self, Self::Value | Self::Shared | Self::Texture | Self::Surface)
    }

    /// Whether the kernel may write to the buffer or image.
    pub const fn is_writable(self) -> bool {
        matches!(self, Self::Global | Self::Atomics | Self::ItemMut | Self::Pointer | Self::Surface)
    }

    /// Whether each thread gets one element of the buffer.
    pub const fn is_item(self) -> bool {
        matches!(self, Self::Item | Self::ItemMut)
    }
}
