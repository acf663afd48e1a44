//! Addresses. Sockets have no model.

mod socket;
mod text;

use crate::common::*;
use crate::convert::conversions;
pub use socket::{SocketAddr, SocketAddrV4, SocketAddrV6};
use std::ops::{BitAnd, BitOr, Not};
pub use text::AddrParseError;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ipv4Addr(u32);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ipv6Addr(u128);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum IpAddr {
    V4(Ipv4Addr),
    V6(Ipv6Addr),
}

macro_rules! addresses {
    ($($name:ident $variant:ident $bits:ident $bytes:literal $localhost:literal;)*) => {$(
        impl $name {
            pub const BITS: u32 = 8 * $bytes;
            pub const LOCALHOST: $name = $name($localhost);
            pub const UNSPECIFIED: $name = $name(0);

            pub fn from_bits(bits: $bits) -> $name { $name(bits) }
            pub fn to_bits(self) -> $bits { self.0 }
            pub fn octets(&self) -> [u8; $bytes] { self.0.to_be_bytes() }
            pub fn is_unspecified(&self) -> bool { self.0 == 0 }
        }

        conversions! {
            [] $bits => $name, |bits| $name(bits);
            [] $name => $bits, |address| address.0;
            [] [u8; $bytes] => $name, |octets| $name($bits::from_be_bytes(octets));
            [] [u8; $bytes] => IpAddr, |octets| IpAddr::$variant($name($bits::from_be_bytes(octets)));
            [] $name => IpAddr, |address| IpAddr::$variant(address);
        }

        impl BitAnd for $name {
            type Output = $name;
            fn bitand(self, other: $name) -> $name { $name(self.0 & other.0) }
        }

        impl BitOr for $name {
            type Output = $name;
            fn bitor(self, other: $name) -> $name { $name(self.0 | other.0) }
        }

        impl Not for $name {
            type Output = $name;
            fn not(self) -> $name { $name(!self.0) }
        }

        impl PartialEq<$name> for IpAddr {
            fn eq(&self, other: &$name) -> bool { *self == IpAddr::$variant(*other) }
        }

        impl PartialEq<IpAddr> for $name {
            fn eq(&self, other: &IpAddr) -> bool { IpAddr::$variant(*self) == *other }
        }
    )*};
}
addresses! {
    Ipv4Addr V4 u32 4 0x7f00_0001;
    Ipv6Addr V6 u128 16 1;
}

impl Ipv4Addr {
    pub const BROADCAST: Ipv4Addr = Ipv4Addr(u32::MAX);

    pub fn new(a: u8, b: u8, c: u8, d: u8) -> Ipv4Addr {
        Ipv4Addr((a as u32) << 24 | (b as u32) << 16 | (c as u32) << 8 | d as u32)
    }

    pub fn is_loopback(&self) -> bool {
        self.0 >> 24 == 127
    }

    pub fn is_private(&self) -> bool {
        self.0 >> 24 == 10 || self.0 >> 20 == 0xac1 || self.0 >> 16 == 0xc0a8
    }

    pub fn is_link_local(&self) -> bool {
        self.0 >> 16 == 0xa9fe
    }

    pub fn is_multicast(&self) -> bool {
        self.0 >> 28 == 0xe
    }

    pub fn is_broadcast(&self) -> bool {
        self.0 == u32::MAX
    }

    pub fn is_documentation(&self) -> bool {
        matches!(self.0 >> 8, 0xc0_0002 | 0xc6_3364 | 0xcb_0071)
    }

    pub fn to_ipv6_compatible(&self) -> Ipv6Addr {
        Ipv6Addr(self.0 as u128)
    }

    pub fn to_ipv6_mapped(&self) -> Ipv6Addr {
        Ipv6Addr(0xffff << 32 | self.0 as u128)
    }
}

impl Ipv6Addr {
    fn of_segments(segments: [u16; 8]) -> Ipv6Addr {
        Ipv6Addr(if executing() {
            segments.iter().fold(0, |bits, &segment| bits << 16 | segment as u128)
        } else {
            any()
        })
    }

    pub fn new(a: u16, b: u16, c: u16, d: u16, e: u16, f: u16, g: u16, h: u16) -> Ipv6Addr {
        Ipv6Addr::of_segments([a, b, c, d, e, f, g, h])
    }

    pub fn segments(&self) -> [u16; 8] {
        if executing() {
            crate::array::from_fn(|index| (self.0 >> (112 - 16 * index)) as u16)
        } else {
            any()
        }
    }

    pub fn is_loopback(&self) -> bool {
        self.0 == 1
    }

    pub fn is_multicast(&self) -> bool {
        self.0 >> 120 == 0xff
    }

    pub fn is_unique_local(&self) -> bool {
        self.0 >> 121 == 0x7e
    }

    pub fn is_unicast_link_local(&self) -> bool {
        self.0 >> 118 == 0x3fa
    }

    pub fn to_ipv4_mapped(&self) -> Option<Ipv4Addr> {
        if self.0 >> 32 == 0xffff {
            Some(Ipv4Addr(self.0 as u32))
        } else {
            None
        }
    }

    pub fn to_ipv4(&self) -> Option<Ipv4Addr> {
        if self.0 >> 32 == 0 {
            Some(Ipv4Addr(self.0 as u32))
        } else {
            self.to_ipv4_mapped()
        }
    }
}

macro_rules! of_either {
    ($($method:ident)*) => {$(
        pub fn $method(&self) -> bool {
            match self {
                IpAddr::V4(address) => address.$method(),
                IpAddr::V6(address) => address.$method(),
            }
        }
    )*};
}

impl IpAddr {
    of_either!(is_unspecified is_loopback is_multicast);
    pub fn is_ipv4(&self) -> bool {
        matches!(self, IpAddr::V4(_))
    }

    pub fn is_ipv6(&self) -> bool {
        matches!(self, IpAddr::V6(_))
    }
}

conversions! {
    [] [u16; 8] => Ipv6Addr, |segments| Ipv6Addr::of_segments(segments);
    [] [u16; 8] => IpAddr, |segments| IpAddr::V6(Ipv6Addr::of_segments(segments));
}
