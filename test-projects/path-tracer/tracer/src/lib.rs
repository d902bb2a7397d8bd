//! A path tracer for spheres. The camera is at the origin and looks along -z.
#![no_std]

use bytemuck::{Pod, Zeroable};
use core::f32::consts::TAU;
use dcompute::prelude::*;
pub use glam::{Vec3, vec3};

const MAX_BOUNCES: usize = 12;
/// A ray ignores what is nearer than this, so that it does not hit the surface that it leaves.
const MIN_DISTANCE: f32 = 1e-3;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Sphere {
    pub centre: Vec3,
    pub radius: f32,
    /// The part of the light that it reflects.
    pub colour: Vec3,
    /// The part of that which it reflects as a mirror does.
    pub gloss: f32,
    pub emission: Vec3,
}

impl Sphere {
    fn distance(&self, origin: Vec3, direction: Vec3) -> Option<f32> {
        let middle = (self.centre - origin).dot(direction);
        let miss = origin + middle * direction - self.centre;
        let half_chord_squared = self.radius * self.radius - miss.length_squared();
        let half_chord = (half_chord_squared >= 0.0).then(|| half_chord_squared.sqrt())?;
        [middle - half_chord, middle + half_chord].into_iter().find(|&it| it > MIN_DISTANCE)
    }
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn fraction(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed >> 40) as f32 / (1 << 24) as f32
    }

    /// A direction whose likelihood is its cosine with `normal`.
    fn scatter(&mut self, normal: Vec3) -> Vec3 {
        let (area, (sine, cosine)) = (self.fraction(), (TAU * (self.fraction() - 0.5)).sin_cos());
        let (across, along) = normal.any_orthonormal_pair();
        area.sqrt() * (cosine * across + sine * along) + (1.0 - area).sqrt() * normal
    }
}

fn unit(vector: Vec3) -> Vec3 {
    vector * vector.length_squared().rsqrt()
}

fn radiance(scene: &[Sphere], sky: Vec3, mut direction: Vec3, random: &mut Random) -> Vec3 {
    let (mut origin, mut light, mut weight) = (Vec3::ZERO, Vec3::ZERO, Vec3::ONE);
    for _ in 0..MAX_BOUNCES {
        let hits = scene.iter().filter_map(|it| Some((it.distance(origin, direction)?, it)));
        let Some((distance, sphere)) = hits.reduce(|a, b| if a.0 < b.0 { a } else { b }) else {
            return light + weight * sky;
        };
        origin += distance * direction;
        let outward = unit(origin - sphere.centre);
        let normal = if outward.dot(direction) < 0.0 { outward } else { -outward };
        light += weight * sphere.emission;
        weight *= sphere.colour;
        let is_mirrored = random.fraction() < sphere.gloss;
        direction =
            unit(if is_mirrored { direction.reflect(normal) } else { random.scatter(normal) });
    }
    light
}

/// Adds one path's light to each pixel. The launch has the picture's size.
#[kernel(block = [16, 8], float = "fast")]
pub fn trace(
    pass: u32,
    size: [f32; 2],
    sky: Vec3,
    scene: Constant<Sphere>,
    #[item] sum: &mut Vec3,
) {
    let mut random = Random(u64::from(pass) << 40 | global_index() as u64);
    let x = global_id().x as f32 + random.fraction() - size[0] / 2.0;
    let y = size[1] / 2.0 - global_id().y as f32 - random.fraction();
    *sum += radiance(&scene, sky, unit(vec3(x, y, -size[1])), &mut random);
}

/// Averages the passes, and encodes them as sRGB.
#[kernel]
pub fn develop(passes: u32, #[item] sum: &Vec3, #[item] pixel: &mut [u8; 3]) {
    let encode =
        |it: f32| if it < 0.003_130_8 { 12.92 * it } else { 1.055 * it.powf(1.0 / 2.4) - 0.055 };
    *pixel = (*sum / passes as f32).to_array().map(|it| Unorm8::from(encode(it)).0);
}

#[dcompute::test(block = 256, float = "fast")]
fn scattering_has_a_mean_cosine_of_two_thirds() {
    let (mut random, normal) = (Random(local_index() as u64), unit(vec3(1.0, -2.0, 3.0)));
    let sum: f32 = (0..100).map(|_| random.scatter(normal).dot(normal)).sum();
    assert!((block::sum(sum) / 25_600.0 - 2.0 / 3.0).abs() < 0.01);
}
