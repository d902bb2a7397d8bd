//! How a use of `ptx!` describes its results and its arguments to the compiler.

use crate::record::List;

/// A list of operands. It is a chain, since a generic constant cannot make an array longer.
#[repr(C)]
pub struct Operands {
    /// The list of those that come before `own`, if there are any.
    pub earlier: List<Operands>,
    /// The last ones.
    pub own: List<Operand>,
}

/// One register, or an array of registers.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Operand {
    /// Where it lies in the value that holds all operands of its list.
    pub offset: usize,
    /// The size of one register.
    pub register_bytes: usize,
    /// The length of an array, and zero for a single register.
    pub length: usize,
    /// Whether a mutable reference to it lies at `offset`. The instructions then read and write it.
    pub is_borrowed: bool,
}
