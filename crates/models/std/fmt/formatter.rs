use super::*;

/// A placeholder's options, with the flags laid out as rustc encodes them.
#[derive(Clone, Copy)]
pub(super) struct Options {
    pub(super) flags: u32,
    pub(super) width: usize,
    pub(super) precision: usize,
}

const FILL: u32 = (1 << 21) - 1;
const PLUS: u32 = 1 << 21;
const MINUS: u32 = 1 << 22;
const ALTERNATE: u32 = 1 << 23;
const ZERO_PAD: u32 = 1 << 24;
pub(super) const DEBUG_LOWER_HEX: u32 = 1 << 25;
pub(super) const DEBUG_UPPER_HEX: u32 = 1 << 26;
const HAS_WIDTH: u32 = 1 << 27;
const HAS_PRECISION: u32 = 1 << 28;
const ALIGNMENT_SHIFT: u32 = 29;

impl Options {
    pub(super) const PLAIN: Options = Options { flags: ' ' as u32 | 3 << ALIGNMENT_SHIFT, width: 0, precision: 0 };
}

pub struct Formatter<'a> {
    /// Without one, the output gathers in `text`, and writing cannot fail.
    writer: Option<&'a mut dyn Write>,
    text: String,
    pub(super) options: Options,
    /// The nesting of `{:#?}`.
    pub(super) depth: u32,
    at_line_start: bool,
}

impl<'a> Formatter<'a> {
    pub(crate) fn new(writer: Option<&'a mut dyn Write>) -> Self {
        Formatter { writer, text: String::new(), options: Options::PLAIN, depth: 0, at_line_start: false }
    }

    pub(crate) fn into_text(self) -> String {
        if executing() {
            self.text
        } else {
            any()
        }
    }

    /// What provers see of all output.
    pub(crate) fn write_anything(&mut self) -> Result {
        let Some(writer) = &mut self.writer else { return Ok(()) };
        while any() {
            if let Err(error) = if any() { Write::write_str(*writer, any()) } else { Write::write_char(*writer, any()) }
            {
                return Err(error);
            }
        }
        Ok(())
    }

    fn emit(&mut self, text: &str) -> Result {
        match &mut self.writer {
            Some(writer) => Write::write_str(*writer, text),
            None => Write::write_str(&mut self.text, text),
        }
    }

    pub fn write_str(&mut self, text: &str) -> Result {
        if !executing() {
            return self.write_anything();
        }
        if self.depth == 0 {
            return self.emit(text);
        }
        for line in text.split_inclusive('\n') {
            for _ in 0..if self.at_line_start { self.depth } else { 0 } {
                self.emit("    ")?;
            }
            self.at_line_start = line.ends_with('\n');
            self.emit(line)?;
        }
        Ok(())
    }

    /// Enters a nested part of `{:#?}`, which starts a line.
    pub(super) fn indent(&mut self) {
        if executing() {
            (self.depth, self.at_line_start) = (self.depth + 1, true);
        }
    }

    pub(super) fn outdent(&mut self) {
        if executing() {
            self.depth -= 1;
        }
    }

    pub fn write_fmt(&mut self, args: Arguments<'_>) -> Result {
        let options = self.options;
        let result = args.write(self);
        self.options = options;
        result
    }

    pub(super) fn has(&self, flag: u32) -> bool {
        self.options.flags & flag != 0
    }

    pub fn fill(&self) -> char {
        if executing() {
            cast(self.options.flags & FILL)
        } else {
            any()
        }
    }

    pub fn width(&self) -> Option<usize> {
        if self.has(HAS_WIDTH) {
            Some(self.options.width)
        } else {
            None
        }
    }

    pub fn precision(&self) -> Option<usize> {
        if self.has(HAS_PRECISION) {
            Some(self.options.precision)
        } else {
            None
        }
    }

    pub fn sign_plus(&self) -> bool {
        self.has(PLUS)
    }

    pub fn sign_minus(&self) -> bool {
        self.has(MINUS)
    }

    pub fn alternate(&self) -> bool {
        self.has(ALTERNATE)
    }

    pub fn sign_aware_zero_pad(&self) -> bool {
        self.has(ZERO_PAD)
    }

    pub fn align(&self) -> Option<Alignment> {
        match self.options.flags >> ALIGNMENT_SHIFT & 3 {
            0 => Some(Alignment::Left),
            1 => Some(Alignment::Right),
            2 => Some(Alignment::Center),
            _ => None,
        }
    }

    fn repeat(&mut self, c: char, count: usize) -> Result {
        for _ in 0..count {
            self.write_char(c)?;
        }
        Ok(())
    }

    /// How many characters `parts` lack to fill the width.
    fn missing(&self, parts: &[&str]) -> usize {
        let mut missing = self.options.width;
        if missing > 0 {
            for part in parts {
                missing = missing.saturating_sub(part.chars().count());
            }
        }
        missing
    }

    pub(super) fn write_parts(&mut self, parts: &[&str]) -> Result {
        if !executing() {
            return self.write_anything();
        }
        for part in parts {
            if len(*part) > 0 {
                self.write_str(part)?;
            }
        }
        Ok(())
    }

    fn write_aligned(&mut self, parts: &[&str], default: Alignment) -> Result {
        let missing = self.missing(parts);
        if missing == 0 {
            return self.write_parts(parts);
        }
        let before = match self.align().unwrap_or(default) {
            Alignment::Left => 0,
            Alignment::Right => missing,
            Alignment::Center => missing / 2,
        };
        self.repeat(self.fill(), before)?;
        self.write_parts(parts)?;
        self.repeat(self.fill(), missing - before)
    }

    pub fn pad(&mut self, mut text: &str) -> Result {
        if !executing() {
            return self.write_anything();
        }
        if let Some(precision) = self.precision() {
            if let Some((end, _)) = text.char_indices().nth(precision) {
                text = subslice(text, 0, end);
            }
        }
        self.write_aligned(&[text], Alignment::Left)
    }

    pub fn pad_integral(&mut self, is_nonnegative: bool, prefix: &str, digits: &str) -> Result {
        if !executing() {
            return self.write_anything();
        }
        let sign = if !is_nonnegative {
            "-"
        } else if self.sign_plus() {
            "+"
        } else {
            ""
        };
        self.pad_number(sign, if self.alternate() { prefix } else { "" }, digits)
    }

    pub(crate) fn pad_number(&mut self, sign: &str, prefix: &str, digits: &str) -> Result {
        if !self.sign_aware_zero_pad() {
            return self.write_aligned(&[sign, prefix, digits], Alignment::Right);
        }
        self.write_parts(&[sign, prefix])?;
        self.repeat('0', self.missing(&[sign, prefix, digits]))?;
        self.write_str(digits)
    }
}

impl Write for Formatter<'_> {
    fn write_str(&mut self, text: &str) -> Result {
        Formatter::write_str(self, text)
    }

    fn write_fmt(&mut self, args: Arguments<'_>) -> Result {
        Formatter::write_fmt(self, args)
    }

    fn write_char(&mut self, c: char) -> Result {
        if !executing() {
            return self.write_anything();
        }
        match &mut self.writer {
            Some(writer) if self.depth == 0 => Write::write_char(*writer, c),
            _ => self.write_str(crate::char::encode(c).as_str()),
        }
    }
}
