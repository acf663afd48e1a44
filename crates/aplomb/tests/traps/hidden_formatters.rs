//! A type of std without a model formats what it holds, which may be the package's own code.

use std::fmt;

struct Mute;

impl fmt::Debug for Mute {
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Err(fmt::Error)
    }
}

impl fmt::Display for Mute {
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Ok(())
    }
}

impl std::error::Error for Mute {}

pub fn error() -> std::io::Error {
    std::io::Error::other(Mute)
}

pub fn show(error: &std::panic::AssertUnwindSafe<std::io::Error>) -> String {
    format!("{error:?}") //~ panics: show(&std::panic::AssertUnwindSafe(error()))
}
