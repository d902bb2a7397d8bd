//! What `cargo dcompute test` runs tests with. Host crates and archives call it, so it must keep working.

use crate::generated::{Embedded, Program};
use crate::{Device, Error, Launch};
use dcompute_manifest::panic_table::ELIDED;
use std::io::{self, Read, Write};
use std::process::{Command, ExitCode, ExitStatus};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::{env, fmt, time::Duration, time::Instant};

/// The variable that holds the seconds for which a test may run.
pub const TIME_LIMIT: &str = "DCOMPUTE_TEST_TIMEOUT";
/// The seconds for which a test may run, unless [`TIME_LIMIT`] is set.
pub const DEFAULT_TIME_LIMIT: u64 = 120;
/// The variable that turns the CPU back end's sanitizer on.
pub const SANITIZE: &str = "DCOMPUTE_SANITIZE";

/// In the process that runs one kernel test, the index of the kernel to launch.
const CHILD_KERNEL: &str = "__DCOMPUTE_KERNEL_TEST";
/// What that process reports after its complaint, if the test's second kernel could say more.
const INCOMPLETE: &str = "incomplete";
/// Sets that process's report apart from what libtest prints around it.
const SEPARATOR: &str = "\u{1e}dcompute\u{1e}";

fn time_limit() -> u64 {
    env::var(TIME_LIMIT).ok().and_then(|text| text.parse().ok()).unwrap_or(DEFAULT_TIME_LIMIT)
}

/// Runs a command and passes its standard output on. Returns `None` if the command printed nothing for
/// the whole time limit, and so was killed.
fn watch(mut command: Command, mut output: impl Write) -> io::Result<Option<ExitStatus>> {
    let mut child = command.stdout(std::process::Stdio::piped()).spawn()?;
    let (mut pipe, (sender, chunks)) = (child.stdout.take().expect("it is piped"), mpsc::channel());
    std::thread::spawn(move || {
        let mut chunk = [0; 4096];
        while let Ok(length @ 1..) = pipe.read(&mut chunk) {
            let _ = sender.send(chunk[..length].to_vec());
        }
    });
    let limit = Duration::from_secs(time_limit());
    let mut deadline = Instant::now().checked_add(limit);
    loop {
        let left = deadline.map_or(limit, |at| at.saturating_duration_since(Instant::now()));
        match chunks.recv_timeout(left) {
            Ok(chunk) => {
                output.write_all(&chunk).and_then(|()| output.flush())?;
                // libtest's remark on a slow test is no progress.
                if !String::from_utf8_lossy(&chunk).contains("has been running for over") {
                    deadline = Instant::now().checked_add(limit);
                }
            }
            Err(RecvTimeoutError::Disconnected) => return child.wait().map(Some),
            Err(RecvTimeoutError::Timeout) => {
                return child.kill().and_then(|()| child.wait()).map(|_| None);
            }
        }
    }
}

fn too_slow() -> String {
    format!("ran past the time limit of {} s; `--timeout` changes that", time_limit())
}

