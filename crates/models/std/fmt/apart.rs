//! `write!` to a dependency's own buffer.
//!
//! Any writer that becomes a `dyn Write` may be behind every `Formatter` of the program, and its failures would be
//! charged to each `write!` in the package. So the text is first gathered, and the buffer gets it afterwards.

use super::*;

/// Stands for a writer that may refuse any piece.
struct Pieces(std::vec::Vec<std::string::String>);

impl Write for Pieces {
    fn write_str(&mut self, text: &str) -> Result {
        if executing() && !text.is_empty() {
            self.0.push(std::string::String::from(text));
        }
        if perhaps() {
            Err(Error)
        } else {
            Ok(())
        }
    }

    fn write_char(&mut self, c: char) -> Result {
        if executing() {
            self.0.push(std::string::String::from(c));
        }
        self.write_str("")
    }
}

/// `aplomb-mono` calls this in place of `Write::write_fmt`, for a `W` that shares nothing with the `fmt` impls.
#[allow(dead_code, reason = "only instantiation calls it")]
fn write_apart<W: Write>(writer: &mut W, args: Arguments<'_>) -> Result {
    let mut pieces = Pieces(std::vec::Vec::new());
    let mut result = write(&mut pieces, args);
    if executing() {
        for piece in &pieces.0 {
            writer.write_str(piece)?;
        }
        return result;
    }
    // A `fmt` impl may go on after an error, and may hide it.
    while any() {
        let written = if any() { writer.write_str(any()) } else { writer.write_char(any()) };
        if any() {
            result = written;
        }
    }
    result
}
