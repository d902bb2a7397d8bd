//! The progress bar, which names the kernel that has been compiling for longest.

use indicatif::{ProgressBar, ProgressState, ProgressStyle};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// The kernels that are being compiled, each with when it began, the earliest first.
#[derive(Clone, Default)]
struct Running(Arc<Mutex<Vec<(String, Instant)>>>);

impl Running {
    fn lock(&self) -> MutexGuard<'_, Vec<(String, Instant)>> {
        self.0.lock().expect("no holder panics")
    }

    /// As in `kernels::public_key (12s)`.
    fn slowest(&self, now: Instant) -> String {
        let running = self.lock();
        let Some((name, began)) = running.first() else { return String::new() };
        match now.duration_since(*began).as_secs() {
            0 => name.clone(),
            seconds => format!("{name} ({seconds}s)"),
        }
    }
}

pub struct Progress {
    bar: ProgressBar,
    running: Running,
}

/// Counts its kernel as finished when it is dropped.
pub struct Task<'a> {
    progress: &'a Progress,
    name: String,
}

impl Progress {
    /// The bar shows only on a terminal.
    pub fn new(is_quiet: bool) -> Self {
        let running = Running::default();
        let shown = running.clone();
        let slowest = move |_: &ProgressState, line: &mut dyn std::fmt::Write| {
            let _ = line.write_str(&shown.slowest(Instant::now()));
        };
        let template = "{prefix:>12.cyan.bold} [{bar:27}] {pos}/{len}: {slowest}";
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let style = style.with_key("slowest", slowest).progress_chars("=> ");
        let bar = if is_quiet { ProgressBar::hidden() } else { ProgressBar::new(0) };
        Self { bar: bar.with_style(style).with_prefix("Building"), running }
    }

    pub fn add_kernels(&self, count: usize) {
        self.bar.inc_length(count as u64);
        if !self.bar.is_hidden() {
            self.bar.enable_steady_tick(Duration::from_millis(250));
        }
    }

    pub fn begin(&self, name: String) -> Task<'_> {
        self.running.lock().push((name.clone(), Instant::now()));
        Task { progress: self, name }
    }

    /// Hides the bar while `print` runs.
    pub fn suspend(&self, print: impl FnOnce()) {
        self.bar.suspend(print);
    }
}

impl Drop for Task<'_> {
    fn drop(&mut self) {
        let mut running = self.progress.running.lock();
        if let Some(index) = running.iter().position(|(name, _)| *name == self.name) {
            running.remove(index);
        }
        // Drawing the bar takes the lock.
        drop(running);
        self.progress.bar.inc(1);
    }
}

#[test]
fn the_bar_names_the_kernel_that_has_run_longest() {
    let progress = Progress::new(true);
    let shown = || {
        let began = progress.running.lock()[0].1;
        progress.running.slowest(began + Duration::from_secs(12))
    };
    let [first, slow, quick] = ["first", "slow", "quick"].map(|name| progress.begin(name.into()));
    drop((first, quick));
    let _last = progress.begin("last".into());
    assert_eq!((shown(), progress.bar.position()), ("slow (12s)".into(), 2));
    drop(slow);
    assert_eq!(shown(), "last (12s)");
}
