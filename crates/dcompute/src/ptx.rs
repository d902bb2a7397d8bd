//! Inline PTX.

use crate::sealed::Sealed;

/// Runs PTX instructions, and gives their results. It needs an `unsafe` block.
///
/// `%0`, `%1` and so on name the results and then the arguments, as in CUDA C++. Each is a register
/// of 16, 32 or 64 bits: an integer, a float or a raw pointer. The result type is inferred, and may
/// be `()`, one value, or a tuple. There may be up to eight results and eight arguments.
///
/// The instructions may read and write any memory, and are never moved, merged or removed. They must
/// lie behind a test of [`target`](crate::target): a SPIR-V build refuses them, and the CPU panics.
///
/// ```
/// use dcompute::{Target, ptx, target};
///
/// fn high_product(a: u32, b: u32) -> u32 {
///     match target() {
///         // SAFETY: the instruction only computes its result.
///         Target::Nvptx { .. } => unsafe { ptx!("mul.hi.u32 %0, %1, %2;", a, b) },
///         _ => ((u64::from(a) * u64::from(b)) >> 32) as u32,
///     }
/// }
/// assert_eq!(high_product(1 << 31, 6), 3);
/// ```
#[macro_export]
macro_rules! ptx {
    ($text:expr $(, $argument:expr)* $(,)?) => {
        $crate::__private::ptx(
            {
                struct Text;
                impl $crate::__private::Template for Text {
                    const TEXT: &'static str = $text;
                }
                Text
            },
            ($($argument,)*),
        )
    };
}

/// Carries the text as a constant.
pub trait Template {
    /// The instructions.
    const TEXT: &'static str;
}

/// The most results and arguments together. Each travels in the low bytes of a word.
const MAX_REGISTERS: usize = 16;

/// A value that fits one register.
pub trait Register: Copy {}

/// None, one or several registers.
#[diagnostic::on_unimplemented(
    message = "inline PTX cannot take or give `{Self}`",
    note = "a register is an integer of 16 to 64 bits, a float or a raw pointer"
)]
pub trait Registers: Sealed + Copy {
    const COUNT: usize;
    /// The bytes of each register in four bits, from the low end.
    const SIZES: u64;

    unsafe fn write(self, words: *mut u64);
    unsafe fn read(words: *const u64) -> Self;
}

macro_rules! registers {
    ($([$($generics:tt)*] $ty:ty,)*) => {$(
        impl<$($generics)*> Register for $ty {}

        impl<$($generics)*> Registers for $ty {
            const COUNT: usize = 1;
            const SIZES: u64 = size_of::<Self>() as u64;

            #[inline]
            unsafe fn write(self, words: *mut u64) {
                // SAFETY: the caller passes a word for it.
                unsafe { words.cast::<Self>().write(self) }
            }

            #[inline]
            unsafe fn read(words: *const u64) -> Self {
                // SAFETY: as above, and any bits are valid.
                unsafe { words.cast::<Self>().read() }
            }
        }
    )*};
}

registers! {
    [] u16, [] i16, [] u32, [] i32, [] u64, [] i64, [] usize, [] isize, [] f32, [] f64,
    [T] *const T, [T] *mut T,
}

impl<T> Sealed for *const T {}
impl<T> Sealed for *mut T {}

macro_rules! tuples {
    ($(($($T:ident $index:tt)*))*) => {$(
        impl<$($T: Register),*> Sealed for ($($T,)*) {}

        impl<$($T: Register),*> Registers for ($($T,)*) {
            const COUNT: usize = <[usize]>::len(&[$($index),*]);
            const SIZES: u64 = 0 $(+ size_of::<$T>() as u64 * 16u64.pow($index))*;

            #[inline]
            unsafe fn write(self, _words: *mut u64) {
                // SAFETY: the caller passes a word for each.
                $(unsafe { _words.add($index).cast::<$T>().write(self.$index) };)*
            }

            #[inline]
            unsafe fn read(words: *const u64) -> Self {
                // SAFETY: as above, and any bits are valid.
                ($(unsafe { words.add($index).cast::<$T>().read() },)*)
            }
        }
    )*};
}

tuples! {
    (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4)
    (A 0 B 1 C 2 D 3 E 4 F 5) (A 0 B 1 C 2 D 3 E 4 F 5 G 6) (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
}

impl Sealed for () {}

impl Registers for () {
    const COUNT: usize = 0;
    const SIZES: u64 = 0;

    unsafe fn write(self, _: *mut u64) {}
    unsafe fn read(_: *const u64) {}
}

/// # Safety
/// The instructions must keep Rust's rules.
#[inline]
#[track_caller]
pub unsafe fn run<T: Template, Out: Registers, In: Registers>(_: T, arguments: In) -> Out {
    let mut words = [0; MAX_REGISTERS];
    // SAFETY: there is a word for each register, and the caller answers for the instructions.
    unsafe {
        arguments.write(words.as_mut_ptr().add(Out::COUNT));
        crate::platform::ptx::<T, Out, In>(words.as_mut_ptr());
        Out::read(words.as_ptr())
    }
}
