//! Refuses tiles of shapes that do not fit.

/// Fails the build unless a constant condition holds.
///
/// For a GPU, our compiler reports that, with the line of the user's call. rustc's error for a failed constant lacks
/// that line once rustc has inlined the function.
macro_rules! require {
    ($condition:expr, $message:literal) => {
        #[cfg(target_arch = "nvptx64")]
        if const { !($condition) } {
            $crate::platform::tiles::refuse_shape(
                const { $message.as_ptr() },
                const { $message.len() },
            );
        }
        #[cfg(not(target_arch = "nvptx64"))]
        const {
            assert!($condition, $message)
        };
    };
}

pub(super) use require;

const fn fits(side: usize) -> bool {
    side == 1 || side > 0 && side <= 512 && side.is_multiple_of(16)
}

#[inline(always)]
pub fn check_sides<const R: usize, const C: usize>() {
    require!(fits(R) && fits(C), "each side of a tile must be 1, or a multiple of 16 up to 512");
}

/// Each function that makes a tile in registers from no other calls this.
#[inline(always)]
pub fn check_tile<const R: usize, const C: usize>() {
    check_sides::<R, C>();
    require!(
        R.next_multiple_of(64) * C <= 32_768,
        "a tile in registers has at most 32,768 elements, with its rows rounded up to a multiple of 64"
    );
}
