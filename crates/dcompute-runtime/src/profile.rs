//! Times each command, for `cargo dcompute profile`.
//!
//! If [`VARIABLE`] names a file, each device adds a line of JSON to it for each [`Span`], as soon as a wait
//! shows that the command has ended. So several devices and processes can share the file, and a program that
//! is killed loses little.

use crate::command::{Command, Direction, Origin, Part, Route};
use crate::engine::{Queue, Stamp};
use crate::{Error, Properties, Result, timeline::Point};
use serde_json::json;
use std::fs::{File, OpenOptions};
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, SystemTime};

/// The environment variable that turns profiling on.
pub const VARIABLE: &str = "DCOMPUTE_PROFILE";

pub struct Profiler {
    log: Arc<Log>,
    unfinished: Vec<Span>,
}

struct Log {
    file: File,
    /// Tells this device from all others that share the file.
    device: String,
    /// One moment, by the device's clock and as the time since 1970.
    origin: (Arc<dyn Stamp>, Duration),
}

/// One command.
struct Span {
    point: Point,
    name: String,
    is_kernel: bool,
    bytes: usize,
    part: Part,
    stamps: [Arc<dyn Stamp>; 2],
}

pub struct Spans(Arc<Log>, Vec<Span>);

/// What a command that is no kernel is called, and how much it moves.
fn describe_transfer(command: &Command) -> Option<(&'static str, usize, Part)> {
    Some(match *command {
        Command::Copy(copy, Route::OnDevice) => ("copy", copy.size, Part::First),
        Command::Copy(copy, Route::ToDevice(part)) => ("write", copy.size, part),
        Command::Copy(copy, Route::ToHost(part)) => ("read", copy.size, part),
        Command::Fetch { data, .. } if data.size > 0 => ("read", data.size, Part::First),
        Command::Fill { words, .. } => ("fill", 4 * words, Part::First),
        Command::CopyImage { bytes, direction: Direction::ToImage, .. } => {
            ("copy to image", bytes, Part::First)
        }
        Command::CopyImage { bytes, .. } => ("copy from image", bytes, Part::First),
        _ => return None,
    })
}

impl Profiler {
    pub fn start(device: &Properties, idle_queue: &mut dyn Queue) -> Result<Option<Self>> {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let Some(path) = std::env::var_os(VARIABLE).filter(|path| !path.is_empty()) else {
            return Ok(None);
        };
        let file = OpenOptions::new().append(true).create(true).open(&path).map_err(|error| {
            Error::invalid(format!(
                "cannot write `{}`, which {VARIABLE} names: {error}",
                path.display()
            ))
        })?;
        let stamp = idle_queue.stamp()?;
        idle_queue.mark()?.wait()?;
        let origin = (stamp, SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
        let (Properties { name, backend, .. }, process) = (device, std::process::id());
        let device = format!("{name} on {backend} ({process}.{})", COUNT.fetch_add(1, Relaxed));
        Ok(Some(Self { log: Arc::new(Log { file, device, origin }), unfinished: Vec::new() }))
    }

    /// Queues `command` between two stamps.
    ///
    /// # Safety
    /// As for [`Queue::run`].
    pub unsafe fn run(
        &mut self,
        queue: &mut dyn Queue,
        command: &Command,
        origin: Origin,
        point: Point,
    ) -> Result<()> {
        let kernel = match command {
            Command::Dispatch(call) => Some(&*call.code.name),
            Command::Native(call) => Some(&*call.kernel.description.name),
            _ => None,
        };
        let described = kernel.map(|name| (name, 0, Part::First)).or(describe_transfer(command));
        // SAFETY: the caller's promise.
        let ((name, bytes, part), stamps) = unsafe {
            let Some(described) = described else { return queue.run(command, origin) };
            (described, queue.run_timed(command, origin)?)
        };
        let (name, is_kernel) = (name.into(), kernel.is_some());
        self.unfinished.push(Span { point, name, is_kernel, bytes, part, stamps });
        Ok(())
    }

    pub fn take(&mut self, is_finished: impl Fn(Point) -> bool) -> Spans {
        Spans(
            self.log.clone(),
            self.unfinished.extract_if(.., |span| is_finished(span.point)).collect(),
        )
    }
}

impl Spans {
    /// A span that the driver cannot time, as after the device is lost, is left out.
    pub fn write(self) {
        let Log { file, device, origin: (first_stamp, first_time) } = &*self.0;
        let line = |Span { point, name, is_kernel, bytes, part, stamps: [start, end] }: &Span| {
            let (since_origin, length) =
                (start.since(&**first_stamp).ok()?, end.since(&**start).ok()?);
            let [start, length] =
                [*first_time + since_origin, length].map(|it| it.as_nanos() as u64);
            let span = json!({
                "device": device, "stream": point.stream, "name": name, "is_kernel": is_kernel, "bytes": bytes,
                "is_continuation": *part == Part::Later, "start_ns": start, "length_ns": length,
            });
            Some(format!("{span}\n"))
        };
        let (lines, mut file) = (String::from_iter(self.1.iter().filter_map(line)), file);
        if let Err(error) = file.write_all(lines.as_bytes()) {
            eprintln!("warning: cannot add to the profile: {error}");
        }
    }
}
