//! What cargo's configuration files and variables say that matters to device builds.

use anyhow::{Context, Result};
use cargo_config2::Config;

pub fn load() -> Result<Config> {
    Config::load().context("cannot read cargo's configuration")
}

/// The `--cfg` and `--check-cfg` among the rustflags that cargo has for the target `triple`.
///
/// All other flags stay out. They are meant for the host, and some would undo our own.
pub fn cfg_flags(settings: &Config, triple: &str) -> Result<Vec<String>> {
    let flags = settings.rustflags(triple).context("cannot read cargo's `rustflags`")?;
    Ok(only_cfgs(flags.unwrap_or_default().flags))
}

fn only_cfgs(flags: Vec<String>) -> Vec<String> {
    let (mut flags, mut kept) = (flags.into_iter(), Vec::new());
    while let Some(flag) = flags.next() {
        match flag.split_once('=') {
            Some(("--cfg" | "--check-cfg", _)) => kept.push(flag),
            None if flag == "--cfg" || flag == "--check-cfg" => {
                kept.extend(flags.next().map(|value| format!("{flag}={value}")))
            }
            _ => {}
        }
    }
    kept
}

#[test]
fn both_spellings_are_kept_and_nothing_else() {
    let flags = r#"-C opt-level=0 --cfg a="b" -Ctarget-cpu=native --cfg=c --check-cfg cfg(c)"#;
    let kept = only_cfgs(flags.split(' ').map(Into::into).collect());
    assert_eq!(kept, [r#"--cfg=a="b""#, "--cfg=c", "--check-cfg=cfg(c)"]);
}
