//! Gravity among all pairs of bodies, with the gravitational constant 1.
#![no_std]

use bytemuck::{Pod, Zeroable};
use core::{array, sync::atomic::Ordering::Relaxed};
use dcompute::prelude::*;

pub type Vector = [f32; 3];

/// Keeps close encounters finite, and lets a body be paired with itself.
pub const SOFTENING_SQUARED: f32 = 1e-4;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Body {
    pub position: Vector,
    pub mass: f32,
}

fn square(vector: Vector) -> f32 {
    vector.iter().map(|part| part * part).sum()
}

/// The way from `own` to `other`, and the inverse of its softened length.
fn separation(own: Body, other: Body) -> (Vector, f32) {
    let way = array::from_fn(|axis| other.position[axis] - own.position[axis]);
    (way, (square(way) + SOFTENING_SQUARED).rsqrt())
}

/// Shows every body to every thread, a block's worth at a time. The padding has no mass.
fn for_all(bodies: &[Body], tile: Shared<Body>, mut visit: impl FnMut(usize, Body)) {
    for start in (0..bodies.len()).step_by(tile.len()) {
        tile.store(local_index(), bodies.get(start + local_index()).copied().unwrap_or_default());
        barrier();
        (0..tile.len()).for_each(|index| visit(start + index, tile.load(index)));
        barrier();
    }
}

/// Accelerates each body for `time`. `tile` must be as long as the block.
#[kernel(block = dynamic, float = "contract")]
pub fn kick(time: f32, bodies: &[Body], velocities: Global<Vector>, tile: Shared<Body>) {
    let (own, mut pull) = (bodies.get(global_index()).copied().unwrap_or_default(), [0.0; 3]);
    for_all(bodies, tile, |_, other| {
        let (way, nearness) = separation(own, other);
        pull = array::from_fn(|axis| {
            pull[axis] + way[axis] * other.mass * nearness * nearness * nearness
        });
    });
    if global_index() < bodies.len() {
        velocities
            .update(global_index(), |old| array::from_fn(|axis| old[axis] + time * pull[axis]));
    }
}

/// Moves each body for `time`.
#[kernel(float = "contract")]
pub fn drift(time: f32, #[item] velocity: &Vector, #[item] body: &mut Body) {
    body.position = array::from_fn(|axis| body.position[axis] + time * velocity[axis]);
}

/// Adds the kinetic and potential energy to `total[0]`.
#[kernel(block = 128, float = "contract")]
pub fn energy(bodies: &[Body], velocities: &[Vector], total: &[AtomicF32]) {
    let own = bodies.get(global_index()).copied().unwrap_or_default();
    let mut twice = velocities.get(global_index()).map_or(0.0, |&velocity| square(velocity));
    for_all(bodies, shared!([Body; 128]), |index, other| {
        if index != global_index() {
            twice -= other.mass * separation(own, other).1;
        }
    });
    let sum = block::sum(0.5 * own.mass * twice);
    if local_index() == 0 {
        total[0].fetch_add(sum, Relaxed);
    }
}

#[dcompute::test(block = 8)]
fn every_thread_sees_every_body_once() {
    let bodies: [_; 11] =
        array::from_fn(|index| Body { mass: (1 << index) as f32, ..Body::default() });
    let mut mass = 0.0;
    for_all(&bodies, shared!([Body; 8]), |_, other| mass += other.mass);
    assert_eq!(mass, 2047.0);
}
