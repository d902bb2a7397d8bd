//! Looks at solids along -z, without perspective.
#![no_std]

use dcompute::prelude::*;
use shapes::{Solid, Vec3, distance, normal, vec3};

/// How far a ray goes, from half as far in front of the origin.
const DEPTH: f32 = 20.0;

fn march(solids: &[Solid], mut point: Vec3) -> Option<Vec3> {
    for _ in 0..200 {
        match distance(solids, point) {
            ..1e-4 => return Some(point),
            gap if point.z - gap > -DEPTH / 2.0 => point.z -= gap,
            _ => break,
        }
    }
    None
}

/// Gives how directly each pixel's surface faces the camera, or zero where there is none.
#[kernel(block = [16, 4], float = "fast")]
pub fn shade(corner: [f32; 2], pixel: [f32; 2], solids: &[Solid], #[item] light: &mut f32) {
    let (x, y) = (global_id().x as f32 + 0.5, global_id().y as f32 + 0.5);
    let start = vec3(corner[0] + x * pixel[0], corner[1] - y * pixel[1], DEPTH / 2.0);
    *light = march(solids, start).map_or(0.0, |point| normal(solids, point).z);
}

#[dcompute::test]
fn a_ray_stops_at_the_front_of_a_ball_or_misses() {
    let ball = core::hint::black_box([Solid::ball(Vec3::ZERO, 5.0)]);
    assert!(march(&ball, vec3(3.0, 0.0, 10.0)).is_some_and(|hit| (hit.z - 4.0).abs() < 1e-3));
    assert!(march(&ball, vec3(6.0, 0.0, 10.0)).is_none());
}
