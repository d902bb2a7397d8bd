//! Reads what kernels have left in a device's report.

use crate::command::{Label, Reports};
use crate::{Error, Panic};
use dcompute_abi::report::{OUTPUT_BYTES, PANIC_TEXT_BYTES, PanicText, Report, Status};
use dcompute_manifest::Kernel;
use dcompute_manifest::panic_table::{ELIDED, Location};
use std::mem::offset_of;

/// All of the report but its printed output.
const HEAD_BYTES: usize = offset_of!(Report, output);

pub fn is_clear(status: &Status) -> bool {
    status.panic.serial | status.output_wanted | status.lost_lines == 0
}

fn head(bytes: &[u8]) -> (Status, PanicText) {
    let at = |offset: usize| bytes[..HEAD_BYTES][offset..].as_ptr();
    // SAFETY: both lie in the head, and are all integers.
    unsafe {
        (
            at(offset_of!(Report, status)).cast::<Status>().read_unaligned(),
            at(offset_of!(Report, text)).cast::<PanicText>().read_unaligned(),
        )
    }
}

/// How many more bytes of a report [`read`] needs after these first ones, if any.
pub fn missing_bytes(bytes: &[u8]) -> Option<usize> {
    if bytes.is_empty() {
        return Some(HEAD_BYTES);
    }
    let (status, _) = head(bytes);
    let output = match status.output_wanted as usize {
        wanted @ ..=OUTPUT_BYTES => wanted,
        _ => OUTPUT_BYTES.saturating_sub(status.output_left as usize),
    };
    Some(HEAD_BYTES + output - bytes.len()).filter(|&missing| missing > 0)
}

/// `kernel` finds a kernel by the number in its launch's header.
pub fn read<'a>(bytes: &[u8], kernel: impl Fn(u32) -> Option<&'a Kernel>) -> Reports {
    let (status, text) = head(bytes);
    let label = Label { stream: (status.panic.kernel >> 32) as u32, serial: status.panic.serial };
    let error = || match kernel(status.panic.kernel as u32) {
        Some(kernel) => Error::Panic(panic(&status, &text, kernel).into()),
        None => Error::invalid(
            "an unsafe or foreign kernel has overwritten the runtime's memory".into(),
        ),
    };
    Reports {
        failure: (label.serial != 0).then(|| (error(), label)),
        output: super::output::render(&bytes[HEAD_BYTES..]),
        lost_lines: status.lost_lines,
    }
}

fn panic(status: &Status, text: &PanicText, kernel: &Kernel) -> Panic {
    let record = &status.panic;
    let (message, location, thread) = if status.text_is_complete == 0 {
        let location = kernel.panics.locations.get(record.location as usize).cloned();
        (kernel.panics.message(record.message, &record.values), location, record.thread)
    } else {
        let &PanicText { thread, line, column, file_length, length, ref bytes } = text;
        let kept = &bytes[..PANIC_TEXT_BYTES.min(length as usize)];
        let (file, message) = kept.split_at(kept.len().min(file_length as usize));
        let [file, message] = [file, message].map(|it| String::from_utf8_lossy(it).into_owned());
        let rest = if kept.len() < length as usize { ELIDED } else { "" };
        (message + rest, Some(Location { file, line, column }), thread)
    };
    // A block of a tile kernel is one logical thread.
    let has_tiles = kernel.parameters.iter().any(|parameter| parameter.tile.is_some());
    let width = kernel.block.filter(|_| has_tiles).map_or(1, |block| block[0].into());
    Panic {
        kernel: kernel.name.clone(),
        message,
        location,
        thread: thread.map(|it| (it / width) as usize),
    }
}
