//! Floats as text, for the interpreter.
//!
//! Every float is a finite decimal, so printing and parsing both come down to comparing exact expansions. A decimal
//! means a float if it lies between the midpoints to that float's neighbours. The `f32` nearest to 0.1 is
//! 0.100000001490..., between the midpoints 0.0999999977... and 0.1000000052...; cut to one digit it gives 0.1,
//! which lies between them too, so that is how it prints.

use crate::common::*;
use crate::fmt::{self, builtin, Formatter};
use crate::str::FromStr;

/// `0.digits * 10^point`, with no zero at either end of the digits. Zero has no digits and the least point.
#[derive(Clone, PartialEq, PartialOrd)]
struct Decimal {
    point: i32,
    digits: Box<[u8]>,
}

impl Decimal {
    fn new(mut digits: Box<[u8]>, mut point: i32) -> Decimal {
        while digits.first() == Some(&0) {
            seq_remove(&mut digits, 0);
            point -= 1;
        }
        let used = digits.iter().rposition(|&digit| digit != 0).map_or(0, |last| last + 1);
        seq_split_off(&mut digits, used);
        Decimal { point: if used == 0 { i32::MIN } else { point }, digits }
    }

    /// `mantissa * 2^exponent`. Halving is multiplying by five and moving the point.
    fn exact(mantissa: u64, exponent: i32) -> Decimal {
        let (mut digits, mut carry, mut factor) = (seq_new::<u8>(), mantissa as u128, 1);
        let mut left = exponent.unsigned_abs();
        loop {
            let mut index = len(&*digits);
            while index > 0 {
                index -= 1;
                carry += digits[index] as u128 * factor;
                (digits[index], carry) = ((carry % 10) as u8, carry / 10);
            }
            while carry > 0 {
                seq_insert(&mut digits, 0, (carry % 10) as u8);
                carry /= 10;
            }
            if left == 0 {
                let point = len(&*digits) as i32 + exponent.min(0);
                return Decimal::new(digits, point);
            }
            let step = left.min(50);
            (factor, left) = (if exponent < 0 { 5u128 } else { 2 }.wrapping_pow(step), left - step);
        }
    }

    fn digit(&self, index: i64) -> u8 {
        if index >= 0 && index < len(&*self.digits) as i64 {
            self.digits[index as usize]
        } else {
            0
        }
    }

    /// Cut to `count` digits, and if `up` made larger by one in the last place.
    fn cut(&self, count: i64, up: bool) -> Decimal {
        let mut digits = seq_repeat(0, count as usize + 1);
        let mut carry = up as u8;
        for index in (0..=count).rev() {
            let sum = self.digit(index - 1) + carry;
            (digits[index as usize], carry) = (sum % 10, sum / 10);
        }
        Decimal::new(digits, self.point + 1)
    }

    /// To `count` digits, ties to even.
    fn rounded(&self, count: i64) -> Decimal {
        if count < 0 {
            return Decimal::new(seq_new(), 0);
        }
        let length = len(&*self.digits) as i64;
        if count >= length {
            return self.clone();
        }
        let is_tie = self.digit(count) == 5 && length == count + 1;
        self.cut(count, if is_tie { self.digit(count - 1) % 2 == 1 } else { self.digit(count) >= 5 })
    }

    /// The digits from `start` on, with a point before the one at `point`.
    fn text(&self, start: i64, point: i64, places: i64) -> String {
        let mut text = String::new();
        for index in start..point + places {
            text.push_str(if index == point { "." } else { "" });
            text.push((b'0' + self.digit(index)) as char);
        }
        text
    }
}

/// The layout of a float type. Its floats that are not negative are in the order of their bits.
#[derive(Clone, Copy)]
struct Format {
    fraction_bits: u32,
    least_exponent: i32,
    infinity: u64,
}

const SINGLE: Format = Format { fraction_bits: 23, least_exponent: -149, infinity: 0xff << 23 };
const DOUBLE: Format = Format { fraction_bits: 52, least_exponent: -1074, infinity: 0x7ff << 52 };

impl Format {
    /// The float with these bits, or with `halves` 1 the midpoint to the next.
    fn expand(self, bits: u64, halves: u64) -> Decimal {
        let scale = (bits >> self.fraction_bits).saturating_sub(1);
        let mantissa = bits - (scale << self.fraction_bits);
        Decimal::exact(
            2 * mantissa + halves,
            if bits + halves == 0 { 0 } else { self.least_exponent + scale as i32 - 1 },
        )
    }

    fn shortest(self, bits: u64) -> Decimal {
        let exact = self.expand(bits, 0);
        if bits == 0 {
            return exact;
        }
        let (low, high) = (self.expand(bits - 1, 1), self.expand(bits, 1));
        let means_it =
            |near: &Decimal| if bits & 1 == 0 { low <= *near && *near <= high } else { low < *near && *near < high };
        let mut count = 1;
        loop {
            let (below, above) = (exact.cut(count, false), exact.cut(count, true));
            match (means_it(&below), means_it(&above)) {
                (true, true) if exact.digit(count) >= 5 => return above,
                (true, _) => return below,
                (false, true) => return above,
                (false, false) => count += 1,
            }
        }
    }

    /// The bits of the nearest float, found by stepping from a guess.
    fn nearest(self, value: &Decimal, guess: u64) -> u64 {
        let is_beyond =
            |bits: u64| if bits & 1 == 0 { *value > self.expand(bits, 1) } else { *value >= self.expand(bits, 1) };
        let mut bits = guess;
        while bits < self.infinity && is_beyond(bits) {
            bits += 1;
        }
        while bits > 0 && !is_beyond(bits - 1) {
            bits -= 1;
        }
        bits
    }
}

