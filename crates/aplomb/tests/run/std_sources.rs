//@ with sources
//@ since: 1.95
//@ until: 1.95
//@ impure: unsupported
// Functions without a model give what the real ones do.

use std::num::Saturating;

pub fn main() {
    for x in [i8::MIN, -100, -7, -1, 0, 1, 9, 100, i8::MAX] {
        for y in [i8::MIN, -3, -1, 1, 2, i8::MAX] {
            println!("{:?} {:?}", x.overflowing_rem_euclid(y), x.overflowing_div_euclid(y));
            println!("{} {:?}", x.wrapping_rem_euclid(y), x.checked_sub_unsigned(y as u8));
            println!("{:?} {:?}", (x as u8).carrying_add(y as u8, x < y), (x as u8).borrowing_sub(y as u8, true));
            let (mut sum, other) = (Saturating(x), Saturating(y));
            sum += other;
            println!("{sum} {:?} {} {}", sum * other, -sum, sum < other);
        }
        println!("{:?} {:?}", x.checked_isqrt(), x.checked_ilog(3));
    }
    println!("{}", 200u8.strict_add(56));
}
