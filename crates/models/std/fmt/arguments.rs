//! What `format_args!` expands to.

use super::formatter::Options;
use super::*;

#[derive(Clone, Copy)]
pub struct Argument<'a> {
    value: Value<'a>,
    is_builtin: bool,
}

macro_rules! arguments {
    ($($new:ident $trait:ident;)*) => {
        #[derive(Clone, Copy)]
        enum Value<'a> {
            /// A width or a precision.
            Count(usize),
            $($trait(&'a dyn $trait),)*
        }

        impl<'a> Argument<'a> {
            $(pub fn $new<T: $trait>(value: &'a T) -> Argument<'a> {
                Argument { value: Value::$trait(value), is_builtin: !executing() && value.model_is_builtin() }
            })*

            fn write(&self, f: &mut Formatter<'_>) -> Result {
                match self.value {
                    Value::Count(_) => Ok(()),
                    $(Value::$trait(value) => $trait::fmt(value, f),)*
                }
            }
        }
    };
}
arguments! {
    new_display Display;
    new_debug Debug;
    new_lower_hex LowerHex;
    new_upper_hex UpperHex;
    new_binary Binary;
    new_octal Octal;
    new_lower_exp LowerExp;
    new_upper_exp UpperExp;
    new_pointer Pointer;
}

impl Argument<'_> {
    pub fn from_usize(count: &usize) -> Self {
        check::call(*count <= u16::MAX as usize || perhaps());
        Argument { value: Value::Count(*count), is_builtin: true }
    }

    pub fn none() -> [Self; 0] {
        []
    }
}

#[derive(Clone, Copy)]
enum Template<'a> {
    Literal(&'static str),
    /// See [`Reader`].
    Encoded(&'a [u8]),
    /// From older toolchains: the text before each argument, and after the last.
    Pieces(&'a [&'static str]),
}

#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    template: Template<'a>,
    args: &'a [Argument<'a>],
    pub(crate) is_builtin: bool,
}

impl<'a> Arguments<'a> {
    fn with(template: Template<'a>, args: &'a [Argument<'a>]) -> Self {
        // If one argument is not built in, provers follow the run that picks it.
        let is_builtin = !executing() && (len(args) == 0 || args[any_below(len(args))].is_builtin);
        Arguments { template, args, is_builtin }
    }

    pub fn new<const N: usize, const M: usize>(template: &'a [u8; N], args: &'a [Argument<'a>; M]) -> Self {
        Arguments::with(Template::Encoded(template), args)
    }

    pub fn from_str(text: &'static str) -> Self {
        Arguments { template: Template::Literal(text), args: &[], is_builtin: true }
    }

    pub fn from_str_nonconst(text: &'static str) -> Self {
        Arguments::from_str(text)
    }

    pub fn new_const<const N: usize>(pieces: &'a [&'static str; N]) -> Self {
        Arguments::from_str(if N > 0 { pieces[0] } else { "" })
    }

    pub fn new_v1<const P: usize, const A: usize>(pieces: &'a [&'static str; P], args: &'a [Argument<'a>; A]) -> Self {
        Arguments::with(Template::Pieces(pieces), args)
    }

    pub fn as_str(&self) -> Option<&'static str> {
        if let Template::Literal(text) = self.template {
            Some(text)
        } else {
            None
        }
    }

    /// Leaves the formatter's options changed.
    pub(super) fn write(&self, f: &mut Formatter<'_>) -> Result {
        if !executing() {
            f.write_anything()?;
            while !self.is_builtin && any() {
                // By position, so that provers know the type of each.
                let mut position = 0;
                while position < len(self.args) {
                    if !self.args[position].is_builtin && any() {
                        f.options = any();
                        self.args[position].write(f)?;
                    }
                    position += 1;
                }
                f.write_anything()?;
            }
            return Ok(());
        }
        match self.template {
            Template::Literal(text) => f.write_str(text),
            Template::Encoded(bytes) => Reader { bytes, args: self.args }.write(f),
            Template::Pieces(pieces) => {
                for (index, piece) in pieces.iter().enumerate() {
                    f.write_str(piece)?;
                    if let Some(arg) = self.args.get(index) {
                        f.options = Options::PLAIN;
                        arg.write(f)?;
                    }
                }
                Ok(())
            }
        }
    }
}

/// Reads rustc's encoding of a format string. Each part starts with a byte: 0 ends the template, one below 0x80 is
/// the length of the text that follows, 0x80 is followed by such a length in two bytes, and any other is a
/// placeholder, whose low bits say which of its fields follow.
struct Reader<'a> {
    bytes: &'a [u8],
    args: &'a [Argument<'a>],
}

const HAS_FLAGS: usize = 1;
const HAS_WIDTH: usize = 2;
const HAS_PRECISION: usize = 4;
const HAS_POSITION: usize = 8;
const WIDTH_IS_ARGUMENT: usize = 16;
const PRECISION_IS_ARGUMENT: usize = 32;

impl Reader<'_> {
    fn number(&mut self, bytes: usize) -> usize {
        let digits = crate::slice::take_front(&mut self.bytes, bytes);
        digits.iter().rfold(0, |number, &byte| number << 8 | byte as usize)
    }

    fn count(&mut self, is_argument: bool) -> usize {
        let number = self.number(2);
        if !is_argument {
            return number;
        }
        if let Value::Count(count) = self.args[number].value {
            count
        } else {
            unreachable()
        }
    }

    fn write(mut self, f: &mut Formatter<'_>) -> Result {
        let mut position = 0;
        loop {
            let head = self.number(1);
            if head == 0 {
                return Ok(());
            }
            if head <= 0x80 {
                let length = if head == 0x80 { self.number(2) } else { head };
                f.write_str(cast_pointer(crate::slice::take_front(&mut self.bytes, length)))?;
                continue;
            }
            f.options = Options::PLAIN;
            if head & HAS_FLAGS != 0 {
                f.options.flags = self.number(4) as u32;
            }
            if head & HAS_WIDTH != 0 {
                f.options.width = self.count(head & WIDTH_IS_ARGUMENT != 0);
            }
            if head & HAS_PRECISION != 0 {
                f.options.precision = self.count(head & PRECISION_IS_ARGUMENT != 0);
            }
            if head & HAS_POSITION != 0 {
                position = self.number(2);
            }
            self.args[position].write(f)?;
            position += 1;
        }
    }
}

impl Display for Arguments<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_fmt(*self)
    }

    fn model_is_builtin(&self) -> bool {
        self.is_builtin
    }
}

impl Debug for Arguments<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_fmt(*self)
    }
}
