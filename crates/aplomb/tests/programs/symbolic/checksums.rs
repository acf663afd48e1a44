//@ flags: --engines dataflow,search
// Failures behind checksums that branch on each bit, or read a table.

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
