//! How the primitive types and sequences look.

use super::formatter::{DEBUG_LOWER_HEX, DEBUG_UPPER_HEX};
use super::*;

/// Implements a trait for a type that runs none of the package's code. Provers skip the body.
macro_rules! builtin {
    ($([$($params:tt)*] $trait:ident for $ty:ty, |$this:pat_param, $f:ident| $body:expr;)*) => {$(
        impl<$($params)*> crate::fmt::$trait for $ty {
            fn fmt(&self, $f: &mut crate::fmt::Formatter<'_>) -> crate::fmt::Result {
                let $this = self;
                if executing() { $body } else { $f.write_anything() }
            }

            fn model_is_builtin(&self) -> bool {
                true
            }
        }
    )*};
}
pub(crate) use builtin;

fn write_digits(
    f: &mut Formatter<'_>,
    is_nonnegative: bool,
    mut rest: u128,
    radix: u128,
    prefix: &str,
    ten: u8,
) -> Result {
    let mut digits = seq_new::<u8>();
    loop {
        let digit = (rest % radix) as u8;
        seq_insert(&mut digits, 0, if digit < 10 { b'0' + digit } else { ten + (digit - 10) });
        rest /= radix;
        if rest == 0 {
            return f.pad_integral(is_nonnegative, prefix, cast_pointer(&*digits));
        }
    }
}

fn decimal<T: Int>(value: T, f: &mut Formatter<'_>) -> Result {
    let negative = lt(value, T::ZERO);
    write_digits(f, !negative, if negative { wrapping_sub(0, cast(value)) } else { cast(value) }, 10, "", 0)
}

/// A negative number shows as its two's complement.
fn bits<T: Int>(value: T, f: &mut Formatter<'_>, radix: u128, prefix: &str, ten: u8) -> Result {
    write_digits(f, true, cast::<T, u128>(value) & u128::MAX >> (128 - T::BITS), radix, prefix, ten)
}

fn quoted(text: &str, quote: char, f: &mut Formatter<'_>) -> Result {
    f.write_char(quote)?;
    for c in text.chars() {
        if c != quote && matches!(c, '"' | '\'') {
            f.write_char(c)?;
        } else {
            f.write_str(&crate::char::debug_text(c))?;
        }
    }
    f.write_char(quote)
}

builtin! {
    [T: Int] Display for Of<T>, |this, f| decimal(this.0, f);
    [T: Int] LowerHex for Of<T>, |this, f| bits(this.0, f, 16, "0x", b'a');
    [T: Int] UpperHex for Of<T>, |this, f| bits(this.0, f, 16, "0x", b'A');
    [T: Int] Octal for Of<T>, |this, f| bits(this.0, f, 8, "0o", 0);
    [T: Int] Binary for Of<T>, |this, f| bits(this.0, f, 2, "0b", 0);
    [T: Int] Debug for Of<T>, |this, f| match (f.has(DEBUG_LOWER_HEX), f.has(DEBUG_UPPER_HEX)) {
        (true, _) => LowerHex::fmt(this, f),
        (_, true) => UpperHex::fmt(this, f),
        _ => decimal(this.0, f),
    };
    [] Display for bool, |this, f| f.pad(if *this { "true" } else { "false" });
    [] Debug for bool, |this, f| Display::fmt(this, f);
    [] Debug for (), |_, f| f.pad("()");
    [] Display for char, |this, f| match (f.width(), f.precision()) {
        (None, None) => f.write_char(*this),
        _ => f.pad(&crate::char::encode(*this)),
    };
    [] Debug for char, |this, f| quoted(&crate::char::encode(*this), '\'', f);
    [] Debug for str, |this, f| quoted(this, '"', f);
    [] Debug for String, |this, f| quoted(this, '"', f);
}

macro_rules! texts {
    ($($ty:ty)*) => {$(
        impl Display for $ty {
            fn fmt(&self, f: &mut Formatter<'_>) -> Result {
                f.pad(self)
            }

            fn model_is_builtin(&self) -> bool {
                true
            }

            fn model_as_text(&self) -> Option<&str> {
                Some(self)
            }
        }
    )*};
}
texts!(str String);

impl<T: Debug> Debug for [T] {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.debug_list().entries(self).finish()
    }

    fn model_is_builtin(&self) -> bool {
        len(self) == 0 || self[any_below(len(self))].model_is_builtin()
    }
}

forward!([T, const N: usize] [T; N] => [T], |this| this, Debug);
forward!([T] Vec<T> => [T], |this| &this.items, Debug);

fn address(f: &mut Formatter<'_>) -> Result {
    f.pad("0x0")
}

builtin! {
    [T: ?Sized] Debug for *const T, |_, f| address(f);
    [T: ?Sized] Debug for *mut T, |_, f| address(f);
    [T: ?Sized] Pointer for *const T, |_, f| address(f);
    [T: ?Sized] Pointer for *mut T, |_, f| address(f);
    [T: ?Sized] Pointer for &T, |_, f| address(f);
}
