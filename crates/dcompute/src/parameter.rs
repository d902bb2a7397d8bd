//! The types that a kernel may take, and how each is made from what the runtime passes.

use crate::{AtomicF32, Cells, Constant, Global, Pointer, Shared, Surface, Texel, Texture};
use crate::{space, texel::image_type};
use bytemuck::{AnyBitPattern, CheckedBitPattern};
use core::sync::atomic::{AtomicI32, AtomicI64, AtomicU32, AtomicU64};
use dcompute_abi::record::{List, ParameterKind, ParameterRecord, RawArgument};

/// Implemented by the hidden type that `#[kernel]` puts beside each kernel.
pub trait Kernel {
    /// Its parameters, as compiled for this platform.
    const PARAMETERS: &'static [ParameterRecord];

    /// Runs the current threads.
    ///
    /// # Safety
    /// There must be one valid argument per parameter.
    unsafe fn entry(arguments: *const RawArgument);
}

/// Lets the host crate name a parameter's type when it has no public path to it.
pub trait ParameterAt<const INDEX: usize> {
    /// The type, with `'static` for its lifetimes.
    type Type;
}

/// The return type of a `fn(&()) -> T`, the one place in a type where `T` may elide lifetimes.
pub trait Returns {
    /// `T`.
    type Type;
}

impl<F: FnOnce(&'static ()) -> T, T> Returns for F {
    type Type = T;
}

/// The element type of the buffer that the host passes for a parameter.
pub trait Buffered {
    /// That type.
    type Element;
}

impl<T> Buffered for &[T] {
    type Element = T;
}
impl<T> Buffered for &T {
    type Element = T;
}
impl<T> Buffered for &mut T {
    type Element = T;
}
impl<S: space::Space, T> Buffered for Cells<'_, S, T> {
    type Element = T;
}
impl<S: space::Space, T> Buffered for Pointer<S, T> {
    type Element = T;
}
impl<T> Buffered for Constant<'_, T> {
    type Element = T;
}

/// An atomic that every target has, or an array of them.
pub trait Atomic: 'static {
    /// What the host sees in its place.
    type Plain;
}

impl Atomic for AtomicU32 {
    type Plain = u32;
}
impl Atomic for AtomicI32 {
    type Plain = i32;
}
impl Atomic for AtomicU64 {
    type Plain = u64;
}
impl Atomic for AtomicI64 {
    type Plain = i64;
}
impl Atomic for AtomicF32 {
    type Plain = f32;
}
impl<A: Atomic, const N: usize> Atomic for [A; N] {
    type Plain = [A::Plain; N];
}

/// Markers that keep apart implementations which coherence takes to overlap. They are inferred.
pub mod kind {
    /// By value.
    pub enum Value {}
    /// Read-only.
    pub enum Slice {}
    /// One of this library's own types.
    pub enum Global {}
    /// Atomic.
    pub enum Atomics {}
}

/// A type that every thread gets a copy of.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}`",
    label = "not a kernel parameter type",
    note = "a value must derive `bytemuck::CheckedBitPattern` or `bytemuck::AnyBitPattern`",
    note = "a buffer is `&[T]`, `Global<T>`, `#[item] &T` or `#[item] &mut T`, where `T` derives \
            `bytemuck::AnyBitPattern`, or a slice of 32- or 64-bit atomics"
)]
pub trait Parameter<'a, Kind> {
    /// How it is passed.
    const RECORD: ParameterRecord;

    /// # Safety
    /// `argument` must be of this kind and type, and stay valid for `'a`.
    unsafe fn new(argument: &'a RawArgument) -> Self;
}

macro_rules! parameters {
    ($(impl<$a:lifetime, $T:ident: $Bound:ident> $Marker:ident for $Type:ty as $kind:ident($Host:ty) =
        |$argument:ident| $make:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$a, $T: $Bound> Parameter<$a, kind::$Marker> for $Type {
            const RECORD: ParameterRecord = unnamed::<$Host>(ParameterKind::$kind);

            #[inline]
            unsafe fn new($argument: &$a RawArgument) -> Self {
                // SAFETY: the caller promises that the argument is of this kind and type.
                unsafe { $make }
            }
        }
    )*};
}

