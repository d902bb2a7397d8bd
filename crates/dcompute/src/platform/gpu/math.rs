//! The float operations that GPUs have instructions for.

pub(crate) use super::intrinsics::{
    dot_signed, dot_unsigned, far_off_in_std, fused, fuses, is_fast, is_strict, rsqrt,
};
pub(crate) use super::intrinsics::{
    fast_cos, fast_exp2, fast_log2, fast_reciprocal, fast_sin, fast_tanh,
};

unsafe extern "C" {
    /// `x * y + z`, which PTX fuses and SPIR-V does not.
    #[link_name = dcompute_abi::intrinsic_symbol!(llvm "fmuladd.f32")]
    pub(crate) safe fn maybe_fused(x: f32, y: f32, z: f32) -> f32;
}

macro_rules! from_llvm {
    ($module:ident, $F:ident) => {
        pub(crate) mod $module {
            from_llvm! { $F:
                sqrt = sqrt(x) floor = floor(x) ceil = ceil(x) round = round(x) trunc = trunc(x)
                round_ties_even = roundeven(x) mul_add = fma(x, y, z)
            }
        }
    };
    ($F:ident: $($name:ident = $intrinsic:ident($($argument:ident),*))*) => {$(
        #[inline]
        pub fn $name($($argument: $F),*) -> $F {
            unsafe extern "C" {
                #[link_name = dcompute_abi::intrinsic_symbol!(llvm stringify!($intrinsic), ".", stringify!($F))]
                safe fn intrinsic($($argument: $F),*) -> $F;
            }
            intrinsic($($argument),*)
        }
    )*};
}

from_llvm!(for_f32, f32);
from_llvm!(for_f64, f64);
