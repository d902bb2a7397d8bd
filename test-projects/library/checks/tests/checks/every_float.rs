//! Each `f32` function on all 2^32 arguments. `scripts/every-float` runs these, which want a GPU.

use crate::{accuracy::single_bounds, setup};
use gpu::runtime::{Backend, Device, Result};
use probes::every_float::{NAMES, RUN};

const THREADS: usize = (1 << 32) / RUN as usize;

#[test]
#[ignore = "it takes a GPU a minute"]
fn every_result_is_within_its_bound() -> Result<()> {
    let ((device, kernels), mut faults) = (setup()?, Vec::<&str>::new());
    let mut out = device.zeros(THREADS)?;
    for (index, name) in NAMES.iter().enumerate() {
        kernels.strict_errors(THREADS, index, &mut out)?;
        let strict = out.to_vec()?.into_iter().max().unwrap();
        kernels.contracted_errors(THREADS, index, &mut out)?;
        let found = [strict, out.to_vec()?.into_iter().max().unwrap()]
            .map(|[ulp, at]| (ulp, f32::from_bits(at)));
        println!(
            "{name} on {}: (ULP, argument) {found:?}, strict and contracted",
            device.backend()
        );
        faults.extend(
            found
                .iter()
                .zip(single_bounds(name))
                .any(|(found, most)| found.0 > most)
                .then_some(*name),
        );
    }
    assert!(faults.is_empty(), "{faults:?}");
    Ok(())
}

#[test]
#[ignore = "it takes 16 cores two minutes"]
fn every_result_has_the_bits_of_the_cpu() -> Result<()> {
    let checksums = |device: &Device, index| {
        let mut out = device.zeros(THREADS)?;
        gpu::Probes::load(device)?.checksums(THREADS, index, &mut out)?;
        out.to_vec()
    };
    let gpus = Vec::from_iter(
        [Backend::Cuda, Backend::Vulkan].into_iter().filter_map(|it| Device::new(it).ok()),
    );
    let (cpu, mut faults) = (Device::new(Backend::Cpu)?, Vec::new());
    assert!(!gpus.is_empty(), "there is no device to compare");
    for (index, name) in NAMES.iter().enumerate() {
        let expected = checksums(&cpu, index)?;
        for gpu in &gpus {
            let first = checksums(gpu, index)?
                .iter()
                .zip(&expected)
                .position(|(found, expected)| found != expected);
            let verdict = first.map_or("the same".into(), |run| {
                format!("differs from {:#x} on", run as u32 * RUN)
            });
            println!("{name} on {}: {verdict}", gpu.backend());
            faults.extend(first.map(|_| (name, gpu.backend())));
        }
    }
    assert!(faults.is_empty(), "{faults:?}");
    Ok(())
}
