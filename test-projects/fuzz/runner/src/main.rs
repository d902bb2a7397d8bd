//! `runner BACKEND SECONDS` runs each program natively and on the back end. It prints a line for each:
//! the program's name, and then `ok` or what went wrong.
//!
//! Child processes do the work, so that a driver that crashes or hangs costs only one program.

mod machine;

use machine::{Comparison, Launch};
use rayon::prelude::*;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::{env, error::Error, thread, time::Duration};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

macro_rules! table {
    ($($name:ident)*) => {
        const PROGRAMS: &[(&str, Launch)] = &[$(
            (stringify!($name), |all, only, words, singles, doubles, global| {
                all.$name(programs::support::THREADS, only, words, singles, doubles, global)
            }),
        )*];
    };
}
programs::with_all_programs!(table);

/// The work of a child process. It prints one line for each of the programs `names`.
fn compare(backend: &str, names: &[String]) -> Result<()> {
    let comparison = Comparison::new(backend.parse()?)?;
    for (_, launch) in PROGRAMS.iter().filter(|(name, _)| names.iter().any(|it| it == name)) {
        // After an error the device may be lost, so the process ends.
        let fault = comparison.difference(*launch)?;
        println!("{}", fault.map_or("ok".into(), |fault| format!("on {backend}: {fault}")));
    }
    Ok(())
}

/// Has children run `names`, and starts a new child after each program that ends or hangs one.
fn supervise(backend: &str, limit: Duration, mut names: &[&str]) -> Result<()> {
    while !names.is_empty() {
        let mut command = Command::new(env::current_exe()?);
        let mut child = command.args([backend, "--"]).args(names).stdout(Stdio::piped()).spawn()?;
        let (output, (sender, lines)) =
            (child.stdout.take().expect("it is piped"), mpsc::channel());
        thread::spawn(move || {
            BufReader::new(output).lines().try_for_each(|line| sender.send(line))
        });
        while let Some(name) = names.split_off_first() {
            let fault = match lines.recv_timeout(limit) {
                Ok(line) => {
                    println!("{name} {}", line?);
                    continue;
                }
                Err(RecvTimeoutError::Timeout) => {
                    child.kill().map(|()| format!("still ran after {limit:?}"))?
                }
                Err(RecvTimeoutError::Disconnected) => {
                    format!("ended its process with {}", child.wait()?)
                }
            };
            println!("{name} on {backend}: {fault}");
            break;
        }
        child.wait()?;
    }
    Ok(())
}

fn main() -> Result<()> {
    match &Vec::from_iter(env::args().skip(1))[..] {
        [backend, mark, names @ ..] if mark == "--" => compare(backend, names),
        [backend, seconds] => {
            let limit = Duration::from_secs(seconds.parse()?);
            let names = Vec::from_iter(PROGRAMS.iter().map(|(name, _)| *name));
            let share = names.len().div_ceil(rayon::current_num_threads()).max(1);
            names.par_chunks(share).try_for_each(|names| supervise(backend, limit, names))
        }
        _ => Err("usage: runner BACKEND SECONDS".into()),
    }
}

#[test]
fn programs_that_once_failed_match_their_native_runs() -> Result<()> {
    let comparison = Comparison::new(gpu::runtime::Device::best()?.backend())?;
    for &(name, launch) in PROGRAMS {
        assert_eq!(comparison.difference(launch)?, None, "{name}");
    }
    Ok(())
}
