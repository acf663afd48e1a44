use crate::common::*;

#[derive(Clone, Copy)]
pub struct Location<'a> {
    file: &'a str,
    line: u32,
    column: u32,
}

impl<'a> Location<'a> {
    /// It stops the interpreter.
    pub fn caller() -> &'static Location<'static> {
        any()
    }

    pub fn file(&self) -> &'a str {
        self.file
    }

    pub fn line(&self) -> u32 {
        self.line
    }

    pub fn column(&self) -> u32 {
        self.column
    }
}

crate::fmt::builtin! {
    [] Debug for Location<'_>, |_, f| f.write_str(any());
    [] Display for Location<'_>, |_, f| f.write_str(any());
}
