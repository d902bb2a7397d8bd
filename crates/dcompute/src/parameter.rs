//! The types that a kernel may take, and how each is made from what the runtime passes.

use crate::{AtomicF32, Cells, Constant, Global, Pointer, Shared, Surface, Texel, Texture};
use crate::{space, texel::image_type};
use bytemuck::{AnyBitPattern, CheckedBitPattern};
use core::marker::PhantomData;
use core::sync::atomic::{AtomicI32, AtomicI64, AtomicU32, AtomicU64};
use dcompute_abi::record::{Form, ParameterKind, ParameterRecord, RawArgument};

/// The arguments of a launch that no parameter has taken yet.
pub struct Arguments<'a> {
    next: *const RawArgument,
    launch: PhantomData<&'a [RawArgument]>,
}

impl<'a> Arguments<'a> {
    #[inline]
    pub(crate) fn new(all: &'a [RawArgument]) -> Self {
        Self { next: all.as_ptr(), launch: PhantomData }
    }

    /// Takes the next `count`. The result may have a shorter lifetime, as a struct's fields may.
    #[inline]
    pub fn split_off<'b>(&mut self, count: usize) -> Arguments<'b>
    where
        'a: 'b,
    {
        let first = self.next;
        self.next = first.wrapping_add(count);
        Arguments { next: first, launch: PhantomData }
    }

    /// # Safety
    /// There must be one left.
    #[inline]
    pub(crate) unsafe fn take(&mut self) -> &'a RawArgument {
        // SAFETY: by the caller's promise, this points into the slice that `new` took.
        unsafe { &*self.split_off(1).next }
    }
}

/// Gives the type of a kernel's parameter, or of a field of a struct that derives `Argument`.
pub trait ParameterAt<const INDEX: usize> {
    /// The type, with `'static` for a kernel's lifetimes.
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

/// A pair of one type twice. The tool asks rustc with this whether two spellings name the same type.
pub trait Twins {
    /// That type.
    type Type;
}

impl<T> Twins for (T, T) {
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
impl<B: Buffered> Buffered for Option<B> {
    type Element = B::Element;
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
#[cfg(feature = "half")]
impl Atomic for crate::AtomicF16 {
    type Plain = half::f16;
}
#[cfg(feature = "half")]
impl Atomic for crate::AtomicBf16 {
    type Plain = half::bf16;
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
    /// It derives `Argument`.
    pub enum Struct {}
    /// An `Option` of a buffer of the kind `K`.
    pub struct Optional<K>(K);
}

/// A type that every thread gets a copy of.
///
/// # Safety
/// `RECORD` and `Host` must describe the arguments that `take` reads.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot take `{Self}`",
    label = "not a kernel parameter type",
    note = "a value must derive `bytemuck::CheckedBitPattern` or `bytemuck::AnyBitPattern`",
    note = "a buffer is `&[T]`, `Global<T>`, `#[item] &T` or `#[item] &mut T`, where `T` derives \
            `bytemuck::AnyBitPattern`, or a slice of 32- or 64-bit atomics",
    note = "a struct of buffers and values must derive `dcompute::Argument`"
)]
pub unsafe trait Parameter<'a, Kind> {
    /// The type of the host's value, or of the elements of its buffer or image.
    type Host;
    /// How it is passed.
    const RECORD: ParameterRecord;

