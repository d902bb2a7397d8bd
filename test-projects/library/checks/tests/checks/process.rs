//! The runtime beside what a process has only one of: rayon's pool, the panic hook, its mappings.

use crate::{in_own_process, setup};
use gpu::runtime::{Backend, Device, Error, Result};
use rayon::prelude::*;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::{panic, thread};

#[test]
fn rayon_tasks_and_a_plain_thread_share_a_device() -> Result<()> {
    let (device, kernels) = setup()?;
    let ones = device.upload(&[1; 10_000])?;
    let work = |_| {
        let mut sums = device.zeros(ones.len())?;
        kernels.add(ones.len(), &ones, &mut sums)?;
        sums.to_vec().map(|sums| assert!(sums == [1; 10_000]))
    };
    thread::scope(|scope| {
        let tasks = scope.spawn(|| (0..100).into_par_iter().try_for_each(work));
        (0..100).try_for_each(work).and(tasks.join().unwrap())
    })
}

#[test]
fn the_cpu_runs_the_largest_blocks_with_barriers_on_256_threads() -> Result<()> {
    in_own_process(&[("RAYON_NUM_THREADS", "256")], || {
        let device = Device::best()?;
        let blocks = if device.backend() == Backend::Cpu { 300 } else { 2 };
        let mut counts = device.zeros(1024 * blocks)?;
        gpu::Probes::load(&device)?.count_block(counts.len(), &mut counts)?;
        assert!(counts.to_vec()?.iter().all(|&count| count == 1024));
        Ok(())
    })
}

#[test]
fn a_panic_hook_sees_the_hosts_panics_and_no_kernels_whenever_it_is_set() -> Result<()> {
    static SEEN: AtomicU32 = AtomicU32::new(0);
    in_own_process(&[], || {
        let (device, kernels) = setup()?;
        for round in 1..=2 {
            panic::set_hook(Box::new(|_| _ = SEEN.fetch_add(1, Relaxed)));
            kernels.clear_through(1, 9, &mut device.zeros(2)?)?;
            let Err(Error::Panic(panic)) = device.synchronize() else { panic!("it must panic") };
            assert_eq!(panic.line(), Some(probes::memory::SLICING_LINE));
            assert!(panic::catch_unwind(|| panic!("on the host")).is_err());
            assert_eq!(SEEN.load(Relaxed), round);
        }
        Ok(())
    })
}
