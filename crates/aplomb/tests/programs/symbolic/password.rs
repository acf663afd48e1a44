//@ flags: --engines dataflow,search
// A failure that needs a longer input, and every round of a loop to go one way.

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
