//! An address with a port.

use super::text::{parse_v4, parse_v6, show, Kind};
use super::{AddrParseError, IpAddr, Ipv4Addr, Ipv6Addr};
use crate::common::*;
use crate::convert::conversions;
use crate::fmt::builtin;
use crate::str::FromStr;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SocketAddr {
    V4(SocketAddrV4),
    V6(SocketAddrV6),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SocketAddrV4 {
    ip: Ipv4Addr,
    port: u16,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SocketAddrV6 {
    ip: Ipv6Addr,
    port: u16,
    flowinfo: u32,
    scope_id: u32,
}

impl SocketAddr {
    pub fn new(ip: IpAddr, port: u16) -> SocketAddr {
        match ip {
            IpAddr::V4(ip) => SocketAddr::V4(SocketAddrV4::new(ip, port)),
            IpAddr::V6(ip) => SocketAddr::V6(SocketAddrV6::new(ip, port, 0, 0)),
        }
    }

    pub fn ip(&self) -> IpAddr {
        match self {
            SocketAddr::V4(address) => IpAddr::V4(address.ip),
            SocketAddr::V6(address) => IpAddr::V6(address.ip),
        }
    }

    pub fn port(&self) -> u16 {
        let (SocketAddr::V4(SocketAddrV4 { port, .. }) | SocketAddr::V6(SocketAddrV6 { port, .. })) = *self;
        port
    }

    pub fn set_port(&mut self, new: u16) {
        let (SocketAddr::V4(SocketAddrV4 { port, .. }) | SocketAddr::V6(SocketAddrV6 { port, .. })) = self;
        *port = new;
    }

    pub fn is_ipv4(&self) -> bool {
        matches!(self, SocketAddr::V4(_))
    }

    pub fn is_ipv6(&self) -> bool {
        matches!(self, SocketAddr::V6(_))
    }

    fn text(self) -> std::string::String {
        let (ip, port) = (show(self.ip()), self.port());
        match self {
            SocketAddr::V4(_) => format!("{}:{port}", ip.as_str()),
            SocketAddr::V6(SocketAddrV6 { scope_id: 0, .. }) => format!("[{}]:{port}", ip.as_str()),
            SocketAddr::V6(SocketAddrV6 { scope_id, .. }) => format!("[{}%{scope_id}]:{port}", ip.as_str()),
        }
    }

    fn parse(text: &str) -> Option<SocketAddr> {
        SocketAddrV4::parse(text).map(SocketAddr::V4).or_else(|| SocketAddrV6::parse(text).map(SocketAddr::V6))
    }
}

/// Digits alone, with any number of leading zeros.
fn decimal<T: std::str::FromStr>(text: &str) -> Option<T> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

impl SocketAddrV4 {
    pub fn new(ip: Ipv4Addr, port: u16) -> SocketAddrV4 {
        SocketAddrV4 { ip, port }
    }

    pub fn ip(&self) -> &Ipv4Addr {
        &self.ip
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    fn parse(text: &str) -> Option<SocketAddrV4> {
        let (ip, port) = text.split_once(':')?;
        Some(SocketAddrV4::new(parse_v4(ip)?, decimal(port)?))
    }
}

impl SocketAddrV6 {
    pub fn new(ip: Ipv6Addr, port: u16, flowinfo: u32, scope_id: u32) -> SocketAddrV6 {
        SocketAddrV6 { ip, port, flowinfo, scope_id }
    }

    pub fn ip(&self) -> &Ipv6Addr {
        &self.ip
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn flowinfo(&self) -> u32 {
        self.flowinfo
    }

    pub fn scope_id(&self) -> u32 {
        self.scope_id
    }

    fn parse(text: &str) -> Option<SocketAddrV6> {
        let (host, port) = text.strip_prefix('[')?.split_once("]:")?;
        let (ip, scope_id) = host.split_once('%').unwrap_or((host, "0"));
        Some(SocketAddrV6::new(parse_v6(ip)?, decimal(port)?, 0, decimal(scope_id)?))
    }
}

conversions! {
    [] SocketAddrV4 => SocketAddr, |address| SocketAddr::V4(address);
    [] SocketAddrV6 => SocketAddr, |address| SocketAddr::V6(address);
    [I: crate::convert::Into<IpAddr>] (I, u16) => SocketAddr, |(ip, port)| SocketAddr::new(I::into(ip), port);
}

macro_rules! textual {
    ($($name:ident $kind:ident $either:expr;)*) => {$(
        impl FromStr for $name {
            type Err = AddrParseError;

            fn from_str(text: &str) -> Result<$name, AddrParseError> {
                if executing() { $name::parse(text) } else { any() }.ok_or(AddrParseError(Kind::$kind))
            }
        }

        builtin! {
            [] Display for $name, |this, f| f.pad(&$either(*this).text());
            [] Debug for $name, |this, f| crate::fmt::Display::fmt(this, f);
        }
    )*};
}
textual! {
    SocketAddr Socket std::convert::identity;
    SocketAddrV4 SocketV4 SocketAddr::V4;
    SocketAddrV6 SocketV6 SocketAddr::V6;
}
