//! Beads that fall onto solids.
#![no_std]

use dcompute::prelude::*;
use shapes::{Solid, Vec3, distance, normal};

const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);
/// The part of its speed that a bead keeps when it bounces.
const BOUNCINESS: f32 = 0.5;

fn bounced(velocity: Vec3, normal: Vec3) -> Vec3 {
    velocity - (1.0 + BOUNCINESS) * velocity.dot(normal).min(0.0) * normal
}

/// Moves each bead for `steps` steps of `time`. Beads do not touch each other.
#[kernel(float = "fast")]
pub fn fall(
    steps: u32,
    time: f32,
    solids: Constant<Solid>,
    #[item] bead: &mut Solid,
    #[item] velocity: &mut Vec3,
) {
    for _ in 0..steps {
        bead.centre += time * (*velocity + time / 2.0 * GRAVITY);
        *velocity += time * GRAVITY;
        let overlap = bead.rounding - distance(&solids, bead.centre);
        if overlap > 0.0 {
            let outward = normal(&solids, bead.centre);
            bead.centre += overlap * outward;
            *velocity = bounced(*velocity, outward);
        }
    }
}

#[dcompute::test]
fn only_an_approaching_bead_bounces() {
    let up = core::hint::black_box(Vec3::Y);
    assert!(bounced(Vec3::new(1.0, -2.0, 0.0), up) == Vec3::new(1.0, 1.0, 0.0));
    assert!(bounced(Vec3::ONE, up) == Vec3::ONE);
}
