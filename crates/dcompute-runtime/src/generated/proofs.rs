//! What a host crate calls at compile time, to show that its methods fit the natively compiled kernels.

use dcompute::__private::{Item, Kernel, Parameter};

/// Holds if both are one type.
#[diagnostic::on_unimplemented(
    message = "a kernel's parameter has the type `{Self}` on the host, and `{Device}` on the device",
    note = "a `cfg` has chosen different types; give the parameter one type on both",
    note = "if the kernel has just been edited, run `cargo dcompute build`"
)]
pub trait Is<Device> {}

impl<T> Is<T> for T {}

/// Compiles only if the host passes a `Shown`, or a buffer or an image of them, for a `P`.
pub const fn parameter_is<P: Parameter<'static, Kind, Host: Is<Shown>>, Shown, Kind>() {}

/// Compiles only if the host passes a buffer of `Shown` for the `#[item]` `P`.
pub const fn item_is<P: Item<'static, Host: Is<Shown>>, Shown>() {}

/// Whether the natively compiled kernel is an `unsafe fn`.
pub const fn is_unsafe<K: Kernel>() -> bool {
    K::IS_UNSAFE
}

/// An assertion whose message is plain text, in which a brace means nothing.
#[track_caller]
pub const fn require(condition: bool, message: &str) {
    assert!(condition, "{}", message);
}

/// Whether the natively compiled phase of a `#[parallel]` function is run as the device's is.
pub const fn has_recipe<K: Kernel>(device: super::Recipe) -> bool {
    let [phase] = K::PHASE else { return false };
    let own = phase.recipe;
    own.method as u32 == device.method as u32
        && own.bytes == device.bytes
        && own.tile == device.tile
}
