//! libtest keeps what a test prints to itself, so each of these runs again in a process of its own.

use crate::setup;
use gpu::runtime::{Device, Result};
use std::{env, process::Command, process::exit};

/// What `work` prints to standard output and to standard error.
fn printed(test: &str, work: impl FnOnce(&Device, &gpu::Probes) -> Result<()>) -> [String; 2] {
    const START: &str = "output begins\n";
    if env::var_os("IS_PRINTING").is_some() {
        print!("{START}");
        setup().and_then(|(device, kernels)| work(&device, &kernels)).unwrap();
        exit(0);
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--exact", &format!("printing::{test}"), "--nocapture"]).env("IS_PRINTING", "1");
    let output = child.output().unwrap();
    let [out, errors] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{errors}");
    // `compute-sanitizer` adds lines of its own.
    let lines = out.split_once(START).unwrap().1.split_inclusive('\n');
    [lines.filter(|line| !line.starts_with("=====")).collect(), errors]
}

#[test]
fn lines_are_formatted_as_on_the_host() {
    let [out, _] = printed("lines_are_formatted_as_on_the_host", |device, kernels| {
        kernels.print_primitives(1, -2, 0.1)?;
        kernels.print_formatted(1, 5)?;
        println!("before the wait");
        device.synchronize()
    });
    let expected = "before the wait\n\n{-2} 0xfffe +1.000e-1 0.1 **a\"b**|\"a\\\"b\"\n\
                    170141183460469231731687303715884105727 é true |7\n0.099975586 -2.00\nSome(4) 5\n";
    assert_eq!(out, expected);
}

#[test]
fn lines_past_the_buffer_are_counted() {
    const LINES: usize = 60_000;
    let [out, errors] = printed("lines_past_the_buffer_are_counted", |device, kernels| {
        kernels.print_position(LINES, &device.zeros(LINES)?)?;
        device.synchronize()?;
        // The buffer is empty again, and a panic does not lose what came before it.
        kernels.print_position(1, &device.upload(&[1])?)?;
        assert!(device.synchronize().is_err());
        Ok(())
    });
    let kept = out.strip_suffix("thread 000000 reporting\n").unwrap();
    let number =
        |line: &str| line.strip_prefix("thread ")?.strip_suffix(" reporting")?.parse().ok();
    let threads: std::collections::BTreeSet<usize> =
        kept.lines().map(|line| number(line).unwrap()).collect();
    assert!(threads.len() > 20_000 && threads.len() == kept.lines().count());
    assert!(errors.contains(&format!("warning: {} lines", LINES - threads.len())), "{errors}");
}
