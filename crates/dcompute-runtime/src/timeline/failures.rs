//! Follows a kernel's failure through the data that it may have spoiled.
//!
//! Launches report to one mailbox, and do nothing once it holds another launch's panic. An *epoch* is the
//! time for which one mailbox is in use. When a wait finds something in the mailbox, it begins a new epoch,
//! so that later launches run again. The old epoch is *resolved* once its work has ended, and its mailbox is read.
//!
//! A launch leaves a *doubt* on each buffer that it writes, and on the host thread that queued it. Copies and
//! launches pass the doubts of their inputs on. A doubt is void unless its epoch has failed before its launch
//! was known to have succeeded. Otherwise a read gives the error, once to each host thread.

use super::Point;
use crate::command::Mailbox;
use crate::{Error, lock};
use rustc_hash::FxHashSet;
use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, Weak};

/// Past this many failures in one list, they are merged.
const MAX_FAILURES: usize = 16;

/// Names a thread of the host. Unlike `ThreadId`, it takes one load to get.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct HostThread(u64);

impl HostThread {
    #[inline]
    pub fn current() -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        thread_local!(static OWN: Cell<u64> = const { Cell::new(0) });
        if OWN.get() == 0 {
            OWN.set(COUNT.fetch_add(1, Relaxed) + 1);
        }
        Self(OWN.get())
    }
}

pub struct Epoch {
    /// Later epochs have higher numbers.
    pub number: u64,
    pub mailbox: Arc<Mailbox>,
    /// Set when it is resolved.
    pub outcome: OnceLock<Option<Failure>>,
}

impl Epoch {
    pub fn new(number: u64, address: u64) -> Arc<Self> {
        let mailbox = Arc::new(Mailbox { address, native: Mutex::default() });
        Arc::new(Self { number, mailbox, outcome: OnceLock::new() })
    }

    pub fn failure(&self) -> Option<&Failure> {
        self.outcome.get()?.as_ref()
    }
}

pub struct Failure {
    pub error: Error,
    /// For each stream, the number up to which its launches succeeded.
    verified: Vec<u64>,
    told: Mutex<FxHashSet<HostThread>>,
}

impl Failure {
    pub fn new(error: Error, verified: Vec<u64>) -> Self {
        Self { error, verified, told: Mutex::default() }
    }

    /// Notes that `thread` is given the error. Returns whether it is new to that thread.
    pub fn tell(&self, thread: HostThread) -> bool {
        lock(&self.told).insert(thread)
    }

    pub fn is_unclaimed(&self) -> bool {
        lock(&self.told).is_empty()
    }
}

/// A launch that may have failed.
#[derive(Clone)]
pub struct Doubt {
    pub epoch: Arc<Epoch>,
    pub point: Point,
    /// The thread that queued the write.
    writer: HostThread,
    /// Whether a read of this very buffer has met the failure.
    pub is_delivered: bool,
}

impl Doubt {
    /// The failure that makes it more than a doubt.
    pub fn failure(&self) -> Option<&Failure> {
        let verified = |failure: &Failure| failure.verified.get(self.point.stream).copied();
        self.epoch.failure().filter(|&failure| self.point.number > verified(failure).unwrap_or(0))
    }

    /// Has it stand for `point` too, which is of its epoch and stream.
    #[inline]
    fn renew(&mut self, point: Point, writer: HostThread) {
        if point.number > self.point.number {
            (self.point, self.writer, self.is_delivered) = (point, writer, false);
        }
    }

    /// Whether it is void, or `thread` knows that this buffer is spoiled, and so answers for what it does with it.
    #[inline]
    fn is_known_to(&self, thread: HostThread) -> bool {
        self.epoch.outcome.get().is_some()
            && self.failure().is_none_or(|failure| {
                (self.writer == thread || self.is_delivered)
                    && lock(&failure.told).contains(&thread)
            })
    }
}

/// The latest doubt of each epoch and stream.
#[derive(Clone, Default)]
pub struct Doubts(pub Vec<Doubt>);

