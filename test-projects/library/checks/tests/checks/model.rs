//! Sixteen threads use one device at random, and each read is compared with a model.
//!
//! The model of a buffer is what it holds if no launch fails. A read may give `Ok` for anything else only to a
//! thread that has been given the error. So a thread that gets an error rewrites all buffers that it holds, and
//! later any that it takes over and that are older than the error. Then every `Ok` must match the model.

use crate::{block_on, in_own_process, setup};
use fastrand::Rng;
use gpu::runtime::{Buffer, Device, Error, Launch, Result, Stream};
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed, Ordering::SeqCst};
use std::{env, thread};

const THREADS: u64 = 16;
const STEPS: usize = 120;
const LENGTHS: [usize; 4] = [1, 30, 300, 5000];

struct Counting(AtomicUsize);

#[global_allocator]
static HEAP: Counting = Counting(AtomicUsize::new(0));

// SAFETY: it passes each call on.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        self.0.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(start, layout) }
    }
}

struct Tracked {
    buffer: Buffer<u32>,
    /// Nothing, if a launch that was made to panic has had a part in it.
    model: Option<Vec<u32>>,
    /// When the oldest data that it depends on was written, by [`World::clock`].
    born: u64,
}

struct World {
    device: Device,
    kernels: gpu::Probes,
    shared_streams: [Stream; 3],
    /// Buffers on their way from one thread to another.
    market: Mutex<Vec<Tracked>>,
    clock: AtomicU64,
    good_reads: AtomicU64,
    errors: AtomicU64,
}

struct Actor<'a> {
    world: &'a World,
    random: Rng,
    own_stream: Stream,
    held: [Tracked; 3],
    last_error: u64,
}

impl World {
    fn new_buffer(&self, stream: &Stream, random: &mut Rng) -> Result<Tracked> {
        let (born, length) =
            (self.clock.fetch_add(1, SeqCst), LENGTHS[random.usize(..LENGTHS.len())]);
        let model = vec![random.u32(..) * random.u32(..2); length];
        let buffer = if model[0] == 0 { stream.zeros(length)? } else { stream.upload(&model)? };
        Ok(Tracked { buffer, model: Some(model), born })
    }
}

impl Tracked {
    fn rewrite(&mut self, world: &World, stream: &Stream) -> Result<()> {
        self.born = world.clock.fetch_add(1, SeqCst);
        self.model = Some(vec![self.born as u32; self.buffer.len()]);
        stream.fill(&mut self.buffer, self.born as u32)
    }

    fn combine(&mut self, source: &Self, operation: impl Fn(u32, u32) -> u32) {
        self.born = self.born.min(source.born);
        self.model = self.model.take().zip(source.model.as_ref()).map(|(mut own, other)| {
            own.iter_mut().zip(other).for_each(|(own, &other)| *own = operation(*own, other));
            own
        });
    }
}

impl Actor<'_> {
    fn step(&mut self) -> Result<()> {
        let Self { world, random, own_stream, held, last_error } = self;
        let stream = world.shared_streams.get(random.usize(..6)).unwrap_or(own_stream).clone();
        random.shuffle(held);
        let [source, target, _] = held;
        let length = source.buffer.len().min(target.buffer.len());
        let mut add = |stream: &Stream, excuse| {
            let (from, mut to) = (source.buffer.slice(..length), target.buffer.slice_mut(..length));
            world.kernels.add_or_refuse(
                Launch::threads(length).stream(stream),
                excuse,
                &from,
                &mut to,
            )
        };
        let excuse = u32::from(random.u32(..100) == 0);
        match random.u32(..20) {
            0..5 => {
                add(&stream, excuse)?;
                target.combine(source, u32::wrapping_add);
                target.model.take_if(|_| excuse != 0);
            }
            5..7 => {
                let graph = world
                    .device
                    .record(|stream| add(stream, 0).and_then(|()| add(stream, excuse)))?;
                [&stream, own_stream].into_iter().try_for_each(|stream| graph.run_on(stream))?;
                target.combine(source, |own, other| own.wrapping_add(other.wrapping_mul(4)));
                target.model.take_if(|_| excuse != 0);
            }
            7..9 => {
                stream
                    .copy(&source.buffer.slice(..length), &mut target.buffer.slice_mut(..length))?;
                if length == target.buffer.len() {
                    target.model = Some(vec![0; length]);
                }
                target.combine(source, |_, other| other);
            }
            9..11 => *target = world.new_buffer(&stream, random)?,
            11..16 => {
                let values = if random.bool() {
                    target.buffer.to_vec()
                } else {
                    block_on(target.buffer.to_vec_async())
                }?;
                assert!(target.model.as_ref() == Some(&values), "a read gave a wrong `Ok`");
                world.good_reads.fetch_add(1, Relaxed);
            }
            16..18 => {
                let mut market = world.market.lock().unwrap();
                let index = random.usize(..market.len());
                std::mem::swap(target, &mut market[index]);
                drop(market);
                if target.born < *last_error {
                    target.rewrite(world, &stream)?;
                }
            }
            _ => match random.u32(..6) {
                0 => *own_stream = world.device.new_stream()?,
                1 => own_stream.wait_for(&stream.record()?)?,
                2 => block_on(stream.record()?)?,
                3 => stream.synchronize()?,
                4 => world.device.trim_memory()?,
                _ => target.rewrite(world, &stream)?,
            },
        }
        Ok(())
    }
}

