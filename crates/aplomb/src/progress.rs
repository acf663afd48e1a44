//! The progress bar, which is drawn only when standard error is a terminal.

use indicatif::{ProgressBar, ProgressStyle};
use std::collections::BTreeSet;
use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

/// Cargo's layout: a verb aligned to the right, then its object.
const READING: &str = "{prefix:>12.cyan.bold} {wide_msg} {elapsed}";
const DECIDING: &str = "{prefix:>12.cyan.bold} [{bar:25}] {pos}/{len} checks decided: {wide_msg} {elapsed}";

#[derive(Clone)]
pub struct Progress {
    bar: ProgressBar,
    /// The failures that it has announced.
    found: Arc<Mutex<BTreeSet<String>>>,
}

impl Progress {
    pub fn start() -> Progress {
        // The log has the terminal to itself.
        let is_logging = tracing::level_enabled!(tracing::Level::ERROR);
        let bar = if is_logging { ProgressBar::hidden() } else { ProgressBar::no_length() };
        bar.set_style(style(READING));
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(200));
        }
        Progress { bar, found: Arc::default() }
    }

    pub fn hidden() -> Progress {
        Progress { bar: ProgressBar::hidden(), found: Arc::default() }
    }

    pub fn step(&self, verb: &'static str, object: &str) {
        self.bar.set_prefix(verb);
        self.bar.set_message(object.to_owned());
    }

    pub fn count(&self, decided: usize, total: usize) {
        self.bar.set_style(style(DECIDING));
        self.bar.set_length(total as u64);
        self.bar.set_position(decided as u64);
    }

    /// A line that stays, on a terminal or not.
    pub fn announce(&self, verb: &str, object: &str) {
        self.bar.suspend(|| announce(verb, object));
    }

    /// A line that stays, but only on a terminal, and once.
    pub fn found(&self, failure: String) {
        if !self.bar.is_hidden() && self.found.lock().unwrap_or_else(PoisonError::into_inner).insert(failure.clone()) {
            self.announce("Found", &annotate_snippets::normalize_untrusted_str(&failure));
        }
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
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
