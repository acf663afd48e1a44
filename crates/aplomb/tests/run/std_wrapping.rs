//@ flags: --overflow wrap

use std::hint::black_box;

/// A release build drops the overflow checks that std inherits from its caller, and keeps the others.
pub fn main() {
    let (low, high) = (black_box(i8::MIN), black_box(u8::MAX));
    println!("{} {} {} {} {}", low.abs(), -&low, &high + 2, &high << black_box(9), high.pow(3));
    println!("{} {}", high.next_power_of_two(), high.next_multiple_of(2));
    println!("{} {}", [high, 3].iter().sum::<u8>(), [high, 3].iter().product::<u8>());
    println!("{:?} {:?}", (high..).take(2).collect::<Vec<_>>(), (high..).nth(300));
    println!("{}", low.rem_euclid(black_box(-1)));
}
