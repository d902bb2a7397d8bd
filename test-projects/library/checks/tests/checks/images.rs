use crate::{assert_refused, setup};
use gpu::runtime::{Edge, Result, Sampler, Texel, Unorm8};
use std::array;

/// No side is a power of two, and no row a multiple of four bytes.
const SIDES: [usize; 3] = [7, 5, 3];

/// A texel's channels, or those of a sample, as numbers.
trait Channels: bytemuck::Pod {
    const IS_FLOAT: bool;
    fn draw() -> Self;
    fn numbers(self) -> Vec<f64>;
}

macro_rules! channels {
    ($($ty:ty, $is_float:literal, $draw:expr, $number:expr;)*) => {$(
        impl Channels for $ty {
            const IS_FLOAT: bool = $is_float;
            fn draw() -> Self {
                $draw
            }
            fn numbers(self) -> Vec<f64> {
                vec![$number(self)]
            }
        }

        impl Channels for [$ty; 4] {
            const IS_FLOAT: bool = $is_float;
            fn draw() -> Self {
                array::from_fn(|_| $draw)
            }
            fn numbers(self) -> Vec<f64> {
                self.map($number).into()
            }
        }
    )*};
}

channels! {
    u8, false, fastrand::u8(..), f64::from;
    u32, false, fastrand::u32(..), f64::from;
    i32, false, fastrand::i32(..), f64::from;
    f32, true, fastrand::f32(), f64::from;
    Unorm8, true, Unorm8(fastrand::u8(..)), |it: Unorm8| f64::from(it.0) / 255.0;
}

/// Samples by splitting the last axis and recursing, which the CPU back end does not.
fn expected(texels: &[Vec<f64>], at: &[f32], sampler: Sampler) -> Vec<f64> {
    let Some((&x, inner)) = at.split_last() else { return texels[0].clone() };
    let side = SIDES[inner.len()] as i64;
    let layer = |mut index: i64| {
        while !(0..side).contains(&index) {
            index = match sampler.edge {
                Edge::Clamp => index.clamp(0, side - 1),
                Edge::Repeat => index - side * index.signum(),
                Edge::Mirror if index < 0 => -1 - index,
                Edge::Mirror => 2 * side - 1 - index,
                _ => return vec![0.0; texels[0].len()],
            };
        }
        expected(
            texels.chunks(texels.len() / side as usize).nth(index as usize).unwrap(),
            inner,
            sampler,
        )
    };
    if !sampler.is_linear {
        return layer(x.floor() as i64);
    }
    let (low, weight) = ((x - 0.5).floor() as i64, f64::from(x - 0.5).rem_euclid(1.0));
    layer(low).into_iter().zip(layer(low + 1)).map(|(a, b)| a + (b - a) * weight).collect()
}

fn samplers(can_filter: bool) -> impl Iterator<Item = Sampler> {
    let filters = [Sampler::nearest()].into_iter().chain(can_filter.then(Sampler::linear));
    filters.flat_map(|it| {
        [Edge::Clamp, Edge::Repeat, Edge::Mirror, Edge::Border].map(|edge| it.edge(edge))
    })
}

fn check_sampling<T: Texel<Sample: Channels> + Channels, const D: usize>(
    sample: impl Fn([usize; D], &[T], Sampler, &[[f32; D]]) -> Result<Vec<T::Sample>>,
) -> Result<()> {
    fastrand::seed(D as u64);
    let size: [usize; D] = array::from_fn(|axis| SIDES[axis]);
    let texels = Vec::from_iter((0..size.iter().product()).map(|_| T::draw()));
    let numbers = Vec::from_iter(texels.iter().map(|texel| texel.numbers()));
    // Odd sixteenths lie on no line between texels, and have exact weights.
    let coordinate =
        |side: usize| fastrand::i32(-10 * side as i32..18 * side as i32) as f32 / 8.0 + 0.0625;
    let positions = Vec::from_iter((0..2000).map(|_| size.map(coordinate)));
    for sampler in samplers(T::IS_FLOAT) {
        let tolerance = if sampler.is_linear { 0.012 } else { 1e-7 };
        for (at, found) in positions.iter().zip(sample(size, &texels, sampler, &positions)?) {
            let (found, expected) = (found.numbers(), expected(&numbers, at, sampler));
            let agree = found.iter().zip(&expected).all(|(a, b)| (a - b).abs() <= tolerance);
            assert!(agree, "{found:?}, not {expected:?}, at {at:?} with {sampler:?}");
        }
    }
    Ok(())
}

