#[macro_use]
#[path = "../support/sample.rs"]
mod sample;

use sample::Random;

pub fn main() {
    let mut random = Random(2);
    let special = [0.0, -0.0, 0.1, 0.5, 1.0, 2.5, 1e-7, 1e15, 1e16, 123.456, f64::NAN, f64::INFINITY, f64::EPSILON];
    let drawn: Vec<f64> = (0..12).map(|_| random.bits() as i32 as f64 / (1 + random.below(1000)) as f64).collect();
    for &x in special.iter().chain(&drawn) {
        let (y, small) = (special[random.below(special.len())], x as f32);
        println!("{x} {x:?} {x:e} {x:.0} {x:+.2} {x:10.1e} {x:09.3} {small} {small:?}");
        show!(x.abs(), x.signum(), x.floor(), x.round(), x.fract(), x.max(1.0), x.min(y + 2.0), x.clamp(-1.0, 1.0));
        show!(x.classify(), x.is_finite(), x.is_nan(), x.total_cmp(&y), x.partial_cmp(&y), x.copysign(-1.0));
        show!(x.to_string().parse::<f64>(), x.to_string().parse::<f32>(), x.to_be_bytes(), x.to_radians());
    }
    for _ in 0..60 {
        let text = random.text(&["-", "1", "25", "0", ".", "e", "7", "inf"]);
        if text.split_once('e').is_none_or(|(_, exponent)| exponent.len() < 3) {
            show!(text, text.parse::<f32>());
        }
    }
    show!(
        f32::MAX,
        f32::MIN_POSITIVE,
        f32::EPSILON,
        f64::MAX.to_bits(),
        f64::MIN_POSITIVE.to_bits(),
        f32::NAN.to_bits()
    );
    use std::f64::consts::*;
    show!(
        PI,
        TAU,
        E,
        SQRT_2,
        LN_2,
        LN_10,
        LOG2_E,
        LOG2_10,
        LOG10_E,
        LOG10_2,
        FRAC_PI_3,
        FRAC_PI_6,
        FRAC_1_SQRT_2,
        FRAC_1_PI
    );
    show!(drawn.iter().sum::<f64>(), 2f64.powi(10), 9f32.sqrt(), 1f64.to_degrees(), std::f32::consts::PI);
}
//@ since: 1.93
