//! What `cargo dcompute test` runs tests with. Host crates and archives call it, so it must keep working.

use crate::generated::{Embedded, Program};
use crate::{Device, Error, Launch};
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

/// Set in the process that runs one kernel test.
const IS_CHILD: &str = "__DCOMPUTE_KERNEL_TEST";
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

impl KernelTest {
    /// Runs it in a process of its own, since only that can be ended if the kernel hangs.
    pub fn run(&self) -> Result<(), Failure> {
        if env::var_os(IS_CHILD).is_some() {
            print!("{SEPARATOR}");
            let verdict = self.judge(self.launch());
            println!("{SEPARATOR}{}{SEPARATOR}", verdict.err().unwrap_or_default());
            return Ok(());
        }
        let (mut printed, failure) = (Vec::new(), |error: io::Error| Failure(error.to_string()));
        let mut command = Command::new(env::current_exe().map_err(failure)?);
        command.args(["--exact", self.name, "--include-ignored", "--nocapture"]).env(IS_CHILD, "1");
        let status = watch(command, &mut printed).map_err(failure)?;
        let printed = String::from_utf8_lossy(&printed);
        let parts = Vec::from_iter(printed.split(SEPARATOR));
        print!("{}", parts.get(1).unwrap_or(&""));
        match (status, &parts[..]) {
            (Some(status), [_, _, "", _]) if status.success() => Ok(()),
            (_, [_, _, complaint, _]) if !complaint.is_empty() => Err(Failure((*complaint).into())),
            (Some(status), _) => Err(Failure(format!("the test's process ended with {status}"))),
            (None, _) => Err(Failure(format!("the test {}", too_slow()))),
        }
    }

    fn launch(&self) -> crate::Result<()> {
        let device = Device::best()?;
        let program = Program::load(&device, self.embedded)?;
        // SAFETY: a test takes no arguments.
        unsafe { program.launch(self.index, Launch::threads(self.threads), [])? };
        device.synchronize()
    }

    fn judge(&self, outcome: crate::Result<()>) -> Result<(), String> {
        match (outcome, self.should_panic) {
            (Ok(()), None) => Ok(()),
            (Ok(()), Some(_)) => Err("the test did not panic as expected".into()),
            (Err(Error::Panic(panic)), Some(expected)) => {
                match panic.message().contains(expected) {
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
