//! What a device's lock guards: its engine, its streams, and the delivery of failures.

use crate::engine::{Engine, MAIN_STREAM, News, Queue, StreamId};
use crate::{Error, Result};
use dcompute_abi::report::OUTPUT_BYTES;
use std::thread::{self, ThreadId};

pub struct State {
    pub engine: Box<dyn Engine>,
    stream_count: usize,
    /// Streams are never destroyed, as buffers remember them; these can be handed out again.
    pub spare_streams: Vec<StreamId>,
    /// The host threads that have launched since the device was last idle.
    launchers: Vec<ThreadId>,
    /// Failures that went to another thread, but may have stopped this one's launches too.
    missed: Vec<(ThreadId, Error)>,
}

impl State {
    pub fn new(engine: Box<dyn Engine>) -> Self {
        Self { engine, stream_count: 1, spare_streams: vec![], launchers: vec![], missed: vec![] }
    }

    pub fn queue(&mut self) -> &mut dyn Queue {
        self.engine.queue()
    }

    pub fn take_stream(&mut self) -> Result<StreamId> {
        if let Some(spare) = self.spare_streams.pop() {
            return Ok(spare);
        }
        self.queue().add_stream()?;
        self.stream_count += 1;
        Ok(self.stream_count - 1)
    }

    /// Whether all work so far is in the main stream, which needs no ordering.
    pub fn has_one_stream(&self) -> bool {
        self.stream_count == 1
    }

    pub fn note_launch(&mut self) {
        thread_local!(static CURRENT: ThreadId = thread::current().id());
        let current = CURRENT.with(|id| *id);
        if !self.launchers.contains(&current) {
            self.launchers.push(current);
        }
    }

    /// Waits for one stream. If a kernel has reported anything, it waits for all, and delivers that.
    pub fn settle(&mut self, stream: StreamId) -> Result<()> {
        if self.has_one_stream() || self.engine.has_news(stream)? {
            return self.settle_all();
        }
        self.take_missed()
    }

    pub fn settle_all(&mut self) -> Result<()> {
        for stream in MAIN_STREAM + 1..self.stream_count {
            self.queue().wait(stream)?;
        }
        let News { failure, output, lost_lines } = self.engine.take_news()?;
        if !output.is_empty() {
            print!("{}", String::from_utf8_lossy(&output));
        }
        if lost_lines > 0 {
            eprintln!(
                "warning: {lost_lines} lines that kernels printed were lost; at most {OUTPUT_BYTES} bytes are kept between two waits"
            );
        }
        let (launchers, current) = (std::mem::take(&mut self.launchers), thread::current().id());
        let earlier = self.take_missed();
        let Some(failure) = failure else { return earlier };
        for other in launchers.into_iter().filter(|&launcher| launcher != current) {
            if self.missed.iter().all(|(thread, _)| *thread != other) {
                self.missed.push((other, failure.clone()));
            }
        }
        earlier.and(Err(failure))
    }

    fn take_missed(&mut self) -> Result<()> {
        let mut own = self.missed.extract_if(.., |(id, _)| *id == thread::current().id());
        own.next().map_or(Ok(()), |(_, failure)| Err(failure))
    }
}

impl Drop for State {
    fn drop(&mut self) {
        self.missed.clear();
        if let Err(error @ (Error::Panic(_) | Error::Sanitizer { .. })) = self.settle_all() {
            eprintln!("error: {error}\nnote: the program never waited for that launch");
        }
    }
}
