//! How far each stream has come, as far as the host knows.

use super::{Point, StreamId, Timeline, keep_latest};
use crate::Result;
use crate::engine::{Marker, Queue};
use std::{collections::VecDeque, sync::Arc};

/// The most commands in a stream that are not known to be finished. CUDA makes a launch wait once about
/// 1,024 are queued, and that wait would hold our lock.
const MAX_BACKLOG: usize = 900;
/// So the device still has two thirds of a full backlog to run when the host goes on.
const MARKER_SPACING: usize = MAX_BACKLOG / 3;

/// A marker, and the point that it follows.
#[derive(Clone)]
pub struct Milestone {
    pub point: Point,
    pub marker: Arc<dyn Marker>,
}

pub struct StreamState {
    pub queue: Box<dyn Queue>,
    /// The number of its last submission, and of the last that is known to be finished.
    pub last: u64,
    pub finished: u64,
    /// The number of its last launch, and the number up to which its launches are known to have succeeded.
    pub last_launch: u64,
    pub verified: u64,
    /// Whether another library may queue work in it.
    pub is_lent: bool,
    /// Those not known to be reached, each with the number of commands since the one before.
    milestones: VecDeque<(Milestone, usize)>,
    /// The commands since the last milestone, and since the last one that is known to be reached.
    unmarked: usize,
    backlog: usize,
    /// The points of other streams that it already waits for.
    awaited: Vec<Point>,
}

impl StreamState {
    pub fn new(queue: Box<dyn Queue>) -> Self {
        Self {
            queue,
            last: 0,
            finished: 0,
            last_launch: 0,
            verified: 0,
            is_lent: false,
            milestones: VecDeque::new(),
            unmarked: 0,
            backlog: 0,
            awaited: Vec::new(),
        }
    }

    pub(super) fn needs_marker(&self) -> bool {
        self.unmarked >= MARKER_SPACING
    }

    /// What the host must wait for before it queues more, if anything.
    #[inline]
    pub fn congestion(&self) -> Option<&Milestone> {
        self.milestones.front().filter(|_| self.backlog >= MAX_BACKLOG).map(|(first, _)| first)
    }

    /// Counts so many commands against the backlog.
    pub fn burden(&mut self, commands: usize) {
        self.unmarked += commands;
        self.backlog += commands;
    }

    /// The first marker that has been placed at or after `number`.
    pub fn milestone_after(&self, number: u64) -> Option<&Milestone> {
        let index = self.milestones.partition_point(|(it, _)| it.point.number < number);
        self.milestones.get(index).map(|(milestone, _)| milestone)
    }
}

impl Timeline {
    /// Gives the next number to `stream`.
    #[inline]
    pub fn advance(&mut self, stream: StreamId) -> Point {
        self.last += 1;
        self.streams[stream].last = self.last;
        self.streams[stream].burden(1);
        Point { stream, number: self.last }
    }

    /// The point after all of a stream's work, another library's included.
    pub fn end_of(&mut self, stream: StreamId) -> Point {
        match self.streams[stream].is_lent {
            true => self.advance(stream),
            false => Point { stream, number: self.streams[stream].last },
        }
    }

    pub fn add_lent_streams(&mut self, points: &mut Vec<Point>) {
        for stream in 0..self.streams.len() {
            if self.streams[stream].is_lent {
                keep_latest(points, self.advance(stream));
            }
        }
    }

    pub fn is_finished(&self, point: Point) -> bool {
        point.number <= self.streams[point.stream].finished
    }

    pub fn is_idle(&self) -> bool {
        self.streams.iter().all(|stream| stream.finished == stream.last)
    }

    /// A marker at or after `point`. If there is none yet, it goes at the stream's end.
    pub fn milestone(&mut self, point: Point) -> Result<Milestone> {
        self.check_health()?;
        let stream = &mut self.streams[point.stream];
        if let Some(known) = stream.milestone_after(point.number) {
            return Ok(known.clone());
        }
        let (point, marker) = (Point { number: stream.last, ..point }, stream.queue.mark());
        let milestone = Milestone { point, marker: self.heed(marker)? };
        let stream = &mut self.streams[point.stream];
        stream.milestones.push_back((milestone.clone(), std::mem::take(&mut stream.unmarked)));
        Ok(milestone)
    }

    /// Makes the later work of `stream` wait for `earlier`.
    #[inline]
    pub fn order(&mut self, earlier: Point, stream: StreamId) -> Result<()> {
        match earlier.stream == stream || self.is_finished(earlier) {
            true => Ok(()),
            false => self.hold(earlier, stream),
        }
    }

    fn hold(&mut self, earlier: Point, stream: StreamId) -> Result<()> {
        let covers = |it: &Point| it.stream == earlier.stream && it.number >= earlier.number;
        if self.streams[stream].awaited.iter().any(covers) {
            return Ok(());
        }
        let Milestone { point, marker } = self.milestone(earlier)?;
        let held = self.streams[stream].queue.hold_until(&marker);
        self.heed(held)?;
        self.advance(stream);
        keep_latest(&mut self.streams[stream].awaited, point);
        Ok(())
    }

    /// Notes that the device has reached `point`.
    pub fn pass(&mut self, point: Point) {
        let stream = &mut self.streams[point.stream];
        stream.finished = stream.finished.max(point.number);
        while let Some((_, commands)) =
            stream.milestones.pop_front_if(|(it, _)| it.point.number <= point.number)
        {
            stream.backlog -= commands;
        }
    }

    /// Whether the device has reached `point`, by asking the driver.
    pub fn poll(&mut self, point: Point) -> Result<bool> {
        if self.is_finished(point) {
            return Ok(true);
        }
        let Milestone { point, marker } = self.milestone(point)?;
        let is_reached = self.heed(marker.is_reached())?;
        if is_reached {
            self.pass(point);
        }
        Ok(is_reached)
    }
}
