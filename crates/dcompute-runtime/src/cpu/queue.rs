//! A stream of the CPU is a thread, which starts when the stream first has real work.

use super::{Image, block, worker::STACK_BYTES};
use crate::command::{Command, Direction, Label, Mailbox, Origin, Transfer};
use crate::engine::{Marker, Queue, Stamp, own, pointer};
use crate::{Backend, Error, Result, lock};
use dcompute_abi::report::Status;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// A copy or a fill of up to this size takes less time than waking a thread.
const SHORT_BYTES: usize = 16 << 10;

#[derive(Default)]
pub struct Stream {
    thread: Option<Sender<Job>>,
    /// The jobs that the thread has been sent, and has not finished.
    unfinished: Arc<AtomicUsize>,
}

enum Job {
    Run(Box<Command>, Arc<Mailbox>, Label),
    Await(Arc<dyn Marker>),
    Reach(Arc<Signal>),
}

/// The time at which a stream reached it.
#[derive(Default)]
struct Signal(OnceLock<Instant>);

impl Marker for Signal {
    fn is_reached(&self) -> Result<bool> {
        Ok(self.0.get().is_some())
    }

    fn wait(&self) -> Result<()> {
        self.0.wait();
        Ok(())
    }
}

impl Stamp for Signal {
    fn since(&self, start: &dyn Stamp) -> Result<Duration> {
        Ok(self.0.wait().saturating_duration_since(*own::<Self>(start).0.wait()))
    }
}

impl Stream {
    fn is_idle(&self) -> bool {
        self.unfinished.load(Ordering::Acquire) == 0
    }

    fn send(&mut self, job: Job) -> Result<()> {
        let thread = self.thread.take().map_or_else(|| self.start(), Ok)?;
        self.unfinished.fetch_add(1, Ordering::Relaxed);
        self.thread.insert(thread).send(job).expect("the thread ends only with its stream");
        Ok(())
    }

    fn start(&self) -> Result<Sender<Job>> {
        let ((sender, jobs), unfinished) = (channel(), self.unfinished.clone());
        let work = move || {
            for job in jobs {
                let mut reached = None;
                match job {
                    // SAFETY: the promise of `Queue::run`'s caller.
                    Job::Run(command, mailbox, label) => unsafe {
                        execute(&command, &mailbox, label)
                    },
                    Job::Await(marker) => drop(marker.wait()),
                    Job::Reach(signal) => reached = Some(signal),
                }
                // The host that wakes for a signal should find the stream idle.
                let now = Instant::now();
                unfinished.fetch_sub(1, Ordering::Release);
                reached.inspect(|signal| _ = signal.0.set(now));
            }
        };
        let builder = std::thread::Builder::new().name("dcompute-stream".into());
        let started = builder.stack_size(STACK_BYTES).spawn(work);
        started.map(|_| sender).map_err(|error| Error::no_thread(Backend::Cpu, error))
    }

    fn signal(&mut self) -> Result<Arc<Signal>> {
        if self.is_idle() {
            return Ok(Arc::new(Signal(Instant::now().into())));
        }
        let signal = Arc::<Signal>::default();
        self.send(Job::Reach(signal.clone())).map(|()| signal)
    }
}

impl Queue for Stream {
    unsafe fn run(&mut self, command: &Command, Origin { mailbox, label }: Origin) -> Result<()> {
        let is_short = match *command {
            Command::Copy(Transfer { size, .. }, _) => size <= SHORT_BYTES,
            Command::Fill { words, .. } => 4 * words <= SHORT_BYTES,
            Command::Fetch { .. } => true,
            _ => false,
        };
        if is_short && self.is_idle() {
            // SAFETY: the caller's promise.
            unsafe { execute(command, mailbox, label) };
            return Ok(());
        }
        self.send(Job::Run(command.clone().into(), mailbox.clone(), label))
    }

    fn mark(&mut self) -> Result<Arc<dyn Marker>> {
        Ok(self.signal()?)
    }

    fn hold_until(&mut self, marker: &Arc<dyn Marker>) -> Result<()> {
        if marker.is_reached()? { Ok(()) } else { self.send(Job::Await(marker.clone())) }
    }

    fn stamp(&mut self) -> Result<Arc<dyn Stamp>> {
        Ok(self.signal()?)
    }
}

/// # Safety
/// The command must be valid, and all that it names must be alive.
unsafe fn execute(command: &Command, mailbox: &Mailbox, label: Label) {
    // SAFETY: the caller's promise.
    let copy = |Transfer { from, to, size }| unsafe {
        pointer::<u8>(from).copy_to_nonoverlapping(pointer(to), size)
    };
    match *command {
        Command::Native(_) if lock(&mailbox.native).failure.is_some() => {}
        Command::Native(ref call) => {
            // SAFETY: the caller's promise.
            let run = AssertUnwindSafe(|| unsafe { block::run_all(call, &mailbox.native) });
            let escaped =
                |_| Err(call.kernel.refusal("it has panicked outside its threads".into()));
            if let Err(error) = catch_unwind(run).unwrap_or_else(escaped) {
                lock(&mailbox.native).failure.get_or_insert((error, label));
            }
        }
        Command::Copy(transfer, _) => copy(transfer),
        Command::Fill { address, words, word } => {
            // SAFETY: the caller's promise.
            (0..words).for_each(|index| unsafe { pointer::<u32>(address).add(index).write(word) })
        }
        Command::CopyImage { ref image, address, bytes: size, direction } => {
            let texels = own::<Image>(&**image).memory.address;
            copy(match direction {
                Direction::ToImage => Transfer { from: address, to: texels, size },
                Direction::FromImage => Transfer { from: texels, to: address, size },
            })
        }
        Command::Fetch { status: address, data } => {
            let (reports, mut status) = (lock(&mailbox.native), Status::default());
            status.panic.serial = reports.failure.as_ref().map_or(0, |(_, label)| label.serial);
            (status.output_wanted, status.lost_lines) =
                (reports.output.len() as u32, reports.lost_lines);
            // SAFETY: the caller's promise.
            unsafe { pointer::<Status>(address).write(status) };
            if data.size > 0 {
                copy(data);
            }
        }
        Command::Dispatch(_) | Command::Replay { .. } => unreachable!("only a GPU prepares those"),
    }
}
