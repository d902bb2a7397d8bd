//! Reads what kernels have left in a device's report.

use crate::engine::{GRANULE, MAIN_STREAM, News, Placement, Queue, StreamId, bytes_of};
use crate::{Error, Panic, Result};
use dcompute_abi::report::{OUTPUT_BYTES, PANIC_TEXT_BYTES, PanicText, Report, Status};
use dcompute_manifest::Kernel;
use dcompute_manifest::panic_table::{ELIDED, Location};
use std::mem::{MaybeUninit, offset_of};

pub struct Mailbox {
    pub address: u64,
    /// That of the last launch; zero if the report is known to be clear.
    serial: u32,
}

impl Mailbox {
    pub fn new(queue: &mut dyn Queue) -> Result<Self> {
        let report =
            queue.allocate(size_of::<Report>().next_multiple_of(GRANULE), Placement::Device)?;
        // No other stream would wait for the zeroing.
        queue.wait(MAIN_STREAM).map(|()| Self { address: report.address, serial: 0 })
    }

    pub fn next_serial(&mut self) -> u32 {
        self.serial = self.serial % u32::MAX + 1;
        self.serial
    }

    /// # Safety
    /// The report must have a `T` at `offset`, and any bits must be a valid one.
    unsafe fn read<T>(&self, queue: &mut dyn Queue, stream: StreamId, offset: usize) -> Result<T> {
        let mut value = MaybeUninit::<T>::uninit();
        // SAFETY: the caller's promise.
        unsafe {
            let bytes = std::slice::from_raw_parts_mut(value.as_mut_ptr().cast(), size_of::<T>());
            queue.read(stream, self.address + offset as u64, bytes)?;
            Ok(value.assume_init())
        }
    }

    /// Waits for `stream`, and gives the status unless it is clear.
    pub fn status(&self, queue: &mut dyn Queue, stream: StreamId) -> Result<Option<Status>> {
        if self.serial == 0 {
            return queue.wait(stream).map(|()| None);
        }
        // SAFETY: it is all integers.
        let status: Status = unsafe { self.read(queue, stream, offset_of!(Report, status))? };
        Ok((status.panic.serial | status.output_wanted | status.lost_lines != 0).then_some(status))
    }

    /// Clears the report. `kernel` finds a kernel by the number in its launch's header.
    pub fn take<'a>(
        &mut self,
        queue: &mut dyn Queue,
        kernel: impl Fn(usize) -> Option<&'a Kernel>,
    ) -> Result<News> {
        let mut news = News::default();
        if let Some(status) = self.status(queue, MAIN_STREAM)? {
            if let Some(kernel) =
                kernel(status.panic.kernel as usize).filter(|_| status.panic.serial != 0)
            {
                news.failure = Some(Error::Panic(self.panic(queue, &status, kernel)?.into()));
            }
            (news.output, news.lost_lines) = (self.output(queue, &status)?, status.lost_lines);
            // SAFETY: the report begins with its status.
            unsafe { queue.write(MAIN_STREAM, self.address, bytes_of(&[Status::default()]))? };
        }
        self.serial = 0;
        Ok(news)
    }

    fn output(&self, queue: &mut dyn Queue, status: &Status) -> Result<Vec<u8>> {
        let length = match status.output_wanted as usize {
            0 => return Ok(Vec::new()),
            wanted @ ..=OUTPUT_BYTES => wanted,
            _ => OUTPUT_BYTES.saturating_sub(status.output_left as usize),
        };
        let mut output = Vec::with_capacity(length);
        let start = self.address + offset_of!(Report, output) as u64;
        // SAFETY: the report has this many bytes of output.
        unsafe {
            queue.read(MAIN_STREAM, start, &mut output.spare_capacity_mut()[..length])?;
            output.set_len(length);
        }
        Ok(super::output::render(&output))
    }

    fn panic(&self, queue: &mut dyn Queue, status: &Status, kernel: &Kernel) -> Result<Panic> {
        let record = &status.panic;
        let (message, location, thread) = if status.text_is_complete == 0 {
            let location = kernel.panics.locations.get(record.location as usize).cloned();
            (kernel.panics.message(record.message, &record.values), location, record.thread)
        } else {
            // SAFETY: it is all integers.
            let PanicText { thread, line, column, file_length, length, bytes } =
                unsafe { self.read(queue, MAIN_STREAM, offset_of!(Report, text))? };
            let kept = &bytes[..PANIC_TEXT_BYTES.min(length as usize)];
            let (file, message) = kept.split_at(kept.len().min(file_length as usize));
            let [file, message] =
                [file, message].map(|it| String::from_utf8_lossy(it).into_owned());
            let rest = if kept.len() < length as usize { ELIDED } else { "" };
            (message + rest, Some(Location { file, line, column }), thread)
        };
        Ok(Panic {
            kernel: kernel.name.clone(),
            message,
            location,
            thread: thread.map(|it| it as usize),
        })
    }
}
