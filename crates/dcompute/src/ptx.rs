//! Inline PTX.

use core::mem::offset_of;
use dcompute_abi::ptx::{Operand, Operands};
use dcompute_abi::record::List;

/// Runs PTX instructions, and gives their results. It needs an `unsafe` block.
///
/// `%0`, `%1` and so on name the results and then the arguments, as in CUDA C++. The result type is
/// inferred, and may be `()`, one operand, or a tuple of up to 16.
///
/// | Operand | In the text |
/// | --- | --- |
/// | An integer of 16 to 64 bits, a float or a raw pointer | `%1` is its register |
/// | An array of those, of any length | `%1` is the list of its registers in braces, and `%1[2]` is one of them |
/// | The argument `&mut x`, of either | The same. The instructions read and write it |
///
/// The instructions may read and write any memory, and are never moved, merged or removed. They must
/// lie behind a test of [`target`](crate::target): a SPIR-V build refuses them, and the CPU panics.
///
/// The module gets a PTX version that has the instructions. For one that is newer than the compiler,
/// begin the text with a directive such as `.version 9.1`.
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
            $crate::__private::Inputs::NONE$(.with($argument))*,
        )
    };
}

/// Carries the text as a constant.
pub trait Template {
    /// The instructions.
    const TEXT: &'static str;
}

/// A value that fits one register. Any bits are valid for it.
pub trait Register: Copy {}

/// A register, or an array of them.
#[diagnostic::on_unimplemented(
    message = "inline PTX cannot take or give `{Self}`",
    note = "an operand is an integer of 16 to 64 bits, a float, a raw pointer, or an array of those"
)]
pub trait Value {
    const OPERAND: Operand;
}

/// A [`Value`], or a mutable reference to one.
#[diagnostic::on_unimplemented(
    message = "inline PTX cannot take `{Self}`",
    note = "an argument is an integer of 16 to 64 bits, a float, a raw pointer, an array of those, or `&mut` of any of these"
)]
pub trait Argument {
    const OPERAND: Operand;
}

/// What the instructions give.
#[diagnostic::on_unimplemented(
    message = "inline PTX cannot give `{Self}`",
    note = "a result is an integer of 16 to 64 bits, a float, a raw pointer, an array of those, or a tuple of any of these"
)]
pub trait Results {
    const OPERANDS: Operands;
}

macro_rules! values {
    ($([$($generics:tt)*] $ty:ty = $length:expr, of $Register:ty;)*) => {$(
        impl<$($generics)*> Value for $ty {
            const OPERAND: Operand =
                Operand { offset: 0, register_bytes: size_of::<$Register>(), length: $length, is_borrowed: false };
        }

        impl<$($generics)*> Argument for $ty {
            const OPERAND: Operand = <Self as Value>::OPERAND;
        }

        impl<$($generics)*> Results for $ty {
            const OPERANDS: Operands =
                Operands { earlier: List::new(&[]), own: List::new(&[<Self as Value>::OPERAND]) };
        }
    )*};
}

macro_rules! registers {
    ($([$($generics:tt)*] $ty:ty,)*) => {$(
        impl<$($generics)*> Register for $ty {}
        values!([$($generics)*] $ty = 0, of Self;);
    )*};
}

registers! {
    [] u16, [] i16, [] u32, [] i32, [] u64, [] i64, [] usize, [] isize, [] f32, [] f64,
    [T] *const T, [T] *mut T,
}
#[cfg(feature = "half")]
registers!([] half::f16, [] half::bf16,);

values! {
    [R: Register, const N: usize] [R; N] = { assert!(N > 0, "an array of registers cannot be empty"); N }, of R;
}

impl<V: Value> Argument for &mut V {
    const OPERAND: Operand = Operand { is_borrowed: true, ..V::OPERAND };
}

macro_rules! tuples {
    ([$($T:ident $index:tt)*] $($Next:ident $next:tt $($rest:tt)*)?) => {
        impl<$($T: Value),*> Results for ($($T,)*) {
            const OPERANDS: Operands = Operands {
                earlier: List::new(&[]),
                own: List::new(&[$(Operand { offset: offset_of!(Self, $index), ..$T::OPERAND }),*]),
            };
        }
        tuples!(@longer [$($T $index)*] $($Next $next $($rest)*)?);
    };
    (@longer $all:tt) => {};
    (@longer [$($all:tt)*] $Next:ident $next:tt $($rest:tt)*) => { tuples!([$($all)* $Next $next] $($rest)*); };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11 M 12 N 13 O 14 P 15);

/// The last argument, after the earlier ones. As those come first, their offsets stay the same.
#[repr(C)]
pub struct Inputs<Earlier, Last>(Earlier, Last);

impl Inputs<(), ()> {
    /// No arguments.
    pub const NONE: Self = Self((), ());
}

impl<Earlier, Last> Inputs<Earlier, Last> {
    /// Adds an argument.
    #[inline(always)]
    pub fn with<Next: Argument>(self, next: Next) -> Inputs<Self, Next> {
        Inputs(self, next)
    }
}

/// What the instructions take.
pub trait Arguments {
    const OPERANDS: Operands;
}

impl Arguments for Inputs<(), ()> {
    const OPERANDS: Operands = <()>::OPERANDS;
}

impl<Earlier: Arguments, Last: Argument> Arguments for Inputs<Earlier, Last> {
    const OPERANDS: Operands = Operands {
        earlier: List::new(&[Earlier::OPERANDS]),
        own: List::new(&[Operand { offset: offset_of!(Self, 1), ..Last::OPERAND }]),
    };
}

/// # Safety
/// The instructions must keep Rust's rules.
#[inline]
#[track_caller]
pub unsafe fn run<T: Template, Out: Results, In: Arguments>(_: T, arguments: In) -> Out {
    // SAFETY: the caller's promise.
    unsafe { crate::platform::ptx::<T, Out, In>(arguments) }
}