impl Doubts {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline(always)]
    pub fn add(&mut self, epoch: &Arc<Epoch>, point: Point, writer: HostThread) {
        match &mut self.0[..] {
            [only] if Arc::ptr_eq(&only.epoch, epoch) && only.point.stream == point.stream => {
                only.renew(point, writer)
            }
            _ => self.add_among_others(epoch, point, writer),
        }
    }

    #[inline(never)]
    fn add_among_others(&mut self, epoch: &Arc<Epoch>, point: Point, writer: HostThread) {
        let is_alike =
            |it: &&mut Doubt| Arc::ptr_eq(&it.epoch, epoch) && it.point.stream == point.stream;
        match self.0.iter_mut().find(is_alike) {
            Some(known) => known.renew(point, writer),
            None => {
                self.shorten();
                self.0.push(Doubt { epoch: epoch.clone(), point, writer, is_delivered: false });
            }
        }
    }

    /// Takes on the doubts of an input, as `thread` queues work that reads it.
    #[inline]
    pub fn inherit(&mut self, input: &Self, except: Option<&Arc<Epoch>>, thread: HostThread) {
        let is_excepted = |doubt: &Doubt| except.is_some_and(|it| Arc::ptr_eq(it, &doubt.epoch));
        match &input.0[..] {
            [] => {}
            [only] if is_excepted(only) => {}
            all => self.take_on(all.iter().filter(|doubt| !is_excepted(doubt)), thread),
        }
    }

    #[inline(never)]
    fn take_on<'a>(&mut self, doubts: impl Iterator<Item = &'a Doubt>, thread: HostThread) {
        for doubt in doubts.filter(|doubt| !doubt.is_known_to(thread)) {
            self.add(&doubt.epoch, doubt.point, thread);
        }
    }

    #[inline]
    pub fn dismiss_known(&mut self, thread: HostThread) {
        if !matches!(&self.0[..], [only] if only.epoch.outcome.get().is_none()) {
            self.0.retain(|doubt| !doubt.is_known_to(thread));
        }
    }

    /// Drops void doubts. Too many failures become one, of which no thread has been told.
    fn shorten(&mut self) {
        self.0.retain(|doubt| doubt.epoch.outcome.get().is_none() || doubt.failure().is_some());
        let mut failed = self.0.iter().filter_map(|doubt| Some((doubt, doubt.failure()?)));
        let Some((first, failure)) = failed.next().filter(|_| failed.count() >= MAX_FAILURES)
        else {
            return;
        };
        let outcome = Some(Failure::new(failure.error.clone(), Vec::new())).into();
        let epoch =
            Epoch { number: first.epoch.number, mailbox: first.epoch.mailbox.clone(), outcome };
        let merged = Doubt { epoch: Arc::new(epoch), is_delivered: false, ..first.clone() };
        self.0.retain(|doubt| doubt.failure().is_none());
        self.0.insert(0, merged);
    }
}

/// The doubts of each living host thread that has launched a kernel.
#[derive(Default)]
pub struct Launchers(Vec<(HostThread, Weak<()>, Doubts)>);

impl Launchers {
    /// `thread` must be the current one.
    #[inline]
    pub fn of(&mut self, thread: HostThread) -> &mut Doubts {
        let index = self
            .0
            .iter()
            .position(|(known, ..)| *known == thread)
            .unwrap_or_else(|| self.enrol(thread));
        &mut self.0[index].2
    }

    #[cold]
    fn enrol(&mut self, thread: HostThread) -> usize {
        thread_local!(static LIFE: Arc<()> = Arc::default());
        self.0.retain(|(_, life, _)| life.strong_count() > 0);
        self.0.push((thread, LIFE.try_with(Arc::downgrade).unwrap_or_default(), Doubts::default()));
        self.0.len() - 1
    }
}

#[test]
fn a_buffer_that_no_one_reads_keeps_few_failures_and_stays_spoiled() {
    let (mut doubts, thread) = (Doubts::default(), HostThread::current());
    for number in 1..1000 {
        let epoch = Epoch::new(number, 0);
        doubts.add(&epoch, Point { stream: 0, number }, thread);
        let error = Error::invalid(format!("failure {number}"));
        let _ = epoch.outcome.set(Some(Failure::new(error, vec![0])));
        assert!(doubts.0.len() <= MAX_FAILURES + 1);
    }
    assert_eq!(doubts.0[0].failure().unwrap().error.to_string(), "failure 1");
}