#[derive(Clone, Copy)]
enum Style {
    Plain { least_places: i64 },
    Scientific(&'static str),
}

fn show(f: &mut Formatter<'_>, format: Format, bits: u64, negative: bool, style: Style) -> fmt::Result {
    let sign = if negative {
        "-"
    } else if f.sign_plus() {
        "+"
    } else {
        ""
    };
    if bits >= format.infinity {
        return if bits == format.infinity { f.pad_number(sign, "", "inf") } else { f.pad_number("", "", "NaN") };
    }
    let precision = f.precision().map(|places| places as i64);
    let value = match (precision, style) {
        (None, _) => format.shortest(bits),
        (Some(places), Style::Scientific(_)) => format.expand(bits, 0).rounded(places + 1),
        (Some(places), Style::Plain { .. }) => {
            let exact = format.expand(bits, 0);
            exact.rounded(exact.point as i64 + places)
        }
    };
    let (length, point) = (len(&*value.digits) as i64, if value.digits.is_empty() { 1 } else { value.point as i64 });
    let text = match style {
        Style::Plain { least_places } => {
            value.text(point.min(1) - 1, point, precision.unwrap_or(least_places.max(length - point)))
        }
        Style::Scientific(mark) => {
            let mut exponent = Formatter::new(None);
            fmt::Display::fmt(&Of(point - 1), &mut exponent)?;
            value.text(0, 1, precision.unwrap_or((length - 1).max(0))) + mark + &exponent.into_text()
        }
    };
    f.pad_number(sign, "", &text)
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseFloatError {
    kind: Kind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Kind {
    Empty,
    Invalid,
}

impl std::fmt::Display for ParseFloatError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(if let Kind::Empty = self.kind {
            "cannot parse float from empty string"
        } else {
            "invalid float literal"
        })
    }
}

impl std::error::Error for ParseFloatError {}

fn without_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

fn read_decimal(text: &str) -> Option<Decimal> {
    let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let ((whole, fraction), (is_small, exponent)) =
        (number.split_once('.').unwrap_or((number, "")), without_sign(exponent));
    let digits_of = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    if len(whole) + len(fraction) == 0
        || len(exponent) == 0
        || ![whole, fraction, exponent].iter().all(|part| digits_of(part))
    {
        return None;
    }
    let shift = exponent.bytes().fold(0, |shift, byte| (shift * 10 + (byte - b'0') as i32).min(1 << 20));
    let mut digits = Vec::new();
    whole.bytes().chain(fraction.bytes()).for_each(|byte| digits.put(byte - b'0'));
    Some(Decimal::new(digits.items, len(whole) as i32 + if is_small { -shift } else { shift }))
}

/// Within a few places of the nearest `f64`, and whether it is that one.
fn estimate(value: &Decimal) -> (f64, bool) {
    let count = len(&*value.digits).min(19) as i64;
    let whole = (0..count).fold(0u64, |whole, index| whole * 10 + value.digit(index) as u64) as f64;
    let power = if count == 0 { 0 } else { (value.point as i64 - count).max(-600) };
    // Up to 10^22 a power of ten is exact, so there is one rounding.
    if count <= 15 && power.unsigned_abs() <= 22 {
        let scale = 10u128.wrapping_pow(power.unsigned_abs() as u32) as f64;
        return (if power < 0 { whole / scale } else { whole * scale }, true);
    }
    (whole * pow(10.0, (power / 2) as f64) * pow(10.0, (power - power / 2) as f64), false)
}

macro_rules! scientific {
    ($T:ident: $($trait:ident $letter:literal)*) => {$(
        impl fmt::$trait for $T {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                // std counts the digit before the point too, in 16 bits.
                check::call(!matches!(f.precision(), Some(65535)) || perhaps());
                if executing() { Of(*self).show(f, Style::Scientific($letter)) } else { f.write_anything() }
            }
        }
    )*};
}

macro_rules! floats {
    ($($T:ident $format:ident;)*) => {$(
        impl Of<$T> {
            fn show(self, f: &mut Formatter<'_>, style: Style) -> fmt::Result {
                show(f, $format, self.0.abs().to_bits().into(), self.0.is_sign_negative(), style)
            }
        }

        scientific!($T: LowerExp "e" UpperExp "E");

        builtin! {
            [] Display for $T, |this, f| Of(*this).show(f, Style::Plain { least_places: 0 });
            [] Debug for $T, |this, f| {
                let is_extreme = f.precision().is_none() && *this != 0.0 && (this.abs() < 1e-4 || this.abs() >= 1e16);
                Of(*this).show(f, if is_extreme { Style::Scientific("e") } else { Style::Plain { least_places: 1 } })
            };
        }

        impl FromStr for $T {
            type Err = ParseFloatError;

            fn from_str(text: &str) -> Result<$T, ParseFloatError> {
                if !executing() {
                    return any();
                }
                let (negative, rest) = without_sign(text);
                let size = match read_decimal(rest).map(|value| (estimate(&value), value)) {
                    Some(((near, true), _)) if near as $T as f64 == near => near as $T,
                    Some(((near, _), value)) =>
                        $T::from_bits(cast($format.nearest(&value, (near as $T).to_bits().into()))),
                    None if rest.eq_ignore_ascii_case("inf") || rest.eq_ignore_ascii_case("infinity") => $T::INFINITY,
                    None if rest.eq_ignore_ascii_case("nan") => $T::NAN,
                    None if len(text) == 0 => return Err(ParseFloatError { kind: Kind::Empty }),
                    None => return Err(ParseFloatError { kind: Kind::Invalid }),
                };
                Ok(if negative { -size } else { size })
            }
        }
    )*};
}
floats! {
    f32 SINGLE;
    f64 DOUBLE;
}
