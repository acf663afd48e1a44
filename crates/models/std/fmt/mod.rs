//! Formatting.
//!
//! The interpreter produces the exact text. Provers see only what can fail: the package's own `fmt` impls are called
//! with any options, and the writer gets any text, any number of times.

mod apart;
mod arguments;
mod builders;
mod formatter;
mod values;

use crate::common::*;
pub use arguments::{Argument, Arguments};
pub use builders::*;
pub use formatter::Formatter;
pub(crate) use values::builtin;

pub type Result = std::result::Result<(), Error>;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Error;

error_message!(Error, "an error occurred when formatting an argument");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alignment {
    Left,
    Right,
    Center,
}

macro_rules! traits {
    ($($name:ident { $($more:tt)* })*) => {$(
        pub trait $name {
            fn fmt(&self, f: &mut Formatter<'_>) -> Result;

            /// Not in std: whether `fmt` runs none of the package's code, and fails only if the writer does.
            fn model_is_builtin(&self) -> bool {
                false
            }

            $($more)*
        }
    )*};
}
traits! {
    Display {
        /// Not in std: the text, if the value is a string.
        fn model_as_text(&self) -> Option<&str> { None }
    }
    Debug {} LowerHex {} UpperHex {} Binary {} Octal {} LowerExp {} UpperExp {} Pointer {}
}

/// Implements formatting traits for a type by those of the value that it holds or points to.
macro_rules! forward {
    ($params:tt $ty:ty => $target:ty, |$this:ident| $view:expr, $($trait:ident)*) => {
        $(crate::fmt::forward!($trait: $params $ty => $target, |$this| $view);)*
    };
    ($trait:ident: [$($params:tt)*] $ty:ty => $target:ty, |$this:ident| $view:expr) => {
        impl<$($params)*> crate::fmt::$trait for $ty where $target: crate::fmt::$trait {
            fn fmt(&self, f: &mut crate::fmt::Formatter<'_>) -> crate::fmt::Result {
                let $this = self;
                <$target as crate::fmt::$trait>::fmt($view, f)
            }

            fn model_is_builtin(&self) -> bool {
                let $this = self;
                <$target as crate::fmt::$trait>::model_is_builtin($view)
            }
        }
    };
}
pub(crate) use forward;

forward!([T: ?Sized] &T => T, |this| this, Display Debug LowerHex UpperHex Binary Octal LowerExp UpperExp);
forward!([T: ?Sized] &mut T => T, |this| this, Display Debug LowerHex UpperHex);

pub trait Write {
    fn write_str(&mut self, text: &str) -> Result;
    fn write_char(&mut self, c: char) -> Result {
        self.write_str(c.encode_utf8(&mut [0; 4]))
    }

    fn write_fmt(mut self: &mut Self, args: Arguments<'_>) -> Result {
        write(&mut self, args)
    }
}

impl<W: Write + ?Sized> Write for &mut W {
    fn write_str(&mut self, text: &str) -> Result {
        W::write_str(self, text)
    }

    fn write_char(&mut self, c: char) -> Result {
        W::write_char(self, c)
    }

    fn write_fmt(&mut self, args: Arguments<'_>) -> Result {
        W::write_fmt(self, args)
    }
}

impl Write for String {
    fn write_str(&mut self, text: &str) -> Result {
        self.push_str(text);
        Ok(())
    }

    fn write_char(&mut self, c: char) -> Result {
        self.push(c);
        Ok(())
    }

    fn write_fmt(&mut self, args: Arguments<'_>) -> Result {
        let (text, result) = render(args);
        self.push_str(&text);
        result
    }
}

pub fn write(output: &mut dyn Write, args: Arguments<'_>) -> Result {
    Formatter::new(Some(output)).write_fmt(args)
}

/// The text, as far as it got. No writer is involved, so only a `fmt` impl can fail.
pub(crate) fn render(args: Arguments<'_>) -> (String, Result) {
    if !executing() && args.is_builtin {
        return (any(), Ok(()));
    }
    let mut f = Formatter::new(None);
    let result = f.write_fmt(args);
    (f.into_text(), result)
}

pub fn format(args: Arguments<'_>) -> String {
    let (text, result) = render(args);
    check::call(result.is_ok());
    text
}
