//! The address spaces, as type parameters of [`Pointer`](crate::Pointer) and [`Cells`](crate::Cells).

/// One of the five address spaces.
pub trait Space: crate::sealed::Sealed + Copy + 'static {}

/// A space that threads may write: any but [`Constant`].
pub trait Writable: Space {}

impl Writable for Private {}
impl Writable for Global {}
impl Writable for Shared {}
impl Writable for Generic {}

macro_rules! spaces {
    ($($(#[$docs:meta])* $name:ident,)*) => {$(
        $(#[$docs])*
        #[derive(Clone, Copy, Debug)]
        pub enum $name {}
        impl crate::sealed::Sealed for $name {}
        impl Space for $name {}
    )*};
}

spaces! {
    /// One thread's own memory: its local variables.
    Private,
    /// The device's memory, where buffers lie.
    Global,
    /// The memory that the threads of one block share.
    Shared,
    /// Memory that no thread writes.
    Constant,
    /// Any of the others. Ordinary references are generic.
    Generic,
}
