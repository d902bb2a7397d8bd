//! Declares each row of the table of intrinsics.

macro_rules! declare {
    ($($group:ident { $(
        $(#[$docs:meta])*
        $variant:ident: $safety:ident fn $name:ident($($parameters:tt)*) $(-> $result:ty)?, $effects:tt $(, needs $need:ident)?;
    )* })*) => {
        #[allow(dead_code, reason = "only the compiler calls some")]
        unsafe extern "C" {$($(
            $(#[$docs])*
            #[link_name = dcompute_abi::intrinsic_symbol!($name)]
            pub $safety fn $name($($parameters)*) $(-> $result)?;
        )*)*}
    };
}

dcompute_abi::with_intrinsics!(declare);
