//! Runs each program natively and on the back ends that the arguments name, and prints a line for
//! each: its name, then `ok` or what differed.

use gpu::Programs;
use gpu::runtime::{Backend, Buffer, Device, Error, Panic, Result};
use programs::support::{INPUT_WORDS, THREADS};
use rayon::prelude::*;

type Region = [u64; 9];
type Launch = fn(&Programs, usize, &Buffer<u64>, &mut Buffer<Region>) -> Result<()>;

macro_rules! table {
    ($($name:ident)*) => {
        const PROGRAMS: &[(&str, Launch)] = &[$(
            (stringify!($name), |all, only, input, global| all.$name(THREADS, only, input, global)),
        )*];
    };
}
programs::with_all_programs!(table);

/// Random words, many of them small or near a power of two.
fn input(seed: u64) -> Vec<u64> {
    let mut random = fastrand::Rng::with_seed(seed);
    let word = |_| match random.u8(..6) {
        0 => random.u64(..4),
        1 => (1u64 << random.u32(..64)).wrapping_sub(random.u64(..2)),
        2 => random.i64(-4..0) as u64,
        _ => random.u64(..),
    };
    (0..INPUT_WORDS).map(word).collect()
}

struct Machine(Device, Programs);

impl Machine {
    fn new(device: Device) -> Result<Self> {
        Ok(Self(device.clone(), Programs::load(&device)?))
    }

    /// All that the threads leave in global memory, and the panic that is reported.
    fn run(
        &self,
        launch: Launch,
        only: usize,
        input: &[u64],
    ) -> Result<(Vec<Region>, Option<Panic>)> {
        let mut global = self.0.upload(&[[0x1234_5678_9abc_def1; 9]; THREADS])?;
        launch(&self.1, only, &self.0.upload(input)?, &mut global)?;
        let panic = match self.0.synchronize() {
            Err(Error::Panic(panic)) => Some(*panic),
            outcome => outcome.map(|()| None)?,
        };
        Ok((global.to_vec()?, panic))
    }

    fn differs_from(&self, native: &Self, launch: Launch) -> Result<Option<String>> {
        for input in [1, 2].map(input) {
            let (found, panic) = self.run(launch, THREADS, &input)?;
            let (expected, mut native_panic) = native.run(launch, THREADS, &input)?;
            // Any of the panicking threads may be the first.
            if let Some(panic) = &panic {
                native_panic = native.run(launch, panic.thread()[0], &input)?.1;
            }
            let [ours, theirs] = [panic, native_panic].map(|panic| panic.map(|it| it.to_string()));
            if ours != theirs {
                return Ok(Some(format!("reported {ours:?}, not {theirs:?}")));
            }
            if let Some(at) = (0..THREADS).find(|&at| found[at] != expected[at]) {
                return Ok(Some(format!(
                    "thread {at} left {:x?}, not {:x?}",
                    found[at], expected[at]
                )));
            }
        }
        Ok(None)
    }
}

fn main() -> Result<()> {
    let backends: Vec<Backend> =
        std::env::args().skip(1).map(|name| name.parse()).collect::<Result<_>>()?;
    let share = PROGRAMS.len().div_ceil(rayon::current_num_threads());
    PROGRAMS.par_chunks(share.max(1)).try_for_each(|programs| {
        let native = Machine::new(Device::new(Backend::Cpu)?)?;
        let machines = backends.iter().map(|&backend| Machine::new(Device::new(backend)?));
        let machines = machines.collect::<Result<Vec<_>>>()?;
        for &(name, launch) in programs {
            let fault = machines.iter().find_map(|machine| {
                let fault = machine.differs_from(&native, launch);
                let fault = fault.unwrap_or_else(|error| Some(error.to_string()))?;
                Some(format!("on {}: {fault}", machine.0.backend()))
            });
            println!("{name} {}", fault.as_deref().unwrap_or("ok"));
        }
        Ok(())
    })
}

#[test]
fn programs_that_once_failed_match_their_native_runs() -> Result<()> {
    let (machine, native) =
        (Machine::new(Device::best()?)?, Machine::new(Device::new(Backend::Cpu)?)?);
    for &(name, launch) in PROGRAMS {
        assert_eq!(machine.differs_from(&native, launch)?, None, "{name}");
    }
    Ok(())
}
