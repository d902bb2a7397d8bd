//! Formats text into the device's report.

use core::fmt::{self, Write};

/// A counter of the report's status.
macro_rules! status {
    ($($field:tt)*) => {
        // SAFETY: the report outlives the launch, and threads access its counters atomically.
        unsafe { core::sync::atomic::AtomicU32::from_ptr(&raw mut (*super::intrinsics::report()).status.$($field)*) }
    };
}

pub(super) use status;

/// Counts all that it is given, and keeps what fits.
pub struct Sink {
    pub(super) start: *mut u8,
    pub(super) capacity: usize,
    pub(super) length: usize,
}

impl Sink {
    #[inline]
    pub fn put(&mut self, bytes: &[u8]) {
        let kept = bytes.len().min(self.capacity.saturating_sub(self.length));
        // SAFETY: this thread has reserved the range.
        unsafe {
            self.start.wrapping_add(self.length).copy_from_nonoverlapping(bytes.as_ptr(), kept)
        };
        self.length = self.length.saturating_add(bytes.len());
    }

    #[inline]
    pub fn format(&mut self, text: fmt::Arguments) {
        // An error can only come from the user's own formatter, and leaves the text short.
        let _ = self.write_fmt(text);
    }
}

impl Write for Sink {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.put(text.as_bytes());
        Ok(())
    }
}

/// Offers the compiler a function to call for the panics whose messages the host could not rebuild.
#[cfg(debug_assertions)]
#[inline]
pub(crate) fn format_panics() {
    use core::{fmt::Arguments, panic::Location, sync::atomic::Ordering::Relaxed};
    use dcompute_abi::report::PANIC_TEXT_BYTES;

    fn format(message: Arguments, location: &Location) {
        if status!(panic.serial).load(Relaxed) != 0
            || status!(text_is_claimed).swap(1, Relaxed) != 0
        {
            return;
        }
        // SAFETY: this thread has claimed the text.
        let text = unsafe { &mut (*super::intrinsics::report()).text };
        let mut sink =
            Sink { start: text.bytes.as_mut_ptr(), capacity: PANIC_TEXT_BYTES, length: 0 };
        sink.put(location.file().as_bytes());
        text.file_length = sink.length as u32;
        sink.format(message);
        text.length = sink.length as u32;
        (text.line, text.column) = (location.line(), location.column());
        text.thread = super::global_id().map(|position| position as u64);
        status!(text_is_complete).store(1, Relaxed);
    }

    super::intrinsics::panic_formatter(format);
}
