//! Only the bound of `peek` suggests a reader that runs dry, and `new` has none.
use std::io::BufRead;

pub struct Lexer<R>(R);

impl<R> Lexer<R> {
    pub fn new(source: R) -> Lexer<R> {
        Lexer(source)
    }
}

impl<R: BufRead> Lexer<R> {
    pub fn peek(&mut self) -> Option<()> {
        let had_one = self.0.fill_buf().ok()?.len() == 1;
        self.0.consume(usize::from(had_one)); //~ unknown range
        assert!(!had_one || self.0.fill_buf().ok()?.is_empty()); //~ refuted assert
        Some(())
    }
}
