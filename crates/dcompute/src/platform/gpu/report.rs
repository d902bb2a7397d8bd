//! Formats text into the device's report.

use core::fmt::{self, Arguments, Write};
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use dcompute_abi::report::{OUTPUT_BYTES, Report};

unsafe extern "C" {
    safe fn __dcompute_report() -> *mut Report;
}

/// A counter of the report's status.
macro_rules! status {
    ($($field:tt)*) => {
        // SAFETY: the report outlives the launch, and threads access its counters atomically.
        unsafe { AtomicU32::from_ptr(&raw mut (*__dcompute_report()).status.$($field)*) }
    };
}

/// Counts all that it is given, and keeps what fits.
struct Sink {
    start: *mut u8,
    capacity: usize,
    length: usize,
}

impl Write for Sink {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes() {
            if self.length < self.capacity {
                // SAFETY: this thread has reserved the range.
                unsafe { self.start.add(self.length).write(byte) };
            }
            self.length = self.length.wrapping_add(1);
        }
        Ok(())
    }
}

/// Where a line of `length` bytes goes, if there is room.
fn reserve(length: usize) -> Option<usize> {
    // Adding nothing once the buffer is full keeps the counter from wrapping.
    if length > OUTPUT_BYTES || status!(output_wanted).load(Relaxed) as usize > OUTPUT_BYTES {
        return None;
    }
    let start = status!(output_wanted).fetch_add(length as u32, Relaxed) as usize;
    let room = OUTPUT_BYTES.checked_sub(start)?;
    if length > room {
        status!(output_left).store(room as u32, Relaxed);
    }
    (length <= room).then_some(start)
}

/// What `println!` calls.
pub fn print_line(line: Arguments) {
    let mut sink = Sink { start: core::ptr::null_mut(), capacity: 0, length: 0 };
    // One loop for both passes, so that the formatting code is there once.
    loop {
        let _ = sink.write_fmt(line);
        if !sink.start.is_null() {
            return;
        }
        let capacity = sink.length;
        let Some(offset) = reserve(capacity.saturating_add(1)) else {
            status!(lost_lines).fetch_add(1, Relaxed);
            return;
        };
        // SAFETY: the range is reserved. Filling it first keeps the line whole if the second pass
        // gives less.
        unsafe {
            let start = (&raw mut (*__dcompute_report()).output).cast::<u8>().add(offset);
            start.write_bytes(b' ', capacity);
            start.add(capacity).write(b'\n');
            sink = Sink { start, capacity, length: 0 };
        }
    }
}

/// Offers the compiler a function to call for the panics whose messages the host could not rebuild.
#[cfg(debug_assertions)]
#[inline]
pub(crate) fn format_panics() {
    use core::panic::Location;
    use dcompute_abi::report::PANIC_TEXT_BYTES;

    unsafe extern "Rust" {
        safe fn __dcompute_panic_formatter(formatter: fn(Arguments, &Location));
    }

    fn format(message: Arguments, location: &Location) {
        if status!(panic.serial).load(Relaxed) != 0 || status!(text_is_claimed).swap(1, Relaxed) != 0 {
            return;
        }
        // SAFETY: this thread has claimed the text.
        let text = unsafe { &mut (*__dcompute_report()).text };
        let mut sink = Sink { start: text.bytes.as_mut_ptr(), capacity: PANIC_TEXT_BYTES, length: 0 };
        let _ = sink.write_str(location.file());
        text.file_length = sink.length as u32;
        let _ = sink.write_fmt(message);
        text.length = sink.length as u32;
        (text.line, text.column) = (location.line(), location.column());
        text.thread = super::global_id().map(|position| position as u64);
        status!(text_is_complete).store(1, Relaxed);
    }

    __dcompute_panic_formatter(format);
}
