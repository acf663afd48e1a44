//@ flags: --engines dataflow,search
// Failures behind equations, which no mutation is likely to satisfy.

pub fn two_unknowns(x: u32, y: u32) {
    if x ^ y == 0x5a17_c3e1 && x.wrapping_mul(3).wrapping_add(y) == 0x94c3_6a19 {
        panic!(); //~ refuted panic
    }
}

pub fn mixed(key: u64) {
    let mut hash = key ^ (key >> 31);
    hash = hash.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    assert!(hash.rotate_left(17) != 0x0123_4567_89ab_cdef); //~ refuted assert
}

pub fn divisor(a: i32, b: i32) -> i32 {
    let scaled = a.wrapping_mul(0x0101_0f2d) ^ b.swap_bytes();
    1000 / (scaled.wrapping_sub(b.rotate_left(7)).wrapping_mul(77_777) ^ 0x1357_9bdf | (a ^ 0x0246_8ace)) //~ refuted divide
}

pub fn character(c: char, salt: u8) {
    assert!((c as u32 * 977).rotate_left(9) ^ salt as u32 != 0xe8c5_da2a); //~ refuted assert
}

pub struct Lock {
    state: u32,
    turns: u8,
}

impl Lock {
    pub fn new(seed: u16) -> Lock {
        Lock { state: seed.into(), turns: 0 }
    }

    pub fn turn(&mut self, by: u32) {
        self.state = (self.state ^ by).wrapping_mul(0x0100_0193).rotate_left(5);
        self.turns = self.turns.saturating_add(1);
    }

    pub fn open(&self) {
        assert!(self.turns < 2 || self.state != 0xfeed_5eed); //~ refuted assert
    }
}

pub fn through_a_trait_object(x: u32) {
    let offset = x >> 3;
    let steps: [&dyn Fn(u32) -> u32; 2] = [&|x| x.wrapping_mul(0x2545_f491), &|x| x ^ offset];
    assert!(steps.iter().fold(x, |x, step| step(x)) != 0x39a5_8fb7); //~ refuted assert
}
