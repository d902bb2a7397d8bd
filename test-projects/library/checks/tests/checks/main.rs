//! The device library and the runtime, on whichever back end `cargo dcompute test` chooses.

mod accuracy;
mod arguments;
mod atomics;
mod bare_driver;
mod buffers;
mod dlpack;
#[cfg(feature = "slow")]
mod every_float;
mod failures;
mod graphs;
mod halves;
mod images;
mod indices;
mod interop;
mod kernels;
mod model;
mod pool;
mod printing;
mod process;
mod streams;
mod waiting;

use gpu::runtime::{Device, Result};
use std::task::{Context, Poll, Wake};
use std::{env, process::Command, sync::Arc, thread};

/// A device of this test's own, so that no other test's panic reaches it.
fn setup() -> Result<(Device, gpu::Probes)> {
    let device = Device::best()?;
    let kernels = gpu::Probes::load(&device)?;
    Ok((device, kernels))
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, words: &str) {
    let message = outcome.err().expect("it must be refused").to_string();
    assert!(message.contains(words), "`{words}` is not in: {message}");
}

/// An executor for one future.
fn block_on<T>(future: impl Future<Output = T> + Send) -> T {
    struct Sleeper(thread::Thread);
    impl Wake for Sleeper {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }
    let (mut future, waker) = (Box::pin(future), Arc::new(Sleeper(thread::current())).into());
    loop {
        if let Poll::Ready(value) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
            return value;
        }
        thread::park();
    }
}

fn on_another_thread<T: Send>(action: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| scope.spawn(action).join().unwrap())
}

/// Runs the calling test again, alone in a process that has `variables`, and there calls `test`.
fn in_own_process(variables: &[(&str, &str)], test: impl FnOnce() -> Result<()>) -> Result<()> {
    const MARK: &str = "IS_OWN_PROCESS";
    if env::var_os(MARK).is_some() {
        return test();
    }
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", thread::current().name().unwrap(), "--nocapture"]);
    let output = command.envs(variables.iter().copied()).env(MARK, "1").output().unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success() && printed.contains(" 1 passed"), "{printed}");
    assert!(!printed.contains("Validation Error"), "{printed}");
    Ok(())
}
