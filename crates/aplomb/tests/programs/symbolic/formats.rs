//@ flags: --engines dataflow,search
// Failures behind checksums and parsers.

fn crc_by_bits(data: &[u8]) -> u32 {
    let mut crc = !0u32;
    for &byte in data {
        crc ^= byte as u32;
        for _ in 0..8 {
            crc = if crc & 1 == 1 { (crc >> 1) ^ 0xedb8_8320 } else { crc >> 1 };
        }
    }
    !crc
}

pub fn forged(data: [u8; 4]) {
    assert!(crc_by_bits(&data) != 0xdead_beef); //~ refuted assert
}

const NIBBLES: [u32; 16] = {
    let (mut table, mut index) = ([0; 16], 0);
    while index < 16 {
        table[index] = (index as u32).wrapping_mul(0x9e37_79b1) << 4 | index as u32;
        index += 1;
    }
    table
};

pub fn looked_up(word: u32) {
    let mut state = word;
    for _ in 0..8 {
        state = NIBBLES[(state & 15) as usize].rotate_right(4) ^ (state >> 4);
    }
    assert!(state != 0x600d_cafe); //~ refuted assert
}

pub fn packet(bytes: &[u8]) -> Option<u8> {
    let (header, body) = bytes.split_first_chunk::<8>()?;
    let digest = body.iter().fold(0x811c_9dc5u32, |hash, &byte| (hash ^ byte as u32).wrapping_mul(0x0100_0193));
    let word = |at: usize| u32::from_be_bytes([header[at], header[at + 1], header[at + 2], header[at + 3]]);
    if body.len() < 3 || word(0).wrapping_mul(31) != 0x7f45_4c46 || word(4).rotate_left(3) ^ 0x5555_aaaa != digest {
        return None;
    }
    Some(body[body[0] as usize]) //~ refuted index
}

pub fn parsed(text: &str) {
    if let Ok(number) = u32::from_str_radix(text, 16) {
        assert!((number ^ (number >> 7)).rotate_left(9) != 0x1234_5678); //~ refuted assert
    }
}

pub fn password(guess: Vec<u8>) {
    let secret = [0x3b, 0x91, 0x5e, 0xd2, 0x07, 0xac, 0x68, 0xf4, 0x1d, 0x80];
    let mut key = 0x42u8;
    let mut right = 0u8;
    for (&byte, expected) in guess.iter().zip(secret) {
        key = key.wrapping_mul(5).wrapping_add(byte);
        if key.rotate_left(3) == expected {
            right = right.saturating_add(1);
        }
    }
    assert!(right < 10); //~ refuted assert
}
