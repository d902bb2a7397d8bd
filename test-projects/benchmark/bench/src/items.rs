//! `#[item]` kernels: beside a copy on a GPU, and beside rayon on the CPU.

use crate::timing::{Batch, race};
use anyhow::{Result, ensure};
use gpu::runtime::{self, Backend, Buffer, Device};
use rayon::prelude::*;

fn random(count: usize) -> Vec<f32> {
    (0..count).into_par_iter().map_init(fastrand::Rng::new, |random, _| random.f32()).collect()
}

fn batch<'a>(device: &'a Device, mut work: impl FnMut() -> runtime::Result<()> + 'a) -> Batch<'a> {
    Box::new(move |count| {
        (0..count).try_for_each(|_| work())?;
        Ok(device.synchronize()?)
    })
}

/// The bytes per second, read and written, of a copy on the first device and of saxpy on each.
pub fn bandwidths([cuda, vulkan]: [&Device; 2]) -> Result<[f64; 3]> {
    const COUNT: usize = 1 << 28;
    let (x, y) = (random(COUNT), random(COUNT));
    let saxpy = |device| -> Result<Batch> {
        let twins = gpu::Twins::load(device)?;
        let (xs, mut ys) = (device.upload(&x)?, device.upload(&y)?);
        twins.item_saxpy(COUNT, 0.5, &xs, &mut ys)?;
        let found = ys.to_vec()?;
        let is_right = |index: usize| found[index] == y[index] + 0.5 * x[index];
        ensure!((0..COUNT).into_par_iter().all(is_right), "item_saxpy is wrong");
        Ok(batch(device, move || twins.item_saxpy(COUNT, 0.5, &xs, &mut ys)))
    };
    let (from, mut to) = (cuda.upload(&x)?, cuda.zeros(COUNT)?);
    let times = race([batch(cuda, || to.copy_from(&from)), saxpy(cuda)?, saxpy(vulkan)?])?;
    Ok([8.0 / times[0], 12.0 / times[1], 12.0 / times[2]].map(|rate| rate * COUNT as f64))
}

/// The seconds of a rayon loop over `body`, and of the CPU back end.
fn beside_rayon(
    body: impl Fn(&f32, &mut f32) + Sync,
    launch: impl Fn(&gpu::Twins, &Buffer<f32>, &mut Buffer<f32>) -> runtime::Result<()>,
) -> Result<[f64; 2]> {
    let (device, x, mut y) = (Device::new(Backend::Cpu)?, random(1 << 24), random(1 << 24));
    let (twins, xs, mut ys) = (gpu::Twins::load(&device)?, device.upload(&x)?, device.upload(&y)?);
    let in_rayon = |y: &mut [f32]| x.par_iter().zip(y).for_each(|(x, y)| body(x, y));
    in_rayon(&mut y);
    launch(&twins, &xs, &mut ys)?;
    ensure!(ys.to_vec()? == y, "the CPU back end differs from rayon");
    let looped = Box::new(|count| {
        (0..count).for_each(|_| in_rayon(&mut y));
        Ok(())
    });
    race([looped, batch(&device, || launch(&twins, &xs, &mut ys))])
}

pub fn on_the_cpu() -> Result<[(&'static str, [f64; 2]); 2]> {
    let saxpy =
        beside_rayon(|x, y| *y += 0.5 * x, |twins, x, y| twins.item_saxpy(x.len(), 0.5, x, y))?;
    let polynomial = beside_rayon(
        |x, y| *y = (1..=32).fold(0.0, |sum, term| sum * x + term as f32),
        |twins, x, y| twins.item_polynomial(x.len(), x, y),
    )?;
    Ok([("item_saxpy", saxpy), ("item_polynomial", polynomial)])
}