macro_rules! sampling {
    ($($texture:ident: $($kernel:ident)*;)*) => {$($(
        #[test]
        fn $kernel() -> Result<()> {
            let (device, kernels) = setup()?;
            check_sampling(|size, texels, sampler, positions| {
                let (texture, mut out) = (device.$texture(size, texels, sampler)?, device.zeros(positions.len())?);
                kernels.$kernel(positions.len(), &texture, &device.upload(positions)?, &mut out)?;
                out.to_vec()
            })
        }
    )*)*};
}

sampling! {
    texture_1d: sample_f32_1 sample_u8_1 sample_i32x4_1 sample_unorm8x4_1;
    texture_2d: sample_f32_2 sample_u8_2 sample_i32x4_2 sample_unorm8x4_2;
    texture_2d: sample_2d_u32 sample_2d_i32 sample_2d_unorm8 sample_2d_f32x4 sample_2d_u32x4 sample_2d_u8x4;
    texture_3d: sample_f32_3 sample_u8_3 sample_i32x4_3 sample_unorm8x4_3;
}

macro_rules! flipping {
    ($($surface:ident $size:tt: $($kernel:ident)*;)*) => {$($(
        #[test]
        fn $kernel() -> Result<()> {
            let (device, kernels) = setup()?;
            let (mut from, mut to) = (device.$surface($size)?, device.$surface($size)?);
            let mut texels = Vec::from_iter((0..$size.iter().product()).map(|_| Channels::draw()));
            from.copy_from(&device.upload(&texels)?)?;
            kernels.$kernel(SIDES, &mut from, &mut to)?;
            texels.reverse();
            assert_eq!(to.to_vec()?, texels);
            Ok(())
        }
    )*)*};
}

flipping! {
    surface_1d [7]: flip_f32_1 flip_u8_1 flip_i32x4_1 flip_unorm8x4_1;
    surface_2d [7, 5]: flip_f32_2 flip_u8_2 flip_i32x4_2 flip_unorm8x4_2;
    surface_3d [7, 5, 3]: flip_f32_3 flip_u8_3 flip_i32x4_3 flip_unorm8x4_3;
}

#[test]
fn a_texture_may_be_picked_at_run_time_and_dropped_while_in_use() -> Result<()> {
    let (device, kernels) = setup()?;
    let (texture, mut out) =
        (|value| device.texture_1d([1], &[value], Sampler::nearest()), device.zeros(4)?);
    kernels.pick(
        4,
        &texture(10)?,
        &device.texture_1d([1], &[1.0], Sampler::nearest())?,
        &texture(20)?,
        &mut out,
    )?;
    assert_eq!(out.to_vec()?, [11, 21, 11, 21]);
    Ok(())
}

#[test]
fn a_texel_out_of_bounds_is_a_panic_at_its_line() -> Result<()> {
    let (device, kernels) = setup()?;
    let mut to = device.surface_2d([2, 2])?;
    assert_eq!(to.to_vec()?, [0.0; 4]);
    kernels.flip_f32_2([2, 2], &mut device.surface_2d([2, 1])?, &mut to)?;
    let message = device.synchronize().unwrap_err().to_string();
    assert!(message.contains("probes/src/images.rs"), "{message}");
    assert!(message.ends_with("the size along axis 1 is 1 but the index is 1"), "{message}");
    Ok(())
}

#[test]
fn bad_images_are_refused() -> Result<()> {
    let (device, _) = setup()?;
    assert_refused(device.texture_2d([2, 2], &[0.0; 3], Sampler::nearest()), "has 4 texels, not 3");
    assert_refused(
        device.texture_1d([1], &[0u8], Sampler::linear()),
        "integers cannot be filtered",
    );
    assert_refused(device.surface_2d::<f32>([0, 1]), "each side must be from 1 to");
    assert_refused(device.surface_3d::<f32>([1, 1, usize::MAX]), "each side must be from 1 to");
    let (mut surface, texels) =
        (device.surface_1d::<u32>([2])?, device.upload(&[1, 2, 3, 4, 5, 6])?);
    assert_refused(surface.copy_from(&texels.slice(1..3)), "a multiple of 16 bytes");
    surface.copy_from(&texels.slice(4..))?;
    assert_eq!(surface.to_vec()?, [5, 6]);
    Ok(())
}