fn act(world: &World, seed: u64) -> Result<()> {
    let (mut random, own_stream) = (Rng::with_seed(seed), world.device.new_stream()?);
    let held = [(); 3].map(|()| world.new_buffer(&own_stream, &mut random).unwrap());
    let mut actor = Actor { world, random, own_stream, held, last_error: 0 };
    for _ in 0..STEPS {
        match actor.step() {
            Err(Error::Panic(panic)) => {
                assert_eq!(panic.message(), "refused with 1");
                world.errors.fetch_add(1, Relaxed);
                actor.last_error = world.clock.fetch_add(1, SeqCst);
                actor.held.iter_mut().try_for_each(|it| it.rewrite(world, &actor.own_stream))?;
            }
            outcome => outcome?,
        }
    }
    Ok(())
}

/// Gives the bytes that stay taken afterwards, on the host's heap and on the device.
fn round(world: &World, number: u64) -> Result<[usize; 2]> {
    let (stream, mut random) = (world.device.main_stream(), Rng::with_seed(number));
    *world.market.lock().unwrap() =
        (0..4).map(|_| world.new_buffer(&stream, &mut random)).collect::<Result<_>>()?;
    thread::scope(|scope| {
        let spawn = |index| scope.spawn(move || act(world, THREADS * number + index));
        Vec::from_iter((0..THREADS).map(spawn)).into_iter().try_for_each(|it| it.join().unwrap())
    })?;
    world.market.lock().unwrap().clear();
    while let Err(error) = world.device.synchronize() {
        assert!(matches!(error, Error::Panic(_)), "{error}");
    }
    world.device.trim_memory()?;
    Ok([HEAP.0.load(Relaxed), world.device.memory_usage().in_use])
}

/// `MODEL_ROUNDS` makes it longer.
#[test]
fn sixteen_threads_get_no_wrong_result_and_leave_nothing_behind() -> Result<()> {
    in_own_process(&[("VK_KHRONOS_VALIDATION_VALIDATE_SYNC", "true")], || {
        let (device, kernels) = setup()?;
        let shared_streams = [device.main_stream(), device.new_stream()?, device.new_stream()?];
        let (market, clock, good_reads, errors) = Default::default();
        let world = World { device, kernels, shared_streams, market, clock, good_reads, errors };
        let [heap, device] = round(&world, 0)?;
        for number in 1..env::var("MODEL_ROUNDS").map_or(3, |rounds| rounds.parse().unwrap()) {
            let [heap_now, device_now] = round(&world, number)?;
            assert_eq!(device_now, device, "bytes on the device after round {number}");
            // Lists and pages of staging memory keep the size of their busiest moment.
            assert!(
                heap_now < heap + (2 << 20),
                "the heap has grown from {heap} to {heap_now} bytes"
            );
        }
        let [good_reads, errors] = [world.good_reads, world.errors].map(AtomicU64::into_inner);
        assert!(good_reads > 500 && errors > 10, "{good_reads} good reads and {errors} errors");
        Ok(())
    })
}