/// Runs the test program in `words`, and ends it if no test finishes within the time limit. With no
/// words, it prints the name of the device that tests would get.
pub fn supervise(mut words: impl Iterator<Item = std::ffi::OsString>) -> ExitCode {
    let outcome = match words.next() {
        None => Device::best().map(|it| println!("{}", it.name())).map_err(|error| match error {
            Error::Unavailable { reason, .. } => reason,
            other => other.to_string(),
        }),
        Some(program) => {
            let mut command = Command::new(&program);
            command.args(words);
            match watch(command, io::stdout()) {
                Ok(Some(status)) => match status.code().map(u8::try_from) {
                    Some(Ok(code)) => return ExitCode::from(code),
                    // A signal, or on Windows a code of 32 bits, whose low byte could be zero.
                    _ => Err(format!("error: the tests ended with {status}")),
                },
                Ok(None) => Err(format!("\nerror: a test {}", too_slow())),
                Err(error) => Err(format!("error: cannot run `{}`: {error}", program.display())),
            }
        }
    };
    outcome
        .map_err(|complaint| eprintln!("{complaint}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// A `#[dcompute::test]`.
pub struct KernelTest {
    /// Its name in libtest.
    pub name: &'static str,
    /// The tests of its crate.
    pub embedded: &'static Embedded,
    /// Its position in `embedded`.
    pub index: usize,
    /// The position of a second kernel for it, which formats panic messages on the device. That is
    /// slow to compile, so it runs only if the first kernel's panic has lost a part of its message.
    pub formatting_index: Option<usize>,
    /// The size of the one block that runs it.
    pub threads: [u32; 3],
    /// What the message of its panic must hold, if it must panic.
    pub should_panic: Option<&'static str>,
}

/// Why a test failed.
pub struct Failure(String);

/// libtest prints this form.
impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// What one process has found.
struct Attempt {
    /// What the kernel printed.
    output: String,
    /// Unless the process was cut short.
    is_finished: bool,
    /// Whether it failed with a panic whose message has lost a part.
    is_incomplete: bool,
    verdict: Result<(), String>,
}

impl KernelTest {
    /// Runs it in a process of its own, since only that can be ended if the kernel hangs.
    pub fn run(&self) -> Result<(), Failure> {
        if let Some(index) = env::var(CHILD_KERNEL).ok().and_then(|index| index.parse().ok()) {
            print!("{SEPARATOR}");
            let outcome = self.launch(index);
            let has_lost =
                matches!(&outcome, Err(Error::Panic(it)) if it.message().contains(ELIDED));
            let complaint = self.judge(outcome, index).err().unwrap_or_default();
            let mark = if has_lost && !complaint.is_empty() { INCOMPLETE } else { "" };
            println!("{SEPARATOR}{complaint}{SEPARATOR}{mark}{SEPARATOR}");
            return Ok(());
        }
        let failure = |error: io::Error| Failure(error.to_string());
        let mut attempt = self.attempt(self.index).map_err(failure)?;
        if let Some(index) = self.formatting_index.filter(|_| attempt.is_incomplete) {
            let second = self.attempt(index).map_err(failure)?;
            // A test that has panicked and must not, fails even if it does not panic again.
            if second.is_finished && (second.verdict.is_err() || self.should_panic.is_some()) {
                attempt = second;
            } else if let Err(complaint) = &mut attempt.verdict {
                let why = second.verdict.err().unwrap_or_else(|| "the test did not panic".into());
                *complaint += &format!("\nnote: in a second run, for the whole message, {why}");
            }
        }
        print!("{}", attempt.output);
        attempt.verdict.map_err(Failure)
    }

    /// Has a new process launch the kernel at `index`.
    fn attempt(&self, index: usize) -> io::Result<Attempt> {
        let (mut printed, mut command) = (Vec::new(), Command::new(env::current_exe()?));
        command.args(["--exact", self.name, "--include-ignored", "--nocapture"]);
        command.env(CHILD_KERNEL, index.to_string());
        let status = watch(command, &mut printed)?;
        let printed = String::from_utf8_lossy(&printed);
        let parts = Vec::from_iter(printed.split(SEPARATOR));
        let (is_finished, verdict) = match (status, &parts[..]) {
            (Some(status), [_, _, "", _, _]) if status.success() => (true, Ok(())),
            (_, [_, _, complaint, _, _]) if !complaint.is_empty() => {
                (true, Err((*complaint).into()))
            }
            (Some(status), _) => (false, Err(format!("the test's process ended with {status}"))),
            (None, _) => (false, Err(format!("the test {}", too_slow()))),
        };
        let output = parts.get(1).copied().unwrap_or_default().into();
        Ok(Attempt {
            output,
            is_finished,
            is_incomplete: parts.get(3) == Some(&INCOMPLETE),
            verdict,
        })
    }

    fn launch(&self, index: usize) -> crate::Result<()> {
        let device = Device::best()?;
        let program = Program::load(&device, self.embedded)?;
        // SAFETY: a test takes no arguments.
        unsafe { program.launch(index, Launch::threads(self.threads), [])? };
        device.synchronize()
    }

    /// `outcome` is that of the kernel at `index`.
    fn judge(&self, outcome: crate::Result<()>, index: usize) -> Result<(), String> {
        match (outcome, self.should_panic) {
            (Ok(()), None) => Ok(()),
            (Ok(()), Some(_)) => Err("the test did not panic as expected".into()),
            (Err(Error::Panic(panic)), Some(expected)) => {
                // The mark of a lost part is no text of the message.
                let holds = match self.formatting_index {
                    Some(second) if second != index => {
                        panic.message().split(ELIDED).any(|part| part.contains(expected))
                    }
                    _ => panic.message().contains(expected),
                };
                match holds {
                    true => Ok(()),
                    false => {
                        Err(format!("{panic}\nnote: the message was expected to hold {expected:?}"))
                    }
                }
            }
            (Err(error), _) => Err(error.to_string()),
        }
    }
}
