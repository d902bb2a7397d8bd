//! Work that is recorded once, and replayed with one call.

use crate::command::Command;
use crate::resource::{Resource, Use};
use crate::stream::{Kind, Target};
use crate::timeline::{Access, UsageId, failures::Epoch};
use crate::{Device, Error, Result, Stream, lock};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex};

thread_local! {
    /// The streams of the calls of [`Device::record`] that this thread is in.
    static RECORDING: RefCell<Vec<Stream>> = const { RefCell::new(Vec::new()) };
}

/// Launches, copies and fills, with their arguments as they were recorded. See [`Device::record`].
///
/// It shares the ownership of their buffers and images. A replay is ordered against all other work that uses
/// those, and against reads and writes of the host, as a launch is.
pub struct Graph {
    /// The driver's form of it, and the address of the report that its kernels write to.
    instance: Mutex<Option<(Command, u64)>>,
    contents: Contents,
    device: Device,
}

#[derive(Default)]
struct Contents {
    commands: Vec<Command>,
    /// What the commands together do with each resource.
    uses: BTreeMap<UsageId, (Arc<Resource>, Access)>,
}

/// A graph in the making. It is empty once the recording has ended.
pub(crate) struct Recording(Mutex<Option<Contents>>);

impl Recording {
    pub fn add(&self, commands: &[Command], uses: &[Use]) -> Result<()> {
        // A replay borrows nothing, so it could change what a reference from `host()` shows.
        if uses.iter().any(|(resource, _)| resource.is_shared_with_host()) {
            return Err(Error::invalid(
                "a pinned or unified buffer cannot be recorded in a graph, as the host could hold a \
                 reference into it during a replay; record a buffer on the device, and copy to or \
                 from that around each replay"
                    .into(),
            ));
        }
        let mut contents = lock(&self.0);
        let ended = || Error::invalid("the stream belongs to a recording that has ended".into());
        let contents = contents.as_mut().ok_or_else(ended)?;
        contents.commands.extend_from_slice(commands);
        for &(resource, access) in uses {
            let (_, all) =
                contents.uses.entry(resource.usage).or_insert((resource.clone(), access));
            // Only an overwrite that comes first makes the earlier contents irrelevant.
            if *all == Access::Read && access != Access::Read {
                *all = Access::Write;
            }
        }
        Ok(())
    }
}

/// Ends a recording, also if its closure fails or panics.
struct Session(Stream);

impl Session {
    fn take(&self) -> Option<Contents> {
        let Target::Graph(recording) = self.0.own_target() else { unreachable!("it records") };
        lock(&recording.0).take()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        RECORDING.with_borrow_mut(Vec::pop);
        self.take();
    }
}

impl Device {
    /// Calls `work` with a stream that runs nothing, and keeps what is queued there as a graph.
    ///
    /// A replay does on the device what `work` would do. So a buffer that `work` makes with `zeros` or
    /// `upload` gets those contents again in each replay. Any other call in `work` that uses this device must
    /// name the stream: a wait, a read, an event or work in another stream is an error.
    ///
    /// ```
    /// # use dcompute_runtime::{Backend, Device};
    /// # let device = Device::new(Backend::Cpu)?;
    /// let (mut source, mut target) = (device.zeros(2)?, device.zeros(2)?);
    /// let graph = device.record(|stream| stream.copy(&source, &mut target))?;
    /// source.write(&[3u32, 4])?;
    /// graph.run()?;
    /// assert_eq!(target.to_vec()?, [3, 4]);
    /// # Ok::<(), dcompute_runtime::Error>(())
    /// ```
    pub fn record(&self, work: impl FnOnce(&Stream) -> Result<()>) -> Result<Graph> {
        self.check_not_recording("another recording")?;
        let stream =
            Stream::new(self, Kind::Recording(Recording(Mutex::new(Some(Contents::default())))));
        RECORDING.with_borrow_mut(|streams| streams.push(stream.clone()));
        let session = Session(stream);
        work(&session.0)?;
        let contents = session.take().expect("only the session ends a recording");
        Ok(Graph { instance: Mutex::new(None), contents, device: self.clone() })
    }

    /// The stream that this thread is recording for this device, if any.
    #[inline]
    pub(crate) fn recording_stream(&self) -> Option<Stream> {
        let find = |all: &RefCell<Vec<Stream>>| {
            all.borrow().iter().find(|it| it.device().is(self)).cloned()
        };
        RECORDING.try_with(find).ok().flatten()
    }

    /// Refuses `what`, which would happen once and now, where the user expects it in each replay.
    #[inline]
    pub(crate) fn check_not_recording(&self, what: &str) -> Result<()> {
        let is_recording =
            |all: &RefCell<Vec<Stream>>| all.borrow().iter().any(|it| it.device().is(self));
        match RECORDING.try_with(is_recording) {
            Ok(false) | Err(_) => Ok(()),
            Ok(true) => Err(Error::invalid(format!(
                "{what} cannot be recorded here: inside `Device::record`, only launches, copies, \
                 writes and fills are allowed, and they must name the stream that it gives"
            ))),
        }
    }
}

impl Graph {
    /// Queues a replay in the main stream. A panic in it is reported as any other.
    pub fn run(&self) -> Result<()> {
        self.run_in(self.device.main_target("a replay")?)
    }

    /// Queues a replay in `stream`. If that is being recorded, this graph becomes a part of the new one.
    pub fn run_on(&self, stream: &Stream) -> Result<()> {
        self.device.check_owns("the stream", stream.device()).map_err(Error::invalid)?;
        self.run_in(stream.target("a replay")?)
    }

    fn run_in(&self, target: Target) -> Result<()> {
        let Contents { commands, uses } = &self.contents;
        match target {
            Target::Graph(other) => other
                .add(commands, &Vec::from_iter(uses.values().map(|(it, access)| (it, *access)))),
            Target::Stream(_) if commands.is_empty() => Ok(()),
            Target::Stream(stream) => {
                let uses = uses.iter().map(|(&usage, &(_, access))| (usage, access));
                let replay = |epoch: &Epoch| self.instance_for(epoch);
                // SAFETY: the commands were valid when they were recorded, and the graph keeps all they use.
                unsafe { self.device.scheduler().replay(stream, commands, uses, replay) }
            }
        }
    }

    fn instance_for(&self, Epoch { mailbox, .. }: &Epoch) -> Result<Option<Command>> {
        if let Some((instance, _)) =
            lock(&self.instance).as_ref().filter(|it| it.1 == mailbox.address)
        {
            return Ok(Some(instance.clone()));
        }
        let scheduler = self.device.scheduler();
        let instance = scheduler
            .with_room(|| scheduler.driver.instantiate(&self.contents.commands, mailbox))?;
        *lock(&self.instance) = instance.clone().map(|instance| (instance, mailbox.address));
        Ok(instance)
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a graph of {} commands for {:?}", self.contents.commands.len(), self.device)
    }
}