parameters! {
    impl<'a, T: CheckedBitPattern> Value for T as Value(T) =
        |raw| raw.pointer.cast::<T>().read();
    impl<'a, T: AnyBitPattern> Slice for &'a [T] as Slice(T) =
        |raw| core::slice::from_raw_parts(raw.pointer.cast(), raw.length);
    impl<'a, A: Atomic> Atomics for &'a [A] as Atomics(A::Plain) =
        |raw| core::slice::from_raw_parts(raw.pointer.cast(), raw.length);
    impl<'a, T: AnyBitPattern> Global for Global<'a, T> as Global(T) =
        |raw| Global::from_raw_parts(raw.pointer.cast(), raw.length);
    impl<'a, T: AnyBitPattern> Global for Shared<'a, T> as Shared(T) =
        |raw| Shared::from_raw_parts(raw.pointer.cast(), raw.length);
    impl<'a, T: AnyBitPattern> Global for Constant<'a, T> as Constant(T) =
        |raw| Constant(core::slice::from_raw_parts(raw.pointer.cast(), raw.length));
}

macro_rules! images {
    ($($Image:ident)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, T: Texel, const D: usize> Parameter<'a, kind::Global> for $Image<'a, T, D> {
            const RECORD: ParameterRecord = ParameterRecord {
                image: image_type::<T, D>().pack(),
                ..unnamed::<T>(ParameterKind::$Image)
            };

            #[inline]
            unsafe fn new(argument: &'a RawArgument) -> Self {
                // SAFETY: the caller promises that the argument is of this kind and type.
                unsafe { Self::from_raw(argument) }
            }
        }
    )*};
}

images!(Texture Surface);

#[diagnostic::do_not_recommend]
impl<'a, T: AnyBitPattern> Parameter<'a, kind::Global> for Pointer<space::Global, T> {
    const RECORD: ParameterRecord = unnamed::<T>(ParameterKind::Pointer);

    #[inline]
    unsafe fn new(argument: &'a RawArgument) -> Self {
        Pointer::new(argument.pointer.cast())
    }
}

/// A reference to the one element that a thread works on.
#[diagnostic::on_unimplemented(
    message = "an `#[item]` cannot be `{Self}`",
    label = "not an item type",
    note = "an item is `&T` or `&mut T`, where `T` derives `bytemuck::AnyBitPattern`"
)]
pub trait Item<'a> {
    /// How it is passed.
    const RECORD: ParameterRecord;

    /// # Safety
    /// As for [`Parameter::new`]. `index` must be in bounds, and no other thread's.
    unsafe fn new(argument: &'a RawArgument, index: usize) -> Self;
}

#[diagnostic::do_not_recommend]
impl<'a, T: AnyBitPattern> Item<'a> for &'a T {
    const RECORD: ParameterRecord = unnamed::<T>(ParameterKind::Item);

    #[inline]
    unsafe fn new(argument: &'a RawArgument, index: usize) -> Self {
        // SAFETY: the caller's promise.
        unsafe { &*argument.pointer.cast::<T>().add(index) }
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T: AnyBitPattern> Item<'a> for &'a mut T {
    const RECORD: ParameterRecord = unnamed::<T>(ParameterKind::ItemMut);

    #[inline]
    unsafe fn new(argument: &'a RawArgument, index: usize) -> Self {
        // SAFETY: the caller's promise.
        unsafe { &mut *argument.pointer.cast::<T>().add(index) }
    }
}

/// Describes a parameter for which the host passes a `T`, or a buffer of them.
const fn unnamed<T>(kind: ParameterKind) -> ParameterRecord {
    ParameterRecord {
        name: List::new(&[]),
        type_name: core::any::type_name::<T>,
        size: size_of::<T>(),
        align: align_of::<T>(),
        image: 0,
        kind,
    }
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
