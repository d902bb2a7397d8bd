//! The description of a kernel that `#[kernel]` leaves in the bitcode, for the compiler to read.

/// Changes whenever the records, or the intrinsics, change.
pub const RECORD_VERSION: u32 = 5;

/// The link section that holds every [`KernelRecord`].
pub const RECORD_SECTION: &str = ".dcompute.kernels";

/// A slice with a defined layout.
#[repr(C)]
pub struct List<T> {
    start: *const T,
    length: usize,
}

impl<T> List<T> {
    /// Refers to `items`.
    pub const fn new(items: &'static [T]) -> Self {
        Self { start: items.as_ptr(), length: items.len() }
    }

    /// The items.
    pub const fn as_slice(&self) -> &'static [T] {
        // SAFETY: `new` took both fields from such a slice.
        unsafe { core::slice::from_raw_parts(self.start, self.length) }
    }
}

// SAFETY: it is a shared reference to its items.
unsafe impl<T: Sync> Sync for List<T> {}

/// One argument, as a kernel's Rust entry function takes it on every back end.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct RawArgument {
    /// The value, the first element of the buffer, or the image's handle.
    pub pointer: *mut u8,
    /// The number of elements in the buffer, or the image's packed size.
    pub length: usize,
}

/// A kernel's Rust entry function. It takes one [`RawArgument`] per leaf of its parameters.
pub type Entry = unsafe fn(*const RawArgument);

/// One kernel.
#[repr(C)]
pub struct KernelRecord {
    /// [`RECORD_VERSION`]. It stays the first field in every version.
    pub version: u32,
    /// Threads per block, or zeros if the launch chooses.
    pub block: [u32; 3],
    /// How many blocks must fit on a multiprocessor at once, or zero if it does not say.
    pub min_blocks: u32,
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
    /// One element if it is a phase of a `#[parallel]` function, and otherwise none.
    pub phase: List<crate::parallel::Phase>,
    /// If it is an instance of a kernel with the option `tune`, that kernel's name. Otherwise it is empty.
    pub tuned_as: List<u8>,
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

    /// The mode that `float = name` asks for.
    pub const fn named(name: &str) -> Option<Self> {
        match name.as_bytes() {
            b"strict" => Some(Self::Strict),
            b"contract" => Some(Self::Contract),
            b"fast" => Some(Self::Fast),
            _ => None,
        }
    }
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

/// One parameter of a kernel, or one field of a struct that derives `Argument`.
///
/// Parameters form trees. A *leaf* is a buffer, a value or the like, and takes one [`RawArgument`].
#[repr(C)]
pub struct ParameterRecord {
    /// Its name as written.
    pub name: List<u8>,
    /// The documentation of a field.
    pub docs: List<u8>,
    /// The parts of a struct, an option or a matrix.
    pub parts: List<ParameterRecord>,
    /// A struct's path, without generic arguments.
    pub struct_path: List<u8>,
    /// A struct's documentation.
    pub struct_docs: List<u8>,
    /// Returns the name of a leaf's value or element type, which a constant cannot hold yet.
    pub type_name: fn() -> &'static str,
    /// The number of leaves in this tree.
    pub leaves: usize,
    /// The size of a leaf's value or of one element.
    pub size: usize,
    /// The alignment of a leaf's value or of one element.
    pub align: usize,
    /// The packed [`ImageType`](crate::image::ImageType) of a texture or surface, and otherwise zero.
    pub image: u32,
    /// For the buffer of a `TileMut`, the rows and columns of a tile. Otherwise they are zero.
    pub tile: [u32; 2],
    /// How a leaf is passed.
    pub kind: ParameterKind,
    /// Whether it is a leaf, or has parts.
    pub form: Form,
    /// Whether the type of a field depends on its struct's generic arguments.
    pub is_generic: bool,
}

/// What a [`ParameterRecord`] describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Form {
    /// It has no parts.
    Leaf,
    /// An `Option` of a buffer. Its parts are a `bool` that says whether there is one, and the buffer.
    Optional,
    /// A struct that derives `Argument`. Its parts are its fields.
    Struct,
    /// A `Matrix` or a `TileMut`. Its parts are its [`LayoutWords`](crate::tiles::LayoutWords), and the buffer.
    Matrix,
}

impl Form {
    /// Every form, at the index of its discriminant.
    pub const ALL: [Self; 4] = [Self::Leaf, Self::Optional, Self::Struct, Self::Matrix];
}

impl ParameterRecord {
    /// A leaf for which the host passes a `T`, or a buffer of them.
    pub const fn of_leaf<T>(kind: ParameterKind) -> Self {
        Self {
            name: List::new(&[]),
            docs: List::new(&[]),
            parts: List::new(&[]),
            struct_path: List::new(&[]),
            struct_docs: List::new(&[]),
            type_name: core::any::type_name::<T>,
            leaves: 1,
            size: size_of::<T>(),
            align: align_of::<T>(),
            image: 0,
            tile: [0; 2],
            kind,
            form: Form::Leaf,
            is_generic: false,
        }
    }

    /// A record that has `parts`.
    pub const fn of_parts(form: Form, parts: &'static [Self]) -> Self {
        let (leaves, parts) = (Self::count_leaves(parts), List::new(parts));
        Self { form, parts, leaves, ..Self::of_leaf::<()>(ParameterKind::Value) }
    }

    /// A struct that derives `Argument`.
    pub const fn of_struct(
        path: &'static str,
        docs: &'static str,
        fields: &'static [Self],
    ) -> Self {
        let (struct_path, struct_docs) = (List::new(path.as_bytes()), List::new(docs.as_bytes()));
        Self { struct_path, struct_docs, ..Self::of_parts(Form::Struct, fields) }
    }

    /// This, as the parameter `name`.
    pub const fn named(self, name: &'static str) -> Self {
        Self { name: List::new(name.as_bytes()), ..self }
    }

    /// This, as a struct's field.
    pub const fn field(self, name: &'static str, docs: &'static str, is_generic: bool) -> Self {
        Self { docs: List::new(docs.as_bytes()), is_generic, ..self.named(name) }
    }

    /// The number of leaves in all of `records`.
    pub const fn count_leaves(mut records: &[Self]) -> usize {
        let mut count = 0;
        while let [first, rest @ ..] = records {
            (count, records) = (count + first.leaves, rest);
        }
        count
    }
}

/// How a parameter is passed, and what the kernel may do with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
