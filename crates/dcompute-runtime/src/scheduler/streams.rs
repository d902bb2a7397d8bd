//! Hands streams out, and takes them back.

use super::Scheduler;
use crate::Result;
use crate::engine::{Queue, Role};
use crate::timeline::{Point, StreamId, StreamState, Timeline};

impl Scheduler {
    /// A stream that no one else has. It is a spare one if there is any, and if possible an idle one.
    pub fn take_stream(&self) -> Result<StreamId> {
        let mut state = self.lock();
        let is_idle = |&id: &StreamId| {
            let stream = &state.timeline.streams[id];
            stream.finished == stream.last
        };
        let spares = &state.spare_streams;
        if let Some(index) = spares.iter().rposition(is_idle).or(spares.len().checked_sub(1)) {
            return Ok(state.spare_streams.remove(index));
        }
        drop(state);
        let stream = StreamState::new(self.driver.new_queue(Role::Other)?);
        let streams = &mut self.lock().timeline.streams;
        streams.push(stream);
        Ok(streams.len() - 1)
    }

    pub fn return_stream(&self, stream: StreamId) {
        let mut state = self.lock();
        state.timeline.end_of(stream);
        state.timeline.streams[stream].is_lent = false;
        state.spare_streams.push(stream);
    }

    /// Has `stream` go on in `queue`, after all that it has now. `queue` gets the stream's earlier queue.
    ///
    /// This is how another library's queue stands in for one of ours for a while.
    pub fn swap_queue(&self, stream: StreamId, queue: &mut Box<dyn Queue>) -> Result<()> {
        let timeline = &mut self.lock().timeline;
        let end = timeline.end_of(stream);
        let outcome = hold(timeline, end, &mut **queue);
        std::mem::swap(&mut timeline.streams[stream].queue, queue);
        timeline.streams[stream].is_lent = true;
        timeline.heed(outcome)
    }

    /// Makes the later work of `stream` wait for `point`.
    pub fn order(&self, point: Point, stream: StreamId) -> Result<()> {
        self.lock_with_room(stream)?.timeline.order(point, stream)
    }
}

fn hold(timeline: &mut Timeline, point: Point, queue: &mut dyn Queue) -> Result<()> {
    match timeline.is_finished(point) {
        true => Ok(()),
        false => queue.hold_until(&timeline.milestone(point)?.marker),
    }
}
