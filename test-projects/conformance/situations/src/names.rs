//! Kernels with names that PTX reserves, or that their entry points get instead.
#![expect(non_snake_case)]

macro_rules! kernels {
    ($($name:ident = $digit:literal),*) => {$(
        #[dcompute::kernel]
        pub fn $name(#[item] digits: &mut u32) {
            *digits = *digits * 10 + $digit;
        }
    )*};
}

kernels!(A7 = 1, A7_kernel = 2, WARP_SZ = 3, __cuda_dummy_entry__ = 4);