    /// # Safety
    /// The next arguments must be as `RECORD` describes them, and stay valid for `'a`.
    unsafe fn take(arguments: &mut Arguments<'a>) -> Self;
}

macro_rules! parameters {
    ($(impl<$a:lifetime, $T:ident: $Bound:ident> $Marker:ident for $Type:ty as $kind:ident($Host:ty) =
        |$argument:ident| $make:expr;)*) => {$(
        // SAFETY: each entry below reads its argument as the kind and type that it names.
        #[diagnostic::do_not_recommend]
        unsafe impl<$a, $T: $Bound> Parameter<$a, kind::$Marker> for $Type {
            type Host = $Host;
            const RECORD: ParameterRecord = ParameterRecord::of_leaf::<$Host>(ParameterKind::$kind);

            #[inline]
            unsafe fn take(arguments: &mut Arguments<$a>) -> Self {
                // SAFETY: the caller promises that the argument is of this kind and type.
                unsafe {
                    let $argument = arguments.take();
                    $make
                }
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
        // SAFETY: the record names this kind of image, with its texels and dimensions.
        #[diagnostic::do_not_recommend]
        unsafe impl<'a, T: Texel, const D: usize> Parameter<'a, kind::Global> for $Image<'a, T, D> {
            type Host = T;
            const RECORD: ParameterRecord = ParameterRecord {
                image: image_type::<T, D>().pack(),
                ..ParameterRecord::of_leaf::<T>(ParameterKind::$Image)
            };

            #[inline]
            unsafe fn take(arguments: &mut Arguments<'a>) -> Self {
                // SAFETY: the caller promises that the argument is of this kind and type.
                unsafe { Self::from_raw(arguments.take()) }
            }
        }
    )*};
}

images!(Texture Surface);

// SAFETY: the record names a pointer to `T`.
#[diagnostic::do_not_recommend]
unsafe impl<'a, T: AnyBitPattern> Parameter<'a, kind::Global> for Pointer<space::Global, T> {
    type Host = T;
    const RECORD: ParameterRecord = ParameterRecord::of_leaf::<T>(ParameterKind::Pointer);

    #[inline]
    unsafe fn take(arguments: &mut Arguments<'a>) -> Self {
        // SAFETY: the caller promises that there is an argument.
        Pointer::new(unsafe { arguments.take() }.pointer.cast())
    }
}

/// A buffer that may be absent. The host then passes an empty one.
pub trait Omissible {}

impl<T> Omissible for &[T] {}
impl<T> Omissible for Global<'_, T> {}
impl<T> Omissible for Constant<'_, T> {}

// SAFETY: the record lists the flag and then the buffer, in the order in which `take` reads them.
#[diagnostic::do_not_recommend]
unsafe impl<'a, K, B: Parameter<'a, K> + Omissible> Parameter<'a, kind::Optional<K>> for Option<B> {
    type Host = B::Host;
    const RECORD: ParameterRecord = ParameterRecord::of_parts(
        Form::Optional,
        &[ParameterRecord::of_leaf::<bool>(ParameterKind::Value).named("is_some"), B::RECORD],
    );

    #[inline]
    unsafe fn take(arguments: &mut Arguments<'a>) -> Self {
        // SAFETY: the caller promises both arguments.
        unsafe { arguments.take().pointer.cast::<bool>().read().then_some(B::take(arguments)) }
    }
}

/// A reference to the one element that a thread works on.
#[diagnostic::on_unimplemented(
    message = "an `#[item]` cannot be `{Self}`",
    label = "not an item type",
    note = "an item is `&T` or `&mut T`, where `T` derives `bytemuck::AnyBitPattern`"
)]
pub trait Item<'a> {
    /// The type of the elements of the host's buffer.
    type Host;
    /// How it is passed.
    const RECORD: ParameterRecord;

    /// # Safety
    /// As for [`Parameter::take`]. `index` must be in bounds, and no other thread's.
    unsafe fn take(arguments: &mut Arguments<'a>, index: usize) -> Self;
}

#[diagnostic::do_not_recommend]
impl<'a, T: AnyBitPattern> Item<'a> for &'a T {
    type Host = T;
    const RECORD: ParameterRecord = ParameterRecord::of_leaf::<T>(ParameterKind::Item);

    #[inline]
    unsafe fn take(arguments: &mut Arguments<'a>, index: usize) -> Self {
        // SAFETY: the caller promises a buffer of `T` that has this index.
        unsafe { &*arguments.take().pointer.cast::<T>().add(index) }
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T: AnyBitPattern> Item<'a> for &'a mut T {
    type Host = T;
    const RECORD: ParameterRecord = ParameterRecord::of_leaf::<T>(ParameterKind::ItemMut);

    #[inline]
    unsafe fn take(arguments: &mut Arguments<'a>, index: usize) -> Self {
        // SAFETY: the caller promises a buffer of `T` that has this index, which is this thread's alone.
        unsafe { &mut *arguments.take().pointer.cast::<T>().add(index) }
    }
}
