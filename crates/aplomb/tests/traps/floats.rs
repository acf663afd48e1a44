const TABLE: [u8; 10] = [0; 10];

pub fn not_below(x: f64) {
    if !(x < 1.0) {
        assert!(x >= 1.0); //~ panics: not_below(f64::NAN)
    }
}

pub fn clamped_nan(x: f32) -> u8 {
    8 / x.clamp(1.0, 5.0) as u8 //~ panics: clamped_nan(f32::NAN)
}

pub fn rounded_up(x: f64) -> u8 {
    if x >= 0.0 && x < 10.0 { TABLE[x as f32 as usize] } else { 0 } //~ panics: rounded_up(9.999_999_999)
}

pub fn large_integer(x: u32) {
    if x < 1 << 30 {
        assert!((x as f32 as u32) < 1 << 30); //~ panics: large_integer((1 << 30) - 1)
    }
}

pub fn negative_zero(x: f64) {
    if x >= 0.0 {
        assert!(1.0 / x >= 0.0); //~ panics: negative_zero(-0.0)
    }
}

pub fn infinities(x: f64) {
    if x > 0.0 {
        assert!(!(x - x).is_nan()); //~ panics: infinities(f64::INFINITY)
    }
}

pub fn underflow(x: f32) {
    if x > 0.0 && x < 1.0 {
        assert!(x * x > 0.0); //~ panics: underflow(1e-30)
    }
}

pub fn joined(flag: bool) {
    let x = if flag { f64::NAN } else { 2.0 };
    assert!(x.abs() == 2.0); //~ panics: joined(true)
}

pub fn in_a_table(at: usize) {
    let x = [1.0, f32::NAN, 2.0][at % 3];
    assert!(x >= 1.0); //~ panics: in_a_table(1)
}

pub fn grown(rounds: u8) -> u8 {
    let mut x = 1.0f32;
    for _ in 0..rounds {
        x *= 1.01;
    }
    TABLE[x as usize] //~ panics: grown(250)
}

pub fn remainder(x: f64) {
    if x.is_finite() {
        assert!(x.rem_euclid(10.0) < 10.0); //~ panics: remainder(-1e-30)
    }
}
