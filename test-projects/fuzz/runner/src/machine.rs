//! Runs one program on a device and natively, and compares the runs.

use gpu::Programs;
use gpu::runtime::{Backend, Buffer, Device, Error, Panic, Result, Subnormals};
use programs::support::{INPUT_WORDS, THREADS};

type Region = [u64; 9];
pub type Launch = fn(
    &Programs,
    usize,
    &Buffer<u64>,
    &Buffer<f32>,
    &Buffer<f64>,
    &mut Buffer<Region>,
) -> Result<()>;

struct Input {
    words: Vec<u64>,
    singles: Vec<f32>,
    doubles: Vec<f64>,
}

/// A random word. Often it is small, or its low 8, 16, 32 or 64 bits are near a limit of their type.
fn word(random: &mut fastrand::Rng) -> u64 {
    let bits = 8 << random.u32(..4);
    let (mask, sign) = (u64::MAX >> (64 - bits), 1u64 << (bits - 1));
    match random.u8(..8) {
        0 => random.i64(-4..4) as u64,
        1 => (1u64 << random.u32(..64)).wrapping_sub(random.u64(..2)),
        2..=5 => {
            random.u64(..) & !mask | [sign, sign, sign - 1, sign + 1, mask, 0][random.usize(..6)]
        }
        _ => random.u64(..),
    }
}

/// A random float, whose type has the given smallest normal and largest values. Unless `is_extreme`,
/// it is so moderate that a few operations make no subnormal number of it.
fn float(random: &mut fastrand::Rng, [tiny, huge]: [f64; 2], is_extreme: bool) -> f64 {
    let magnitude = match random.u8(..if is_extreme { 10 } else { 6 }) {
        0 => [0.0, 1.0, 0.5, f64::INFINITY, f64::NAN][random.usize(..5)],
        1 | 2 => f64::from(random.u16(..) >> random.u8(..16)) * 0.5,
        3..=5 => (1.0 + random.f64()) * 2f64.powi(random.i32(-8..16)),
        6 | 7 => tiny * random.f64() * 2f64.powi(random.i32(-20..4)),
        8 => huge * random.f64(),
        _ => 2f64.powi([31, 32, 63, 64][random.usize(..4)]) - f64::from(random.u8(..2)),
    };
    if random.bool() { magnitude } else { -magnitude }
}

impl Input {
    fn new(seed: u64, is_extreme: bool) -> Self {
        let random = &mut fastrand::Rng::with_seed(seed);
        let [singles, doubles] =
            [[f32::MIN_POSITIVE, f32::MAX].map(f64::from), [f64::MIN_POSITIVE, f64::MAX]].map(
                |limits| {
                    Vec::from_iter((0..INPUT_WORDS).map(|_| float(random, limits, is_extreme)))
                },
            );
        let words = (0..INPUT_WORDS).map(|_| word(random)).collect();
        Self { words, singles: singles.into_iter().map(|it| it as f32).collect(), doubles }
    }
}

struct Machine(Device, Programs);

impl Machine {
    fn new(backend: Backend) -> Result<Self> {
        let device = Device::new(backend)?;
        Ok(Self(device.clone(), Programs::load(&device)?))
    }

    /// All that the threads leave in global memory, and the panic that is reported.
    fn run(
        &self,
        launch: Launch,
        only: usize,
        input: &Input,
    ) -> Result<(Vec<Region>, Option<Panic>)> {
        let (Self(device, programs), mut regions) =
            (self, [[0x1234_5678_9abc_def1; 9]; THREADS + 1]);
        regions[THREADS] = [0; 9];
        let (words, mut global) = (device.upload(&input.words)?, device.upload(&regions)?);
        let (singles, doubles) = (device.upload(&input.singles)?, device.upload(&input.doubles)?);
        launch(programs, only, &words, &singles, &doubles, &mut global)?;
        let panic = match device.synchronize() {
            Err(Error::Panic(panic)) => Some(*panic),
            outcome => outcome.map(|()| None)?,
        };
        Ok((global.to_vec()?, panic))
    }
}

pub struct Comparison {
    device: Machine,
    native: Machine,
}

impl Comparison {
    pub fn new(backend: Backend) -> Result<Self> {
        Ok(Self { device: Machine::new(backend)?, native: Machine::new(Backend::Cpu)? })
    }

    /// The first difference between the two runs, on any of a few inputs.
    pub fn difference(&self, launch: Launch) -> Result<Option<String>> {
        let keeps_subnormals = self.device.0.properties().subnormals == Subnormals::KEPT;
        for seed in 1..=4 {
            let input = Input::new(seed, keeps_subnormals && seed > 2);
            let (found, panic) = self.device.run(launch, THREADS, &input)?;
            let (expected, mut native_panic) = self.native.run(launch, THREADS, &input)?;
            // Any of the panicking threads may be the first.
            if let (Some(panic), Some(native)) = (&panic, &mut native_panic)
                && panic.thread() != native.thread()
            {
                // A thread that gets data from the others cannot be run on its own.
                let cooperates = expected[THREADS][8] != 0;
                native_panic = match cooperates {
                    true => Some(panic.clone()),
                    false => self.native.run(launch, panic.thread()[0], &input)?.1,
                };
            }
            let [ours, theirs] = [panic, native_panic].map(|panic| panic.map(|it| it.to_string()));
            if ours != theirs {
                return Ok(Some(format!("input {seed}: reported {ours:?}, not {theirs:?}")));
            }
            if let Some(at) = (0..=THREADS).find(|&at| found[at] != expected[at]) {
                return Ok(Some(format!(
                    "input {seed}: region {at} holds {:x?}, not {:x?}",
                    found[at], expected[at]
                )));
            }
        }
        Ok(None)
    }
}
