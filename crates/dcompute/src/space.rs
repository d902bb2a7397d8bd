//! The address spaces, as type parameters of [`Pointer`](crate::Pointer) and [`Cells`](crate::Cells).

/// One of the five address spaces.
pub trait Space: crate::sealed::Sealed + Copy + 'static {}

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
