//! A parser that trusts a length which it has read from its input.

#![no_std]

const MAGIC: u8 = 0x7e;
const HEADER: usize = 2;

pub enum Error {
    TooShort,
    BadMagic,
}

/// A packet is the magic byte, the payload's length, and the payload.
pub fn payload(packet: &[u8]) -> Result<&[u8], Error> {
    if packet.len() < HEADER {
        return Err(Error::TooShort);
    }
    if packet[0] != MAGIC {
        return Err(Error::BadMagic);
    }
    let length = usize::from(packet[1]);
    Ok(&packet[HEADER..HEADER + length])
}

pub fn checksum(payload: &[u8]) -> u8 {
    let mut sum = 0u16;
    for &byte in payload {
        sum = (sum + u16::from(byte)) % 255;
    }
    sum as u8
}
