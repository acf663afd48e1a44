//! Properties and escapes of characters.
//!
//! Unicode's tables are not here. The answers are exact for ASCII and for a few large blocks of letters, and
//! arbitrary for other characters.

use crate::common::*;
use crate::fmt;

enum Letter {
    Upper,
    Lower,
    Caseless,
}

/// Letters whose other case, if they have one, is 32 places away.
fn known_letter(c: char) -> Option<Letter> {
    match c {
        'A'..='Z' | 'À'..='Ö' | 'Ø'..='Þ' | 'Α'..='Ρ' | 'А'..='Я' => Some(Letter::Upper),
        'a'..='z' | 'à'..='ö' | 'ø'..='þ' | 'α'..='ρ' | 'а'..='я' => Some(Letter::Lower),
        'ぁ'..='ゖ' | 'ァ'..='ヺ' | '一'..='\u{9fa5}' | '가'..='힣' => Some(Letter::Caseless),
        _ => None,
    }
}

/// Printable, and neither a letter nor a number.
fn is_known_symbol(c: char) -> bool {
    matches!(c, '¡'..='©' | '×' | '÷' | '€' | '\u{fffd}' | '\u{1f300}'..='\u{1f64f}')
}

/// `of_letter` gives the answer for known letters; other known characters have `false`.
fn property(c: char, of_letter: impl FnOnce(Letter) -> bool) -> bool {
    match known_letter(c) {
        Some(letter) => of_letter(letter),
        None => c > '\u{a0}' && !is_known_symbol(c) && !Of(c).is_whitespace() && any(),
    }
}

impl Of<char> {
    pub fn is_whitespace(self) -> bool {
        matches!(self.0, '\t'..='\r' | ' ' | '\u{85}' | '\u{a0}' | '\u{1680}' | '\u{2000}'..='\u{200a}')
            || matches!(self.0, '\u{2028}' | '\u{2029}' | '\u{202f}' | '\u{205f}' | '\u{3000}')
    }

    pub fn is_control(self) -> bool {
        matches!(self.0, '\0'..='\x1f' | '\x7f'..='\u{9f}')
    }

    pub fn is_alphabetic(self) -> bool {
        property(self.0, |_| true)
    }

    pub fn is_numeric(self) -> bool {
        self.is_ascii_digit() || property(self.0, |_| false)
    }

    pub fn is_alphanumeric(self) -> bool {
        self.is_ascii_digit() || property(self.0, |_| true)
    }

    pub fn is_lowercase(self) -> bool {
        property(self.0, |letter| matches!(letter, Letter::Lower))
    }

    pub fn is_uppercase(self) -> bool {
        property(self.0, |letter| matches!(letter, Letter::Upper))
    }

    pub fn to_lowercase(self) -> ToLowercase {
        ToLowercase::new(if let Some(Letter::Upper) = known_letter(self.0) {
            single(cast(self.0 as u32 + 32))
        } else {
            uncased(self.0)
        })
    }

    pub fn to_uppercase(self) -> ToUppercase {
        ToUppercase::new(if let Some(Letter::Lower) = known_letter(self.0) {
            single(cast(self.0 as u32 - 32))
        } else {
            uncased(self.0)
        })
    }

    pub fn escape_unicode(self) -> EscapeUnicode {
        EscapeUnicode::new(escape(self.0, unicode_text))
    }

    pub fn escape_debug(self) -> EscapeDebug {
        EscapeDebug::new(escape(self.0, debug_text))
    }

    pub fn escape_default(self) -> EscapeDefault {
        EscapeDefault::new(escape(self.0, default_text))
    }
}

fn single(c: char) -> Box<[char]> {
    seq_repeat(c, 1)
}

/// From one to `most` characters.
fn any_chars(most: usize) -> Box<[char]> {
    let chars: Box<[char]> = any();
    assume(len(&*chars) >= 1);
    assume(len(&*chars) <= most);
    chars
}

/// A change of case that leaves known characters as they are.
fn uncased(c: char) -> Box<[char]> {
    if c <= '\u{a0}' || known_letter(c).is_some() || is_known_symbol(c) || Of(c).is_whitespace() {
        single(c)
    } else {
        any_chars(3)
    }
}

fn escape(c: char, text: impl FnOnce(char) -> String) -> Box<[char]> {
    if !executing() {
        return any_chars(10);
    }
    let mut chars = Vec::new();
    text(c).chars().for_each(|c| chars.put(c));
    chars.items
}

fn unicode_text(c: char) -> String {
    let mut text = String::copied_from("\\u{");
    for place in (0..6).rev().filter(|&place| place == 0 || c as u32 >> (4 * place) > 0) {
        text.push(b"0123456789abcdef"[c as usize >> (4 * place) & 15] as char);
    }
    text.push('}');
    text
}

fn default_text(c: char) -> String {
    String::copied_from(match c {
        '\t' => "\\t",
        '\r' => "\\r",
        '\n' => "\\n",
        '\\' => "\\\\",
        '\'' => "\\'",
        '"' => "\\\"",
        ' '..='~' => return super::encode(c),
        _ => return unicode_text(c),
    })
}

/// Only the interpreter runs this. It takes unknown characters as printable, as most are.
pub(crate) fn debug_text(c: char) -> String {
    match c {
        '\0' => String::copied_from("\\0"),
        '\u{ad}' | '\u{300}'..='\u{36f}' | '\u{200b}'..='\u{200f}' | '\u{d7fc}'..='\u{f8ff}' | '\u{feff}' => {
            unicode_text(c)
        }
        '\u{fffe}' | '\u{ffff}' | '\u{f0000}'.. => unicode_text(c),
        _ if c <= '\u{a0}' || Of(c).is_whitespace() => default_text(c),
        _ => super::encode(c),
    }
}

pub(crate) fn write_chars(chars: &[char], f: &mut fmt::Formatter<'_>) -> fmt::Result {
    chars.iter().try_for_each(|&c| fmt::Write::write_char(f, c))
}

/// Declares iterators over characters that are worked out beforehand.
macro_rules! rendered {
    ($($name:ident)*) => {$(
        #[derive(Clone)]
        pub struct $name {
            inner: crate::vec::IntoIter<char>,
        }
        wrap_iterator!([] $name => char, |c| c);

        impl $name {
            fn new(chars: Box<[char]>) -> $name {
                $name { inner: crate::vec::IntoIter::new(chars) }
            }
        }

        crate::fmt::builtin!([] Display for $name, |this, f| crate::char::write_chars(this.inner.as_slice(), f););
    )*};
}
rendered!(ToLowercase ToUppercase EscapeUnicode EscapeDebug EscapeDefault);
