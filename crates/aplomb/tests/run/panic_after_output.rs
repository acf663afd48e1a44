fn halve(value: u32) -> u32 {
    assert!(value % 2 == 0);
    value / 2
}

pub fn main() {
    let mut value = 24;
    loop {
        println!("{value}");
        value = halve(value);
    }
}
