//@ flags: --engines horn --overflow wrap --entry main --any input

fn input() -> u8 {
    0
}

fn main() {
    let (start, mut steps) = (input(), 0u8);
    let mut position = start;
    while input() > 0 && steps < 200 {
        position += 1;
        steps += 1;
    }
    assert!(position - start == steps); //~ proved assert
    assert!(position >= start); //~ unknown assert
}
