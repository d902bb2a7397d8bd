//! The workloads, in groups.

use crate::workload::Workload;

pub struct Entry {
    pub name: &'static str,
    pub make: fn(usize) -> Workload,
    pub timed_size: usize,
    #[cfg_attr(not(test), expect(dead_code, reason = "it is for the test"))]
    tested_size: usize,
}

/// Takes `function(timed_size, tested_size)` for each workload.
macro_rules! entries {
    ($($name:ident($timed_size:expr, $tested_size:expr),)*) => {
        &[$(Entry { name: stringify!($name), make: $name, timed_size: $timed_size, tested_size: $tested_size }),*]
    };
}

pub mod classics;
mod everyday;
mod media;
mod signals;
mod simulations;

pub const GROUPS: &[(&str, &[Entry])] = &[
    ("classics", classics::ALL),
    ("everyday", everyday::ALL),
    ("simulations", simulations::ALL),
    ("signals", signals::ALL),
    ("media", media::ALL),
];

/// The names of the groups and of the workloads.
pub fn names() -> impl Iterator<Item = &'static str> {
    GROUPS.iter().flat_map(|(group, entries)| entries.iter().map(|it| it.name).chain([*group]))
}

fn random(count: usize, word: impl Fn(&mut fastrand::Rng) -> u32) -> Vec<u32> {
    let mut random = fastrand::Rng::with_seed(fastrand::u64(..));
    (0..count).map(|_| word(&mut random)).collect()
}

fn floats(count: usize) -> Vec<u32> {
    between(count, 0.0, 1.0)
}

fn between(count: usize, low: f32, high: f32) -> Vec<u32> {
    random(count, |random| (low + (high - low) * random.f32()).to_bits())
}

/// The starts and the columns of compressed sparse rows. A row has up to 32 elements near the diagonal.
fn mesh(rows: usize) -> [Vec<u32>; 2] {
    let (mut starts, mut columns) = (vec![0], Vec::new());
    for row in 0..rows {
        let near = row.saturating_sub(1024) as u32..rows.min(row + 1024) as u32;
        columns.extend((0..fastrand::usize(..=32)).map(|_| fastrand::u32(near.clone())));
        starts.push(columns.len() as u32);
    }
    [starts, columns]
}

#[test]
fn every_kernel_agrees_with_its_reference_the_cpu_and_glsl() -> anyhow::Result<()> {
    use crate::contender::Contender;
    use gpu::runtime::{Backend, Device};
    let (device, cpu) = (Device::best()?, Device::new(Backend::Cpu)?);
    fastrand::seed(1);
    for entry in GROUPS.iter().flat_map(|(_, entries)| *entries) {
        let workload = (entry.make)(entry.tested_size);
        let output = Contender::in_rust(&device, &workload)?.output;
        workload.check(&output, 5000)?;
        if device.backend() != Backend::Cpu {
            workload.compare(&output, &Contender::in_rust(&cpu, &workload)?.output)?;
        }
        if device.backend() == Backend::Vulkan
            && let Some(glsl) = Contender::in_glsl(&device, &workload)?
        {
            workload.compare(&output, &glsl.output)?;
        }
    }
    Ok(())
}
