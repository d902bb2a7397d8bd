//! `cargo dcompute profile`: runs a program whose runtime logs each command's time, and reports on that log.

use crate::shell::{self, Shell};
use anyhow::{Context, Result};
use dcompute_runtime::PROFILE_VARIABLE;
use serde::Deserialize;
use serde_json::json;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Duration;

/// One line of the log, as `profile.rs` of the runtime writes it.
#[derive(Deserialize)]
struct Span {
    device: String,
    stream: usize,
    name: String,
    is_kernel: bool,
    bytes: u64,
    /// Whether it is a later part of a large read or write.
    is_continuation: bool,
    start_ns: u64,
    length_ns: u64,
}

#[derive(Default)]
struct Total {
    count: u64,
    time: Duration,
    bytes: u64,
}

/// What one device has done.
#[derive(Default)]
struct Device {
    /// Its place in the trace.
    number: usize,
    /// By whether it is a kernel, and its name.
    totals: BTreeMap<(bool, String), Total>,
    streams: Vec<usize>,
}

pub fn run(mut cargo: Command, trace: &Path, shell: Shell) -> Result<ExitCode> {
    let unwritable = || format!("cannot write the trace to `{}`", trace.display());
    // Made first, so that a wrong path does not waste the run. It replaces an earlier trace only once it is whole.
    let folder = std::path::absolute(trace)?.with_file_name("");
    let mut draft = tempfile::NamedTempFile::new_in(folder).with_context(unwritable)?;
    let log = tempfile::NamedTempFile::new()?;
    // Ctrl-C reaches the program too, and the report follows when that has ended.
    signal_hook::flag::register(signal_hook::consts::SIGINT, Default::default())?;
    let status = cargo.env(PROFILE_VARIABLE, log.path()).status().context("cannot run `cargo`")?;
    let devices = convert(log.path(), BufWriter::new(&mut draft)).with_context(unwritable)?;
    if !devices.is_empty() {
        let tables = devices.iter().map(|(name, device)| format!("\n{name}\n{}", table(device)));
        io::stdout().write_all(String::from_iter(tables).as_bytes())?;
        draft.persist(trace).with_context(unwritable)?;
        shell.status("Wrote", format!("{}, which https://ui.perfetto.dev opens", trace.display()));
    } else if status.success() {
        shell::warning(
            "the program did not wait for any work on a device, so there is nothing to report",
        );
    }
    Ok(status
        .code()
        .and_then(|code| u8::try_from(code).ok())
        .map_or(ExitCode::FAILURE, ExitCode::from))
}

/// A line that is cut short, as by a kill, is left out.
fn spans(log: &Path) -> io::Result<impl Iterator<Item = Span>> {
    let lines = BufReader::new(File::open(log)?).split(b'\n').map_while(Result::ok);
    Ok(lines.filter_map(|line| serde_json::from_slice(&line).ok()))
}

/// Writes the log in Chrome's trace format, with a process for each device and a thread for each stream.
fn convert(log: &Path, mut trace: impl Write) -> io::Result<BTreeMap<String, Device>> {
    let first = spans(log)?.map(|span| span.start_ns).min().unwrap_or(0);
    let (mut devices, mut separator) = (BTreeMap::<String, Device>::new(), "");
    write!(trace, "{{\"displayTimeUnit\": \"ns\", \"traceEvents\": [")?;
    let mut add = |event| write!(trace, "{}\n{event}", std::mem::replace(&mut separator, ","));
    for span in spans(log)? {
        let (next, tid) = (devices.len() + 1, span.stream + 1);
        let device = devices
            .entry(span.device.clone())
            .or_insert(Device { number: next, ..Device::default() });
        let pid = device.number;
        if device.streams.is_empty() {
            add(
                json!({"ph": "M", "name": "process_name", "pid": pid, "args": {"name": span.device}}),
            )?;
        }
        if !device.streams.contains(&span.stream) {
            device.streams.push(span.stream);
            let name = match span.stream {
                0 => "main stream".into(),
                1 => "reads".into(),
                other => format!("stream {other}"),
            };
            add(
                json!({"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": {"name": name}}),
            )?;
        }
        let [ts, dur] =
            [span.start_ns - first, span.length_ns].map(|nanoseconds| nanoseconds as f64 / 1e3);
        let (cat, args) = if span.is_kernel {
            ("kernel", json!({}))
        } else {
            ("copy", json!({"bytes": span.bytes}))
        };
        add(
            json!({"ph": "X", "name": span.name, "cat": cat, "pid": pid, "tid": tid, "ts": ts, "dur": dur, "args": args}),
        )?;
        let total = device.totals.entry((span.is_kernel, span.name)).or_default();
        total.count += u64::from(!span.is_continuation);
        total.time += Duration::from_nanos(span.length_ns);
        total.bytes += span.bytes;
    }
    writeln!(trace, "\n]}}")?;
    trace.flush().map(|()| devices)
}

/// The longest first. A copy's name is in brackets, as a kernel may have the same.
fn table(device: &Device) -> String {
    let mut totals = Vec::from_iter(&device.totals);
    totals.sort_by_key(|(_, total)| std::cmp::Reverse(total.time));
    let all =
        totals.iter().map(|(_, total)| total.time).sum::<Duration>().max(Duration::from_nanos(1));
    let row = |((is_kernel, name), &Total { count, time, bytes }): (&(bool, String), &Total)| {
        let (share, mean) = (100.0 * time.div_duration_f64(all), time.div_f64(count.max(1) as f64));
        let name = if *is_kernel {
            name.clone()
        } else {
            format!("[{name}] {}", indicatif::HumanBytes(bytes))
        };
        format!("{share:>6.1}% {time:>11.3?} {count:>9} {mean:>11.3?}  {name}\n")
    };
    let head = format!("{:>7} {:>11} {:>9} {:>11}  Name\n", "Share", "Time", "Count", "Mean");
    head + &String::from_iter(totals.into_iter().map(row))
}
