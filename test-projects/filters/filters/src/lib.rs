//! Image filters that read through the texture units.
#![no_std]

use dcompute::prelude::*;

type Pixel = [Unorm8; 4];

/// Writes `colour` of each pixel's centre.
fn paint(target: Surface2d<Pixel>, colour: impl Fn([f32; 2]) -> [f32; 4]) {
    let (x, y) = (global_id().x, global_id().y);
    if x < target.width() && y < target.height() {
        target.write([x, y], colour([x as f32 + 0.5, y as f32 + 0.5]).map(Unorm8::from));
    }
}

/// Turns `source` clockwise by `angle` radians about its centre, and enlarges it by `zoom`.
#[kernel(block = [16, 16], float = "contract")]
pub fn turn(angle: f32, zoom: f32, source: Texture2d<Pixel>, target: Surface2d<Pixel>) {
    let (sine, cosine) = angle.sin_cos();
    let [from, to] = [source.size(), target.size()].map(|size| size.map(|side| side as f32 / 2.0));
    paint(target, |[x, y]| {
        let (x, y) = ((x - to[0]) / zoom, (y - to[1]) / zoom);
        source.sample([from[0] + cosine * x + sine * y, from[1] - sine * x + cosine * y])
    });
}

/// Convolves the colours with a 3 × 3 matrix, and keeps the opacity.
#[kernel(block = [16, 16], float = "contract")]
pub fn convolve(weights: Constant<[f32; 3]>, source: Texture2d<Pixel>, target: Surface2d<Pixel>) {
    paint(target, |[x, y]| {
        let mut sum = [0.0, 0.0, 0.0, source.sample([x, y])[3]];
        for (row, weights) in weights.iter().enumerate() {
            for (column, weight) in weights.iter().enumerate() {
                let texel = source.sample([x + column as f32 - 1.0, y + row as f32 - 1.0]);
                (0..3).for_each(|channel| sum[channel] += weight * texel[channel]);
            }
        }
        sum
    });
}

#[dcompute::test]
fn a_colour_out_of_range_is_clamped() {
    let bytes = core::hint::black_box([-0.5, 0.5, 7.0, f32::NAN]).map(|it| Unorm8::from(it).0);
    assert!(bytes == [0, 128, 255, 0]);
}
