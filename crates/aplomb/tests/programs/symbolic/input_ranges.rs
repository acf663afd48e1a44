//@ flags: --engines search --entry scaled --entry summed
// Only the interpreter replays a private entry, so an input outside its type would pass for a counterexample.

fn scaled(level: u8) -> u32 {
    level as u32 * 1000 / 7 //~ unknown overflow, unknown divide
}

fn summed(bytes: [u8; 2]) -> u32 {
    let mut sum = 1u32;
    for byte in bytes {
        sum += u32::from(byte); //~ unknown overflow
    }
    sum
}
