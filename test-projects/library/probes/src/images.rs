//! Textures and surfaces of every type.

use dcompute::{Surface, Texel, Texture, prelude::*};

/// Defines both kernels for each texel type, in each number of dimensions.
macro_rules! for_all {
    ($($one:ident $two:ident $three:ident: $T:ty,)*) => {
        #[kernel(instances($($one = ($T, 1), $two = ($T, 2), $three = ($T, 3)),*))]
        pub fn sample<T: Texel, const D: usize>(texture: Texture<T, D>, #[item] at: &[f32; D], #[item] out: &mut <T as Texel>::Sample) {
            *out = texture.sample(*at);
        }

        /// Mirrors `from` along every axis.
        #[kernel(instances($($one = ($T, 1), $two = ($T, 2), $three = ($T, 3)),*), block = [4, 4, 2])]
        pub fn flip<T: Texel, const D: usize>(from: Surface<T, D>, to: Surface<T, D>) {
            let id = global_id();
            if id.x < to.width() && id.y < to.height() && id.z < to.depth() {
                let at: [_; D] = core::array::from_fn(|axis| [id.x, id.y, id.z][axis]);
                to.write(at, from.read(core::array::from_fn(|axis| to.size()[axis] - 1 - at[axis])));
            }
        }
    };
}

for_all! {
    f32_1 f32_2 f32_3: f32,
    u8_1 u8_2 u8_3: u8,
    i32x4_1 i32x4_2 i32x4_3: [i32; 4],
    unorm8x4_1 unorm8x4_2 unorm8x4_3: [Unorm8; 4],
}

/// The other texel types differ from those above only in their formats.
#[kernel(instances(u32, i32, Unorm8, f32x4 = [f32; 4], u32x4 = [u32; 4], u8x4 = [u8; 4]))]
pub fn sample_2d<T: Texel>(
    texture: Texture2d<T>,
    #[item] at: &[f32; 2],
    #[item] out: &mut <T as Texel>::Sample,
) {
    *out = texture.sample(*at);
}

/// Each thread picks its texture at run time.
#[kernel]
pub fn pick(
    first: Texture1d<u32>,
    other: Texture1d<f32>,
    second: Texture1d<u32>,
    #[item] out: &mut u32,
) {
    let both = core::hint::black_box([first, second]);
    *out = both[global_id().x % 2].sample([0.5]) + other.sample([0.5]) as u32;
}
