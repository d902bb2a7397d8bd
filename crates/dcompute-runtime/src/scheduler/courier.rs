//! A thread that does what no call would come by to do: it wakes futures, and sends off the commands that a
//! queue has held back. It starts when it is first needed, and sleeps while it is not.

use super::{Scheduler, State};
use crate::timeline::{Point, StreamId, Timeline};
use crate::{Error, Result, engine::Marker};
use std::sync::{Arc, Weak};
use std::task::{Poll, Waker};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// For how long a queue may hold a command back while more keep coming.
const PATIENCE: Duration = Duration::from_millis(1);
/// The bounds on the time between two rounds. It grows while nothing new comes.
const PAUSES: [Duration; 2] = [Duration::from_micros(100), Duration::from_millis(1)];
/// After so long with nothing to do, the thread sleeps until it is woken, which costs the waker a system call.
const BEDTIME: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Courier {
    thread: Option<JoinHandle<()>>,
    is_awake: bool,
    is_stopped: bool,
    /// Those that the thread has not yet picked up.
    new_watches: Vec<Watch>,
}

/// A future that waits for a marker. The future owns the waker, so dropping it ends the watch.
type Watch = (Arc<dyn Marker>, Weak<Waker>);

impl Scheduler {
    /// Makes sure that commands which `stream` holds back go out soon.
    #[inline]
    pub(super) fn see_to_unsent(&self, state: &mut State, stream: StreamId) -> Result<()> {
        match !state.courier.is_awake
            && state.timeline.streams[stream].queue.unsent_since().is_some()
        {
            true => self.wake(&mut state.courier),
            false => Ok(()),
        }
    }

    fn wake(&self, courier: &mut Courier) -> Result<()> {
        match &courier.thread {
            _ if courier.is_awake || courier.is_stopped => {}
            Some(running) => running.thread().unpark(),
            None => {
                let this = self.this.upgrade().expect("the caller has a handle");
                let builder = thread::Builder::new().name("dcompute-courier".into());
                let started = builder.spawn(move || this.do_rounds());
                let backend = self.properties.backend;
                courier.thread = Some(started.map_err(|error| Error::no_thread(backend, error))?);
            }
        }
        courier.is_awake = true;
        Ok(())
    }

    pub(super) fn stop_courier(&self) {
        let mut state = self.lock();
        state.courier.is_stopped = true;
        let Some(running) = state.courier.thread.take() else { return };
        drop(state);
        running.thread().unpark();
        // A waker may own the device's last handle.
        if running.thread().id() != thread::current().id() {
            let _ = running.join();
        }
    }

    pub(super) async fn reached(&self, marker: &Arc<dyn Marker>) -> Result<()> {
        let mut own_waker = None;
        let poll = |context: &mut std::task::Context| {
            if marker.is_reached()? {
                return Poll::Ready(Ok(()));
            }
            // A new watch each time, since the thread may just have ended the last one.
            let waker = own_waker.insert(Arc::new(context.waker().clone()));
            let courier = &mut self.lock().courier;
            courier.new_watches.push((marker.clone(), Arc::downgrade(waker)));
            self.wake(courier)?;
            Poll::Pending
        };
        std::future::poll_fn(poll).await
    }

    fn do_rounds(&self) {
        let (mut watches, mut last_news) = (Vec::<Watch>::new(), Instant::now());
        let (mut ends, mut last_round) = (Vec::new(), Instant::now());
        loop {
            // To wait for the lock would cost its holder a system call.
            let is_overdue = || last_round.elapsed() >= PATIENCE;
            let Some(mut state) =
                self.state.try_lock().ok().or_else(|| is_overdue().then(|| self.lock()))
            else {
                thread::park_timeout(PAUSES[0]);
                continue;
            };
            last_round = Instant::now();
            if state.courier.is_stopped {
                return;
            }
            if send_overdue(&mut state.timeline, &mut ends) || !state.courier.new_watches.is_empty()
            {
                last_news = Instant::now();
            }
            watches.append(&mut state.courier.new_watches);
            let is_needed = !watches.is_empty() || last_news.elapsed() < BEDTIME;
            state.courier.is_awake = is_needed;
            drop(state);
            watches.retain(is_still_waiting);
            match is_needed {
                true => thread::park_timeout((last_news.elapsed() / 8).clamp(PAUSES[0], PAUSES[1])),
                false => thread::park(),
            }
        }
    }
}

/// Sends what each queue holds back, unless its stream has grown since `ends` were noted, and may wait longer.
/// Returns whether any queue was holding commands back.
fn send_overdue(timeline: &mut Timeline, ends: &mut Vec<u64>) -> bool {
    let mut has_found = false;
    ends.resize(timeline.streams.len(), 0);
    for (stream, end) in ends.iter_mut().enumerate() {
        let Some(since) = timeline.streams[stream].queue.unsent_since() else { continue };
        let number = timeline.streams[stream].last;
        has_found = true;
        if std::mem::replace(end, number) == number || since.elapsed() >= PATIENCE {
            // The queue remembers a failure, and gives it to its next caller.
            let _ = timeline.milestone(Point { stream, number });
        }
    }
    has_found
}

/// Wakes the future if it has no more to wait for. It then asks the marker itself, and so gets any error.
fn is_still_waiting((marker, waker): &Watch) -> bool {
    let Some(waker) = waker.upgrade() else { return false };
    let is_waiting = matches!(marker.is_reached(), Ok(false));
    if !is_waiting {
        waker.wake_by_ref();
    }
    is_waiting
}
