//! Addresses as text.

use super::{IpAddr, Ipv4Addr, Ipv6Addr};
use crate::common::*;
use crate::fmt::builtin;
use crate::str::FromStr;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AddrParseError(pub(super) Kind);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Ip,
    Ipv4,
    Ipv6,
    Socket,
    SocketV4,
    SocketV6,
}

impl std::fmt::Display for AddrParseError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self.0 {
            Kind::Ip => "invalid IP address syntax",
            Kind::Ipv4 => "invalid IPv4 address syntax",
            Kind::Ipv6 => "invalid IPv6 address syntax",
            Kind::Socket => "invalid socket address syntax",
            Kind::SocketV4 => "invalid IPv4 socket address syntax",
            Kind::SocketV6 => "invalid IPv6 socket address syntax",
        })
    }
}

impl std::error::Error for AddrParseError {}

fn number(text: &str, radix: u32, most_digits: usize) -> Option<u32> {
    if len(text) == 0 || len(text) > most_digits {
        return None;
    }
    text.chars().try_fold(0, |value, c| Some(value * radix + crate::char::digit_value(c, radix)?))
}

pub(super) fn parse_v4(text: &str) -> Option<Ipv4Addr> {
    let (mut bits, mut count) = (0, 0);
    for part in text.split('.') {
        let octet = number(part, 10, 3).filter(|&octet| octet < 256 && (len(part) == 1 || !part.starts_with('0')))?;
        (bits, count) = (bits << 8 | octet, count + 1);
    }
    (count == 4).then_some(Ipv4Addr(bits))
}

/// The bits of segments between colons, and how many segments they are. The address may end in one of IPv4.
fn parse_segments(text: &str, ends_address: bool) -> Option<(u128, usize)> {
    let (mut bits, mut count) = (0, 0);
    let mut parts = text.split(':').peekable();
    while let Some(part) = parts.next().filter(|_| len(text) > 0) {
        (bits, count) = match parse_v4(part) {
            Some(embedded) if ends_address && parts.peek().is_none() => (bits << 32 | embedded.0 as u128, count + 2),
            _ => (bits << 16 | number(part, 16, 4)? as u128, count + 1),
        };
    }
    Some((bits, count))
}

pub(super) fn parse_v6(text: &str) -> Option<Ipv6Addr> {
    let Some((head, tail)) = text.split_once("::") else {
        return parse_segments(text, true).filter(|&(_, count)| count == 8).map(|(bits, _)| Ipv6Addr(bits));
    };
    let ((high, before), (low, after)) = (parse_segments(head, false)?, parse_segments(tail, true)?);
    (before + after < 8).then(|| Ipv6Addr(shl(high, 128 - 16 * before) | low))
}

fn push_digits(text: &mut String, value: u32, radix: u32) {
    if value >= radix {
        push_digits(text, value / radix, radix);
    }
    text.push(b"0123456789abcdef"[(value % radix) as usize] as char);
}

fn push_joined(text: &mut String, values: &[u16], radix: u32, separator: char) {
    for (index, &value) in values.iter().enumerate() {
        if index > 0 {
            text.push(separator);
        }
        push_digits(text, value as u32, radix);
    }
}

pub(super) fn show(address: IpAddr) -> String {
    let mut text = String::new();
    match address {
        IpAddr::V4(address) => push_joined(&mut text, &address.octets().map(u16::from), 10, '.'),
        IpAddr::V6(address) => {
            if let Some(mapped) = address.to_ipv4_mapped() {
                return String::copied_from("::ffff:") + &show(IpAddr::V4(mapped));
            }
            let segments = address.segments();
            let zeros_at =
                |start| split_at(segments.as_slice(), start).1.iter().take_while(|&&segment| segment == 0).count();
            let start = (1..8).fold(0, |best, start| if zeros_at(start) > zeros_at(best) { start } else { best });
            if zeros_at(start) < 2 {
                push_joined(&mut text, &segments, 16, ':');
            } else {
                push_joined(&mut text, subslice(&segments, 0, start), 16, ':');
                text.push_str("::");
                push_joined(&mut text, split_at(segments.as_slice(), start + zeros_at(start)).1, 16, ':');
            }
        }
    }
    text
}

macro_rules! textual {
    ($($name:ident $kind:ident $either:expr, $parse:expr;)*) => {$(
        impl FromStr for $name {
            type Err = AddrParseError;

            fn from_str(text: &str) -> Result<$name, AddrParseError> {
                if executing() { $parse(text) } else { any() }.ok_or(AddrParseError(Kind::$kind))
            }
        }

        builtin! {
            [] Display for $name, |this, f| f.pad(&show($either(*this)));
            [] Debug for $name, |this, f| f.pad(&show($either(*this)));
        }
    )*};
}

fn parse_either(text: &str) -> Option<IpAddr> {
    parse_v4(text).map(IpAddr::V4).or_else(|| parse_v6(text).map(IpAddr::V6))
}

textual! {
    Ipv4Addr Ipv4 IpAddr::V4, parse_v4;
    Ipv6Addr Ipv6 IpAddr::V6, parse_v6;
    IpAddr Ip std::convert::identity, parse_either;
}
