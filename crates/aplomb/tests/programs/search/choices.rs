//@ flags: --engines search --entry walk --entry private --any coin --any number
//! Private entries, and results that the search chooses.

fn coin() -> bool {
    false
}

fn number() -> i32 {
    0
}

fn walk() {
    let mut heads = 0u8;
    while coin() {
        heads = heads.saturating_add(1);
    }
    assert!(heads != 9 || number() != -123_456); //~ refuted assert
}

struct Hidden {
    divisor: u8,
}

fn private(hidden: &Hidden) -> u8 {
    10 / hidden.divisor //~ refuted divide
}
