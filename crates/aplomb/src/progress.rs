//! The progress bar, which is drawn only when standard error is a terminal.

use indicatif::{ProgressBar, ProgressStyle};
use std::io::Write;
use std::time::Duration;

/// Cargo's layout: a verb aligned to the right, then its object.
const READING: &str = "{prefix:>12.cyan.bold} {wide_msg} {elapsed}";
const DECIDING: &str = "{prefix:>12.cyan.bold} [{bar:25}] {pos}/{len} checks decided: {wide_msg} {elapsed}";

#[derive(Clone)]
pub struct Progress(ProgressBar);

impl Progress {
    pub fn start() -> Progress {
        // The log has the terminal to itself.
        let is_logging = tracing::level_enabled!(tracing::Level::ERROR);
        let bar = if is_logging { ProgressBar::hidden() } else { ProgressBar::no_length() };
        bar.set_style(style(READING));
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        Progress(bar)
    }

    pub fn hidden() -> Progress {
        Progress(ProgressBar::hidden())
    }

    pub fn step(&self, verb: &'static str, object: &str) {
        self.0.set_prefix(verb);
        self.0.set_message(object.to_owned());
    }

    pub fn count(&self, decided: usize, total: usize) {
        self.0.set_style(style(DECIDING));
        self.0.set_length(total as u64);
        self.0.set_position(decided as u64);
    }

    /// A line that stays, on a terminal or not.
    pub fn announce(&self, verb: &str, object: &str) {
        self.0.suspend(|| announce(verb, object));
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}

/// The same where there is no bar.
pub fn announce(verb: &str, object: &str) {
    let style = anstyle::AnsiColor::Green.on_default().bold();
    let _ = writeln!(anstream::stderr(), "{style}{verb:>12}{style:#} {object}");
}

fn style(template: &str) -> ProgressStyle {
    ProgressStyle::with_template(template).expect("the templates are well formed").progress_chars("=> ")
}
