//! Solids as signed distances. It is an ordinary library, which both device crates and the host use.
#![no_std]

use bytemuck::{Pod, Zeroable};
use dcompute::math::sqrt;
pub use glam::{Vec3, vec3};

/// All points within `rounding` of a box. With no box, that is a ball.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Solid {
    pub centre: Vec3,
    pub half_size: Vec3,
    pub rounding: f32,
}

impl Solid {
    pub fn ball(centre: Vec3, radius: f32) -> Self {
        Self { centre, half_size: Vec3::ZERO, rounding: radius }
    }

    fn distance(&self, point: Vec3) -> f32 {
        let beyond = (point - self.centre).abs() - self.half_size;
        sqrt(beyond.max(Vec3::ZERO).length_squared()) + beyond.max_element().min(0.0)
            - self.rounding
    }
}

/// How far `point` is from the nearest solid; negative inside one.
pub fn distance(solids: &[Solid], point: Vec3) -> f32 {
    solids.iter().map(|solid| solid.distance(point)).fold(f32::MAX, f32::min)
}

/// The direction in which that distance grows.
pub fn normal(solids: &[Solid], point: Vec3) -> Vec3 {
    let rise =
        |axis: Vec3| distance(solids, point + 1e-3 * axis) - distance(solids, point - 1e-3 * axis);
    Vec3::from_array(Vec3::AXES.map(rise)).normalize_or(Vec3::Y)
}
