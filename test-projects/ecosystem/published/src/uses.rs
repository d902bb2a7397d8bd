//! One function per crate, from a seed to numbers whose every bit must match the host's.

use core::fmt::Write;
use glam::{Mat4, Quat, Vec3};
use half::{bf16, f16};
use num_complex::Complex64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use rand_xoshiro::{Xoroshiro64StarStar, Xoshiro128PlusPlus, Xoshiro256StarStar};

pub type Results = [f64; 8];

/// Numbers between -4 and 4.
fn numbers<const N: usize>(seed: u32) -> [f32; N] {
    let mut state = seed;
    core::array::from_fn(|_| {
        state = (state ^ state >> 13).wrapping_mul(0x2c92_77b5).wrapping_add(0xac56_4b05);
        state as i32 as f32 / (1 << 29) as f32
    })
}

pub fn libm_single(seed: u32) -> Results {
    use libm::*;
    let [x, y] = numbers(seed);
    let size = x.abs();
    // The sine's argument is large enough to need the exact reduction.
    [
        sinf(x * 1e12),
        expf(y),
        logf(size),
        powf(size, y),
        atan2f(x, y),
        cbrtf(x),
        erff(y),
        sqrtf(size),
    ]
    .map(f64::from)
}

pub fn libm_double(seed: u32) -> Results {
    use libm::*;
    let [x, y] = numbers(seed).map(f64::from);
    let size = x.abs();
    [
        cos(x * 100.0),
        tanh(y),
        log2(size),
        pow(size, y),
        hypot(x, y),
        tgamma(size),
        fma(x, y, 0.1),
        round(y),
    ]
}

pub fn glam_transforms(seed: u32) -> Results {
    let [x, y, z, angle] = numbers(seed);
    let point = Vec3::new(x, y, z);
    let turn = Quat::from_axis_angle(point.normalize(), angle);
    let model = Mat4::from_scale_rotation_translation(Vec3::splat(2.0), turn, point.cross(Vec3::Y));
    let (moved, back) =
        (model.transform_point3(Vec3::ONE), model.inverse().transform_point3(point));
    [moved.x, moved.y, moved.z, back.x, back.y, back.z, model.determinant(), turn.w].map(f64::from)
}

#[cfg(feature = "slow")]
pub fn nalgebra_solves(seed: u32) -> Results {
    use nalgebra::{Matrix3, Matrix4, Vector3};
    let entries = numbers::<16>(seed).map(f64::from);
    let (matrix, right) = (Matrix3::from_row_slice(&entries[..9]), Vector3::new(1.0, 2.0, 3.0));
    let by_lu = matrix.lu().solve(&right).expect("it is regular");
    let normal = matrix.transpose() * matrix + Matrix3::identity();
    let by_cholesky = normal.cholesky().expect("it is positive definite").solve(&right);
    let inverse = Matrix4::from_column_slice(&entries).try_inverse().expect("it is regular");
    let (first, second) = (by_lu, by_cholesky);
    [first.x, first.y, first.z, second.x, second.y, second.z, inverse.trace(), inverse.norm()]
}

pub fn complex_roots(seed: u32) -> Results {
    let [re, im] = numbers(seed).map(f64::from);
    let start = Complex64::new(re, im);
    let root = (0..12).fold(start, |z, _| z - (z.powu(3) - 1.0) / (3.0 * z * z));
    let (power, (length, angle)) = (start.exp(), start.to_polar());
    [root.re, root.im, power.re, power.im, length, angle, start.inv().im, start.norm_sqr()]
}

pub fn half_precision(seed: u32) -> Results {
    let [x, y] = numbers(seed);
    let (a, b, wide) = (f16::from_f32(x), f16::from_f32(y), bf16::from_f32(x * 1e20));
    let (subnormal, large) = (f16::from_f32(x * 1e-5), f16::from_f32(y * 3e4));
    let [sum, product, quotient, subnormal, large, least] =
        [a + b, a * b, a / b, subnormal, large, a.min(b)].map(f16::to_f64);
    [sum, product, quotient, subnormal, large, least, wide.to_f64(), (wide * bf16::PI).to_f64()]
}

pub fn xoshiro_streams(seed: u32) -> Results {
    let mut long = Xoshiro256StarStar::seed_from_u64(seed.into());
    let mut short = Xoshiro128PlusPlus::from_rng(&mut long);
    let mut bytes = [0; 11];
    Xoroshiro64StarStar::from_rng(&mut short).fill_bytes(&mut bytes);
    let before = long.next_u64();
    long.jump();
    let (after, sum) = (long.next_u64(), bytes.into_iter().map(u32::from).sum());
    let [a, b, c, d] = [before, before >> 32, after, after >> 32].map(|word| word as u32);
    [a, b, c, d, short.next_u32(), short.next_u32(), sum, bytes[10].into()].map(f64::from)
}

pub fn heapless_collections(seed: u32) -> Results {
    use heapless::binary_heap::{BinaryHeap, Max};
    use heapless::{Deque, String, Vec, index_map::FnvIndexMap};
    let values = numbers::<12>(seed).map(|x| (x * 2.0) as i32);
    let (mut counts, mut heap) =
        (FnvIndexMap::<i32, i32, 16>::new(), BinaryHeap::<_, Max, 12>::new());
    let (mut kept, mut window) =
        (Vec::<i32, 12>::from_slice(&values).unwrap(), Deque::<_, 4>::new());
    for value in values {
        *counts.entry(value).or_insert(0).unwrap() += 1;
        heap.push(value).unwrap();
        if window.is_full() {
            window.pop_front();
        }
        window.push_back(value).unwrap();
    }
    kept.retain(|value| value % 2 == 0);
    let (largest, second) = (heap.pop().unwrap(), heap.pop().unwrap());
    let mut text = String::<16>::new();
    write!(text, "{largest}/{second}").unwrap();
    let [distinct, kept_count] = [counts.len(), kept.len()].map(|count| count as i32);
    let (recent, letters) = (window.iter().sum(), text.bytes().map(i32::from).sum());
    [distinct, counts[&values[0]], largest, second, kept_count, kept.iter().sum(), recent, letters]
        .map(f64::from)
}
