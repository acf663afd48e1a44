//@ flags: --overflow wrap --engines dataflow,search --any reading

pub fn wraps(level: u8) -> u8 {
    debug_assert!(level < 9); //~ proved assert
    100 / (level + 1) //~ refuted divide
}

pub fn masks_the_shift(amount: u32) -> u8 {
    100 / (1u8 << (amount | 8) % 16 / 8 * 8) //~ proved divide
}

pub fn still_overflows(value: i8, divisor: i8) -> i8 {
    value / (divisor | 1) //~ refuted overflow, proved divide
}

fn reading() -> u8 {
    1
}

pub fn any_reading() -> u8 {
    100 / reading() //~ refuted divide
}
