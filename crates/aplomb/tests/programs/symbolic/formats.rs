//@ flags: --engines dataflow,search
// Failures behind a header, and behind the arithmetic of dates.

pub fn packet(bytes: &[u8]) -> Option<u8> {
    let (header, body) = bytes.split_first_chunk::<8>()?;
    let digest = body.iter().fold(0x811c_9dc5u32, |hash, &byte| (hash ^ byte as u32).rotate_left(5).wrapping_add(0x0100_0193));
    let word = |at: usize| u32::from_be_bytes([header[at], header[at + 1], header[at + 2], header[at + 3]]);
    if body.len() < 3 || word(0).wrapping_mul(31) != 0x7f45_4c46 || word(4).rotate_left(3) ^ 0x5555_aaaa != digest {
        return None;
    }
    Some(body[body[0] as usize]) //~ refuted index
}

pub fn timestamp(seconds: u64) {
    let (days, time) = (seconds / 86_400, seconds % 86_400);
    let (era, day) = (days / 146_097, days % 146_097);
    let digest = era * 1_000_003 + day / 365 * 7919 + time / 3600 * 101 + time % 60;
    assert!(digest != 77_777_777_777 || day % 365 + time % 3600 != 3_901); //~ refuted assert
}
