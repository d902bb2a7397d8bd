//! The table of intrinsics in `dcompute-abi`, as enums, and the calls of them in the IR.

use crate::error::Error;
use crate::ir::{Builder, Module, Slot, Type, Value};
use dcompute_manifest::Need;

/// What passes may assume of an intrinsic. One with no effect listed may access any memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    /// Within one thread, its result depends on its arguments alone. It may be called anywhere.
    Pure,
    /// Its result is the same in all threads of a block.
    Uniform,
    /// As `Pure`, but its handle may be invalid where the call does not run.
    ReadsTexture,
    /// It makes threads wait for each other, so a call must never be copied into the arms of a branch.
    Cooperates,
    /// Its first argument must stay a literal, so two calls must never be merged.
    LiteralFirst,
}

/// One row of the table.
pub trait Intrinsic: Copy + PartialEq {
    fn named(symbol: &str) -> Option<Self>;
    fn symbol(self) -> &'static str;
    fn effects(self) -> &'static [Effect];
    /// What a device must have, on a target where devices differ in that.
    fn need(self) -> Option<Need>;
    fn result(self, builder: &Builder) -> Type;
}

/// A Rust type that an intrinsic returns.
trait Returned: Sized {
    fn ty(builder: &Builder) -> Type {
        builder.int(8 * size_of::<Self>() as u32)
    }
}

impl Returned for u8 {}
impl Returned for u16 {}
impl Returned for u32 {}
impl Returned for u64 {}
impl Returned for u128 {}
impl Returned for dcompute_abi::intrinsics::Family {}

impl Returned for bool {
    fn ty(builder: &Builder) -> Type {
        builder.int(1)
    }
}

impl Returned for f32 {
    fn ty(builder: &Builder) -> Type {
        builder.f32_type()
    }
}

impl<T> Returned for *mut T {
    fn ty(builder: &Builder) -> Type {
        builder.pointer(crate::ir::GENERIC)
    }
}

macro_rules! enums {
    ($($group:ident { $(
        $(#[$docs:meta])*
        $variant:ident: $safety:ident fn $name:ident $parameters:tt $(-> $result:ty)?, [$($effect:ident),*] $(, needs $need:ident)?;
    )* })*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum $group {
            $($(#[$docs])* $variant,)*
        }

        impl Intrinsic for $group {
            fn named(symbol: &str) -> Option<Self> {
                match symbol {
                    $(dcompute_abi::intrinsic_symbol!($name) => Some(Self::$variant),)*
                    _ => None,
                }
            }

            fn symbol(self) -> &'static str {
                match self { $(Self::$variant => dcompute_abi::intrinsic_symbol!($name),)* }
            }

            fn effects(self) -> &'static [Effect] {
                match self { $(Self::$variant => &[$(Effect::$effect),*],)* }
            }

            fn need(self) -> Option<Need> {
                match self { $(Self::$variant => None$(.or(Some(Need::$need)))?,)* }
            }

            fn result(self, builder: &Builder) -> Type {
                match self {
                    $(Self::$variant => None$(.or(Some(<$result>::ty(builder))))?.unwrap_or(builder.void()),)*
                }
            }
        }
    )*};
}

dcompute_abi::with_intrinsics!(enums);

impl Native {
    /// For the arm of a target's `match` that the pass `pass` has left nothing for.
    pub fn missed_by(self, pass: &str) -> Error {
        Error::Bug(format!("the pass `{pass}` has left a call of `{}`", self.symbol()))
    }
}

/// The effects of `function`. It has none unless it is an intrinsic.
pub fn effects(function: Value) -> &'static [Effect] {
    let symbol = function.name();
    let native = Native::named(&symbol).map(Native::effects);
    let shared = || {
        Portable::named(&symbol)
            .map(Portable::effects)
            .or_else(|| Tiles::named(&symbol).map(Tiles::effects))
    };
    native
        .or_else(shared)
        .or_else(|| Matrices::named(&symbol).map(Matrices::effects))
        .unwrap_or_default()
}

/// Tells LLVM the effects of `function`, if it is an intrinsic.
pub fn annotate(function: Value) {
    for effect in effects(function) {
        let add = |attributes| function.add_attributes(Slot::Function, attributes);
        match effect {
            Effect::Pure => function.mark_pure(),
            Effect::Uniform => {}
            // `memory` with the value 0 is `memory(none)`.
            Effect::ReadsTexture => add(&["memory", "nounwind", "willreturn", "nosync"]),
            Effect::Cooperates => add(&["convergent", "nounwind"]),
            Effect::LiteralFirst => add(&["nomerge"]),
        }
    }
}

impl Value {
    /// The intrinsic of the group `I` that this instruction calls.
    pub fn intrinsic<I: Intrinsic>(self) -> Option<I> {
        I::named(&self.called_name()?)
    }

    pub fn is_call_of(self, intrinsic: impl Intrinsic) -> bool {
        self.intrinsic() == Some(intrinsic)
    }
}

impl Module<'_> {
    pub fn calls_to(&self, intrinsic: impl Intrinsic) -> Vec<Value> {
        self.calls_of(intrinsic.symbol())
    }
}

impl Builder {
    pub fn call_intrinsic(&self, intrinsic: impl Intrinsic, arguments: &[Value]) -> Value {
        let call = self.call_named(intrinsic.symbol(), intrinsic.result(self), arguments);
        annotate(call.callee());
        call
    }
}
